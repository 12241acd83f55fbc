"""Quantities, units and numbers as a picture prints them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from ...catalog.labels import Kind, Label
from ...catalog.quantities import (
    AREA,
    Absent,
    Applied,
    Arithmetic,
    Column,
    Count,
    Quantity,
    Ratio,
    published_rate,
    unscaled,
)
from ...catalog.units import area_in_words
from ...catalog.wording import spoken

_CALLED = {"majority": "largest class", "shares": "largest class", "memberships": "highest membership"}


def short_name(quantity: Quantity) -> str:
    """A quantity with its columns' own names, and their layers' only where two columns share a name."""
    columns = [column for column in quantity.columns() if not isinstance(column, Count)]
    names = {str(column): column.name for column in columns}
    if not names or len(set(names.values())) < len(names):
        return spoken(quantity)
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(pattern, lambda found: names[found[0]], spoken(quantity))


def unit_of(quantity: Quantity, labels: Mapping[Column, Label]) -> str:
    """What a legend's numbers count: `kWh per km²`, `poor as % of pop`. It claims no unit that is not known."""
    if isinstance(quantity, Applied) and quantity.function == "density":
        return _per(_with_unit(quantity.arguments[0]), AREA, 1)
    if isinstance(quantity, Applied) and quantity.unit:
        return f"{quantity.function.replace('_', ' ')} ({quantity.unit})"
    if isinstance(quantity, Applied):  # The title has the whole call.
        usual = "class" if quantity.kind is Kind.NOMINAL else quantity.function.replace("_", " ")
        return _CALLED.get(quantity.function, usual)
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
    return f"{short_name(quantity)} ({quantity.unit})" if quantity.unit else short_name(quantity)


def _per(amount: str, base: Quantity, scale: float) -> str:
    if base == AREA:
        return f"{amount} per {area_in_words(scale)}"
    word = base.word if isinstance(base, Absent) else f"region of {base.dataset}" if isinstance(base, Count) else None
    word = word or short_name(base)
    if math.isclose(scale, 100):
        return f"{amount} as % of {word}" if amount else f"% of {word}"
    return f"{amount} per {'' if scale == 1 else number_text(scale) + ' '}{word}".strip()


def number_text(value: float, digits: int = 3) -> str:
    """A number to at least so many significant digits, with thousands marked and a true minus sign."""
    if value and not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}".replace("-", "−")
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = f"{abs(value):,.{places}f}"
    return "−" * bool(value < 0) + (text.rstrip("0").rstrip(".") if places else text)


def value_text(value: Any) -> str:
    if pd.isna(value) is True:
        return "no value"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    return f"{value:,}" if isinstance(value, Integral) else number_text(float(value), 4)


def number_texts(values: np.ndarray | list[float]) -> list[str]:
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
            return number_text(value / size, digits) + mark
    return number_text(value, digits)
