"""Polygons as flat arrays of rings."""

from typing import NamedTuple

import numpy as np
import shapely

from .jit import compiled


class Rings(NamedTuple):
    """Ring `r` is `points[starts[r]:starts[r + 1]]`, closed, and bounds shape `owners[r]`."""

    points: np.ndarray
    starts: np.ndarray
    owners: np.ndarray
    is_hole: np.ndarray


def rings_of(shapes: np.ndarray) -> Rings:
    """Taking a shape apart makes GEOS copy it, so only those that may have several rings are."""
    points = shapely.get_coordinates(shapes)
    sizes = shapely.get_num_coordinates(shapes).astype(np.int64)
    lone = _closes_once(points, sizes)
    several = np.flatnonzero(~lone)
    parts, shape_of_part = shapely.get_parts(shapes[several], return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)

    owners = np.concatenate([np.flatnonzero(lone), several[shape_of_part[part_of_ring]]])
    sizes = np.concatenate([sizes[lone], shapely.get_num_coordinates(rings)])
    is_hole = np.concatenate([np.zeros(lone.sum(), bool), np.diff(part_of_ring, prepend=-1) == 0])
    order = np.argsort(owners, kind="stable")
    order = order[sizes[order] > 0]
    return Rings(points, np.concatenate([[0], np.cumsum(sizes[order])]), owners[order], is_hole[order])


@compiled
def _closes_once(points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which shapes come back to their first point only at their last, and so are a single ring."""
    lone = np.empty(len(sizes), np.bool_)
    first = 0
    for shape in range(len(sizes)):
        last = first + sizes[shape] - 1
        k = first + 1
        while k <= last and (points[k, 0] != points[first, 0] or points[k, 1] != points[first, 1]):
            k += 1
        lone[shape] = k == last
        first = last + 1
    return lone
