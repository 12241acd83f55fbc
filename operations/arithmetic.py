"""Arithmetic between values on one support. `planner/question/meaning.py` decides which expressions have a meaning."""

from __future__ import annotations

from ..catalog.labels import Kind
from ..catalog.quantities import Arithmetic, Constant, Scaled
from ..catalog.wording import spoken
from .framework.assumptions import Assumption, Doubt
from .framework.declaration import Site, Values, operation
from .framework.patterns import Bindings, Q, R, Slot
from .framework.scope import Scope

_RATE = (Kind.INTENSIVE,)
_RATE_OR_MEDIAN = (Kind.INTENSIVE, Kind.ORDER_STATISTIC)


def _same_unit(bound: Bindings, scope: Scope) -> list[Assumption]:
    sides = bound[Q], bound[R]
    if all(side.unit for side in sides) or any(isinstance(side, Constant) for side in sides):
        return []
    terms = [side for side in sides if not isinstance(side, Arithmetic)]
    return [Assumption("in one and the same unit", spoken(term), Doubt.NONE) for term in terms]


@operation(
    "add",
    takes=[Slot(Q), Slot(R)],
    gives=Slot(Arithmetic("+", Q, R)),
    formula="a + b",
    assumes=_same_unit,
    algebraic=True,
)
def add(at: Site, left: Values, right: Values) -> Values:
    """Add two amounts, or two rates, of one unit."""
    return left + right


@operation(
    "subtract",
    takes=[Slot(Q), Slot(R)],
    gives=Slot(Arithmetic("-", Q, R)),
    formula="a − b",
    assumes=_same_unit,
    algebraic=True,
)
def subtract(at: Site, left: Values, right: Values) -> Values:
    """Take one amount or rate from another of the same unit."""
    return left - right


@operation(
    "multiply",
    takes=[Slot(Q, kinds=_RATE), Slot(R, kinds=_RATE)],
    gives=Slot(Arithmetic("*", Q, R)),
    formula="a · b",
    algebraic=True,
)
def multiply(at: Site, left: Values, right: Values) -> Values:
    """Multiply two rates, once each is on the target."""
    return left * right


@operation(
    "divide",
    takes=[Slot(Q, kinds=_RATE_OR_MEDIAN), Slot(R, kinds=_RATE_OR_MEDIAN)],
    gives=Slot(Arithmetic("/", Q, R)),
    formula="a / b",
    algebraic=True,
)
def divide(at: Site, left: Values, right: Values) -> Values:
    """Divide one rate or median by another, once each is on the target."""
    return at.per(left, right)


@operation("scale", takes=[Slot(Q)], gives=Slot(Scaled(R, Q)), formula="k · x", cost=0, algebraic=True, listed=False)
def scale(at: Site, values: Values) -> Values:
    """Multiply by a number, as for a percentage or another unit of area."""
    return values * at[R].value
