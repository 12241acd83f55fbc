"""Whether two terms are in one unit, once the numbers that they are multiplied by are allowed for."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...catalog.quantities import KM2_PER, Arithmetic, Constant, Quantity, Ratio, Scaled, published_rate

_PREFIXES = {"T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3, "K": 1e3, "": 1.0, "c": 1e-2, "m": 1e-3}


def stated_unit(term: Quantity) -> tuple[str, float] | None:
    """The unit of what a term scales, and the factor. A sum has that of its first term with one."""
    match term:
        case Scaled(Constant(factor), inner):
            return (found := stated_unit(inner)) and (found[0], found[1] * abs(factor))
        case Ratio(amount, _) if not published_rate(term):
            return stated_unit(amount)
        case Arithmetic("+" | "-", left, right):
            return stated_unit(left) or stated_unit(right)
    return (term.unit, 1.0) if term.unit else None


def agree(one: tuple[str, float], other: tuple[str, float]) -> bool:
    """Terms in one unit agree whatever their weights. Those in multiples of one unit agree if one was converted."""
    sizes = [(mine, theirs) for stem, mine in _sizes(one[0]) for same, theirs in _sizes(other[0]) if stem == same]
    if not sizes:
        return False
    mine, theirs = sizes[0]
    return mine == theirs or math.isclose(one[1] * theirs, other[1] * mine, rel_tol=1e-3)


def _sizes(unit: str) -> list[tuple[str, float]]:
    """The ways to read a unit as a multiple of another: kWh is 1,000 Wh."""
    if area := KM2_PER.get(unit.replace("²", "2")):
        return [("area", area)]
    prefixed = [(unit[1:].casefold(), _PREFIXES[unit[0]])] if unit[1:] and unit[0] in _PREFIXES else []
    return prefixed if prefixed and unit[0] in "mM" and unit[1].isupper() else [(unit.casefold(), 1.0), *prefixed]


class Footing(NamedTuple):
    """What a rate is per: `scale` km², or `scale` of a counted base. `factor` is what it was multiplied by."""

    is_area: bool
    scale: float
    factor: float

    def __str__(self) -> str:
        return f"per {self.scale * self.factor:g} {'km²' if self.is_area else 'of its base'}"


def on_one_footing(one: Footing, other: Footing) -> bool:
    converted = math.isclose(one.scale * one.factor, other.scale * other.factor, rel_tol=1e-3)
    return one.is_area == other.is_area and (one.scale == other.scale or converted)
