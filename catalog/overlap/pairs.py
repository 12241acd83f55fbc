"""The table of areas shared by two layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import shapely

from .effort import in_threads, kernel_pays
from .polygons import Polygons

if TYPE_CHECKING:
    from .tiles import Tiles

Progress = Callable[[int, int], None]
Table = tuple[np.ndarray, np.ndarray, np.ndarray]

GEOS_SECONDS_PER_PAIR, GEOS_SECONDS_PER_PAIRED_POINT = 2e-5, 3e-7
JOB_TILES = 1024


def shared_areas(a: Polygons, b: Polygons, progress: Progress | None = None) -> Table:
    """Rows `i` of `a`, rows `j` of `b` and the area that each pair shares, sorted by `(i, j)`.

    Pairs that only touch are left out. `progress(done, total)` is called in the caller's thread, last with both equal.

    >>> halves = Polygons(shapely.box([0, 2], 0, [2, 4], 1))
    >>> shared_areas(halves, Polygons(shapely.box([1], 0, [4], 1)))
    (array([0, 1]), array([0, 0]), array([1., 2.]))
    """
    if not (a.is_tiled or b.is_tiled):
        i, j = b.tree.query(a.shapes)
        points = a.sizes[i].sum() + b.sizes[j].sum()
        if not kernel_pays(GEOS_SECONDS_PER_PAIR * len(i) + GEOS_SECONDS_PER_PAIRED_POINT * points):
            area = shapely.area(shapely.intersection(a.shapes[i], b.shapes[j]))
            if progress:
                progress(1, 1)
            return _summed(i, j, area, np.zeros(len(area)))
    return by_kernel(a, b, progress)


def by_kernel(a: Polygons, b: Polygons, progress: Progress | None = None) -> Table:
    """`shared_areas` whatever the size. The layer with more points passes, job by job, over an index of the other."""
    from .integrals import edge_table, pair_areas
    from .tiles import placed_boxes

    swapped = a.sizes.sum() < b.sizes.sum()
    passing, indexed = (b, a) if swapped else (a, b)
    others, tree = indexed.index
    room = edge_table(others).shape

    def measure(job: tuple[Tiles, int]) -> tuple[np.ndarray, ...]:
        tiles, first = job
        s, t = tree.query(placed_boxes(tiles)[first : first + JOB_TILES])
        s += first
        area, noise = pair_areas(tiles, others, s, t, edge_table(tiles), np.zeros(room))
        some = np.flatnonzero(area)
        return tiles.owners[s[some]], others.owners[t[some]], area[some], noise[some]

    jobs = [(tiles, first) for tiles in passing.blocks for first in range(0, len(tiles.areas) or 1, JOB_TILES)]
    parts = []
    for part in in_threads(measure, jobs):
        parts.append(part)
        if progress:
            progress(len(parts), len(jobs))
    i, j, area, noise = map(np.concatenate, zip(*parts, strict=True))
    return _summed(j, i, area, noise) if swapped else _summed(i, j, area, noise)


def _summed(i: np.ndarray, j: np.ndarray, area: np.ndarray, noise: np.ndarray) -> Table:
    """Add up the rows of each pair, and keep the pairs whose area is more than their noise."""
    key = i * (j.max(initial=0) + 1) + j
    order = np.argsort(key, kind="stable")
    firsts = np.flatnonzero(np.diff(key[order], prepend=-1))
    area = np.add.reduceat(area[order], firsts)
    real = area > np.add.reduceat(noise[order], firsts)
    rows = order[firsts[real]]
    return i[rows], j[rows], area[real]
