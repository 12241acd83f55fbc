"""Kernel density of events."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ...catalog.overlap.effort import in_threads

_REACH = 5
"""Bandwidths, past which an event adds nothing."""
_STEPS = 12
"""Lattice steps in a bandwidth."""
_TILE = 400
"""Lattice steps in the side of a tile."""


def scott_bandwidth(xy: np.ndarray) -> float:
    """Scott's rule, on a spread that a stray event does not sway."""
    quartiles = np.subtract(*np.quantile(xy, [0.75, 0.25], axis=0)) / 1.349
    spread = np.where(quartiles > 0, np.minimum(xy.std(axis=0), quartiles), xy.std(axis=0))
    return float(np.sqrt(np.mean(spread**2)) * len(xy) ** (-1 / 6))


def kernel_density(xy: np.ndarray, amounts: np.ndarray, at: np.ndarray, bandwidth: float) -> np.ndarray:
    """Amount per unit of area, each spread as a Gaussian with this standard deviation.

    The events are shared among the nodes of a lattice and smoothed there, a tile at a time. Sharing and reading
    each smooth a little too, which the filter allows for.
    """
    step, margin = bandwidth / _STEPS, _REACH * _STEPS + 1
    events, places, size = xy / step, at / step, _TILE + 2 * margin + 1
    tree, found = KDTree(events), np.zeros(len(at))
    reached = np.flatnonzero(np.isfinite(tree.query(places, distance_upper_bound=margin, workers=-1)[0]))
    tiles = np.floor(places[reached] / _TILE)
    order = np.lexsort(tiles.T)
    firsts = np.flatnonzero(np.diff(tiles[order], axis=0).any(axis=1)) + 1

    def smooth(rows: np.ndarray) -> None:
        corner = np.floor(places[rows[0]] / _TILE) * _TILE - margin
        near = tree.query_ball_point(corner + size // 2, size // 2 - 0.5, p=np.inf)
        share, node = np.modf(events[near] - corner)
        if len(rows) * len(near) < size**2:
            squares = cdist(places[rows], events[near], "sqeuclidean") / _STEPS**2
            found[rows] = np.exp(-squares / 2) @ amounts[near] / (2 * np.pi * bandwidth**2)
            return
        lattice = np.zeros((size, size))
        for side in ((0, 0), (0, 1), (1, 0), (1, 1)):
            weights = np.where(side, share, 1 - share).prod(axis=1) * amounts[near]
            np.add.at(lattice, tuple((node + side).astype(int).T), weights)
        lattice = ndimage.gaussian_filter(lattice, np.sqrt(_STEPS**2 - 1 / 3), mode="constant", truncate=_REACH)
        found[rows] = ndimage.map_coordinates(lattice, (places[rows] - corner).T, order=1) / step**2

    in_threads(smooth, np.split(reached[order], firsts) if len(reached) else [])
    return found
