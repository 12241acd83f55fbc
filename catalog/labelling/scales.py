"""The factor in `scale × amount / base`, and a column's unit. The planner computes with both, so a doubt gives None."""

from __future__ import annotations

import numpy as np

from ..labels import Kind, Label
from .names import Reading

_PER_THOUSAND = {"‰", "promille", "permille"}


def stated_scale(reading: Reading, values: np.ndarray) -> float | None:
    """What the name says. Names say "percent" of fractions and "share" of percentages, so the values must agree."""
    sizes = np.abs(values[np.abs(values) > 0])
    if not len(sizes):
        return None
    if _PER_THOUSAND & set(reading.words):
        return 1000.0
    if "percent" in reading.cues:
        return 100.0 if (sizes > 1).mean() >= 0.25 and (sizes <= 100).mean() >= 0.95 else None
    if reading.per and reading.per.scale:
        return reading.per.scale if reading.per.base != "area" else None
    # A share below a tenth in every row may be a small percentage.
    return 1.0 if "share" in reading.cues and 0.1 < sizes.max() <= 1 and np.median(sizes) < 1 else None


def fitted_scale(reading: Reading, scale: float, *, counted: bool) -> float | None:
    """A factor found by arithmetic, unless it may only reflect how the amount or the base is stored.

    Income per head is a million times income in millions over population, and its scale is still 1.
    `counted` says that the amount is in whole units.
    """
    if not np.log10(scale).is_integer():
        return None
    if "percent" in reading.cues or "share" in reading.cues:
        return scale if scale in (1, 100) else None
    if reading.per:
        return scale if scale == reading.per.scale else None
    if "rate" not in reading.cues and {"per", "mean", "money"} & reading.cues.keys():
        return scale if scale == 1 else None
    return scale if scale in (1, 100) or (counted and scale > 1) else None


def unit_of(label: Label, reading: Reading) -> str | None:
    """The unit in the name, where it is the column's own: in `price_m2` it is the base's."""
    if label.kind is Kind.INTENSIVE and "percent" in reading.cues:
        return "%" if label.scale == 100 else None
    if label.kind is Kind.EXTENSIVE and label.settled:
        return reading.unit
    averaged = label.kind in (Kind.INTENSIVE, Kind.ORDER_STATISTIC) and "area" not in reading.cues
    return reading.unit if averaged and {"mean", "median", "field", "distance"} & reading.cues.keys() else None
