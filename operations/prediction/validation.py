"""Cross-validation at the distances that a target needs.

Leaving out one sample of a cluster tests a prediction from a few metres away, which the target may never get. So whole
clusters are left out, of the size at which held-out samples lie as far from the rest as the target does from all.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .samples import Samples

FOLDS = 10
_MOST_SEEDS = 4000
_MOST_TESTED = 3000
_QUANTILES = np.linspace(0.05, 0.95, 19)


class Score(NamedTuple):
    rmse: float
    mae: float


@dataclass(frozen=True, eq=False)
class Trials:
    """Each fold is the rows that are held out. The arrays run over the folds' rows, one fold after another."""

    folds: list[np.ndarray]
    observed: np.ndarray
    distance: np.ndarray
    """To the nearest sample that was not held out."""
    weights: np.ndarray

    def score(self, predicted: np.ndarray) -> Score:
        errors = predicted - self.observed
        return Score(float(np.sqrt(self.weights @ errors**2)), float(self.weights @ np.abs(errors)))

    @property
    def median_distance(self) -> float:
        return float(np.quantile(self.distance, 0.5, weights=self.weights, method="inverted_cdf"))


def without(samples: Samples, rows: np.ndarray) -> Samples:
    return samples.take(np.delete(np.arange(len(samples)), rows))


def trials(samples: Samples, needed: np.ndarray) -> Trials:
    """`needed` holds distances from places of the target to their nearest sample."""
    count, random = len(samples), np.random.default_rng(0)
    wanted = np.quantile(needed, _QUANTILES)
    repeats, used = 2 if count <= 300 else 1, max(2, _MOST_TESTED * FOLDS // count)
    sizes = np.unique(np.geomspace(min(count, 4), count, 16).round().astype(int))[::-1]
    chosen: list[_Split] = []
    for _ in range(repeats):
        seeds = _spread_seeds(samples.xy, random)
        splits = [_split(samples, seeds, size, used, random) for size in sizes if size == count or size <= len(seeds)]
        chosen.append(min(splits, key=lambda split: np.abs(np.quantile(split.distance, _QUANTILES) - wanted).sum()))
    folds = [fold for split in chosen for fold in split.folds]
    distance = np.concatenate([split.distance for split in chosen])
    weights = np.concatenate([split.weights for split in chosen]) * _matching(distance, needed)
    return Trials(folds, samples.values[np.concatenate(folds)], distance, weights / weights.sum())


class _Split(NamedTuple):
    folds: list[np.ndarray]
    distance: np.ndarray
    weights: np.ndarray


def _spread_seeds(xy: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rows, each the farthest from those before it, so that the first k are the centres of k clusters of one size."""
    rows = random.permutation(len(xy))[: 3 * _MOST_SEEDS]
    (x, y), order, nearest = xy[rows].T.copy(), [0], np.full(len(rows), np.inf)
    while len(order) < min(len(rows), _MOST_SEEDS):
        np.minimum(nearest, (x - x[order[-1]]) ** 2 + (y - y[order[-1]]) ** 2, out=nearest)
        order.append(int(nearest.argmax()))
    return rows[order]


def _split(samples: Samples, seeds: np.ndarray, clusters: int, used: int, random: np.random.Generator) -> _Split:
    alone = clusters == len(samples)
    cluster = np.arange(clusters) if alone else samples.take(seeds[:clusters]).index.nearest(samples.xy, 1)[1][:, 0]
    fold = (random.permutation(clusters) % FOLDS)[cluster]
    folds = [np.flatnonzero(fold == each) for each in np.unique(fold)]
    folds = [rows for rows in folds if len(rows) <= 0.6 * len(samples)][:used]
    distance = np.concatenate([without(samples, rows).index.nearest(samples.xy[rows], 1)[0][:, 0] for rows in folds])
    # A crowded cluster stands for no more of the target than a lone sample does.
    weights = 1 / np.bincount(cluster)[cluster[np.concatenate(folds)]]
    return _Split(folds, distance, weights / weights.sum())


def _matching(tested: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """Weights that bring the tested distances nearer still to the needed ones, by quarters, within a factor of 3.

    A stray sample, far beyond any distance that is needed, hardly counts.
    """
    stray = np.maximum(tested / (3 * max(needed.max(), np.median(tested))), 1)
    edges = np.quantile(tested, [0.25, 0.5, 0.75])
    quarter = np.searchsorted(edges, tested)
    have = np.bincount(quarter, minlength=4) / len(tested)
    want = np.bincount(np.searchsorted(edges, needed), minlength=4) / len(needed)
    return np.clip(want[quarter] / have[quarter], 1 / 3, 3) / stray**4
