"""How much a few points say about the inside of their source, which the back-test between sources cannot see."""

from __future__ import annotations

import numpy as np

from ...catalog.caching import remembered
from .cells import divided, metres_per_xy
from .features import PointOrLineCells
from .lattice import SIDE, box_areas

_SAMPLE, _MOST = 500, 200.0


@remembered
def evenness(points: PointOrLineCells) -> float:
    """As how many points bare area should count in a source: few where points cluster within it, many where not.

    With n points in k quarters whose shares vary as a Dirichlet of strength α, χ² averages (k − 1)(n + α)/(1 + α).
    """
    layer = points.layer
    polygons, counts = layer.polygons_in(layer.plane), points.per_source(np.ones(len(points.source)))
    rows = np.flatnonzero(counts > 1)
    if points.are_lines or not len(rows):
        return 0
    rows = rows[np.lexsort(polygons.bounds[rows].T)][:: len(rows) // _SAMPLE + 1]
    corner, far = polygons.bounds[:, :2], polygons.bounds[:, 2:]
    boxes = box_areas(polygons.shapes[rows], corner[rows], (far - corner)[rows] / SIDE)
    areas = boxes.reshape(-1, 2, SIDE // 2, 2, SIDE // 2).sum(axis=(2, 4)).reshape(-1, 4)
    expected = counts[rows, None] * areas / areas.sum(axis=1, keepdims=True)

    quarter = (points.spots.centre / metres_per_xy(layer) > (corner + far)[points.source] / 2) @ [2, 1]
    seen = np.bincount(4 * points.source + quarter, minlength=4 * len(layer)).reshape(-1, 4)[rows]
    freedom = np.count_nonzero(expected, axis=1) - 1
    excess = divided((seen - expected) ** 2, expected).sum(axis=1) - freedom
    weight = 1 / np.maximum(counts[rows] / 20, 1)  # so that a few crowded sources do not speak for the sparse ones
    clustering = divided((weight * excess).sum(), (weight * freedom * (counts[rows] - 1)).sum())
    return float(np.clip(divided(1, clustering, np.inf) - 1, 0, _MOST))
