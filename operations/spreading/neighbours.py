"""The nearest regions, found so that the order of the rows cannot break a tie."""

from __future__ import annotations

import numpy as np

_ALL_PAIRS = 1_000_000
"""Up to this many distances are cheaper to work out than scipy is to import."""


def nearest(places: np.ndarray, to: np.ndarray, count: int) -> np.ndarray:
    """For each point of `to`, the rows of the `count` nearest places, nearest first."""
    order = np.lexsort(places.T)
    places, count = places[order], min(count, len(places))
    if len(places) * len(to) > _ALL_PAIRS:
        from scipy.spatial import KDTree

        return order[np.reshape(KDTree(places).query(to, count)[1], (-1, count))]
    squares = (to[:, :1] - places[:, 0]) ** 2 + (to[:, 1:] - places[:, 1]) ** 2
    if count == 1:
        return order[squares.argmin(axis=1)][:, None]
    near = np.argpartition(squares, count - 1, axis=1)[:, :count]
    return order[np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(axis=1), 1)]
