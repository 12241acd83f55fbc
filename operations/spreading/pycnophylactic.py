"""Tobler's pycnophylactic smoothing (1979): the smoothest density that keeps each source's total."""

from __future__ import annotations

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.geometry.batches import holding
from .cells import divided, metres_per_xy
from .lattice import SIDE, Lattice, lattice_of
from .spread import Spread, evenly

_ROUNDS, _STEP, _MOMENTUM = 3 * SIDE, 0.8, 0.7
"""Enough for a change at a source's border to reach its middle. Without momentum that takes over SIDE² rounds."""
_WAYS = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])


def pycnophylactic(layer: Layer, amounts: np.ndarray) -> Spread:
    """Average each cell with those beside it, restore the totals, and repeat. Coasts and missing values reflect."""
    cells = lattice_of(layer)
    even, source = evenly(cells).share, cells.source
    beside = np.array([_beside(cells, way) for way in _WAYS])
    beside = np.where((beside >= 0) & ~np.isnan(amounts)[source[beside]], beside, np.arange(len(source)))
    pull = (cells.steps * metres_per_xy(layer)).T[[1, 1, 0, 0]] ** 2
    pull *= _STEP / pull.sum(axis=0)

    mean = divided(np.nan_to_num(np.abs(amounts)), layer.area)
    density = before = mean[source]
    for _ in range(_ROUNDS):
        averaged = (1 - _STEP) * density + np.einsum("wc,wc->c", pull, density.take(beside))
        averaged += _MOMENTUM * (density - before)
        before, density = density, np.maximum(averaged + (mean - cells.per_source(even * averaged)).take(source), 0)
        density *= divided(mean, cells.per_source(even * density)).take(source)
    return Spread(cells, even * divided(density, mean[source], 1))


def _beside(cells: Lattice, way: np.ndarray) -> np.ndarray:
    """The cell one step away from each, which may be another source's, or −1."""
    found = cells.next_in_source(way)
    outside = np.flatnonzero(found < 0)
    points = cells.centres[outside] + cells.steps[outside] * way
    source, point = holding(cells.layer.polygons_in(cells.layer.plane), points)
    found[outside[point]] = cells.cell_of(source, points[point])
    return found
