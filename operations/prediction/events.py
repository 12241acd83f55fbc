"""Patterns of events: kernel density, and Ripley's K with envelopes."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ...catalog.overlap.effort import in_threads

REACH = 5
"""Bandwidths, past which an event adds nothing."""
_STEPS = 12
"""Lattice steps in a bandwidth."""
_TILE = 400
MOST_FOR_RIPLEY = 2000
_RADII, _FINER = 20, 4


def usual_bandwidth(xy: np.ndarray) -> float:
    """Scott's rule, on a spread that a stray event does not sway."""
    quartiles = np.subtract(*np.quantile(xy, [0.75, 0.25], axis=0)) / 1.349
    spread = np.where(quartiles > 0, np.minimum(xy.std(axis=0), quartiles), xy.std(axis=0))
    return float(np.sqrt(np.mean(spread**2)) * len(xy) ** (-1 / 6))


def kernel_density(xy: np.ndarray, amounts: np.ndarray, at: np.ndarray, bandwidth: float) -> np.ndarray:
    """Amount per unit of area, each spread as a Gaussian with this standard deviation.

    The events are shared among the nodes of a lattice and smoothed there, a tile at a time. Sharing and reading
    each smooth a little too, which the filter allows for.
    """
    step, margin = bandwidth / _STEPS, REACH * _STEPS + 1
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
        lattice = ndimage.gaussian_filter(lattice, np.sqrt(_STEPS**2 - 1 / 3), mode="constant", truncate=REACH)
        found[rows] = ndimage.map_coordinates(lattice, (places[rows] - corner).T, order=1) / step**2

    in_threads(smooth, np.split(reached[order], firsts) if len(reached) else [])
    return found


class Ripley(NamedTuple):
    radius: np.ndarray
    k: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """The least and most K among the simulations, at each radius."""
    p: float
    """The chance that random events stray as far from πr², at any radius, on the scale L = √(K / π)."""
    excess: float
    """L − r where it strays most: above 0 for clustered events, below for evenly spaced ones."""


def ripley(xy: np.ndarray, window: Any, *, radius: float | None = None, simulations: int = 99) -> Ripley:
    """K for events inside a polygon, against as many thrown at random in it.

    A pair at distance d counts for the window's area over the mean area that the window shares with itself when moved
    by d, which makes up for the pairs that its edge cuts off. Many events are thinned at random, which keeps K.
    """
    random = np.random.default_rng(0)
    xy = xy[random.permutation(len(xy))[:MOST_FOR_RIPLEY]]
    edges = np.linspace(0, radius or np.sqrt(window.area) / 4, _RADII * _FINER + 1)
    middles = np.r_[0, (edges[1:] + edges[:-1]) / 2]
    weights = window.area / _kept_when_moved(window, middles) / (len(xy) * (len(xy) - 1))
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(window))
    corners, areas = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], shapely.area(triangles)

    def thrown() -> np.ndarray:
        chosen = corners[random.choice(len(areas), len(xy), p=areas / areas.sum())]
        return np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], len(xy)), chosen)

    def k_of(events: np.ndarray) -> np.ndarray:
        tree = KDTree(events)
        pairs = np.diff(tree.count_neighbors(tree, edges), prepend=len(events))
        return np.cumsum(pairs * weights)[_FINER::_FINER]

    curves = np.array(in_threads(k_of, [xy, *(thrown() for _ in range(simulations))]))
    radii = edges[_FINER::_FINER]
    strays = np.sqrt(curves / np.pi) - radii
    most = np.abs(strays).max(axis=1)
    p, excess = float((most >= most[0]).mean()), float(strays[0, np.abs(strays[0]).argmax()])
    return Ripley(radii, curves[0], curves[1:].min(axis=0), curves[1:].max(axis=0), p, excess)


def _kept_when_moved(window: Any, distances: np.ndarray) -> np.ndarray:
    plain, knots = window.simplify(distances[-1] / 200), distances[-1] * np.linspace(0, 1, 13) ** 2
    turns = (np.arange(8) + 0.5) * np.pi / 8
    shifts = knots[:, None, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    moved = [shapely.transform(plain, lambda xy, by=by: xy + by) for by in shifts.reshape(-1, 2)]
    kept = shapely.area(shapely.intersection(plain, moved)).reshape(len(knots), -1).mean(axis=1) / plain.area
    return np.maximum(np.interp(distances, knots, kept), 0.01)
