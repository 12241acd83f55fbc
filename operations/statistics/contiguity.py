"""Which polygons touch, and which of those share a stretch of border. Rounding in the coordinates parts none."""

from __future__ import annotations

import numpy as np
import shapely

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from .places import shapes_of

_NOISE = 1e-6
"""Of the side of a typical region: a gap this narrow is rounding."""
_SHORTEST = 1000
"""Times the noise: borders that lie together for less than this meet in a corner."""


def _noise(shapes: np.ndarray) -> float:
    return _NOISE * float(np.sqrt(np.nanmedian(shapely.area(shapes))))


@remembered
def touching(layer: Layer) -> np.ndarray:
    """Two rows of region numbers, with each pair once. Regions that overlap touch too."""
    shapes = shapes_of(layer)
    reach = _noise(shapes)
    boxes = shapely.box(*(shapely.bounds(shapes) + reach * np.array([-1, -1, 1, 1])).T)
    pairs = shapely.STRtree(shapes).query(boxes)
    pairs = pairs[:, pairs[0] < pairs[1]]
    for rows in np.array_split(np.arange(pairs.shape[1]), pairs.shape[1] // 50_000 + 1):
        first, second = shapes[pairs[:, rows]]
        shapely.prepare(first)
        pairs[0, rows[~shapely.dwithin(first, second, reach)]] = -1
        shapely.destroy_prepared(first)
    return pairs[:, pairs[0] >= 0]


@remembered
def bordering(layer: Layer) -> np.ndarray:
    """For each pair of `touching`, whether it shares more than corners."""
    shapes = shapes_of(layer)
    pairs, reach, bounds = touching(layer), _noise(shapes), shapely.bounds(shapes)
    common = bounds[pairs, 2:].min(axis=0) - bounds[pairs, :2].max(axis=0)
    may_border = common.max(axis=1) > reach  # Boxes that meet in a corner hold no border.
    first, second = shapes[pairs]
    shared = may_border.copy()
    shared[may_border] = shapely.relate_pattern(first[may_border], second[may_border], "****1****")
    unsure = may_border & ~shared
    both = shapely.intersection(*(shapely.buffer(each[unsure], reach, quad_segs=1) for each in (first, second)))
    shared[unsure] = shapely.length(both) / 2 > _SHORTEST * reach
    return shared
