"""Two chains side by side: a proof that they are one computation, or what they differ on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...catalog.data.layers import Layer
from ...catalog.quantities import Ratio
from ...catalog.refusal import listed
from ...catalog.targets.cells import Tiling
from ...catalog.wording import spoken
from ...operations import S
from ...operations.framework.assumptions import sentences
from ..running.execution import execute
from ..search.routes import Route
from ..search.steps import Step
from .checker import replay
from .prover import prove
from .writing import proof_record, spelled, term_of

AGREEMENT = 1e-9
"""Results agree if they differ by no more than this share of their largest value."""


@dataclass(frozen=True)
class Side:
    """A chain, with the route that runs it if there is data, and the causes of its type errors if it has any."""

    step: Step
    route: Route | None = None
    errors: Sequence[str] = ()


def compare(first: Side, second: Side, *, verify: bool = False) -> dict[str, Any]:
    """`verdict` is `equivalent` with a `proof`, `different` with `differences`, or `unproved`."""
    terms = term_of(first.step), term_of(second.step)
    record: dict[str, Any] = {"chains": list(map(spelled, terms)), "proof": None, "differences": []}
    proof = None if _are_rivals(first, second) else prove(*terms)
    if (ground := _other_ground(first.route, second.route)) or proof is None:
        differences = [*_differences(first, second), *ground]
        if not differences and first.step.form != second.step.form:
            differences = ["They combine their inputs in ways that no law makes equal."]
        record |= {"verdict": "different" if differences else "unproved", "differences": differences}
    else:
        record |= {"verdict": "equivalent", "proof": proof_record(proof)}
        if replay(record["proof"]) != terms:
            raise AssertionError("The prover proved something else than it was asked.")
    return record | {"verified": _verified(first.route, second.route) if verify else None}


def _are_rivals(first: Side, second: Side) -> bool:
    """Two routes that the search has told apart, and that assume different things, need no attempt at a proof."""
    are_found = all(side.route and side.route.search for side in (first, second))
    return are_found and first.step.form != second.step.form and first.step.assumed != second.step.assumed


def _other_ground(first: Route | None, second: Route | None) -> list[str]:
    if first is None or second is None:
        return []
    grounds = first.reading.setting.ground, second.reading.setting.ground
    unlike = ~np.isclose(grounds[0].known_share, grounds[1].known_share) | (grounds[0].answered != grounds[1].answered)
    return [f"Their columns are known on different ground in {unlike.sum():,} of the targets."] if unlike.any() else []


def _differences(first: Side, second: Side) -> list[str]:
    found = []
    if str(first.step.type) != str(second.step.type):
        found.append(f"The first gives {first.step.type}, and the second {second.step.type}.")
    for name, mine, theirs in (("first", first, second), ("second", second, first)):
        found += [f"The {name} is ill-typed: {cause}" for cause in mine.errors if cause not in theirs.errors]
        found += [
            f"Only the {name} assumes {claim}." for claim in sorted(_unstated(mine.step) - _unstated(theirs.step))
        ]
        found += [f"Only the {name} assumes {text}." for text in sentences(mine.step.assumed - theirs.step.assumed)]
        if own := sorted(_columns(mine.step) - _columns(theirs.step)):
            found.append(f"Only the {name} reads {listed(own)}.")
    return found


def _columns(last: Step) -> set[str]:
    leaves = [step.type.quantity for step in last.walk() if not step.inputs]
    return {str(column) for quantity in leaves for column in quantity.columns()[:1]}


def _unstated(last: Step) -> set[str]:
    """What would have to hold for a rate weighted by the wrong size to come out right."""
    claims = set()
    for step in last.walk():
        rate, size = step.inputs and step.inputs[0].type.quantity, step.bound.get(S)
        if step.operation.moves and isinstance(rate, Ratio) and size is not None and size != rate.per:
            claims.add(f"{spoken(rate.per)}: in proportion to {spoken(size)} among the parts of each target")
    return claims


def region_name(target: Layer, row: int) -> str:
    """A grid's cell goes by its name alone, since the result numbers its rows otherwise."""
    if isinstance(target, Tiling) and target.naming_column:
        return str(target.column(target.naming_column).iloc[row])
    return target.name_rows([row])


def _verified(first: Route | None, second: Route | None) -> dict[str, Any]:
    assert first is not None and second is not None
    one, other = execute(first).values, execute(second).values
    blank = pd.isna(one), pd.isna(other)
    if object in (one.dtype, other.dtype):
        gaps, size = (one != other).astype(float), 1.0
    else:
        gaps, size = np.abs(one - other), float(np.abs(np.nan_to_num([one, other])).max(initial=0))
    gaps = np.where(blank[0] | blank[1], 0, gaps)
    row, lone = int(gaps.argmax()), int((blank[0] != blank[1]).sum())
    return {
        "targets": len(gaps),
        "largest_difference": float(gaps[row]),
        "at": region_name(first.reading.setting.operands.target, row) if gaps[row] else None,
        "values": [*one[[row]].tolist(), *other[[row]].tolist()] if gaps[row] else None,
        "missing_in_one": lone,
        "agree": bool(gaps[row] <= AGREEMENT * size) and not lone,
    }
