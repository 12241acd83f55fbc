"""The table of areas shared by two layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ..progress import Report
from .effort import Table, geos_seconds, kernel_pays, table_of
from .polygons import Polygons

if TYPE_CHECKING:
    from .tiles import Tiles


def shared_areas(a: Polygons, b: Polygons, progress: Report | None = None) -> Table:
    """Rows `i` of `a`, rows `j` of `b` and the area that each pair shares, sorted by `(i, j)`.

    Pairs that only touch are left out. `progress(done, total)` is called in the caller's thread, last with both equal.

    >>> halves = Polygons(shapely.box([0, 2], 0, [2, 4], 1))
    >>> shared_areas(halves, Polygons(shapely.box([1], 0, [4], 1)))
    (array([0, 1]), array([0, 0]), array([1., 2.]))
    """
    if not (a.is_tiled or b.is_tiled):
        i, j = b.tree.query(a.shapes)
        if not kernel_pays(geos_seconds(len(i), a.sizes[i].sum() + b.sizes[j].sum())):
            area = shapely.area(shapely.intersection(a.shapes[i], b.shapes[j]))
            if progress:
                progress(1, 1)
            return summed([i, j], area)
    if a.sizes.sum() >= b.sizes.sum():
        i, j, area, noise = _tile_pairs(a, b, progress)
    else:
        j, i, area, noise = _tile_pairs(b, a, progress)
    return summed([i, j], area, noise)


def summed(rows: list[np.ndarray], area: np.ndarray, noise: np.ndarray | None = None) -> Table:
    """Add up the areas of equal `rows`, in sorted order, and keep those that are more than their noise."""
    key = np.ravel_multi_index(rows, [column.max(initial=0) + 1 for column in rows])
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    area = np.add.reduceat(area[order], firsts)
    real = area > (0 if noise is None else np.add.reduceat(noise[order], firsts))
    kept = order[firsts[real]]
    return (*(column[kept] for column in rows), area[real])


def places_in(pairs: Table, second: Polygons) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function that finds pairs of rows in a table, and gives −1 for those that are not there."""
    keys = pairs[0].astype(np.int64) * len(second) + pairs[1]
    order = np.argsort(keys)
    keys, order = np.append(keys[order], np.iinfo(np.int64).max), np.append(order, -1)

    def places(i: np.ndarray, j: np.ndarray) -> np.ndarray:
        asked = i * len(second) + j
        found = np.searchsorted(keys, asked)
        return np.where(keys[found] == asked, order[found], -1)

    return places


def _tile_pairs(passing: Polygons, indexed: Polygons, progress: Report | None) -> Table:
    """One layer passes, job by job, over an index of the other. Each pair of tiles gives owners, area and noise."""
    from .integrals import edge_tables, pair_areas
    from .tiles import placed_boxes

    others, tree = indexed.index

    def measure(job: tuple[Tiles, np.ndarray]) -> Table:
        tiles, chosen = job
        found, q = tree.query(placed_boxes(tiles, chosen))
        p = chosen[found]
        area, noise = pair_areas(tiles, others, p, q, edge_tables((tiles, chosen), (others, q)))
        some = np.flatnonzero(area)
        return tiles.owners[p[some]], others.owners[q[some]], area[some], noise[some]

    return table_of(measure, passing.jobs(), progress)
