"""Comparing typed-in chains with each other, or with a plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...catalog.data.sources import Sources
from ...catalog.quantities import Scaled
from ...catalog.refusal import Refusal
from ...catalog.targets.forms import Target
from ..checking.chains import CheckedChain
from ..checking.resolving import follow_on_data
from ..checking.scopes import DataScope, scaled
from ..checking.syntax import parse_chain
from ..checking.typed_in import follow
from ..proofs.comparison import Side, compare
from ..question.syntax import Want
from ..search.readings import Reading
from ..search.routes import Route

if TYPE_CHECKING:
    from ..plans import Plan


def compare_chains(
    first: str, second: str, sources: Sources | None = None, on: Target = None, *, verify: bool = False, **options: Any
) -> dict[str, Any]:
    """A proof that two chains are one computation, or what they differ on. The other arguments are those of `plan`."""
    if verify and (sources is None or on is None):
        raise Refusal("no-sources", "Verifying runs both chains, so it needs data.", ["Add: --from FILE --on TARGET"])
    chains, situation = follow([first, second], sources, on, options)
    return compare(*(_side(chain, situation and situation.wants[0]) for chain in chains), verify=verify)


def sides_in(plan: Plan, texts: Sequence[str]) -> list[Side]:
    """Chains as answers to a plan's first question. One that the plan lists by its operations' names is that one."""
    route = plan.routes[0]
    chains = {text: parse_chain(text) for text in texts}
    sides: dict[str, Side] = {}
    for text, chain in chains.items():
        names = tuple(link.operation for link in chain.links)
        if chain.start is None and not any(link.argument for link in chain.links):
            known = (each for rival in [route, *plan.ranked[0]] for each in [rival, *rival.equivalents])
            if found := next((each for each in known if each.step.chain == names), None):
                sides[text] = Side(found.step, found)
    if rest := [text for text in chains if text not in sides]:
        followed = follow_on_data([chains[text] for text in rest], plan.situation, route.reading.goal.quantity)
        for text, each in zip(rest, followed, strict=True):
            sides[text] = _side(each, route.reading.want, route.reading.goal.quantity)
    return [sides[text] for text in texts]


def _side(chain: CheckedChain, want: Want | None, goal: object = None) -> Side:
    """A chain need not spell the constant factor of its question."""
    step, scope = chain.step(), chain.scope
    if isinstance(goal, Scaled) and goal.inner == step.type.quantity:
        step = scaled(step, goal, scope)
    errors = [fault.cause for fault in chain.errors]
    if want is None or not isinstance(scope, DataScope):
        return Side(step, errors=errors)
    return Side(step, Route(Reading(want, step.type, scope, chain.meaning.references.labels), step), errors)
