"""Checking a workflow file. Types are worked out from its columns' labels; what its steps claim is only compared."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ...catalog.catalog import Catalog
from ...catalog.declarations import as_declaration, split_specs, unquoted
from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Constant, Count, Quantity, Scaled, term
from ...catalog.refusal import Refusal, suggestion
from ...catalog.types import Regions, Type
from ...operations import REGISTRY
from ...operations.maps import Drawn
from ..explaining.layout import call_text
from ..plans import Plan, best_plan
from ..proofs.writing import spelled, term_of
from ..question.meaning import Meaning
from ..question.references import References
from ..question.situation import Situation
from ..question.syntax import Want, parse
from ..search.routes import routes
from ..workflows.format import SavedAnswer, SavedStep, Workflow, read_workflow
from ..workflows.loading import replayed, situation_of
from .chains import chain_text
from .reports import Record, answer_record, report, type_text
from .rules import Fault, Flow, Link, advance, redundant
from .scopes import catalog_of
from .syntax import declared

Declare = Mapping[str, str] | Iterable[str] | None
Faults = list[tuple[int | None, Fault]]

_NAME = r"(`(?:[^`]|``)*`|\w+)"
_COLUMN = re.compile(rf"{_NAME}\.{_NAME}")
_LEAF = re.compile(rf"amount\((?P<rate>{_COLUMN.pattern})\) / .+|count\((?P<counted>{_NAME})\)")
_FACTOR = re.compile(r"-?[0-9.]+(e[-+]?[0-9]+)?(?= \* |$)")


@term
class Stated(Quantity):
    """A quantity that has no rule to follow from, such as a method's weights. The workflow's word is taken."""

    text: str
    stated_kind: Kind

    @property
    def kind(self) -> Kind:
        return self.stated_kind

    def __str__(self) -> str:
        return self.text


def check_workflow(path: str | os.PathLike[str], declare: Declare = None) -> Record:
    """For each answer its types, its faults and the repaired chain. `declare` overrides the workflow's labels."""
    workflow, notes = _relabelled(Path(path), declare), []
    try:
        situation = situation_of(workflow, Path(path).parent)
        catalog = situation.catalog
    except Refusal as refusal:
        if not all(map(_COLUMN.fullmatch, workflow.labels)) or not workflow.labels:
            raise
        notes.append(f"Only types are checked, and not the regions or the labels: {refusal.cause}")
        columns = [found.groups() for name in workflow.labels if (found := _COLUMN.fullmatch(name))]
        situation = None
        catalog = catalog_of([(unquoted(dataset), unquoted(name)) for dataset, name in columns], workflow.labels)
    unlabelled = Catalog(situation.layers if situation else [], catalog.atlas, key=workflow.options.key)
    return report([_answer(answer, catalog, unlabelled, situation) for answer in workflow.answers], notes)


def repaired_plan(path: str | os.PathLike[str], declare: Declare = None) -> Plan:
    """The best plan for a workflow's questions, layers and labels."""
    return best_plan(situation_of(_relabelled(Path(path), declare), Path(path).parent))


def _relabelled(path: Path, declare: Declare) -> Workflow:
    workflow, given = read_workflow(path), split_specs(declare)
    labels = dict(workflow.labels)
    for name, text in given.items():
        theirs = [
            each for each in labels if (found := _COLUMN.fullmatch(each)) and unquoted(found[2]) == unquoted(name)
        ]
        labels |= dict.fromkeys(theirs or [name], text)
    return workflow.model_copy(update={"labels": labels})


def _answer(answer: SavedAnswer, catalog: Catalog, unlabelled: Catalog, situation: Situation | None) -> Record:
    meaning = Meaning(References(catalog))
    flows, faults = _propagate(answer.steps, meaning)
    repaired = None
    if faults and all(flow.repairable for flow in flows):
        repaired = chain_text(flows[_chain_start(answer.steps)].quantity, flows[-1].links)
    faults += [(number, redundant("Nothing uses this step.", "Remove it.")) for number in _unused(answer.steps)]
    is_well_typed = not any(fault.severity == "error" for _, fault in faults)
    try:
        meaning.of(parse(answer.want, lambda name: bool(catalog.matches(name))).expression)
        if situation:
            faults += _doubts(meaning, unlabelled)
        if situation and is_well_typed:
            replayed(_want(answer, situation), answer.steps, situation)
    except Refusal as refusal:
        if is_well_typed:
            faults.append((None, Fault(refusal.code, refusal.cause, " ".join(refusal.fixes))))
            repaired = _best_chain(answer, situation) if situation else None
    types = [type_text(Type(flow.quantity, Regions(step.on))) for step, flow in zip(answer.steps, flows, strict=True)]
    calls = [call_text(step.operation, step.inputs) for step in answer.steps]
    return answer_record(answer.want, zip(calls, types, strict=True), faults, repaired)


def _chain_start(steps: list[SavedStep]) -> int:
    """The index of the step that the last one comes from, by way of each first input."""
    index = len(steps) - 1
    while (inputs := steps[index].inputs) and 0 < inputs[0] <= index:
        index = inputs[0] - 1
    return index


def _want(answer: SavedAnswer, situation: Situation) -> Want:
    return next(want for want in situation.wants if want.text == answer.want.strip())


def _best_chain(answer: SavedAnswer, situation: Situation) -> str | None:
    try:
        return spelled(term_of(routes(_want(answer, situation), situation)[0].step))
    except Refusal:
        return None


def _unused(steps: list[SavedStep]) -> list[int]:
    used = {number for step in steps for number in step.inputs}
    return [number for number in range(1, len(steps)) if number not in used]


def _doubts(meaning: Meaning, unlabelled: Catalog) -> Iterator[tuple[None, Fault]]:
    """A workflow that calls a rate an amount is well typed, and wrong."""
    for column, label in meaning.references.labels.items():
        guess = unlabelled.label(column)
        if guess.settled and guess.kind is not label.kind:
            evidence = "; ".join(guess.evidence[:2])
            cause = f"The workflow takes {column} as {label.kind}, but it looks {guess.kind}: {evidence}."
            fix = f"If so, check again with {declare_flag(str(column), as_declaration(guess))}"
            yield None, Fault("doubtful-label", cause, fix, severity="warning")


def _propagate(steps: list[SavedStep], meaning: Meaning) -> tuple[list[Flow], Faults]:
    flows: list[Flow] = []
    faults: Faults = []
    for number, step in enumerate(steps, 1):
        if fault := _malformed(step, number, steps):
            flow = Flow(Stated(step.quantity, step.kind), repairable=False)
        else:
            flow, fault = _flow(step, [flows[each - 1] for each in step.inputs], meaning)
        if not fault and not faults and flow.quantity.kind is not step.kind:
            cause = f"The step says that it gives {step.quantity} as {step.kind}, but that is {flow.quantity.kind}."
            fault = Fault("misstated", cause, "Correct the step, or the column's label.")
        flows.append(flow)
        faults += [(number, fault)] if fault else []
    return flows, faults


def _malformed(step: SavedStep, number: int, steps: list[SavedStep]) -> Fault | None:
    name = step.operation
    if not (operations := [operation for operation in declared(name) if operation.name == name]):
        return Fault(
            "unknown-operation", f"There is no operation {name}.", suggestion(name, (o.name for o in REGISTRY))
        )
    if not all(0 < each < number for each in step.inputs):
        return Fault("bad-workflow", "It takes a step that does not come before it.", "Number the steps from 1.")
    if all(bool(step.inputs) != bool(operation.takes) for operation in operations):
        return Fault(
            "bad-workflow", f"{name} takes {len(operations[0].takes)} inputs.", f"See: tensity operations {name}"
        )
    stays = step.inputs and steps[step.inputs[0] - 1].on == step.on
    if step.inputs and all(operation.algebraic and operation.moves == stays for operation in operations):
        does = "must move its input to other regions" if operations[0].moves else "cannot move its input"
        return Fault("wrong-support", f"{name} {does}, and it is on {step.on}.", "Correct `on`.")
    return None


def _flow(step: SavedStep, inputs: list[Flow], meaning: Meaning) -> tuple[Flow, Fault | None]:
    operation, stated = declared(step.operation)[0], Stated(step.quantity, step.kind)
    if not inputs:
        return Flow(_leaf(step, meaning) or stated), None
    value = inputs[0].quantity
    if step.operation == "scale" and (factor := _FACTOR.match(step.quantity)):
        return replace(inputs[0], quantity=Scaled(Constant(float(factor[0])), value)), None
    other = inputs[1].quantity if inputs[1:] else None
    if other is None and step.operation in ("average", "weightedAverage"):
        other = Count("".join(column.dataset for column in value.columns()[:1]))
    link = Link(step.operation, other)
    fits = any(each.takes and value.kind in (each.takes[0].kinds or Kind) for each in declared(step.operation))
    if operation.algebraic or isinstance(operation.gives.quantity, Drawn) or not fits:
        return advance(inputs[0], link, meaning)
    links = (*inputs[0].links, link) if operation.listed else inputs[0].links
    return replace(inputs[0], quantity=stated, links=links), None


def _leaf(step: SavedStep, meaning: Meaning) -> Quantity | None:
    text, found = step.quantity, _LEAF.fullmatch(step.quantity)
    if found and found["counted"]:
        return Count(unquoted(found["counted"]))
    if text == str(AREA):
        return AREA
    if _FACTOR.fullmatch(text):
        return Constant(float(text))
    reference = found["rate"] if found else text
    is_column = step.operation == "read" or _COLUMN.fullmatch(reference)
    return meaning.references.quantity(reference) if is_column else None
