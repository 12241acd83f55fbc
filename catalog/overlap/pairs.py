"""The table of areas shared by two layers."""

from collections.abc import Callable

import numpy as np
import shapely

from .polygons import Polygons


def shared_areas(
    a: Polygons, b: Polygons, progress: Callable[[int, int], None] | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows `i` of `a`, rows `j` of `b` and the area each pair shares, sorted by `(i, j)`."""
    i, j = b.tree.query(a.shapes)
    area = shapely.area(shapely.intersection(a.shapes[i], b.shapes[j]))
    order = np.lexsort((j, i))
    order = order[area[order] > 0]
    if progress:
        progress(len(a), len(a))
    return i[order], j[order], area[order]
