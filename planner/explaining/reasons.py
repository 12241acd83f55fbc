"""The whole explanation of a plan, as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ...operations.framework.assumptions import sentences
from ..proofs.comparison import Side, compare
from ..proofs.writing import spelled, term_of
from ..search.routes import Route
from ..search.steps import Step
from .chains import sides_in
from .methods import methods_paragraph
from .ranking import next_rival, ranking_record
from .trace import find_row, trace_record

if TYPE_CHECKING:
    from ..plans import Plan


def explanation(
    plan: Plan, chains: Sequence[str] = (), *, verify: bool = False, trace: str | None = None
) -> dict[str, Any]:
    """For each answer its steps, its rank, and comparisons with an equivalent chain and with the next rival.

    One of `chains` is compared with the plan instead, and two with each other. `verify` runs both sides of each
    comparison, and `trace` names a target region whose sources are listed.
    """
    if len(chains) > 2 or (chains and plan.routes[1:]):
        raise Refusal("bad-chain", "Compare one or two chains, for one question.")
    target = plan.situation.target
    row = None if trace is None else find_row(target, trace, plan.routes)
    answers = []
    for name, route, ranked in zip(plan.names, plan.routes, plan.ranked, strict=True):
        own, others = Side(route.step, route), [*route.equivalents[:1], next_rival(route, ranked)]
        pairs = [[own, *sides_in(plan, chains)][-2:]] if chains else [[own, Side(o.step, o)] for o in others if o]
        answers.append(
            {
                "name": name,
                "chain": list(route.step.chain),
                "spelled": spelled(term_of(route.step)),
                "exact": route.step.exact,
                "sources": route.reading.setting.origins(),
                "steps": step_records(route),
                "evidence": route.evidence,
                "ranking": ranking_record(route, ranked),
                "comparisons": [compare(first, second, verify=verify) for first, second in pairs],
                "trace": None if row is None else trace_record(route, target, row),
            }
        )
    return {"target": target.name, "answers": answers, "methods": methods_paragraph(plan)}


def step_records(route: Route) -> list[dict[str, Any]]:
    numbers: dict[Step, int] = {step: number for number, step in enumerate(route.step.walk(), 1)}
    return [
        {
            "step": number,
            "operation": step.operation.name,
            "inputs": [numbers[each] for each in step.inputs],
            "formula": step.operation.formula,
            "type": str(step.type),
            "quantity": spoken(step.type.quantity),
            "kind": str(step.type.kind),
            "unit": step.type.quantity.unit,
            "on": str(step.type.support),
            "assumes": sentences(step.assumes),
        }
        for step, number in numbers.items()
    ]
