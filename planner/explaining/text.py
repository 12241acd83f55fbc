"""A plan as text for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...catalog.types import Relation
from ...operations.assumptions import sentences
from ...operations.ground import Transfer
from ..search.routes import Route
from ..search.steps import arrows

if TYPE_CHECKING:
    from ..plans import Plan

_SHOWN = 3
_RELATIONS = {
    Relation.SAME: "has the same regions as",
    Relation.FINER: "nests in",
    Relation.COARSER: "is coarser than",
    Relation.CROSSING: "crosses",
}


def summary(plan: Plan) -> str:
    """For each question its classes, best first."""
    blocks = []
    for name, chosen, ranked in zip(plan.names, plan.routes, plan.ranked, strict=True):
        lines = [f"{name} on {plan.situation.target.name}"]
        for place, route in enumerate([chosen, *(route for route in ranked if not route.computes_as(chosen))], 1):
            lines += _route_lines(place, route)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def explain(plan: Plan) -> str:
    """The summary, and then every step with its formula and type."""
    blocks = [summary(plan)]
    for name, route in zip(plan.names, plan.routes, strict=True):
        numbers = {step: number for number, step in enumerate(route.step.walk(), 1)}
        lines = [f"Steps of {name}"]
        for step, number in numbers.items():
            inputs = f"({', '.join(str(numbers[each]) for each in step.inputs)})" if step.inputs else ""
            lines.append(f"  {number}. {step.operation.name}{inputs} = {step.operation.formula}: {step.type}")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def relation_text(transfer: Transfer) -> str:
    if transfer.layer is transfer.target:
        return f"{transfer.layer.name} itself"
    by = f", by the key {transfer.pieces.key}" if transfer.pieces.key else ""
    return f"{transfer.layer.name}, which {_RELATIONS[transfer.relation]} {transfer.target.name}{by}"


def _route_lines(place: int, route: Route) -> list[str]:
    others = [arrows(other.step.chain) for other in route.equivalents]
    rows = [("from", relation_text(transfer)) for transfer in route.reading.setting.ground.transfers.values()]
    rows += [("assumes", sentence) for sentence in sentences(route.step.assumed)]
    rows += [("same as", chain) for chain in others[:_SHOWN]]
    rows += [("same as", f"and {len(others) - _SHOWN} more")] if others[_SHOWN:] else []
    lines = [f"  {place}. {arrows(route.step.chain)}  ({'exact' if route.step.exact else 'estimate'})"]
    for at, (head, text) in enumerate(rows):
        lines.append(f"     {'' if at and rows[at - 1][0] == head else head:<8} {text}")
    return lines
