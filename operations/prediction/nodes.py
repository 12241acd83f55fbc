"""The nodes at which a field is read to give its mean over polygons."""

from __future__ import annotations

import numpy as np
import shapely

from ...catalog.refusal import Refusal
from .systems import Blocks

MOST_NODES = 20_000_000
_BATCH = 1_000_000
_THINNEST = 32
"""A polygon's box is searched at up to this many times the nodes that the polygon is to get."""


def nodes_of(
    shapes: np.ndarray, step: float, least: np.ndarray | int = 16, most: int = 1024
) -> tuple[np.ndarray, Blocks]:
    """A lattice in each part of each shape, about `step` apart but with from `least` to `most` nodes to a shape.

    Every shape must have an area. Its nodes depend on no other shape.
    """
    parts, owner = shapely.get_parts(shapes, return_index=True)
    areas, whole = shapely.area(parts), shapely.area(shapes)[owner]
    real = areas > 0
    parts, owner, whole, areas = parts[real], owner[real], whole[real], areas[real]
    wanted = np.clip(whole / step**2, np.broadcast_to(least, len(shapes))[owner], most) * areas / whole
    if wanted.sum() > MOST_NODES:
        cause = f"The means over these regions need {wanted.sum():,.0f} predictions, and the limit is {MOST_NODES:,}."
        raise Refusal("too-large", cause, ["Ask for fewer regions at a time, or for their centres."])
    bounds = shapely.bounds(parts)
    sides = bounds[:, 2:] - bounds[:, :2]
    tried = wanted * np.minimum(sides.prod(axis=1) / areas, _THINNEST)
    counts = np.clip(np.round(sides / np.sqrt(sides.prod(axis=1) / tried)[:, None]), 1, np.ceil(tried)[:, None])
    counts = counts.astype(np.int64)
    batches = np.split(np.arange(len(parts)), np.flatnonzero(np.diff(counts.prod(axis=1).cumsum() // _BATCH)) + 1)
    found = [_inside(parts, bounds, counts, rows) for rows in batches]
    xy, part = (np.concatenate(each) for each in zip(*found, strict=True))
    bare = np.flatnonzero(np.bincount(part, minlength=len(parts)) == 0)
    xy, part = np.vstack([xy, shapely.get_coordinates(shapely.point_on_surface(parts[bare]))]), np.r_[part, bare]
    order = np.argsort(part, kind="stable")
    xy, part = xy[order], part[order]
    weights = (areas / whole / np.bincount(part))[part]
    return xy, Blocks(weights, np.searchsorted(owner[part], np.arange(len(shapes) + 1)))


def _inside(parts: np.ndarray, bounds: np.ndarray, counts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    sizes = counts[rows].prod(axis=1)
    part = rows.repeat(sizes)
    up, across = np.divmod(np.arange(len(part)) - (sizes.cumsum() - sizes).repeat(sizes), counts[part, 0])
    xy = bounds[part, :2] + (np.column_stack([across, up]) + 0.5) / counts[part] * (bounds[part, 2:] - bounds[part, :2])
    shapely.prepare(parts[rows])
    inside = shapely.intersects_xy(parts[part], xy[:, 0], xy[:, 1])
    shapely.destroy_prepared(parts[rows])
    return xy[inside], part[inside]
