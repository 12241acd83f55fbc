"""What a value measures, as a small immutable term: `tracts.poor / tracts.pop`.

The text of a term is written into saved workflows, so it is part of their format.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

from .labels import Kind

_Term = TypeVar("_Term", bound="Quantity")


def quoted(name: str) -> str:
    """A name as a question must spell it."""
    return name if name.isidentifier() and name != "per" else "`" + name.replace("`", "``") + "`"


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def term(cls: type[_Term]) -> type[_Term]:
    """Make a class of quantities: frozen, compared by value, and hashed only once however deep it is."""
    cls = dataclass(frozen=True)(cls)
    by_fields = cls.__hash__

    def once(self: _Term) -> int:
        if not hasattr(self, "_hash"):
            object.__setattr__(self, "_hash", by_fields(self))
        return self._hash

    cls.__hash__ = once
    return cls


class Quantity:
    """Base of all terms. A subclass's fields that are quantities are its operands."""

    __slots__ = ("_hash",)
    _hash: int

    @property
    def kind(self) -> Kind:
        return Kind.EXTENSIVE

    @property
    def unit(self) -> str | None:
        return None

    @property
    def operands(self) -> list[Quantity]:
        fields = (part for field in vars(self).values() for part in (field if isinstance(field, tuple) else [field]))
        return [part for part in fields if isinstance(part, Quantity)]

    def walk(self) -> Iterator[Quantity]:
        """This term and all inside it, left to right."""
        stack: list[Quantity] = [self]
        while stack:
            yield (top := stack.pop())
            stack += reversed(top.operands)

    def leaves(self) -> list[Quantity]:
        """What the term is built from: columns, published rates, their amounts, area and constants."""
        found: dict[Quantity, None] = {}
        stack: list[Quantity] = [self]
        while stack:
            top = stack.pop()
            if isinstance(top, Implied) or published_rate(top) or not (operands := top.operands):
                found[top] = None
            else:
                stack += reversed(operands)
        return list(found)

    def columns(self) -> list[Column]:
        return list(dict.fromkeys(term for term in self.walk() if isinstance(term, Column)))


@term
class Column(Quantity):
    """What one column of one data set holds."""

    dataset: str
    name: str
    stated_kind: Kind = field(default=Kind.EXTENSIVE, compare=False)
    stated_unit: str | None = field(default=None, compare=False)
    is_estimate: bool = field(default=False, compare=False)

    @property
    def kind(self) -> Kind:
        return self.stated_kind

    @property
    def unit(self) -> str | None:
        return self.stated_unit

    @property
    def operands(self) -> list[Quantity]:
        return []

    def __str__(self) -> str:
        return f"{quoted(self.dataset)}.{quoted(self.name)}" if self.dataset else quoted(self.name)


@term
class Count(Column):
    """One for each region of a data set: the size that makes `average` the plain mean."""

    name: str = ""

    def __str__(self) -> str:
        return f"count({quoted(self.dataset)})" if self.dataset else "regions"


@term
class Area(Quantity):
    """True area, in km²."""

    @property
    def unit(self) -> str:
        return "km²"

    def __str__(self) -> str:
        return "area"


AREA = Area()


@term
class Constant(Quantity):
    value: float

    @property
    def kind(self) -> Kind:
        return Kind.INTENSIVE

    def __str__(self) -> str:
        return f"{self.value:.12g}"


@term
class Implied(Quantity):
    """The amount behind a published rate: the rate times its base."""

    rate: Column
    base: Quantity

    def __str__(self) -> str:
        return f"amount({self.rate})"


@term
class Absent(Quantity):
    """The base of a rate where no data set holds it. `word` names it, if anything does."""

    word: str | None

    def __str__(self) -> str:
        return f"absent({quoted(self.word) if self.word else ''})"


@term
class Ratio(Quantity):
    """An amount per unit of a size. A published rate is its implied amount per its base."""

    amount: Quantity
    per: Quantity

    @property
    def kind(self) -> Kind:
        return Kind.INTENSIVE

    @property
    def unit(self) -> str | None:
        if rate := published_rate(self):
            return rate.unit
        return f"{self.amount.unit or ''}/{self.per.unit}" if self.per.unit else None

    def __str__(self) -> str:
        return f"{_operand(self.amount)} / {_operand(self.per)}"


@term
class Scaled(Quantity):
    factor: Quantity
    inner: Quantity

    @property
    def kind(self) -> Kind:
        return self.inner.kind

    def __str__(self) -> str:
        return f"{self.factor} * {_operand(self.inner)}"


@term
class Arithmetic(Quantity):
    """Two quantities combined region by region."""

    sign: str
    left: Quantity
    right: Quantity

    @property
    def kind(self) -> Kind:
        return self.right.kind if self.sign in "+-" else Kind.INTENSIVE

    @property
    def unit(self) -> str | None:
        return self.left.unit or self.right.unit if self.sign in "+-" else None

    def __str__(self) -> str:
        chained = isinstance(self.left, Arithmetic) and {self.sign, self.left.sign} <= {"+", "-"}
        return f"{self.left if chained else _operand(self.left)} {self.sign} {_operand(self.right)}"


@term
class Parts(Quantity):
    """How much of an amount lies in the smaller regions for which another layer gives it."""

    whole: Quantity

    def __str__(self) -> str:
        return f"parts({self.whole})"


@term
class Gap(Quantity):
    """The area that the known `Parts` of an amount leave over."""

    whole: Quantity

    def __str__(self) -> str:
        return f"gap({self.whole})"


@term
class Weights(Quantity):
    """A size that says where amounts lie inside the regions of `within`. `name` tells a method's spreads apart."""

    method: str
    within: str
    name: str
    in_words: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.method}({quoted(self.within)}, {self.name})"


@term
class Applied(Quantity):
    """What a function in a question gives: `majority(use, pop)`. `settings` are its plain arguments, by name."""

    function: str
    arguments: tuple[Quantity, ...]
    settings: tuple[tuple[str, object], ...]
    stated_kind: Kind

    @property
    def kind(self) -> Kind:
        return self.stated_kind

    def __str__(self) -> str:
        if not (isinstance(self.arguments, tuple) and isinstance(self.settings, tuple)):  # a pattern in a type rule
            return f"{self.function}({self.arguments if isinstance(self.arguments, Quantity) else '…'})"
        return self.spelled(str)

    def spelled(self, spell: Callable[[Quantity], str]) -> str:
        settings = [f"{name}={_setting(value)}" for name, value in self.settings]
        return f"{self.function}({', '.join([*self.spelled_arguments(spell), *settings])})"

    def spelled_arguments(self, spell: Callable[[Quantity], str]) -> list[str]:
        return list(map(spell, self.arguments))


def _setting(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_setting, value))}]"
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def _operand(term: Quantity) -> str:
    return f"({term})" if isinstance(term, Ratio | Scaled | Arithmetic) else str(term)


def unscaled(term: Quantity) -> tuple[float, Quantity]:
    """The number that a term is multiplied by, or 1, and what it multiplies."""
    if isinstance(term, Scaled) and isinstance(term.factor, Constant):
        return term.factor.value, term.inner
    return 1.0, term


def published_rate(term: Quantity) -> Column | None:
    """The column that holds this ratio as it stands, if one does."""
    if isinstance(term, Ratio) and isinstance(term.amount, Implied) and term.amount.base == term.per:
        return term.amount.rate
    return None
