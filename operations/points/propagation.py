"""The uncertainty of an expression that mixes exact sums of points with amounts that were moved between regions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from ...catalog.quantities import Arithmetic, Column, Constant, Quantity, Ratio, Scaled
from ..uncertainty.composed import terms
from ..uncertainty.propagation import quotient

if TYPE_CHECKING:
    from .setting import PointSetting

_SIGNS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": quotient,
}
_STEP = 1e-6
"""The share of an error by which a part is moved to find the expression's slope."""


def passed_on(
    setting: PointSetting, quantity: Quantity, values: np.ndarray, level: float | None
) -> dict[str, np.ndarray]:
    """Each part on regions is moved to its own bounds in turn. The parts' errors are taken as independent."""
    if (inner := setting.inner) is None or (centre := _value(setting, quantity, {})) is None:
        return {}
    parts = {part: np.asarray(_value(setting, part, {})) for part in _parts_on_regions(setting, quantity)}
    unsure = {part: inner.uncertainty(part, own, level) for part, own in parts.items()}
    common = {suffix for suffix in ("moe", "se", "low") if parts and all(suffix in each for each in unsure.values())}

    def change(part: Quantity, to: np.ndarray) -> np.ndarray:
        return np.asarray(_value(setting, quantity, {part: to})) - centre

    columns = {}
    for suffix in sorted(common - {"low"}):
        changes = [change(part, own + _STEP * unsure[part][suffix]) / _STEP for part, own in parts.items()]
        columns[suffix] = np.linalg.norm(changes, axis=0)
    if "low" in common:
        ends = np.array([[change(part, unsure[part][end]) for end in ("low", "high")] for part in parts])
        below, above = (np.linalg.norm(np.fmax.reduce(way * ends, axis=1).clip(0), axis=0) for way in (-1, 1))
        # A divisor that may be 0 leaves the far end open.
        is_open = np.isnan(ends).any(axis=(0, 1))
        below[is_open & (centre < 0)] = above[is_open & (centre > 0)] = np.nan
        columns |= {"low": values - below, "high": values + above}
    return {suffix: np.where(np.isnan(values), np.nan, each) for suffix, each in columns.items()}


def _parts_on_regions(setting: PointSetting, quantity: Quantity) -> Iterator[Quantity]:
    if quantity.columns() and not setting.is_on_points(quantity):
        yield quantity
    elif _as_arithmetic(quantity):
        for operand in quantity.operands:
            yield from _parts_on_regions(setting, operand)


def _as_arithmetic(quantity: Quantity) -> tuple[str, Quantity, Quantity] | None:
    match quantity:
        case Scaled(left, right):
            return "*", left, right
        case Ratio(left, right):
            return "/", left, right
        case Arithmetic(sign, left, right):
            return sign, left, right
    return None


def _value(setting: PointSetting, quantity: Quantity, given: Mapping[Quantity, np.ndarray]) -> np.ndarray | None:
    """On the targets. None if it draws on a field or a call, whose errors do not combine in this way."""
    if quantity in given:
        return given[quantity]
    if isinstance(quantity, Constant):
        return np.full(len(setting.operands.target), quantity.value)
    if arithmetic := _as_arithmetic(quantity):
        left, right = (_value(setting, side, given) for side in arithmetic[1:])
        return None if left is None or right is None else _SIGNS[arithmetic[0]](left, right)
    if isinstance(quantity, Column) and quantity in setting.terms.summed and quantity.kind == "extensive":
        table = setting.terms.transfers[setting.operands.catalog.layer(quantity).name].table
        return table.per_target(setting.operands.values(quantity)[table.source])
    if setting.inner and not setting.is_on_points(quantity) and (summed := terms(quantity, setting.inner)):
        return summed[0].on_targets()
    return None
