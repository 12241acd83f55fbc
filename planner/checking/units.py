"""The conversions that a repair can offer where two operands are in different units."""

from __future__ import annotations

from collections.abc import Mapping

from ...catalog.labels import Label
from ...catalog.quantities import Column, Constant, Quantity, Scaled, published_rate
from ..question.units import conversion


def converted(operand: Quantity, like: Quantity, labels: Mapping[Column, Label]) -> Quantity | None:
    """The operand in the unit of another quantity, if the two differ by a known factor."""
    if operand.unit and like.unit and (factor := conversion(operand.unit, like.unit)) and factor != 1:
        return Scaled(Constant(factor), operand)
    scales = [labels[rate].scale if (rate := published_rate(side)) else None for side in (operand, like)]
    if scales[0] and scales[1] and scales[0] != scales[1]:
        return Scaled(Constant(scales[1] / scales[0]), operand)
    return None
