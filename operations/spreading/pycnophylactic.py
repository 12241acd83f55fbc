"""Tobler's pycnophylactic smoothing (1979): the smoothest density that keeps each source's total."""

from __future__ import annotations

import numpy as np
import shapely

from ...catalog.layers import Layer
from .cells import divided, stretch_of
from .lattice import SIDE, Lattice, lattice_of
from .spread import Spread, evenly

_ROUNDS = 2 * SIDE**2
"""Enough for a change at a source's border to reach its middle."""


def pycnophylactic(layer: Layer, amounts: np.ndarray) -> Spread:
    """Average each cell with those beside it, restore the totals, and repeat. Coasts and missing values reflect."""
    cells = lattice_of(layer)
    even, source = evenly(cells).share, cells.source
    beside = _beside(cells)
    beside = np.where((beside >= 0) & ~np.isnan(amounts)[source[beside]], beside, np.arange(len(source)))
    pull = (cells.steps * stretch_of(layer)).T[[1, 1, 0, 0]] ** 2
    pull /= 2 * pull.sum(axis=0)

    mean = divided(np.nan_to_num(np.abs(amounts)), layer.area)
    density = mean[source]
    for _ in range(_ROUNDS):
        density = density / 2 + (pull * density[beside]).sum(axis=0)
        density = np.maximum(density + (mean - cells.per_source(even * density))[source], 0)
        density *= divided(mean, cells.per_source(even * density))[source]
    return Spread(cells, even * divided(density, mean[source], 1))


def _beside(cells: Lattice) -> np.ndarray:
    """The cell one step to the east, west, north and south of each, or −1."""
    polygons = cells.layer.polygons_in(cells.layer.plane)
    beside = []
    for way in ([1, 0], [-1, 0], [0, 1], [0, -1]):
        points = cells.centres + cells.steps * way
        found = cells.cell_of(cells.source, points)
        outside = np.flatnonzero((found < 0) | (found == np.arange(len(found))))
        found[outside] = -1
        source, point = shapely.STRtree(np.asarray(shapely.points(points[outside]))).query(polygons.shapes, "contains")
        found[outside[point]] = cells.cell_of(source, points[outside[point]])
        beside.append(found)
    return np.array(beside)
