"""The quantity that a call of a statistic stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field

from ...catalog.quantities import Applied, Quantity, spoken, term

INPUTS = "inputs"
"""The parameter for classes and their variables, where a clustering may stand for both."""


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
        return [role * role.endswith("=") + spoken(each) for role, each in pairs]


def outermost(quantity: Quantity) -> Iterator[Quantity]:
    """The statistics that are no other's argument, and the leaves that lie outside them all."""
    if isinstance(quantity, Statistic) or not quantity.operands:
        yield quantity
    else:
        for operand in quantity.operands:
            yield from outermost(operand)
