"""The language of type rules: slots whose quantities and supports may be variables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...catalog.labels import Kind
from ...catalog.quantities import Quantity, Ratio
from ...catalog.types import Type


@dataclass(frozen=True, eq=False)
class Var(Quantity):
    """Stands for any quantity or support, and for the same one throughout a rule."""

    name: str

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __str__(self) -> str:
        return self.name


Q, R, S = Var("Q"), Var("R"), Var("S")
"""Q and R are quantities. S is a support size: area, or any extensive attribute."""
HERE, FINE, COARSE = Var("here"), Var("fine"), Var("coarse")

Bindings = dict[Var, Any]


@dataclass(frozen=True)
class Slot:
    """The type of one input or output. With no `kinds`, any kind fits.

    A slot whose variable is bound to a tuple of quantities stands for one input for each of them.
    """

    quantity: Quantity
    on: Var = HERE
    kinds: tuple[Kind, ...] = ()

    def match(self, value: Type, bound: Bindings) -> bool:
        """Whether the type fits, given the variables bound so far. It binds the rest."""
        fits_kind = not self.kinds or value.kind in self.kinds
        return fits_kind and _match(self.quantity, value.quantity, bound) and _match(self.on, value.support, bound)

    def fill(self, bound: Bindings) -> list[Type]:
        filled = _fill(self.quantity, bound)
        return [Type(each, bound[self.on]) for each in (filled if isinstance(filled, tuple) else [filled])]

    def __str__(self) -> str:
        return f"{' or '.join(self.kinds) or 'any'} {self.quantity}" + ("" if self.on is HERE else f" on {self.on}")


def extensive(amount: Quantity, on: Var = HERE) -> Slot:
    return Slot(amount, on, (Kind.EXTENSIVE,))


def intensive(amount: Quantity, per: Quantity, on: Var = HERE) -> Slot:
    return Slot(Ratio(amount, per), on, (Kind.INTENSIVE,))


def _match(pattern: object, value: object, bound: Bindings) -> bool:
    if isinstance(pattern, Var):
        return pattern is value or bound.setdefault(pattern, value) == value
    if isinstance(pattern, tuple) and isinstance(value, tuple):
        return len(pattern) == len(value) and all(_match(a, b, bound) for a, b in zip(pattern, value, strict=True))
    if not isinstance(pattern, Quantity) or type(pattern) is not type(value):
        return pattern == value
    return all(_match(part, vars(value)[name], bound) for name, part in vars(pattern).items())


def _fill(pattern: Any, bound: Bindings) -> Any:
    if isinstance(pattern, Var):
        return bound[pattern]
    if isinstance(pattern, tuple):
        return tuple(_fill(part, bound) for part in pattern)
    if isinstance(pattern, Quantity):
        return type(pattern)(*(_fill(part, bound) for part in vars(pattern).values()))
    return pattern
