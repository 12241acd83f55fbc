"""Where one class of a choropleth ends and the next begins."""

from __future__ import annotations

import math

import numpy as np

from ...catalog.refusal import optional

SCHEMES = {
    "natural": "natural breaks",
    "quantiles": "quantiles",
    "equal": "equal intervals",
    "headtail": "head/tail breaks",
    "stdmean": "standard deviations",
    "boxplot": "box plot",
}
_OF_MAPCLASSIFY = {"headtail": "HeadTailBreaks", "stdmean": "StdMean", "boxplot": "BoxPlot"}
"""Importing mapclassify compiles code for some seconds, each time, so the usual schemes do without it."""
MOST_CLASSES, _SAMPLE = 9, 600


def breaks(values: np.ndarray, classes: int, scheme: str | None = None) -> tuple[np.ndarray, str]:
    """Round inner breaks for finite values, and the scheme used.

    The default is natural breaks, unless they put most regions in one class, as they do when values are skewed.
    """
    values, used = np.sort(values), scheme or "natural"
    if used in _OF_MAPCLASSIFY and values[0] < values[-1]:
        tops = getattr(optional("mapclassify", "maps"), _OF_MAPCLASSIFY[used])(values).bins
        return _after(values, tops, play=0)[: MOST_CLASSES - 1], used
    inner = (_about_zero if values[0] < 0 < values[-1] else _inner)(values, classes, used)
    crowded = np.bincount(np.searchsorted(inner, values, side="right")).max() > max(0.55, 2 / classes) * len(values)
    return breaks(values, classes, "quantiles") if crowded and not scheme else (inner, used)


def _about_zero(values: np.ndarray, classes: int, scheme: str) -> np.ndarray:
    """A break at 0, and on each side classes in proportion to its rows and its range."""
    below, above = values[values < 0], values[values >= 0]
    of_rows, of_range = len(below) / len(values), -values[0] / np.ptp(values)
    share = {"quantiles": of_rows, "equal": of_range}.get(scheme, (of_rows + of_range) / 2)
    lower = min(max(round(classes * share), 1), classes - 1)
    if scheme == "equal":
        below, above = np.append(below, 0), np.append(0, above)
    return np.concatenate([_inner(below, lower, scheme), [0], _inner(above, classes - lower, scheme)])


def _inner(values: np.ndarray, classes: int, scheme: str) -> np.ndarray:
    if classes < 2 or values[0] == values[-1]:
        return np.empty(0)
    if scheme == "equal":
        play = np.ptp(values) / classes / 50
        return np.array(
            [_roundest(at - play, at + play) for at in np.linspace(values[0], values[-1], classes + 1)[1:-1]]
        )
    if len(distinct := np.unique(values)) <= classes:
        return _after(values, distinct, play=0)
    if scheme == "natural":
        sample = np.quantile(values, np.linspace(0, 1, min(len(values), _SAMPLE)), method="nearest")
        return _after(values, natural_tops(sample, classes))
    if (tied := values == values[0]).mean() > 1 / classes:
        return np.union1d(_after(values, values[:1], play=0), _inner(values[~tied], classes - 1, scheme))
    return _after(values, np.quantile(values, np.arange(1, classes) / classes, method="lower"))


def natural_tops(values: np.ndarray, classes: int) -> np.ndarray:
    """Fisher's classes of sorted values, which have the least variance within them: the top of each but the last."""
    unit = (values - values[0]) / np.ptp(values)
    counts, sums, squares = (np.append(0, np.cumsum(unit**power)) for power in range(3))
    size = counts[:, None] - counts
    spread = squares[:, None] - squares - (sums[:, None] - sums) ** 2 / np.maximum(size, 1)
    spread[size < 1] = np.inf  # Row j, column i is the class of the values from i up to j.
    least, starts = spread[:, 0], []
    for _ in range(classes - 1):
        starts.append((totals := least + spread).argmin(axis=1))
        least = totals.min(axis=1)
    ends = [len(values)]
    for start in reversed(starts):
        ends.append(start[ends[-1]])
    return values[np.array(ends[:0:-1]) - 1]


def _after(values: np.ndarray, tops: np.ndarray, play: float = 0.08) -> np.ndarray:
    """A round number just above each top. Rounding may take that share of a class's values across."""
    edges = np.unique([0, *np.searchsorted(values, tops, side="right"), len(values)])
    moved = (np.minimum(np.diff(edges)[:-1], np.diff(edges)[1:]) * play).astype(int)
    lows, highs = values[edges[1:-1] - 1 - moved], values[edges[1:-1] + moved]
    margin = (highs - lows) / 20
    return np.unique(list(map(_roundest, lows + margin, highs - margin)))


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    for step in (unit * 10.0**exponent for exponent in range(power, power - 16, -1) for unit in (1, 0.5)):
        for count in (round((low + high) / 2 / step), math.floor(high / step)):
            if low < (number := float(f"{count * step:.15g}")) <= high:
                return number
    return high
