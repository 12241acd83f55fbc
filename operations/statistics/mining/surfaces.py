"""Comparing two surfaces place by place: by their values, and by how they rise and fall."""

from __future__ import annotations

import numpy as np

from ....catalog.labels import Kind
from ....catalog.quantities import published_rate, spoken
from ....catalog.refusal import Refusal
from ..declaring import Given, statistic
from ..parameters import Rate
from ..study import Study
from .slicing import banded, count_table
from .stacks import SUMMARY, summary
from .windows import Window, gradients, usual_window

_BANDS = (-50.0, -20.0, -10.0, 10.0, 20.0, 50.0)
_ONE_SCALE = ["Convert one, or put both on one scale first: of_goal(x, GOAL) or rescale(x)"]


def in_one_unit(given: Given) -> None:
    """Refuse to set `a` against a `b` that is known to be measured otherwise."""
    if "b" not in given:
        return
    a, b = given["a"], given["b"]
    amounts = [each for each in (a, b) if each.kind is Kind.EXTENSIVE]
    if len(amounts) == 1:
        cause = f"Of {spoken(a)} and {spoken(b)}, one is an amount and the other is not, so they cannot be compared."
        raise Refusal("meaningless", cause, [f"Give {spoken(amounts[0])} the other's base: per COLUMN, or per km2"])
    if len({unit.casefold() for unit in (a.unit, b.unit) if unit}) > 1:
        cause = f"{spoken(a)} is in {a.unit} and {spoken(b)} in {b.unit}, so they cannot be compared."
        raise Refusal("mixed-units", cause, _ONE_SCALE)


def require_one_scale(at: Study) -> None:
    """Refuse a percentage beside a fraction. Only the labels tell."""
    rates = [published_rate(at.call.given(parameter)[0]) for parameter in "ab"]
    scales = [scale for rate in rates if rate and (scale := at.catalog.label(rate).scale)]
    if len(set(scales)) > 1:
        cause = f"{at.name('a')} is per {scales[0]:g} and {at.name('b')} per {scales[1]:g}: they cannot be compared."
        raise Refusal("mixed-units", cause, _ONE_SCALE)


@statistic("percent_difference", formula="100 · (b − a) / |a|", extent="both", prepare=in_one_unit)
def percent_difference(at: Study, a: Rate, b: Rate) -> np.ndarray:
    """By what percentage `b` exceeds `a`; missing where `a` is 0. The whole has the median of the regions."""
    require_one_scale(at)
    if not a.any():
        raise Refusal("meaningless", f"{at.name('a')} is 0 everywhere, so nothing is a percentage of it.")
    if zeros := int((a == 0).sum()):
        at.note(f"{at.name('a')} is 0 in {zeros:,} of the regions, and there the percent difference is missing.")
    percent = np.divide(100 * (b - a), np.abs(a), out=np.full(len(a), np.nan), where=a != 0)
    band, words = banded(known := percent[a != 0], _BANDS)
    count_table(at, f"How {at.name('b')} differs from {at.name('a')}", "% difference", words, band)
    at.summary = np.median(known), {"mean": known.mean(), "mean_absolute": np.abs(known).mean()}
    return percent


@statistic("configuration", formula="(slope difference in % + aspect difference in % of 180°) / 2", extent="both")
def configuration(at: Study, a: Rate, b: Rate, window: Window | None = None) -> np.ndarray:
    """How differently two surfaces rise and fall: 0 is alike, and 100 is the most that they can differ.

    Each is put in standard deviations, and a plane is fitted to the `window` nearest regions, usually 9.
    `<name>_slope` is the difference of the slopes in per cent of the steeper, and `<name>_aspect` the angle between
    their directions. Where just one is level, the angle counts as 90°. The whole has the mean of the regions.
    """
    at.require(3)
    at.require_spread(a, at.name("a"))
    at.require_spread(b, at.name("b"))
    rise = gradients(at.places.points, [a / a.std(), b / b.std()], window or usual_window(at, 9))
    slopes = np.linalg.norm(rise, axis=2)
    slopes[slopes < 1e-9 * slopes.max(axis=0)] = 0
    steeper, both = slopes.max(axis=1), slopes.prod(axis=1)
    slope = np.divide(100 * np.ptp(slopes, axis=1), steeper, out=np.zeros(len(a)), where=steeper > 0)
    cosine = np.divide((rise[:, 0] * rise[:, 1]).sum(axis=1), both, out=(steeper == 0).astype(float), where=both > 0)
    aspect = np.degrees(np.arccos(np.clip(cosine, -1, 1)))
    index = (slope + aspect / 1.8) / 2
    at.columns |= {"slope": slope, "aspect": aspect}
    parts = {"index": index, "slope difference (%)": slope, "aspect difference (°)": aspect}
    rows = [(name, *summary(values)) for name, values in parts.items()]
    at.table(f"Surface configuration of {at.name('a')} and {at.name('b')}", ["measure", *SUMMARY], rows)
    at.summary = index.mean(), {"slope": slope.mean(), "aspect": aspect.mean()}
    return index
