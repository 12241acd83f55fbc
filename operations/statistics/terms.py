"""The quantity that a call of a statistic stands for, and its pattern in type rules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field
from typing import TYPE_CHECKING, Any

from ...catalog.quantities import Applied, Quantity, term
from ...catalog.wording import spoken
from ..framework.patterns import Q, R, Var

if TYPE_CHECKING:
    from ..framework.declaration import Site
    from ..framework.patterns import Bindings

INPUTS = "inputs"
"""The parameter for classes and their variables, where a clustering may stand for both."""
_FUNCTION = Var("statistic")
_FIELDS: tuple[Any, ...] = Q, R, Var("kind"), Var("roles"), Var("intensified")


@term
class Statistic(Applied):
    """`settings` holds only those that differ from their defaults."""

    roles: tuple[str, ...]
    """The parameter that each argument was given for. One that must be written as a keyword ends in `=`."""
    intensified: tuple[Quantity, ...] = field(default=(), compare=False)
    """The amounts that were put per area unasked."""

    def given(self, parameter: str) -> list[Quantity]:
        return [each for role, each in zip(self.roles, self.arguments, strict=True) if role.rstrip("=") == parameter]

    def spelled_arguments(self, spell: Callable[[Quantity], str]) -> list[str]:
        """As a question has them: with keywords, and without the variables that an inner call has named already."""
        pairs = list(zip(self.roles, self.arguments, strict=True))
        first, *rest = self.given(self.roles[0].rstrip("="))
        if self.roles[0] == INPUTS and isinstance(first, Statistic) and tuple(rest) == first.arguments:
            del pairs[1 : len(rest) + 1]
        return [(role if role.endswith("=") else "") + spoken(each) for role, each in pairs]


def pattern(function: Any = _FUNCTION) -> Statistic:
    """Matches every call of the named statistic or, without a name, of any. `Q` is bound to the arguments."""
    return Statistic(function, *_FIELDS)


def matched(bound: Bindings | Site, function: str | None = None) -> Statistic:
    """The call that `pattern(function)` has matched."""
    return Statistic(function or bound[_FUNCTION], *(bound[each] for each in _FIELDS))


def statistics_in(quantity: Quantity) -> list[Statistic]:
    return [each for each in quantity.walk() if isinstance(each, Statistic)]


def outermost(quantity: Quantity) -> Iterator[Quantity]:
    """The calls that are no other's argument, and the leaves that lie outside them all."""
    if isinstance(quantity, Applied) or not quantity.operands:
        yield quantity
    else:
        for operand in quantity.operands:
            yield from outermost(operand)
