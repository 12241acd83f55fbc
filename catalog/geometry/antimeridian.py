"""Polygons that cross the antimeridian, redrawn as parts on either side of it."""

from __future__ import annotations

import numpy as np
import shapely
from shapely.affinity import translate


def cut_at_antimeridian(shapes: np.ndarray, period: float, *, dense: bool = False) -> np.ndarray:
    """Shapes with x within half a period of zero. An edge spanning over half a period goes the short way.

    An edge of one whole period is taken as drawn, unless the shapes are `dense`, and so have no long edges.
    """
    bounds = shapely.bounds(shapes)
    left, _, right, _ = np.where(np.isfinite(bounds).all(axis=1), bounds.T, np.nan)  # the others are left to repair
    half = period / 2 * (1 + 1e-9)
    suspects = np.flatnonzero((right - left > half) | (left < -half) | (right > half))
    suspects = suspects[shapely.get_dimensions(shapes[suspects]) == 2]
    if not len(suspects):
        return shapes
    shapes = shapes.copy()
    for row in suspects:
        parts = [part for part in shapely.get_parts(shapely.get_parts(shapes[row])) if part.geom_type == "Polygon"]
        shapes[row] = shapely.union_all([_cut(part, period, dense) for part in parts])
    return shapes


def _cut(polygon: shapely.Polygon, period: float, dense: bool) -> shapely.Geometry:
    shell, *holes = (_inside(ring, period, dense) for ring in shapely.get_rings(polygon))
    return shapely.difference(shell, shapely.union_all(holes)) if holes else shell


def _inside(ring: shapely.LinearRing, period: float, dense: bool) -> shapely.Geometry:
    """The ground that one ring encloses."""
    xy = shapely.get_coordinates(ring)
    run = np.diff(xy[:, 0])
    jumps = (np.abs(run) > period / 2 * (1 + 1e-9)) & (dense | (np.abs(np.abs(run) / period - 1) > 1e-9))
    turns = np.cumsum(-np.sign(run) * jumps)
    if not turns[-1] or (period == 360 and (dense or not _is_band(xy, jumps))):
        xy[1:, 0] += turns * period
        if turns[-1]:  # The ring goes once round a pole.
            pole = np.copysign(90, xy[:, 1].mean())
            xy = np.vstack([xy, [xy[-1, 0], pole], [xy[0, 0], pole]])
    ground = shapely.make_valid(shapely.Polygon(xy), method="structure", keep_collapsed=False)
    bottom, top = xy[:, 1].min() - 1, xy[:, 1].max() + 1
    window = shapely.box(-period / 2, bottom, period / 2, top)
    parts = shapely.get_parts([window.intersection(translate(ground, turn * period)) for turn in (-1, 0, 1)])
    return shapely.union_all(parts[shapely.area(parts) > 0])


def _is_band(xy: np.ndarray, jumps: np.ndarray) -> bool:
    """Whether the one long edge of a ring runs along a pole, where it has no length to save."""
    return bool((np.abs(xy[1:, 1][jumps]) >= 90).all())
