"""Whether two terms are in one unit, once the numbers that they are multiplied by are allowed for."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...catalog.labelling.unsettled import declare_flag
from ...catalog.quantities import (
    Applied,
    Arithmetic,
    Column,
    Constant,
    Quantity,
    Ratio,
    Scaled,
    published_rate,
    unscaled,
)
from ...catalog.refusal import Refusal
from ...catalog.units import area_in_words, km2_in
from ...catalog.wording import spoken

_PREFIXES = {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3, "K": 1e3, "c": 1e-2, "m": 1e-3}
_GRAMS = {"t": 1e6, "kt": 1e9, "Mt": 1e12}


def conversion(unit: str, into: str) -> float | None:
    """What turns a number in one unit into the other, if they are multiples of each other: 1,000 for MWh to kWh."""
    ratios = (mine / theirs for stem, mine in _multiples(unit) for same, theirs in _multiples(into) if stem == same)
    return next(ratios, None)


def _multiples(unit: str) -> list[tuple[str, float]]:
    """The ways to read a unit as a multiple of another. Letter case counts only where it tells milli from mega."""
    if km2 := km2_in(unit):
        return [("area", km2)]
    if unit in _GRAMS:
        return [("g", _GRAMS[unit])]
    prefixed = [(unit[1:].casefold(), _PREFIXES[unit[0]])] if unit[1:] and unit[0] in _PREFIXES else []
    return prefixed if prefixed and unit[0] in "mM" and unit[1].isupper() else [(unit.casefold(), 1.0), *prefixed]


def _stated_unit(term: Quantity) -> tuple[str, float] | None:
    """The unit of what a term scales, and the factor. A sum has that of its first term with one."""
    match term:
        case Scaled(Constant(factor), inner):
            return (found := _stated_unit(inner)) and (found[0], found[1] * abs(factor))
        case Ratio(amount, _) if not published_rate(term):
            return _stated_unit(amount)
        case Applied("density", (amount,)):
            return _stated_unit(amount)
        case Arithmetic("+" | "-", left, right):
            return _stated_unit(left) or _stated_unit(right)
    return (term.unit, 1.0) if term.unit else None


def require_one_unit(left: Quantity, right: Quantity, verb: str) -> None:
    """Terms in one unit agree whatever their weights. Those in multiples of one unit agree if one was converted."""
    if not ((one := _stated_unit(left)) and (other := _stated_unit(right))):
        return
    (unit, weight), (other_unit, other_weight) = one, other
    factor = conversion(unit, other_unit)
    if factor == 1 or (factor and math.isclose(weight, other_weight * factor, rel_tol=1e-3)):
        return
    cause = f"{spoken(left)} is in {unit} and {spoken(right)} in {other_unit}, so they cannot be {verb}."
    fixes = ["Convert one, as in: kwh + 1000 * mwh", "For another conversion, declare one without its unit."]
    raise Refusal("mixed-units", cause, fixes)


class BaseSize(NamedTuple):
    """A rate is per `scale` units of its base, and was then multiplied by `factor`."""

    base: Quantity
    scale: float
    factor: float

    @property
    def km2(self) -> float | None:
        """The km² in one unit of the base, if that is an area."""
        return km2_in(self.base.unit or "")

    @property
    def size(self) -> float:
        return self.scale * (self.km2 or 1)

    def times(self, number: float) -> BaseSize:
        return self._replace(factor=self.factor * abs(number))

    def __str__(self) -> str:
        size = self.size * self.factor
        return f"per {area_in_words(size)}" if self.km2 else f"per {size:g} {spoken(self.base)}"


def require_one_base(left: Quantity, one: BaseSize | None, right: Quantity, other: BaseSize | None, verb: str) -> None:
    """As `require_one_unit`, for the bases of two rates."""
    if one is None or other is None:
        return
    if (one.km2 is None) != (other.km2 is None):
        counted = other.base if one.km2 else one.base
        fixes = [f"If {counted} is an area, give its unit: {declare_flag(str(counted), 'extensive in ha')}"]
        fixes = fixes if isinstance(counted, Column) else []
    elif math.isclose(one.size, other.size) or math.isclose(
        one.size * one.factor, other.size * other.factor, rel_tol=1e-3
    ):
        return
    else:
        fixes = ["Use one unit for both, as in: a per ha + b per ha, or pct - 100 * share"]
    first, second = (spoken(unscaled(rate)[1]) for rate in (left, right))
    raise Refusal("mixed-units", f"{first} is {one} and {second} is {other}, so they cannot be {verb}.", fixes)
