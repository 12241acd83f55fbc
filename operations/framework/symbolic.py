"""What an algebraic operation is run on in place of arrays: normal forms, SQL, and other systems' expressions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Literal, Self

Sign = Literal["+", "-", "*", "/"]


class Symbolic(ABC):
    """The four operations of arithmetic, with a plain number on either side, as an array has them."""

    __slots__ = ()

    @abstractmethod
    def constant(self, number: float) -> Self:
        """A number, in a form that combines with this value."""

    @abstractmethod
    def apply(self, sign: Sign, other: Any) -> Self:
        """`other` is of this value's own class."""

    def _with(self, sign: Sign, other: Self | float) -> Self:
        return self.apply(sign, self.constant(other) if isinstance(other, int | float) else other)

    def __add__(self, other: Self | float) -> Self:
        return self._with("+", other)

    def __sub__(self, other: Self | float) -> Self:
        return self._with("-", other)

    def __mul__(self, other: Self | float) -> Self:
        return self._with("*", other)

    def __truediv__(self, other: Self | float) -> Self:
        return self * (1 / other) if isinstance(other, int | float) else self.apply("/", other)

    def __rsub__(self, number: float) -> Self:
        return self.constant(number) - self

    def __rtruediv__(self, number: float) -> Self:
        return self.constant(number) / self

    def __neg__(self) -> Self:
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__
