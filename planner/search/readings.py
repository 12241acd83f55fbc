"""The ways to read one question: which layer each name is taken from, and in which setting it is answered."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations

from ...catalog.labels import Label
from ...catalog.quantities import AREA, Column, Quantity
from ...catalog.refusal import Refusal
from ...catalog.types import Type
from ...operations.transfer.setting import Setting
from ..question.meaning import Meaning
from ..question.references import References
from ..question.situation import Situation
from ..question.syntax import Want
from .crosswalks import by_crosswalk
from .diagnosis import never_meet
from .points import with_points
from .statistics import for_statistics

Maker = Callable[[Quantity, References, Situation], list[Setting]]
"""Gives the settings in which a goal can be answered, or none if the goal is not of its sort."""


@dataclass(frozen=True, eq=False)
class Reading:
    want: Want
    goal: Type
    setting: Setting
    labels: dict[Column, Label]


def between_regions(question: Quantity, goal: Quantity, references: References, situation: Situation) -> list[Setting]:
    """`goal` is the part of the `question` that lies on regions."""
    operands = situation.operands(goal, references.wholes(goal))
    if operands.ground.is_empty:
        raise never_meet(operands.ground)
    by_area = Setting(operands, lambda _: AREA, references.others)
    if (methods := situation.methods) is None or not by_area.splits:
        return [by_area]
    from ...operations.methods.weighted import with_methods

    return with_methods(by_area, methods, question)


def _makers(question: Quantity) -> list[Maker]:
    """The first that gives any setting answers."""
    anywhere = partial(with_points, partial(between_regions, question))
    return [by_crosswalk, partial(for_statistics, anywhere), anywhere]


def readings(want: Want, situation: Situation) -> list[Reading]:
    """A choice that is refused, for want of a CRS say, is passed over if another reaches every target."""
    found, refusals = [], []
    for goal, references in _choices(want, situation):
        try:
            if not goal.columns():
                raise Refusal("bad-question", f"The question {want.text!r} names no column.")
            settings = next(made for maker in _makers(goal) if (made := maker(goal, references, situation)))
            found += [Reading(want, Type(goal, setting.target), setting, references.labels) for setting in settings]
        except Refusal as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    for refusal in refusals:
        is_gap_left = refusal.code != "no-overlap" and not any(each.setting.ground.reached.all() for each in found)
        if is_gap_left or refusal.code == "parts-exceed-whole":
            raise refusal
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
