"""Quantities, units and numbers as a picture prints them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

import numpy as np

from ...catalog.labels import Label
from ...catalog.quantities import (
    AREA,
    KM2_PER,
    Absent,
    Arithmetic,
    Column,
    Count,
    Quantity,
    Ratio,
    published_rate,
    spoken,
    unscaled,
)


def bare(quantity: Quantity) -> str:
    """A quantity with its columns' own names, and their layers' only where two columns share a name."""
    columns = [column for column in quantity.columns() if not isinstance(column, Count)]
    names = {str(column): column.name for column in columns}
    if not names or len(set(names.values())) < len(names):
        return spoken(quantity)
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(pattern, lambda found: names[found[0]], spoken(quantity))


def unit_of(quantity: Quantity, labels: Mapping[Column, Label]) -> str:
    """What a legend's numbers count: `kWh per km²`, `poor as % of pop`. It claims no unit that is not known."""
    scale, inner = unscaled(quantity)
    if not isinstance(inner, Ratio) or scale <= 0:
        return _with_unit(quantity)
    if not (rate := published_rate(inner)):
        amount = _with_unit(inner.amount)
        return _per(f"({amount})" if isinstance(inner.amount, Arithmetic) else amount, inner.per, scale)
    own = labels[rate].scale if rate in labels else None
    if own is None or inner.per in (AREA, Absent(None)) or rate.unit not in (None, "%"):
        return _with_unit(quantity)
    return _per("", inner.per, own * scale)


def _with_unit(quantity: Quantity) -> str:
    return f"{bare(quantity)} ({quantity.unit})" if quantity.unit else bare(quantity)


def _per(amount: str, base: Quantity, scale: float) -> str:
    if base == AREA:
        unit = next((unit for unit, km2 in KM2_PER.items() if math.isclose(km2, scale)), f"{figure(scale)} km²")
        return f"{amount} per {re.sub('2$', '²', unit)}"
    word = base.word if isinstance(base, Absent) else f"region of {base.dataset}" if isinstance(base, Count) else None
    word = word or bare(base)
    if math.isclose(scale, 100):
        return f"{amount} as % of {word}" if amount else f"% of {word}"
    return f"{amount} per {'' if scale == 1 else figure(scale) + ' '}{word}".strip()


def figure(value: float, digits: int = 3) -> str:
    """A number to at least so many significant digits, with thousands marked and a true minus sign."""
    if value and not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}".replace("-", "−")
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = f"{abs(value):,.{places}f}"
    return "−" * bool(value < 0) + (text.rstrip("0").rstrip(".") if places else text)


def figures(values: np.ndarray | list[float]) -> list[str]:
    """Numbers that stand together, with as many digits as it takes to tell them apart. Millions are shortened."""
    texts: list[str] = []
    for digits in range(3, 18):
        texts = [_short(float(value), digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def _short(value: float, digits: int) -> str:
    for size, mark in ((1e12, " tn"), (1e9, " bn"), (1e6, " M")):
        if size <= abs(value) < 1e15:
            return figure(value / size, digits) + mark
    return figure(value, digits)
