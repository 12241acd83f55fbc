"""The ranked answers to one question, over every choice of source columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...catalog.refusal import Refusal, listed, suggestion
from ...catalog.targets.forms import is_derived
from ...operations import REGISTRY, Operation
from ...operations.framework.findings import Findings
from ...operations.transfer.ground import Ground
from ...operations.transfer.setting import Done
from ..question.situation import Situation
from ..question.syntax import Want
from .diagnosis import no_path, refuse_adjoining
from .graph import Search
from .readings import Reading, readings
from .steps import Step, arrows
from .twins import likeness, twin

MOST_SPELLINGS = 16
_LESS_GROUND = 0.02


@dataclass(frozen=True, eq=False)
class Route:
    """One class of chains that answers a reading. `step` is the member that runs."""

    reading: Reading
    step: Step
    search: Callable[[], Search] | None = None
    made: Mapping[Step, np.ndarray] = field(default_factory=dict)
    """Values of steps that have been run already."""
    found: Sequence[Findings] = ()
    """The findings of those steps, in their order."""

    @cached_property
    def does(self) -> Done:
        return [(step.operation.name, step.type) for step in self.step.walk()]

    @property
    def evidence(self) -> list[str]:
        """What was measured on the user's data to choose this route's methods."""
        return self.reading.setting.evidence(self.does)

    def computes_as(self, other: Route) -> bool:
        return self.reading.goal == other.reading.goal and self.step.form == other.step.form

    @cached_property
    def equivalents(self) -> list[Route]:
        """The other members of the class."""
        spellings = islice(self.search().spellings(self.step), 1, MOST_SPELLINGS) if self.search else ()
        return [replace(self, step=step) for step in spellings]


def routes(want: Want, situation: Situation, models: dict[Hashable, Route] | None = None) -> list[Route]:
    """Best first: see `Rank`. `models` keeps lone routes, for later questions that are their twins."""
    options = situation.options
    use, avoid = _operation_names(options.use), _operation_names(options.avoid)
    possible = readings(want, situation)
    allowed = [operation for operation in REGISTRY if operation.name not in avoid]
    like = None if models is None or possible[1:] else likeness(possible[0])
    if models and (model := models.get(like)) and (step := twin(model.step, model.reading, possible[0])):
        return [Route(possible[0], step, partial(Search, possible[0].goal, possible[0].setting, allowed))]
    if found := [route for reading in possible for route in _routes(reading, allowed, use)]:
        if models is not None and like and not found[1:]:
            models[like] = found[0]
        found = _ranked(found) if found[1:] else found
        refuse_adjoining(found[0].reading.setting, anywhere=is_derived(situation.on))
        return found
    if (use or avoid) and (free := [route for reading in possible for route in _routes(reading, REGISTRY, set())]):
        asked = [f"--use {name}" for name in sorted(use)] + [f"--avoid {name}" for name in sorted(avoid)]
        fixes = [f"Without that, the best is: {arrows(_ranked(free)[0].step.chain)}"]
        raise Refusal("constrained", f"No chain for {want.text} fits {listed(asked)}.", fixes)
    raise no_path(possible[0].goal, possible[0].setting)


def _routes(reading: Reading, operations: list[Operation], use: set[str]) -> Iterator[Route]:
    search = Search(reading.goal, reading.setting, operations)
    for best in search.classes:
        if step := next((step for step in search.spellings(best) if use.issubset(step.chain)), None):
            yield Route(reading, step, lambda: search)


class Rank(NamedTuple):
    """Lower is better, and the first field that differs decides."""

    ground_lacking: float
    """The share of the targets that a rival has values for and this route has not."""
    inexact: bool
    coarseness: float
    """How much of its sources lies outside a typical target."""
    layers: int
    """Operands of one layer stay consistent with each other."""
    error: float
    """As measured on the user's data, where it was. It is relative, and only compares the routes of one question."""
    doubt: int
    chain_cost: int
    cost: int


def ranks(rivals: list[Route]) -> list[Rank]:
    grounds = [route.reading.setting.ground for route in rivals]
    most = max(ground.known_share.mean() for ground in grounds)

    def rank(route: Route, ground: Ground) -> Rank:
        step, error = route.step, route.reading.setting.error(route.does)
        lacking = most - ground.known_share.mean()
        tables = [transfer.table for transfer in ground.transfers.values()]
        outside = [1 - table.share @ table.cover / max(table.cover.sum(), 1e-12) for table in tables]
        lacking, coarseness = lacking * (lacking > _LESS_GROUND), round(max(outside, default=0), 6)
        return Rank(lacking, not step.exact, coarseness, len(tables), error, step.doubt, step.chain_cost, step.cost)

    return [rank(route, ground) for route, ground in zip(rivals, grounds, strict=True)]


def _ranked(rivals: list[Route]) -> list[Route]:
    """Two methods give the same class where neither's weights are used, and it is listed once."""
    distinct: dict[object, Route] = {}
    for _, route in sorted(zip(ranks(rivals), rivals, strict=True), key=lambda pair: pair[0]):
        distinct.setdefault((route.reading.goal, route.step.form), route)
    return list(distinct.values())


def _operation_names(typed: tuple[str, ...]) -> set[str]:
    known = {operation.name.lower(): operation.name for operation in (REGISTRY if typed else ()) if operation.listed}
    for name in typed:
        if name.lower() not in known:
            raise Refusal("unknown-operation", f"There is no operation {name}.", [suggestion(name, known.values())])
    return {known[name.lower()] for name in typed}
