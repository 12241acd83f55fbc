"""Questions that differ in one column of one layer are searched once, so that a hundred cost little more than one."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from ...catalog.quantities import Applied, Column, Quantity
from ...catalog.types import Type
from ...operations.transfer.setting import Setting
from .readings import Reading
from .steps import Step


def likeness(reading: Reading) -> Hashable | None:
    """Equal for readings whose searches can differ only in the name of their first column."""
    setting, goal = reading.setting, reading.goal.quantity
    if type(setting) is not Setting or any(setting.others.values()) or any(isinstance(q, Applied) for q in goal.walk()):
        return None
    first, *rest = setting.operands.columns
    sizes = tuple(setting.spread(column) for column in setting.operands.columns)
    return (
        setting.ground,
        type(first),
        first.kind,
        first.unit,
        first.is_estimate,
        setting.is_censored(first),
        tuple(rest),
        sizes,
        _renamed(goal, first, replace(first, name="")),
    )


def twin(last: Step, model: Reading, reading: Reading) -> Step | None:
    """The model's plan for the other column, unless one of its rules does not hold for that column's values."""
    old, new = model.setting.operands.columns[0], reading.setting.operands.columns[0]
    made: dict[Step, Step] = {}
    for step in last.walk():
        bound = {variable: _renamed(value, old, new) for variable, value in step.bound.items()}
        if step.operation.where and not step.operation.where(bound, reading.setting):
            return None
        gives = Type(_renamed(step.type.quantity, old, new), step.type.support)
        made[step] = Step(step.operation, bound, tuple(made[each] for each in step.inputs), gives, reading.setting)
    return made[last]


def _renamed(term: Any, old: Column, new: Column) -> Any:
    if not isinstance(term, Quantity) or isinstance(term, Column):
        return new if term == old else term
    return type(term)(*(_renamed(part, old, new) for part in vars(term).values())) if vars(term) else term
