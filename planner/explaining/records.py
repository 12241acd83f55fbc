"""Plans as plain data, for JSON replies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...operations.framework.assumptions import sentences
from ..search.routes import Route
from ..workflows.format import saved_steps

if TYPE_CHECKING:
    from ..plans import Plan


def plan_record(plan: Plan) -> dict[str, Any]:
    return {
        "chain": plan.chain,
        "exact": plan.exact,
        "assumptions": plan.assumptions,
        "equivalents": plan.equivalents,
        "answers": [{"name": name, **route_record(route)} for name, route in zip(plan.names, plan.routes, strict=True)],
    }


def route_record(route: Route) -> dict[str, Any]:
    return {
        "want": route.reading.want.text,
        "chain": list(route.step.chain),
        "exact": route.step.exact,
        "assumptions": sentences(route.step.assumed),
        "equivalents": [list(other.step.chain) for other in route.equivalents],
        "sources": route.reading.setting.origins(),
        "evidence": route.evidence,
        "steps": [step.model_dump(mode="json") for step in saved_steps(route.step)],
    }
