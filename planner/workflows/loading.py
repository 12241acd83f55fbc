"""From a workflow file back to a plan. Every step is checked against its declaration and today's data."""

from __future__ import annotations

import os
from pathlib import Path

from ...catalog.data.sources import Sources
from ...catalog.refusal import Refusal, suggestion
from ...catalog.targets.forms import Target, buffer_parts, is_derived
from ...catalog.types import Type
from ...operations import REGISTRY
from ..plans import Plan
from ..question.situation import Situation
from ..question.syntax import Want
from ..search.readings import Reading, readings
from ..search.routes import Route
from ..search.steps import Step
from .format import SavedStep, Workflow, read_workflow, support_text

_REPLAN = "If the data has changed, plan again: tensity plan WANT --from FILE --on TARGET -o workflow.json --overwrite"


def load(path: str | os.PathLike[str], *, scheduler: object = None) -> Plan:
    """The plan that a workflow file holds, or a `Refusal` that names the step which no longer fits."""
    return replay(read_workflow(Path(path)), Path(path).parent, scheduler)


def replay(workflow: Workflow, folder: Path, scheduler: object = None) -> Plan:
    """As `load`, for a workflow whose paths are taken from `folder`."""
    return plan_of(workflow, situation_of(workflow, folder, scheduler))


def plan_of(workflow: Workflow, situation: Situation) -> Plan:
    steps = {answer.want.strip(): answer.steps for answer in workflow.answers}
    return Plan(situation, [replayed(want, steps[want.text], situation) for want in situation.wants])


def situation_of(workflow: Workflow, folder: Path, scheduler: object = None) -> Situation:
    def place(address: str) -> str:
        return address if address in workflow.sources else str(folder.absolute() / address)

    on = workflow.on
    if parts := buffer_parts(on):
        on = f"buffer:{place(parts[0])}:{parts[1]}"
    elif on is not None and not is_derived(on):
        on = place(on)
    sources = {name: folder / address for name, address in workflow.sources.items()}
    return situation_on(workflow, sources, on, scheduler)


def situation_on(workflow: Workflow, sources: Sources, on: Target, scheduler: object = None) -> Situation:
    """The workflow's question, asked of these layers."""
    situation = Situation(
        [answer.want for answer in workflow.answers], sources, on, workflow.options, workflow.labels, scheduler
    )
    situation.pinned = workflow.pinned
    return situation


def replayed(want: Want, saved: list[SavedStep], situation: Situation) -> Route:
    known = {operation.name for operation in REGISTRY}
    for number, step in enumerate(saved, 1):
        if step.operation not in known:
            cause = f"Step {number} of {want.text!r} is {step.operation}, and there is no such operation."
            raise Refusal("unknown-operation", cause, [suggestion(step.operation, known)])
        if not all(0 < each < number for each in step.inputs):
            raise Refusal("bad-workflow", f"Step {number} of {want.text!r} takes a step that does not come before it.")
    refusals = []
    for reading in readings(want, situation):
        if _fits(saved[-1], reading.goal):
            try:
                return Route(reading, _replay(saved, reading))
            except Refusal as refusal:
                refusals.append(refusal)
    cause = f"The last step of {want.text!r} gives {saved[-1].quantity} on {saved[-1].on}, which is not what it asks."
    raise refusals[0] if refusals else Refusal("ill-typed", cause, [_REPLAN])


def _fits(saved: SavedStep, type: Type) -> bool:
    return (saved.on, saved.kind, saved.quantity) == (support_text(type.support), type.kind, str(type.quantity))


def _replay(saved: list[SavedStep], reading: Reading) -> Step:
    """Types are handed down from the goal, by reading each step's rule backward; the steps are then built upward."""
    types, rules = {len(saved): reading.goal}, {}
    for number, step in reversed(list(enumerate(saved, 1))):
        if number not in types:
            raise Refusal("ill-typed", f"Step {number} of {reading.want.text!r} is not used.", ["Remove it."])
        takes = [saved[each - 1] for each in step.inputs]
        for operation in (operation for operation in REGISTRY if operation.name == step.operation):
            for bound, inputs in operation.ways_to(types[number], reading.setting):
                if len(inputs) == len(takes) and all(map(_fits, takes, inputs)):
                    rules[number] = operation, bound
                    types |= dict(zip(step.inputs, inputs, strict=True))
        if number not in rules:
            given = " and ".join(f"{each.quantity} ({each.kind}) on {each.on}" for each in takes) or "these layers"
            cause = (
                f"In step {number} of {reading.want.text!r}, {step.operation} cannot give {types[number]} from {given}."
            )
            raise Refusal("ill-typed", cause, [_REPLAN])
    steps: list[Step] = []
    for number, step in enumerate(saved, 1):
        inputs = tuple(steps[each - 1] for each in step.inputs)
        operation, bound = rules[number]
        steps.append(Step(operation, bound, inputs, types[number], reading.setting))
    return steps[-1]
