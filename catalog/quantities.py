"""What a value measures, as a small immutable term: `tracts.poor / tracts.pop`.

The text of a term is written into saved workflows, so it is part of their format.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .labels import Kind

KM2_PER = {"m2": 1e-6, "ha": 0.01, "km2": 1.0, "acre": 0.0040468564224, "mi2": 2.589988110336}


def quoted(name: str) -> str:
    """A name as a question must spell it."""
    return name if name.isidentifier() and name != "per" else "`" + name.replace("`", "``") + "`"


@dataclass(frozen=True)
class Quantity:
    """Base of all terms. A subclass's fields that are quantities are its operands."""

    @property
    def kind(self) -> Kind:
        return Kind.EXTENSIVE

    @property
    def unit(self) -> str | None:
        return None

    def walk(self) -> Iterator[Quantity]:
        """This term and all inside it, left to right."""
        stack: list[Quantity] = [self]
        while stack:
            term = stack.pop()
            yield term
            stack += [part for part in reversed(vars(term).values()) if isinstance(part, Quantity)]

    def columns(self) -> list[Column]:
        return list(dict.fromkeys(term for term in self.walk() if isinstance(term, Column)))


@dataclass(frozen=True)
class Column(Quantity):
    """What one column of one data set holds."""

    dataset: str
    name: str
    stated_kind: Kind = field(default=Kind.EXTENSIVE, compare=False)
    stated_unit: str | None = field(default=None, compare=False)

    @property
    def kind(self) -> Kind:
        return self.stated_kind

    @property
    def unit(self) -> str | None:
        return self.stated_unit

    def __str__(self) -> str:
        return f"{quoted(self.dataset)}.{quoted(self.name)}"


@dataclass(frozen=True)
class Count(Column):
    """One for each region of a data set: the size that makes `average` the plain mean."""

    name: str = ""

    def __str__(self) -> str:
        return f"count({quoted(self.dataset)})"


@dataclass(frozen=True)
class Area(Quantity):
    """True area, in km²."""

    @property
    def unit(self) -> str:
        return "km²"

    def __str__(self) -> str:
        return "area"


AREA = Area()


@dataclass(frozen=True)
class Constant(Quantity):
    value: float

    @property
    def kind(self) -> Kind:
        return Kind.INTENSIVE

    def __str__(self) -> str:
        return f"{self.value:.12g}"


@dataclass(frozen=True)
class Implied(Quantity):
    """The amount behind a published rate: the rate times its base."""

    rate: Quantity

    def __str__(self) -> str:
        return f"amount({self.rate})"


@dataclass(frozen=True)
class Absent(Quantity):
    """The base of a rate where no data set holds it. `word` names it, if anything does."""

    word: str | None

    def __str__(self) -> str:
        return f"absent({quoted(self.word) if self.word else ''})"


@dataclass(frozen=True)
class Ratio(Quantity):
    """An amount per unit of a size. A published rate is its implied amount per its base."""

    amount: Quantity
    per: Quantity

    @property
    def kind(self) -> Kind:
        return Kind.INTENSIVE

    @property
    def unit(self) -> str | None:
        if isinstance(self.amount, Implied):
            return self.amount.rate.unit
        return f"{self.amount.unit or ''}/{self.per.unit}" if self.per.unit else None

    def __str__(self) -> str:
        return f"{_operand(self.amount)} / {_operand(self.per)}"


@dataclass(frozen=True)
class Scaled(Quantity):
    factor: Quantity
    term: Quantity

    @property
    def kind(self) -> Kind:
        return self.term.kind

    def __str__(self) -> str:
        return f"{self.factor} * {_operand(self.term)}"


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Parts(Quantity):
    """How much of an amount lies in the smaller regions for which another layer gives it."""

    whole: Quantity

    def __str__(self) -> str:
        return f"parts({self.whole})"


@dataclass(frozen=True)
class Gap(Quantity):
    """The area that the known `Parts` of an amount leave over."""

    whole: Quantity

    def __str__(self) -> str:
        return f"gap({self.whole})"


@dataclass(frozen=True)
class Weights(Quantity):
    """A size that says where amounts lie inside the regions of `within`, made by a method from what `by` names."""

    method: str
    within: str
    by: tuple[Quantity, ...] = ()

    def __str__(self) -> str:
        return f"{self.method}({', '.join([quoted(self.within), *map(str, self.by)])})"


def _operand(term: Quantity) -> str:
    return f"({term})" if isinstance(term, Ratio | Scaled | Arithmetic) else str(term)


def published_rate(term: Quantity) -> Column | None:
    """The column that holds this ratio as it stands, if one does."""
    match term:
        case Ratio(Implied(Column() as rate), _):
            return rate
    return None


def spoken(term: Quantity) -> str:
    """A term for people: a published rate goes by its name."""
    match term:
        case Ratio(Implied(rate), _):
            return str(rate)
        case Ratio(amount, per):
            return f"{_spoken_operand(amount)} per {_spoken_operand(per)}"
        case Scaled(factor, inner):
            return f"{factor} × {_spoken_operand(inner)}"
        case Arithmetic(sign, left, right):
            return f"{spoken(left) if sign in '+-' else _spoken_operand(left)} {sign} {_spoken_operand(right)}"
    return str(term)


def _spoken_operand(term: Quantity) -> str:
    return f"({spoken(term)})" if isinstance(term, Arithmetic | Ratio) and not published_rate(term) else spoken(term)
