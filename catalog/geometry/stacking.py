"""Regions of one layer that lie on top of each other, and so would count the same ground twice."""

from __future__ import annotations

import numpy as np
import shapely

from ..data.layers import Layer
from ..overlap import Polygons
from ..refusal import Refusal
from .batches import holding, near, per_row

TOO_MUCH = 0.25
SAMPLE = 1000
_ROWS_AT_ONCE = 50_000


def refuse_if_stacked(layer: Layer) -> None:
    outer, inner = covering_pairs(layer.polygons)
    if len(outer):
        parts, areas = inner[outer == outer[0]], layer.polygons.areas
        verb = "is repeated by" if np.allclose(areas[parts], areas[outer[0]], rtol=0.02) else "is laid over"
        cause = f"In {layer.name}, {layer.name_rows(outer[:1])} {verb} {layer.name_rows(parts)}"
    elif heavy := heavy_overlap(layer.polygons):
        excess, rows = heavy
        cause = f"The regions of {layer.name} overlap on {excess:.0%} of their ground: {layer.name_rows(rows)}"
    else:
        return
    fixes = [
        "If the rows hold different things that add up: --overlap add",
        "If they describe the same ground twice, let the earlier row stand: --overlap first",
    ]
    raise Refusal("overlapping-sources", f"{cause}, so that ground would count twice.", fixes)


def covering_pairs(polygons: Polygons) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (outer, inner) where inner rows fill at least half of an outer one: a repeated row, or a total's row."""
    areas = polygons.areas
    rows = np.flatnonzero(areas > 0)
    found = [_boxed_in(polygons, some) for some in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)]
    outer, inner = map(np.concatenate, zip(*found, strict=True))

    def filling(keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        filled = np.bincount(outer[keep], areas[inner[keep]], len(areas))
        keep = keep & (filled[outer] >= 0.5 * areas[outer])
        return outer[keep], inner[keep]

    # Each test costs more than the last, and leaves fewer pairs for the next.
    outer, inner = filling((outer != inner) & (areas[inner] > 0))
    outer, inner = filling(per_row(polygons, _holds_a_point_of, outer, inner))
    outer, inner = filling(per_row(polygons, _shared_area, outer, inner) >= 0.9 * areas[inner])
    order = np.lexsort([inner, outer])
    return outer[order], inner[order]


def _boxed_in(polygons: Polygons, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of one of these rows and any row whose bounds lie within its own, give or take 2%."""
    own = polygons.bounds[rows]
    outer, inner = near(polygons, own)
    margin = 0.02 * (own[:, 2:] - own[:, :2])
    for axis in (0, 1):
        low, high = own[:, axis] - margin[:, axis], own[:, axis + 2] + margin[:, axis]
        within = (polygons.bounds[inner, axis] >= low[outer]) & (polygons.bounds[inner, axis + 2] <= high[outer])
        outer, inner = outer[within], inner[within]
    return rows[outer], inner


def _holds_a_point_of(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    return shapely.contains(outer, shapely.point_on_surface(inner))


def _shared_area(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return shapely.area(shapely.intersection(one, other))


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
    holder, point = holding(polygons, corner[box] + size[box] * random.random((SAMPLE, 2)))
    depth = np.bincount(point, minlength=SAMPLE)
    in_own_polygon = point[holder == rows[box[point]]]
    if not len(in_own_polygon):
        return 0.0, rows[:0]
    return float(1 / np.mean(1 / depth[in_own_polygon]) - 1), np.unique(holder[depth[point] > 1])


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
