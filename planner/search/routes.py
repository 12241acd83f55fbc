"""The ranked answers to one question, over every choice of source columns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, permutations
from typing import NamedTuple

from ...catalog.labels import Label
from ...catalog.quantities import AREA, Column, Quantity
from ...catalog.refusal import Refusal, listed, suggestion
from ...catalog.types import Type
from ...operations import REGISTRY, Operation
from ...operations.ground import Ground
from ...operations.operands import Operands
from ...operations.setting import Setting
from ..question.meaning import Meaning
from ..question.references import References
from ..question.situation import Situation
from ..question.syntax import Want
from .diagnosis import never_meet, no_path
from .graph import Search
from .steps import Step, arrows

MOST_SPELLINGS = 16
_LESS_GROUND = 0.02


@dataclass(frozen=True, eq=False)
class Reading:
    """One choice of the columns that a question's names stand for."""

    want: Want
    goal: Type
    setting: Setting
    labels: dict[Column, Label]


@dataclass(frozen=True, eq=False)
class Route:
    """One class of chains that answers a reading. `step` is the member that runs."""

    reading: Reading
    step: Step
    search: Search | None = None

    def computes_as(self, other: Route) -> bool:
        return self.reading is other.reading and self.step.form == other.step.form

    @cached_property
    def equivalents(self) -> list[Route]:
        """The other members of the class."""
        spellings = islice(self.search.spellings(self.step), 1, MOST_SPELLINGS) if self.search else ()
        return [replace(self, step=step) for step in spellings]


def readings(want: Want, situation: Situation) -> list[Reading]:
    """A choice that is refused, for want of a CRS say, is passed over if another is not."""
    found, refusals = [], []
    for goal, references in _choices(want, situation):
        try:
            if not goal.columns():
                raise Refusal("bad-question", f"The question {want.text!r} names no column.")
            operands = Operands(goal, situation.catalog, situation.atlas, situation.target, situation.ground)
            if operands.ground.is_empty:
                raise never_meet(operands.ground)
            setting = Setting(operands, lambda _: AREA, references.others)
            found.append(Reading(want, Type(goal, setting.target), setting, references.labels))
        except Refusal as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def _choices(want: Want, situation: Situation) -> Iterator[tuple[Quantity, References]]:
    def read(preferred: tuple[str, ...]) -> tuple[Quantity, References]:
        references = References(situation.catalog, preferred)
        return Meaning(references).of(want.expression), references

    yield (first := read(()))
    open_choices = [[column, *others] for column, others in first[1].others.items() if others]
    datasets = list(dict.fromkeys(column.dataset for columns in open_choices for column in columns))
    seen = {first[0]}
    for preferred in permutations(datasets, 2 if open_choices[1:] and len(datasets) <= 6 else 1):
        if (choice := read(preferred))[0] not in seen:
            seen.add(choice[0])
            yield choice


def routes(want: Want, situation: Situation) -> list[Route]:
    """Best first: by ground covered, exactness, the weight of the assumptions, finer sources, and then cost."""
    options = situation.options
    use, avoid = _operation_names(options.use), _operation_names(options.avoid)
    possible = readings(want, situation)
    allowed = [operation for operation in REGISTRY if operation.name not in avoid]
    if found := [route for reading in possible for route in _routes(reading, allowed, use)]:
        return _ranked(found) if found[1:] else found
    if (use or avoid) and (free := [route for reading in possible for route in _routes(reading, REGISTRY, set())]):
        asked = [f"--use {name}" for name in sorted(use)] + [f"--avoid {name}" for name in sorted(avoid)]
        fixes = [f"Without that, the best is: {arrows(_ranked(free)[0].step.chain)}"]
        raise Refusal("constrained", f"No chain for {want.text} fits {listed(asked)}.", fixes)
    raise no_path(possible[0].goal, possible[0].setting)


def _routes(reading: Reading, operations: list[Operation], use: set[str]) -> Iterator[Route]:
    search = Search(reading.goal, reading.setting, operations)
    for best in search.classes:
        if step := next((step for step in search.spellings(best) if use.issubset(step.chain)), None):
            yield Route(reading, step, search)


class Rank(NamedTuple):
    """Lower is better, and the first field that differs decides."""

    ground_lacking: float
    """The share of the targets that a rival has values for and this route has not."""
    doubt: int
    """0 for an exact route."""
    coarseness: float
    """How much of its sources lies outside a typical target."""
    chain_cost: int
    cost: int


def ranks(rivals: list[Route]) -> list[Rank]:
    grounds = [route.reading.setting.ground for route in rivals]
    most = max(ground.known_share.mean() for ground in grounds)

    def rank(step: Step, ground: Ground) -> Rank:
        lacking = most - ground.known_share.mean()
        tables = [transfer.table for transfer in ground.transfers.values()]
        coarseness = max(1 - table.share @ table.cover / max(table.cover.sum(), 1e-12) for table in tables)
        return Rank(lacking * (lacking > _LESS_GROUND), step.doubt, round(coarseness, 6), step.chain_cost, step.cost)

    return [rank(route.step, ground) for route, ground in zip(rivals, grounds, strict=True)]


def _ranked(rivals: list[Route]) -> list[Route]:
    return [route for _, route in sorted(zip(ranks(rivals), rivals, strict=True), key=lambda pair: pair[0])]


def _operation_names(typed: tuple[str, ...]) -> set[str]:
    known = {operation.name.lower(): operation.name for operation in REGISTRY if operation.listed}
    for name in typed:
        if name.lower() not in known:
            raise Refusal("unknown-operation", f"There is no operation {name}.", [suggestion(name, known.values())])
    return {known[name.lower()] for name in typed}
