"""Data space: each region is a point whose coordinates are its values. Rows are regions, and none is missing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..study import library

MOST_ROUNDS = 300
_STARTS, _TRIED_ON = 10, 20_000


@dataclass(frozen=True)
class Clusters:
    labels: np.ndarray
    """From 0, in the order of the centres' first value."""
    centres: np.ndarray
    settled: bool
    """Whether the last round moved no region."""


@dataclass(frozen=True)
class DistinctPoints:
    """The standardised points that differ by more than rounding. They are sorted, so the rows' order has no effect."""

    points: np.ndarray
    of_row: np.ndarray
    repeats: np.ndarray

    @classmethod
    def among(cls, points: np.ndarray) -> DistinctPoints:
        points = points.round(9)
        order = np.lexsort(points.T[::-1])
        is_new = np.r_[True, (np.diff(points[order], axis=0) != 0).any(axis=1)]
        of_row = np.empty(len(points), np.int64)
        of_row[order] = is_new.cumsum() - 1
        return cls(points[order[is_new]], of_row, np.bincount(of_row).astype(float))


def standardised(stack: np.ndarray) -> np.ndarray:
    """Each column in standard deviations from its mean, so that no unit outweighs another."""
    return (stack - stack.mean(axis=0)) / stack.std(axis=0)


def isodata(distinct: DistinctPoints, k: int, seed: int) -> Clusters:
    """Assign each point to the nearest centre and move the centres, until no point changes cluster.

    The best of several starts is chosen on a sample.
    """
    k_means, points, repeats = library("sklearn.cluster").KMeans, distinct.points, distinct.repeats
    tried = np.random.default_rng(seed).permutation(len(points))[:_TRIED_ON]
    with library("threadpoolctl").threadpool_limits(1):  # Threads would add up the centres in no fixed order.
        start = k_means(k, n_init=_STARTS, random_state=seed).fit(points[tried], sample_weight=repeats[tried])
        fit = k_means(k, init=start.cluster_centers_, n_init=1, tol=0, max_iter=MOST_ROUNDS)
        fit.fit(points, sample_weight=repeats)
    order = np.lexsort(fit.cluster_centers_.round(9).T[::-1])
    labels = np.argsort(order)[fit.labels_][distinct.of_row]
    return Clusters(labels, fit.cluster_centers_[order], fit.n_iter_ < MOST_ROUNDS)


def spans(points: np.ndarray) -> bool:
    """Whether standardised points vary in every direction, so that a model of them is determined."""
    enough = len(points) > points.shape[1]
    return enough and bool(np.linalg.eigvalsh(np.atleast_2d(np.cov(points, rowvar=False)))[0] > 1e-8)
