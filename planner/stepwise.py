"""A plan written out by hand, one call for each step. Each is checked against its declaration, and then run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np

from ..catalog.data.sources import Sources
from ..catalog.refusal import Refusal, listed, suggestion
from ..catalog.targets.forms import Target
from ..catalog.types import Type
from ..catalog.wording import spoken
from ..operations import REGISTRY
from .plans import Plan
from .question.options import read_options
from .question.situation import Situation
from .question.syntax import Want
from .running import output
from .running.partial import Progress
from .running.summary import run_text
from .search.graph import Way, expand
from .search.readings import Reading, readings
from .search.routes import Route, routes
from .search.steps import Step
from .workflows.format import VERSION, SavedAnswer, Workflow, support_text
from .workflows.loading import situation_on


class Stepwise:
    """Questions to be answered step by step. The arguments are those of `plan`, and what else a workflow pins.

    work = Stepwise(["pop"], {"tracts": tracts}, on=counties)
    question = work.question("pop")
    question.answer(question.step("mereoSum", question.step("read", of="tracts.pop")))
    work.result()
    """

    def __init__(self, wants: str | Sequence[str], sources: Sources, on: Target = None, **options: Any) -> None:
        held = {name: options.pop(name) for name in Workflow.model_fields if name in options}
        asked = [SavedAnswer.model_construct(want=want) for want in ([wants] if isinstance(wants, str) else wants)]
        own = {"format": "tensity-workflow", "version": VERSION, "sources": {}, "options": read_options(options)}
        self._situation = situation_on(Workflow.model_validate(own | held | {"answers": asked}), sources, on)
        if "pinned" not in held:
            self._situation.pinned = None
        self._questions = {
            self._situation.name_of(want): Question(want, self._situation) for want in self._situation.wants
        }

    def question(self, name: str) -> Question:
        """The question whose answer goes into the column `name`."""
        if name not in self._questions:
            raise Refusal("bad-question", f"No question is named {name}.", [suggestion(name, self._questions)])
        return self._questions[name]

    def plan(self) -> Plan:
        """The steps taken, as a plan to explain or save. A question that was given no steps gets its best ones."""
        return Plan(self._situation, [question.route() for question in self._questions.values()])

    def result(self) -> gpd.GeoDataFrame:
        """The target with the answers and `coverage`, as `Plan.run` gives it. Missing values are masked here."""
        return self.plan().run()

    def write(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> str:
        """Write the result, and return the report that `tensity run` prints."""
        result = (plan := self.plan()).run()
        output.write(plan, result, path, overwrite=overwrite)
        return run_text(plan, result, os.fspath(path))


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """What one step gave."""

    question: Question
    steps: dict[Reading, Step]
    """The step under each choice of columns that it fits. Several layers may hold what a name stands for."""

    @property
    def type(self) -> Type:
        return next(iter(self.steps.values())).type

    @property
    def values(self) -> np.ndarray:
        """One for each region or piece of the type's support, before anything is masked."""
        return self.question.run(*next(iter(self.steps.items()))).copy()

    def __repr__(self) -> str:
        return f"{self.type}\n{np.array2string(self.values, threshold=8, precision=4)}"


class Question:
    def __init__(self, want: Want, situation: Situation) -> None:
        self._want, self._situation = want, situation
        self._ways = {each: expand(each.goal, each.setting, REGISTRY) for each in readings(want, situation)}
        self._progress = Progress()
        self._answer: Route | None = None

    def step(self, operation: str, *inputs: Value, of: str | None = None, on: str | None = None) -> Value:
        """Run an operation on earlier values. Where these leave it open, `of` names the quantity and `on` the support.

        A support is "target", "regions of LAYER" or "pieces of LAYER".
        """
        if operation not in (known := {each.name for each in REGISTRY}):
            raise Refusal("unknown-operation", f"There is no operation {operation}.", [suggestion(operation, known)])
        possible, steps, several = self._readings_of(inputs), {}, []
        for reading in possible:
            given = tuple(value.steps[reading] for value in inputs)
            ways = fitting(self._ways[reading], operation, tuple(step.type for step in given), of, on)
            if len(ways) == 1:
                steps[reading] = Step(ways[0].operation, ways[0].bound, given, ways[0].gives, reading.setting)
            several += ways if ways[1:] else []
        if not steps and several:
            raise Refusal("ambiguous-step", f"{operation} can give several things here.", _calls(several))
        if not steps:
            raise self._ill_typed(operation, inputs, possible)
        self.run(*next(iter(steps.items())))
        return Value(self, steps)

    def answer(self, value: Value) -> None:
        """Take a value as the answer, if it has the type that the question asks for."""
        possible = self._readings_of([value])
        if not (found := [reading for reading in possible if value.steps[reading].type == reading.goal]):
            cause = f"{self._want.text!r} asks for {possible[0].goal}, and this is {value.type}."
            raise Refusal("ill-typed", cause, self._next_calls([value], possible))
        self._answer = self._progress.resumed(Route(found[0], value.steps[found[0]]))

    def route(self) -> Route:
        if self._progress.values and self._answer is None:
            raise Refusal("no-answer", f"{self._want.text!r} has steps but no answer.", ["End with .answer(VALUE)"])
        return self._answer or routes(self._want, self._situation)[0]

    def run(self, reading: Reading, step: Step) -> np.ndarray:
        return self._progress.run(step, reading.setting)

    def _readings_of(self, values: Sequence[Value]) -> list[Reading]:
        own = all(isinstance(value, Value) and value.question is self for value in values)
        if not own or not (found := [each for each in self._ways if all(each in value.steps for value in values)]):
            cause = f"A step of {self._want.text!r} takes what its own earlier steps gave, from one choice of columns."
            raise Refusal("ill-typed", cause, ["Each question leaves out the ground where its operands are missing."])
        return found

    def _ill_typed(self, operation: str, inputs: Sequence[Value], possible: list[Reading]) -> Refusal:
        given = " and ".join(str(value.type) for value in inputs)
        if not inputs:
            ways = [way for reading in possible for way in fitting(self._ways[reading], operation, ())]
            if ways:
                return Refusal("ill-typed", f"{self._want.text!r} needs no such {operation} step.", _calls(ways))
        rules = [listed(each.takes) or "nothing" for each in REGISTRY if each.name == operation]
        cause = f"{operation} does not lead from {given or 'nothing'} to {possible[0].goal}."
        fixes = [f"{operation} takes: {rule}" for rule in rules]
        return Refusal("ill-typed", cause, [*fixes, *self._next_calls(inputs[:1], possible)])

    def _next_calls(self, values: Sequence[Value], possible: list[Reading]) -> list[str]:
        names = {
            way.operation.name: None
            for reading in possible
            for value in values
            for way in self._ways[reading]
            if way.inputs[:1] == (value.steps[reading].type,)
        }
        return [f"From {values[0].type}, go on with: {listed(names)}"] if names else []


def fitting(
    ways: Sequence[Way], operation: str, inputs: tuple[Type, ...], of: str | None = None, on: str | None = None
) -> list[Way]:
    """The ways that one call may mean."""
    return [
        way
        for way in ways
        if (way.operation.name, way.inputs) == (operation, inputs)
        and of in (None, spoken(way.gives.quantity), str(way.gives.quantity))
        and on in (None, support_text(way.gives.support))
    ]


def _calls(ways: Sequence[Way]) -> list[str]:
    return list(
        dict.fromkeys(f"of={spoken(way.gives.quantity)!r}, on={support_text(way.gives.support)!r}" for way in ways)
    )
