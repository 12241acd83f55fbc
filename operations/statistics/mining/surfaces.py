"""Comparing two surfaces place by place: by their values, and by how they rise and fall."""

from __future__ import annotations

import numpy as np

from ....catalog.refusal import Refusal
from ..declaring import statistic
from ..parameters import Rate
from ..study import Study
from .slicing import banded, count_table
from .summaries import SUMMARY, summary
from .windows import Window, gradients, usual_window, windows

_BANDS = (-50.0, -20.0, -10.0, 10.0, 20.0, 50.0)
_LEVEL = 1e-3
"""Of the mean slope. Anything flatter is level, as its direction would only show the distortion of the CRS."""


@statistic("percent_difference", formula="100 · (b − a) / |a|", extent="both", compares=("a", "b"))
def percent_difference(at: Study, a: Rate, b: Rate) -> np.ndarray:
    """By what percentage `b` exceeds `a`; missing where `a` is 0. The whole has the median of the regions."""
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
    found = windows(at.places, window or usual_window(at, 9))
    rise = gradients(found, at.measured_places.points, [a / a.std(), b / b.std()])
    slopes = np.linalg.norm(rise, axis=2)
    slopes[slopes < _LEVEL * slopes.mean(axis=0)] = 0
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
