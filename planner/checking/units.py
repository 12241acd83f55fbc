"""The conversions that a repair can offer where two operands are in different units."""

from __future__ import annotations

from collections.abc import Mapping

from ...catalog.labels import Label
from ...catalog.quantities import KM2_PER, Column, Constant, Quantity, Scaled, published_rate

_PREFIXES = {"": 1.0, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_FAMILIES = [
    KM2_PER,
    {"g": 1e-3, "kg": 1.0, "t": 1e3, "kt": 1e6, "Mt": 1e9},
    *({prefix + unit: factor for prefix, factor in _PREFIXES.items()} for unit in ("Wh", "W", "J")),
    {"m": 1.0, "km": 1e3},
]


def converted(operand: Quantity, like: Quantity, labels: Mapping[Column, Label]) -> Quantity | None:
    """The operand in the unit of another quantity, if the two differ by a known factor."""
    units = [(side.unit or "").replace("²", "2") for side in (operand, like)]
    for family in _FAMILIES:
        if units[0] != units[1] and all(unit in family for unit in units):
            return Scaled(Constant(family[units[0]] / family[units[1]]), operand)
    scales = [labels[rate].scale if (rate := published_rate(side)) else None for side in (operand, like)]
    if scales[0] and scales[1] and scales[0] != scales[1]:
        return Scaled(Constant(scales[1] / scales[0]), operand)
    return None
