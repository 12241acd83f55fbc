"""Classes cut from values: by breaks, by being unusual, and by a box in data space."""

from __future__ import annotations

from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal
from ...classes import text_of
from ..declaring import Given, statistic
from ..parameters import NUMBERS, Numbers, Rate, Takes
from ..study import ROUNDING, Study
from .classes import MOST_CLASSES
from .summaries import table_by_class

MOST_SLICED = 20
_UNUSUAL = {"low": "#2171b5", "usual": "#e6e6e6", "high": "#d95f02"}


def ascending(numbers: tuple[float, ...]) -> tuple[float, ...]:
    if any(low >= high for low, high in pairwise(numbers)):
        raise ValueError("The numbers should ascend")
    return numbers


Several = BeforeValidator(lambda given: given if isinstance(given, tuple) else (given,))
"""Lets a list of one be written without its brackets."""
Breaks = Annotated[
    tuple[float, ...], Field(min_length=1, max_length=MOST_CLASSES - 1), Several, AfterValidator(ascending)
]
Limits = Annotated[tuple[float, ...], Several]
Sliced = Annotated[np.ndarray, Takes(NUMBERS, "amounts, rates or medians", limits=("low", "high"))]


def reaches(values: np.ndarray, limit: float) -> np.ndarray:
    """A value that moving has rounded down from the limit still reaches it."""
    return values >= limit - ROUNDING * abs(limit)


def banded(values: np.ndarray, breaks: tuple[float, ...]) -> tuple[np.ndarray, list[str]]:
    """Each value's band from 0, and the bands in words. A value at a break is in the band above it."""
    band = sum((reaches(values, each) for each in breaks), np.zeros(len(values), int))
    texts = [text_of(each) for each in breaks]
    return band, [f"under {texts[0]}", *(f"{low} to {high}" for low, high in pairwise(texts)), f"{texts[-1]} or more"]


def count_table(at: Study, title: str, column: str, words: list[str], band: np.ndarray) -> None:
    counts = np.bincount(band, minlength=len(words))
    at.table(title, [column, "regions", "% of regions"], zip(words, counts, 100 * counts / len(band), strict=True))


@statistic("strata", formula="1 + the number of breaks that x reaches", gives=Kind.ORDINAL)
def strata(at: Study, x: Numbers, breaks: Breaks) -> np.ndarray:
    """Number the bands between breaks, from 1. A value at a break is in the band above; `<name>_range` names it."""
    band, words = banded(x, breaks)
    at.columns["range"] = np.array(words, object)[band]
    at.findings.legend = {str(code): text for code, text in enumerate(words, 1)}
    count_table(at, f"Strata of {at.name('x')}", "stratum", [f"{n}: {text}" for n, text in enumerate(words, 1)], band)
    return band + 1


@statistic("unusual", formula="|x − mean| > sd · σ", gives=Kind.ORDINAL)
def unusual(at: Study, x: Rate, sd: Annotated[float, Field(gt=0)] = 1) -> np.ndarray:
    """Class each value as `high` or `low` if it is over `sd` standard deviations from the mean, and else as `usual`."""
    at.require_spread(x, at.name("x"))
    low, high = x.mean() - sd * x.std(), x.mean() + sd * x.std()
    band = reaches(x, low).astype(int) + ~reaches(-x, -high)
    at.findings.colours = dict(_UNUSUAL)
    words = [f"low: under {low:.4g}", "usual", f"high: over {high:.4g}"]
    count_table(at, f"Unusual values of {at.name('x')}", "class", words, band)
    return np.array(list(_UNUSUAL), object)[band]


def _one_limit_each(given: Given) -> None:
    count = len(given.get("variables", ()))
    usage = ["Write, for example: level_slice(a, b, low=[10, 0], high=[20, 5])"]
    if count > MOST_SLICED:
        raise Refusal("too-large", f"level_slice takes up to {MOST_SLICED} maps, not {count}.")
    if any(len(given[side]) != count for side in ("low", "high") if side in given):
        raise Refusal("bad-question", f"In level_slice, low and high take one number for each map: {count}.", usage)
    if any(low > high for low, high in zip(given.get("low", ()), given.get("high", ()), strict=False)):
        raise Refusal("bad-question", "In level_slice, a low limit lies above its high one.", usage)


@statistic("level_slice", formula="Σ 2ⁱ · [low(i) ≤ x(i) ≤ high(i)]", gives=Kind.NOMINAL, prepare=_one_limit_each)
def level_slice(at: Study, *variables: Sliced, low: Limits = (), high: Limits = ()) -> np.ndarray:
    """Tell which maps lie within their limits, as a sum: 1 for the first map, 2 for the second, 4 for the third.

    Without limits, a map counts where it is unusually high. `<name>_all` is 1 where every map counts.
    """
    names, code = at.names("variables"), np.zeros(len(at), np.int64)
    for place, values in enumerate(variables):
        if low or high:
            within = (reaches(values, low[place]) if low else True) & (reaches(-values, -high[place]) if high else True)
        else:
            at.require_spread(values, names[place])
            within = ~reaches(-values, -values.mean() - values.std())
        code += within * 2**place
    at.columns["all"] = code == 2 ** len(variables) - 1
    rows = [
        (each, " and ".join(name for place, name in enumerate(names) if each >> place & 1) or "none", count)
        for each, count in zip(*np.unique(code, return_counts=True), strict=True)
    ]
    at.findings.legend = {str(each): words for each, words, _ in rows}
    table_by_class(at, "Level slices", ["code", "within limits" if low or high else "unusually high", "regions"], rows)
    return code
