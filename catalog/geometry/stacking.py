"""Regions of one layer that lie on top of each other, and so would count the same ground twice."""

from __future__ import annotations

import numpy as np
import shapely

from ..overlap import Polygons

TOO_MUCH = 0.25
SAMPLE = 1000


def covering_pairs(polygons: Polygons) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (outer, inner) where inner rows fill at least half of an outer one: a repeated row, or a total's row."""
    shapes, areas, bounds = polygons.shapes, polygons.areas, polygons.bounds
    outer, inner = polygons.tree.query(shapes)
    margin = 0.02 * (bounds[:, 2:] - bounds[:, :2])
    for axis in (0, 1):
        low, high = bounds[:, axis], bounds[:, axis + 2]
        within = (low[inner] >= (low - margin[:, axis])[outer]) & (high[inner] <= (high + margin[:, axis])[outer])
        outer, inner = outer[within], inner[within]

    def filling(keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        filled = np.bincount(outer[keep], areas[inner[keep]], len(areas))
        keep = keep & (filled[outer] >= 0.5 * areas[outer])
        return outer[keep], inner[keep]

    # Each test is dearer than the last, and leaves fewer pairs for the next.
    outer, inner = filling((outer != inner) & (areas[inner] > 0))
    outer, inner = filling(shapely.contains(shapes[outer], shapely.point_on_surface(shapes[inner])))
    return filling(shapely.area(shapely.intersection(shapes[outer], shapes[inner])) >= 0.9 * areas[inner])


def sampled_excess(polygons: Polygons) -> tuple[float, np.ndarray]:
    """The area counted more than once, as a share of the ground covered, and rows seen to overlap.

    It is estimated from a fixed sample of points, which does not depend on the order of the rows.
    """
    rows = np.flatnonzero(polygons.areas > 0)
    if len(rows) < 2:
        return 0.0, rows[:0]
    rows = rows[np.lexsort(polygons.bounds[rows, :2].T)]
    corner, size = polygons.bounds[rows, :2], polygons.bounds[rows, 2:] - polygons.bounds[rows, :2]
    random = np.random.default_rng(0)
    box = random.choice(len(rows), SAMPLE, p=size.prod(axis=1) / size.prod(axis=1).sum())
    points = np.asarray(shapely.points(corner[box] + size[box] * random.random((SAMPLE, 2))))
    near = np.unique(polygons.tree.query(points)[1])
    holder, point = shapely.STRtree(points).query(polygons.shapes[near], predicate="contains")
    depth = np.bincount(point, minlength=SAMPLE)
    in_own_polygon = point[near[holder] == rows[box[point]]]
    if not len(in_own_polygon):
        return 0.0, rows[:0]
    return float(1 / np.mean(1 / depth[in_own_polygon]) - 1), np.unique(near[holder[depth[point] > 1]])


def heavy_overlap(polygons: Polygons) -> tuple[float, np.ndarray] | None:
    """The excess and the rows, if a quarter of the ground or more is counted twice."""
    excess, rows = sampled_excess(polygons)
    if abs(excess - TOO_MUCH) < 0.12:
        excess = polygons.areas.sum() / shapely.union_all(polygons.shapes).area - 1
    return (excess, rows) if excess >= TOO_MUCH - 1e-9 else None


def first_come(polygons: Polygons) -> Polygons:
    """Each polygon less the ground that earlier rows hold."""
    shapes = polygons.shapes.copy()
    later, earlier = polygons.tree.query(shapes, predicate="intersects")
    later, earlier = later[earlier < later], earlier[earlier < later]
    inside = ~shapely.touches(shapes[later], shapes[earlier])
    for row, other in zip(later[inside], earlier[inside], strict=True):
        shapes[row] = shapely.difference(shapes[row], polygons.shapes[other])
    shapes[shapely.area(shapes) < 1e-6 * polygons.areas] = None
    return Polygons(shapes)
