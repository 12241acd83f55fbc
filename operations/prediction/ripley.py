"""Ripley's K of events, with envelopes from simulated ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from ...catalog.overlap.effort import in_threads
from ...catalog.overlap.jit import compiled

MOST_EVENTS = 2000
_RADII = 20
_RINGS_IN_A_RADIUS = 4
"""Pairs are counted in narrower rings than are reported, since each ring has one edge correction."""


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


def ripley(xy: np.ndarray, window: shapely.Geometry, *, radius: float | None = None, simulations: int = 99) -> Ripley:
    """K for events inside a polygon, against as many placed at random in it.

    A pair at distance d counts for the window's area over the mean area that the window shares with itself when moved
    by d, which makes up for the pairs that its edge cuts off. Many events are thinned at random, which keeps K.
    """
    random = np.random.default_rng(0)
    xy = xy[random.permutation(len(xy))[:MOST_EVENTS]]
    edges = np.linspace(0, radius or np.sqrt(shapely.area(window)) / 4, _RADII * _RINGS_IN_A_RADIUS + 1)
    middles = np.r_[0, (edges[1:] + edges[:-1]) / 2]
    weights = shapely.area(window) / _kept_when_moved(window, middles) / (len(xy) * (len(xy) - 1))
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(window))
    corners, areas = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3], shapely.area(triangles)

    def random_events() -> np.ndarray:
        chosen = corners[random.choice(len(areas), len(xy), p=areas / areas.sum())]
        return np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], len(xy)), chosen)

    def k_of(events: np.ndarray) -> np.ndarray:
        x, y = np.ascontiguousarray(events[np.argsort(events[:, 0])].T / edges[1])
        pairs = 2 * _pairs_in_rings(x, y, len(edges) - 1)
        return np.cumsum(pairs * weights)[_RINGS_IN_A_RADIUS::_RINGS_IN_A_RADIUS]

    curves = np.array(in_threads(k_of, [xy, *(random_events() for _ in range(simulations))]))
    radii = edges[_RINGS_IN_A_RADIUS::_RINGS_IN_A_RADIUS]
    strays = np.sqrt(curves / np.pi) - radii
    most = np.abs(strays).max(axis=1)
    p, excess = float((most >= most[0]).mean()), float(strays[0, np.abs(strays[0]).argmax()])
    return Ripley(radii, curves[0], curves[1:].min(axis=0), curves[1:].max(axis=0), p, excess)


@compiled
def _pairs_in_rings(x: np.ndarray, y: np.ndarray, rings: int) -> np.ndarray:
    """The pairs at distance 0, and then in each ring of width 1. `x` is sorted."""
    counts, ring, end = np.zeros(rings + 2, np.int64), np.empty(len(x), np.int32), 0
    for i in range(len(x)):
        while end < len(x) and x[end] - x[i] <= rings:
            end += 1
        later_x, later_y = x[i + 1 : end], y[i + 1 : end]
        for j in range(len(later_x)):  # Kept apart from the counting, so that it is vectorised.
            ring[j] = np.ceil(min(np.sqrt((later_x[j] - x[i]) ** 2 + (later_y[j] - y[i]) ** 2), rings + 1.0))
        for j in range(len(later_x)):
            counts[np.uint32(ring[j])] += 1
    return counts[:-1]


def _kept_when_moved(window: shapely.Geometry, distances: np.ndarray) -> np.ndarray:
    """For each distance, the mean share of the window that it still covers when moved that far."""
    plain, knots = shapely.simplify(window, distances[-1] / 200), distances[-1] * np.linspace(0, 1, 13) ** 2
    turns = (np.arange(8) + 0.5) * np.pi / 8
    shifts = knots[:, None, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    moved = [shapely.transform(plain, lambda xy, by=by: xy + by) for by in shifts.reshape(-1, 2)]
    kept = shapely.area(shapely.intersection(plain, moved)).reshape(len(knots), -1).mean(axis=1) / shapely.area(plain)
    return np.maximum(np.interp(distances, knots, kept), 0.01)
