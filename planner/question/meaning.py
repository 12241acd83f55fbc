"""Typed arithmetic: which expressions have a meaning, and what quantity each stands for."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cache, partial

from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Absent, Arithmetic, Constant, Quantity, Ratio, Scaled, published_rate, unscaled
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ...operations.points.analyses import OF_HEIGHTS, OF_LAYERS
from ...operations.statistics.declaring import DECLARED
from ...operations.statistics.terms import Statistic
from .calls import applied
from .references import References, area_unit
from .syntax import Binary, Call, Name, Node, factors_in, terms_in
from .units import BaseSize, require_one_base, require_one_unit

Numbers = tuple[float, ...]
_VERBS = {"+": "added", "-": "subtracted"}
_NOUNS = {
    Kind.EXTENSIVE: "an amount",
    Kind.INTENSIVE: "a rate",
    Kind.ORDER_STATISTIC: "a median or other order statistic",
    Kind.NOMINAL: "a class",
    Kind.ORDINAL: "a rank",
    Kind.IDENTIFIER: "a code",
    Kind.COORDINATE: "a coordinate",
    Kind.OTHER: "neither an amount nor a rate",
}


def noun(quantity: Quantity) -> str:
    return "a plain number" if isinstance(quantity, Constant) else _NOUNS[quantity.kind]


@dataclass(frozen=True)
class _Product:
    """A quantity, or None for 1, times the numbers typed beside it and those that change a unit of area."""

    quantity: Quantity | None
    numbers: Numbers = ()
    unit: float = 1
    scale: float = 1
    """That of a percentage which was multiplied by its base, and is still to be divided out."""
    base: BaseSize | None = None
    """What a rate is per, before `numbers` are applied."""

    @property
    def base_size(self) -> BaseSize | None:
        return self.base and self.base.times(math.prod(self.numbers))

    def closed(self) -> Quantity:
        factor = self.unit * math.prod(self.numbers) / self.scale
        if not math.isfinite(factor):
            raise Refusal("bad-question", "The numbers in the question are too large.")
        if self.quantity is None:
            return Constant(factor)
        return self.quantity if math.isclose(factor, 1, rel_tol=1e-14) else Scaled(Constant(factor), self.quantity)


class Meaning:
    def __init__(self, references: References) -> None:
        self.references, self.catalog = references, references.catalog
        self._no_ops: set[Call] = set()
        """The calls of `sum` and `mean` that stand for their own argument."""

    def of(self, node: Node, outer: Numbers = ()) -> Quantity:
        """`outer` are the numbers that the rest of the question multiplies this node by."""
        quantity = self._product(node, outer).closed()
        self._refuse_grand_total(list(terms_in(node)))
        return quantity

    def _refuse_grand_total(self, terms: list[Node]) -> None:
        """`pop / sum(pop)` is meant as a share of the grand total, but `sum(pop)` is each target's own `pop`."""
        bare = [term.text for term in terms if isinstance(term, Name) and not area_unit(term, self.catalog)]
        calls = [term.name for term in terms if isinstance(term, Call) and term in self._no_ops]
        if bare and calls:
            cause = f"{calls[0]}(…) is taken within each target, as {bare[0]} is, and not over all of them."
            fixes = ["For the figure of all regions, ask for it with --on whole, and type that number here."]
            raise Refusal("not-map-wide", cause, [*fixes, f"For each target's own, leave out {calls[0]}."])

    def sum(self, sign: str, left: Quantity, right: Quantity) -> Quantity:
        """The sum or difference of two typed quantities, or a refusal."""
        return self._added(sign, self._as_product(left), self._as_product(right)).closed()

    def _as_product(self, quantity: Quantity) -> _Product:
        return replace(_opened(quantity), base=self._base_size(unscaled(quantity)[1]))

    def _product(self, node: Node, outer: Numbers) -> _Product:
        match node:
            case float() if self.catalog.matches(f"{node:g}") and node > 1000 and node % 1000:
                cause = f"{node:g} is a number, and also the name of a column."
                raise Refusal("bad-question", cause, [f"For the column, write `{node:g}` between backticks."])
            case float():
                return _Product(None, (node,))
            case Name():
                if km2 := area_unit(node, self.catalog):
                    return _Product(AREA, unit=1 / km2)
                return self._as_product(self.references.quantity(node.text))
            case Call():
                return self._call(node, outer)
            case Binary("+" | "-" as sign, left, right):
                return self._added(sign, self._product(left, outer), self._product(right, outer))
            case Binary("*", left, right):
                typed = (*outer, *factors_in(node))
                return self._times(self._product(left, typed), self._product(right, typed), typed)
            case Binary(_, left, right):
                return self._over(self._product(left, (*outer, *factors_in(node))), self._product(right, ()))
        raise Refusal(
            "bad-question", "A text or a list stands where a column is expected.", ["Quote with `backticks`."]
        )

    def _argument(self, function: str, outer: Numbers, node: Node) -> Quantity:
        """Some calls say what a bare name in them is."""
        if isinstance(node, Name) and function in OF_LAYERS:
            return self.references.features(node.text)
        if isinstance(node, Name) and function in OF_HEIGHTS:
            return self.references.quantity(node.text, is_height=True)
        return self.of(node, outer)

    def _added(self, sign: str, left: _Product, right: _Product) -> _Product:
        summed = _sum(sign, left.closed(), right.closed())
        require_one_base(left.closed(), left.base_size, right.closed(), right.base_size, _VERBS[sign])
        return replace(_opened(summed), base=left.base_size or right.base_size)

    def _call(self, node: Call, outer: Numbers) -> _Product:
        typed_argument = cache(partial(self._argument, node.name, outer))
        call = applied(node, typed_argument)
        if node.name in ("sum", "mean") and node.arguments and call == typed_argument(node.arguments[0]):
            self._no_ops.add(node)
        if isinstance(call, Statistic):
            pair = [each for parameter in DECLARED[call.function].compares for each in call.given(parameter)]
            if pair[1:]:
                require_one_unit(pair[0], pair[1], "compared")
                require_one_base(pair[0], self._base_size(pair[0]), pair[1], self._base_size(pair[1]), "compared")
        return self._as_product(call)

    def _base_size(self, rate: Quantity) -> BaseSize | None:
        factor, rate = unscaled(rate)
        if not isinstance(rate, Ratio) or isinstance(rate.per, Absent):
            return None
        label = self.references.labels[column] if (column := published_rate(rate)) else None
        if label and (label.scale is None or (rate.per == AREA and not label.is_density)):
            return None
        return BaseSize(rate.per, (label and label.scale) or 1, abs(factor))

    def _times(self, left: _Product, right: _Product, typed: Numbers) -> _Product:
        """A rate times its base is an amount. Its scale is divided out unless a number `typed` around it does so."""
        both = _Product(None, left.numbers + right.numbers, left.unit * right.unit, left.scale * right.scale)
        if left.quantity is None or right.quantity is None:
            return replace(both, quantity=_scalable(left.quantity or right.quantity), base=left.base or right.base)
        if left.quantity.kind is right.quantity.kind is Kind.INTENSIVE:
            return replace(both, quantity=Arithmetic("*", left.quantity, right.quantity))
        if left.quantity.kind is Kind.EXTENSIVE:
            left, right = right, left
        rate, size = left.quantity, right.quantity
        assert rate is not None and size is not None
        if isinstance(rate, Arithmetic) and rate.sign in "+-" and rate.kind is Kind.INTENSIVE is not size.kind:
            return self._distributed(rate, left, right, typed)
        if not isinstance(rate, Ratio) or size.kind is not Kind.EXTENSIVE:
            fixes = ["An amount is multiplied by a number, or by one rate whose base it is."]
            raise _meaningless(rate, size, "their product is not an amount that can be moved", fixes)
        self._check_base(rate, size)
        if not (column := published_rate(rate)):
            return replace(both, quantity=rate.amount, unit=1 if size == AREA else both.unit)
        if (scale := self.references.labels[column].scale) is None:
            flag = declare_flag(self.catalog.short(column), f"intensive per 100 {self._short(size)}")
            cause = f"It is not known whether {column} is a fraction, a percentage or on some other scale."
            raise Refusal("unknown-scale", cause, [f"For a percentage: {flag}", "For a fraction, leave out the 100."])
        unit = 1 if self.references.labels[column].is_density else both.unit
        is_divided_out = any(math.isclose(abs(number) * scale, 1) for number in typed)
        return _Product(rate.amount, both.numbers, unit, both.scale * (1 if is_divided_out else scale))

    def _distributed(self, rates: Arithmetic, outer: _Product, size: _Product, typed: Numbers) -> _Product:
        """`(1 - pct / 100) * pop` is `pop - pct * pop / 100`. The rates' scale is divided out of the whole sum."""
        sides = [_opened(side) for side in (rates.left, rates.right)]
        parts = [self._times(side, replace(size, numbers=(), scale=1), (*side.numbers, *typed)) for side in sides]
        summed = _sum(rates.sign, *(replace(part, scale=1).closed() for part in parts))
        scale = next((part.scale for part in parts if part.scale != 1), 1)
        return _Product(summed, outer.numbers + size.numbers, outer.unit, outer.scale * size.scale * scale)

    def _check_base(self, rate: Ratio, size: Quantity) -> None:
        same = [same for column in size.columns()[:1] if column == size for same in self.catalog.same_as(column)]
        if rate.per == size or rate.per in same:
            return
        base = f"its base is {spoken(rate.per)}"
        if isinstance(rate.per, Absent):
            base = f"its base is {rate.per.word or 'not known'}"
        cause = f"{spoken(rate)} cannot be multiplied by {spoken(size)}: {base}."
        fixes = []
        if (column := published_rate(rate)) and not size.operands:
            flag = declare_flag(self.catalog.short(column), f"intensive per {self._short(size)}")
            fixes.append(f"If that is its base: {flag} (for a percentage, `per 100 {self._short(size)}`)")
        raise Refusal("wrong-base", cause, fixes or [f"Multiply it by {spoken(rate.per)}."])

    def _short(self, size: Quantity) -> str:
        return next((self.catalog.short(column) for column in size.columns() if column == size), str(size))

    def _over(self, left: _Product, right: _Product) -> _Product:
        divisor = right.closed()
        factor = _opened(divisor).numbers
        if 0 in factor:
            raise Refusal("bad-question", "The question divides by 0.")
        if right.quantity is None:
            numbers = (*left.numbers, *(1 / number for number in right.numbers))
            return replace(left, quantity=_scalable(left.quantity), numbers=numbers)
        top, bottom = left.quantity or Constant(1), right.quantity
        unit = left.unit / math.prod(factor)
        if top.kind is bottom.kind is Kind.EXTENSIVE:
            scale = 1 / right.unit if bottom == AREA else 1
            base = BaseSize(bottom, scale, abs(unit / scale))
            return replace(left, quantity=Ratio(top, bottom), unit=unit, base=base)
        if {top.kind, bottom.kind} <= {Kind.INTENSIVE, Kind.ORDER_STATISTIC}:
            return replace(left, quantity=Arithmetic("/", top, bottom), unit=unit, base=None)
        fixes = ["Divide an amount by an amount or by area, or a rate by a rate."]
        raise _meaningless(top, bottom, "their quotient has no meaning on other regions", fixes)


def _sum(sign: str, left: Quantity, right: Quantity) -> Quantity:
    if isinstance(left, Constant) and isinstance(right, Constant):
        return Constant(left.value + right.value if sign == "+" else left.value - right.value)
    kinds = [Kind.EXTENSIVE, Kind.INTENSIVE, *([Kind.ORDER_STATISTIC] if sign == "-" else [])]
    if left.kind is not right.kind or left.kind not in kinds:
        fixes = ["Only two amounts, or two rates, go together. Brackets may be missing: (a + b) per c"]
        raise _meaningless(left, right, f"they cannot be {_VERBS[sign]}", fixes)
    require_one_unit(left, right, _VERBS[sign])
    return Arithmetic(sign, left, right)


def _opened(quantity: Quantity) -> _Product:
    match quantity:
        case Constant(value):
            return _Product(None, (value,))
        case Scaled(Constant(value), inner):
            return _Product(inner, (value,))
    return _Product(quantity)


def _scalable(quantity: Quantity | None) -> Quantity | None:
    if quantity is None or quantity.kind in (Kind.EXTENSIVE, Kind.INTENSIVE, Kind.ORDER_STATISTIC):
        return quantity
    fixes = ["If it is a count or a rate, say so: --declare NAME=extensive, or 'NAME=intensive per BASE'"]
    raise Refusal("meaningless", f"{spoken(quantity)} is {noun(quantity)}, so it takes no arithmetic.", fixes)


def _meaningless(left: Quantity, right: Quantity, why: str, fixes: list[str]) -> Refusal:
    return Refusal("meaningless", f"{spoken(left)} is {noun(left)} and {spoken(right)} is {noun(right)}: {why}.", fixes)
