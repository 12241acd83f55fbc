"""Cross-validation at short, middling and long distances from the samples.

Leaving out one sample of a cluster tests a prediction from a few metres away, which says little of a place far from all
samples. So samples are held out one by one, in small clusters and in large ones. Errors are then weighed for each of a
few distances, and a place is predicted as was best at its own distance. Nothing here depends on the target.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .neighbours import PointIndex
from .samples import Samples

_FOLDS = 10
_CLUSTERS = (1, 0.75, 0.5)
"""For each split, the power of the number of samples that gives its number of clusters."""
_LEAST_CLUSTERS = 4
_MOST_CLUSTERS = 4000
_TESTED = 3000
"""Samples. A split uses only as many of its folds as hold about this many."""
_DISTANCES = (0.1, 0.5, 0.9)
"""The quantiles of the tested distances at which errors are weighed."""
_BANDWIDTH = 1.5
"""Of the Gaussian that weighs an error by the logarithm of its distance, before it narrows with more samples."""


ByBand = np.ndarray | list[float]


class Score(NamedTuple):
    rmse: float
    mae: float


class Trials:
    """Each fold is the rows that are held out. The arrays run over the folds' rows, one fold after another."""

    def __init__(self, samples: Samples) -> None:
        random = np.random.default_rng(0)
        counts = [round(len(samples) ** power) for power in _CLUSTERS]
        splits = [_split(samples, max(count, _LEAST_CLUSTERS), random) for count in counts]
        self.folds = [fold for folds, _ in splits for fold in folds]
        self.rows = np.concatenate(self.folds)
        self.observed = samples.values[self.rows]
        self.distance = np.concatenate([_apart(samples.xy, fold) for fold in self.folds])
        """To the nearest sample that was not held out."""
        shares = np.concatenate([shares for _, shares in splits])
        self.bands = np.unique(np.quantile(self.distance, _DISTANCES, weights=shares, method="inverted_cdf"))
        """The distances at which errors are weighed."""
        bandwidth = _BANDWIDTH * min(len(samples), _TESTED) ** -0.2
        near_band = shares * np.exp(-0.5 * (np.log(self.distance / self.bands[:, None]) / bandwidth) ** 2)
        self.weights = near_band / near_band.sum(axis=1, keepdims=True)
        """A row for each band."""

    def by_band(self, values: np.ndarray) -> np.ndarray:
        return self.weights @ values

    def score(self, errors: np.ndarray) -> Score:
        """Over all bands."""
        return Score(float(np.sqrt(self.by_band(errors**2).mean())), float(self.by_band(np.abs(errors)).mean()))


def at_distance(distance: np.ndarray, bands: ByBand, values: ByBand) -> np.ndarray:
    """What is known for each band, interpolated by the logarithm of distance, and constant beyond the bands."""
    return np.interp(np.log(np.maximum(distance, bands[0])), np.log(bands), values)


def without(samples: Samples, rows: np.ndarray) -> Samples:
    return samples.take(np.delete(np.arange(len(samples)), rows))


def _apart(xy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return PointIndex(np.delete(xy, rows, axis=0)).distance(xy[rows])


def _split(samples: Samples, clusters: int, random: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
    """Folds of whole clusters, and their rows' weights. A crowded cluster weighs no more than a lone sample."""
    count = len(samples)
    if clusters >= count:
        cluster = np.arange(count)
    else:
        centres = _spread_out(samples.xy, min(clusters, _MOST_CLUSTERS), random)
        cluster = PointIndex(centres).nearest(samples.xy, 1)[1][:, 0]
    fold = (random.permutation(cluster.max() + 1) % _FOLDS)[cluster]
    folds = [np.flatnonzero(fold == each) for each in np.unique(fold)]
    folds = [rows for rows in folds if len(rows) <= 0.6 * count][: math.ceil(_TESTED * _FOLDS / count)]
    shares = 1 / np.bincount(cluster)[cluster[np.concatenate(folds)]]
    return folds, shares / shares.sum()


def _spread_out(xy: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Places, each the farthest from those before it, so that they are the centres of clusters of one size."""
    xy = xy[random.permutation(len(xy))[: 3 * _MOST_CLUSTERS]]
    (x, y), chosen, nearest = xy.T.copy(), [0], np.full(len(xy), np.inf)
    while len(chosen) < count:
        np.minimum(nearest, (x - x[chosen[-1]]) ** 2 + (y - y[chosen[-1]]) ** 2, out=nearest)
        chosen.append(int(nearest.argmax()))
    return xy[chosen]
