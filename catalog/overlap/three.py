"""The areas that a polygon of each of three layers have in common."""

from __future__ import annotations

import numpy as np
import shapely

from .pairs import shared_areas
from .polygons import Polygons

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


def shared_by_three(
    a: Polygons, b: Polygons, c: Polygons, ab: Pairs, ac: Pairs
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Rows of `a`, `b` and `c` and their common area, given the tables `shared_areas(a, b)` and `shared_areas(a, c)`."""
    pieces = shapely.intersection(a.shapes[ab[0]], b.shapes[ab[1]])
    pieces = shapely.buffer(pieces, 0)
    piece, k, area = shared_areas(Polygons(pieces), c)
    return ab[0][piece], ab[1][piece], k, area
