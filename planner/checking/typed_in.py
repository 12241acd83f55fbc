"""Checking a typed-in chain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...catalog.data.sources import Sources
from ...catalog.refusal import Refusal
from ...catalog.targets.forms import Target
from ...catalog.wording import spoken
from ..question.options import read_options
from ..question.situation import Situation
from .chains import CheckedChain, chain_text
from .reports import Record, answer_record, report, type_text
from .resolving import follow_on_data, follow_without_data
from .syntax import EXAMPLE, is_number, parse_chain


def follow(
    texts: Sequence[str], sources: Sources | None, on: Target, options: dict[str, Any]
) -> tuple[list[CheckedChain], Situation | None]:
    chains, settings = [parse_chain(text) for text in texts], read_options(options)
    if sources is None:
        if on is not None:
            raise Refusal("no-sources", "A target is given, but no data to move to it.", ["Add: --from FILE"])
        return follow_without_data(chains, settings.declare), None
    if not (starts := [chain.start for chain in chains if chain.start]):
        raise Refusal("bad-chain", "The chain does not say which column it starts from.", [EXAMPLE])
    operands = [link.argument for chain in chains for link in chain.links if link.argument]
    wants = starts + operands[:1] if all(map(is_number, starts)) else starts  # A question must name a column.
    situation = Situation(wants, sources, on, settings)
    return follow_on_data([chain._replace(start=chain.start or starts[0]) for chain in chains], situation), situation


def check_chain(text: str, sources: Sources | None = None, on: Target = None, **options: Any) -> Record:
    """The types along a chain, its faults and the repaired chain. The other arguments are those of `plan`.

    Without `sources`, `declare` says what the columns are. With `on`, each move is checked against the regions too.
    """
    return report([chain_record(follow([text], sources, on, options)[0][0])])


def chain_record(chain: CheckedChain) -> Record:
    start, flow = chain.start.quantity, chain.flow
    steps = zip([spoken(start), *map(str, chain.links)], map(type_text, chain.types), strict=True)
    repaired = chain_text(start, flow.links) if flow.repairable else None
    return answer_record(chain_text(start, chain.links), steps, chain.faults, repaired)
