"""A plan as the few moves that every GIS has: calculate a field, measure area, overlay, and sum by a key.

An algebraic operation is run on expressions, as it is on arrays, so its declaration is all that a recipe needs.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ...catalog.caching import remembered
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Constant, Count, Quantity, published_rate
from ...catalog.types import Pieces, Support
from ...operations import COARSE, FINE, S
from ...operations.framework.patterns import Var
from ...operations.framework.symbolic import Sign, Symbolic
from ...operations.transfer.operands import NUMBERS
from ...operations.transfer.setting import Setting
from ..explaining.layout import first_paragraph
from ..search.steps import Step
from .tools import System

TARGET = "tgt"
_QUOTING = {
    "sql": lambda name: '"' + name.replace('"', '""') + '"',
    "json": lambda name: json.dumps(name, ensure_ascii=False),
    "word": lambda name: re.sub(r"\W", "_", name),
}


@dataclass(eq=False)
class Action:
    """One template of a system's recipe, filled in. It comes after all that it `needs`."""

    template: str
    holes: dict[str, Any]
    needs: list[Action] = field(default_factory=list)


@dataclass(frozen=True)
class Expression(Symbolic):
    """A formula over the fields of one table. It is itself a `field` once it has been stored."""

    lowering: Lowering
    text: str
    table: str
    needs: tuple[Action, ...] = ()
    field: str | None = None

    def constant(self, number: float) -> Expression:
        return Expression(self.lowering, f"{number:.15g}", self.table)

    def apply(self, sign: Sign, other: Expression) -> Expression:
        if sign == "/":
            return self.lowering.formula("per", self, self.lowering.stored(other))
        return Expression(self.lowering, f"({self.text} {sign} {other.text})", self.table, self.needs + other.needs)


class _NoCounterpart(Exception):
    pass


def filled(template: str, **holes: object) -> str:
    return re.sub(r"<(\w+)>", lambda hole: str(holes[hole[1]]), template)


class Lowering:
    """The tables and fields of one recipe. Each method makes its field once."""

    def __init__(self, system: System) -> None:
        self.templates = system.recipe
        self.layers: dict[str, str] = {}
        """The table that each layer or table of the user is to be loaded as."""
        self._numbers, self._overlays = count(1), count(1)
        self._made_by: dict[str, Action] = {}

    def table_of(self, layer: str) -> str:
        return self.layers.setdefault(layer, f"src{len(self.layers) + 1}")

    def column(self, table: str, name: str, needs: tuple[Action, ...] = ()) -> Expression:
        quoted = _QUOTING[self.templates["quoting"]](name)
        return Expression(self, filled(self.templates["column"], table=table, name=quoted), table, needs)

    def made(self, template: str, table: str, *needs: Action, **holes: Any) -> Expression:
        name = f"tn_{next(self._numbers)}"
        earlier = [self._made_by[table]] if table in self._made_by else []
        action = Action(template, {"table": table, "field": name, **holes}, [*earlier, *needs])
        return Expression(self, self.column(table, name).text, table, (action,), name)

    @remembered
    def stored(self, value: Expression) -> Expression:
        if value.field:
            return value
        return self.made("calculate", value.table, *value.needs, expression=value.text, text=json.dumps(value.text))

    @remembered
    def area(self, table: str) -> Expression:
        return self.made("area", table)

    @remembered
    def _key(self, table: str) -> Expression:
        return self.made("key", table)

    @remembered
    def overlay(self, source: str, onto: str) -> str:
        name, key = f"pieces{next(self._overlays)}", self._key(onto)
        holes = {"table": name, "source": source, "onto": onto, "key": key.field, "carried": []}
        self._made_by[name] = Action("overlay", holes, list(key.needs))
        return name

    @remembered
    def carried(self, value: Expression, pieces: str) -> Expression:
        """A source's values on its pieces. They must be in a field before the overlay is made."""
        overlay, value = self._made_by[pieces], self.stored(value)
        overlay.needs += value.needs
        overlay.holes["carried"].append(value.field)
        return self.column(pieces, self.templates.get("source_prefix", "") + str(value.field), (overlay,))

    @remembered
    def total(self, value: Expression) -> Expression:
        value, overlay = self.stored(value), self._made_by[value.table].holes
        holes = {"pieces": value.table, "value": value.field, "key": overlay["key"]}
        return self.made("total", overlay["onto"], *value.needs, **holes)

    def formula(self, name: str, first: Expression, second: Expression) -> Expression:
        text = filled(self.templates[name], a=first.text, b=second.text)
        return Expression(self, f"({text})", first.table, first.needs + second.needs)

    @remembered
    def moved(self, amount: Expression, onto: str) -> Expression:
        """An amount split by area and summed, in one call if the system has one."""
        source = amount.table
        if "move" in self.templates:
            amount = self.stored(amount)
            needs = (*amount.needs, *(self._key(onto).needs if "<key>" in self.templates["move"] else ()))
            return self.made("move", onto, *needs, source=source, value=amount.field, key=self._key(onto).field)
        pieces = self.overlay(source, onto)
        density = self.carried(self.formula("per", amount, self.area(source)), pieces)
        return self.total(density * self.area(pieces))

    def copied(self, value: Expression) -> Expression:
        """A value on the targets that lie in its region. Weighting by area makes slivers harmless."""
        area = self.area(value.table)
        return self.formula("per", self.moved(value * area, TARGET), self.moved(area, TARGET))

    def table_at(self, support: Support, setting: Setting) -> str:
        if isinstance(support, Pieces):
            return self.overlay(self.table_of(support.name), TARGET)
        return TARGET if support == setting.target else self.table_of(support.name)

    def lowered(self, last: Step, setting: Setting) -> Expression:
        values: dict[Step, Expression] = {}
        for step in last.walk():
            try:
                value = self._by_tools(step, setting, values)
            except _NoCounterpart:
                value = self._by_hand(step, setting, [values[each] for each in step.inputs])
            values[step] = self.stored(value) if step.inputs else value
        return self.stored(values[last])

    def _by_tools(self, step: Step, setting: Setting, values: dict[Step, Expression]) -> Expression:
        if not step.operation.algebraic or not setting.ground.transfers:
            raise _NoCounterpart
        if "move" in self.templates and (amount := _area_split(step)):
            return self.moved(values[amount], TARGET)
        return step.operation.run(_Site(self, step, setting), *(values[each] for each in step.inputs))

    def _by_hand(self, step: Step, setting: Setting, inputs: list[Expression]) -> Expression:
        needs = [] if step.operation.size else [need for each in inputs for need in self.stored(each).needs]
        what = f"{step.type}. {first_paragraph(step.operation.doc)}"
        return self.made("lacking", self.table_at(step.type.support, setting), *needs, what=what)


def _area_split(step: Step) -> Step | None:
    """The amount that this step finishes moving to the target by area, if that is what it does."""
    split = step.inputs[0] if step.operation.name == "mereoSum" else step
    by_area = split.operation.name == "mereoDiv" and split.bound.get(S) == AREA
    return split.inputs[0] if by_area and not isinstance(step.type.support, Pieces) else None


class _Site:
    def __init__(self, lowering: Lowering, step: Step, setting: Setting) -> None:
        self._make, self._step, self._setting = lowering, step, setting
        self._here = lowering.table_at(step.type.support, setting)

    def __getitem__(self, variable: Var) -> Any:
        return self._step.bound[variable]

    def sum(self, fine: Expression) -> Expression:
        return self._make.total(fine) if isinstance(self[FINE], Pieces) else self._make.moved(fine, TARGET)

    total = sum

    def copy(self, coarse: Expression) -> Expression:
        if self._step.type.kind not in (Kind.EXTENSIVE, Kind.INTENSIVE) or isinstance(self[COARSE], Pieces):
            raise _NoCounterpart
        return self._make.copied(coarse) if self._here == TARGET else self._make.carried(coarse, self._here)

    def per(self, amount: Expression, size: Expression) -> Expression:
        return amount / size

    def times(self, rate: Expression, size: Expression) -> Expression:
        return self._make.formula("times", rate, self._make.stored(size))

    def given(self, quantity: Quantity) -> Expression:
        make, setting = self._make, self._setting
        if isinstance(quantity, Constant):
            return Expression(make, f"{quantity.value:.15g}", self._here)
        column = published_rate(quantity) or quantity
        if not isinstance(column, Column) and column != AREA:
            raise _NoCounterpart
        if isinstance(column, Column):
            transfer = setting.operands.transfer(column)
        else:
            transfer = setting.transfer_at(setting.target)
        is_here = self._here != TARGET or transfer.layer is transfer.target
        table = self._here if is_here else make.table_of(transfer.layer.name)
        value = self._read(column, table) if isinstance(column, Column) else make.area(table)
        if table == self._here:
            return value
        if quantity.kind not in NUMBERS:
            raise _NoCounterpart
        return make.moved(value, TARGET) if quantity.kind is Kind.EXTENSIVE else make.copied(value)

    def apportioned(self, amount: Quantity) -> Expression:
        if not isinstance(amount, Column):
            raise _NoCounterpart
        table = self._make.table_of(self._setting.operands.transfer(amount).layer.name)
        return self._make.moved(self._read(amount, table), self._here)

    def _read(self, column: Column, table: str) -> Expression:
        if isinstance(column, Count):
            return Expression(self._make, "1", table)
        return self._make.column(table, column.name)
