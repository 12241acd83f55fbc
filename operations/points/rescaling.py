"""An estimate's standard error and interval in another unit, such as `100 * zinc` or `1.8 * celsius + 32`."""

from __future__ import annotations

import numpy as np

from ...catalog.quantities import Arithmetic, Constant, Quantity, Scaled


def rescaled(
    columns: dict[str, np.ndarray], estimate: Quantity, quantity: Quantity, values: np.ndarray
) -> dict[str, np.ndarray]:
    """The further columns of `quantity`, from those of the estimate in it. Other arithmetic has none."""
    if not (line := _line(quantity, estimate)) or "se" not in columns:
        return {}
    factor, offset = line
    columns = columns | {"se": abs(factor) * columns["se"]}
    if "low" in columns:
        ends = [factor * columns[end] + offset for end in ("low", "high")]
        columns |= {"low": np.minimum(*ends), "high": np.maximum(*ends)}
    return {suffix: np.where(np.isnan(values), np.nan, each) for suffix, each in columns.items()}


def _line(quantity: Quantity, x: Quantity) -> tuple[float, float] | None:
    """The a and b of a quantity that is a · x + b."""
    match quantity:
        case Constant(value):
            return 0, value
        case Scaled(Constant(factor), inner) if line := _line(inner, x):
            return factor * line[0], factor * line[1]
        case Arithmetic("+" | "-" as sign, left, right) if (one := _line(left, x)) and (other := _line(right, x)):
            way = 1 if sign == "+" else -1
            return one[0] + way * other[0], one[1] + way * other[1]
    return (1, 0) if quantity == x else None
