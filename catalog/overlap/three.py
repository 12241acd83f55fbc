"""The areas that a polygon of each of three layers have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import shapely

from .effort import Table, geos_seconds, kernel_pays, table_of
from .pairs import places_in, summed
from .polygons import Polygons

if TYPE_CHECKING:
    from .tiles import Tiles

WHOLE = 1 - 1e-12  # of a polygon's area: a pair that shares this much has the polygon inside the other
_ROUNDING = 1e-11


def shared_by_three(a: Polygons, b: Polygons, c: Polygons, ab: Table, ac: Table) -> Table:
    """Rows `i`, `j` and `k` of the layers and the area that all three share, sorted by `(i, j, k)`.

    `ab` and `ac` are `shared_areas(a, b)` and `shared_areas(a, c)`; a pair left out of them is left out here.
    They already hold the answer wherever a polygon of `a` lies whole in one of `b` or `c`, so `a` should be the finest.
    """
    (in_b, rest_b), (in_c, rest_c) = _main_and_rest(a, ab), _main_and_rest(a, ac)
    measured = _measured(a, b, c, rest_b, rest_c)
    # What of a pair lies in no other polygon of the third layer lies in the main one.
    without_main_b = _joined(measured, _left_over(a, rest_b, measured, in_c, 2))
    *rows, area, noise = _joined(without_main_b, _left_over(a, ac, without_main_b, in_b, 1))
    return summed(rows, area, noise)


def _main_and_rest(a: Polygons, pairs: Table) -> tuple[Table, Table]:
    """The largest pair of each polygon that its pairs fill exactly, and all other pairs."""
    i, _, area = pairs
    total, largest = np.bincount(i, area, len(a)), np.zeros(len(a))
    np.maximum.at(largest, i, area)
    fills = np.abs(total - a.areas) <= _ROUNDING * a.areas
    if len(halved := np.flatnonzero(fills & (np.bincount(i, area == largest[i], len(a)) > 1))):
        fills[halved] = False  # Equal pairs may be one ground twice.
    is_main = fills[i] & (area == largest[i])
    return _chosen(pairs, is_main), _chosen(pairs, ~is_main)


def _measured(a: Polygons, b: Polygons, c: Polygons, ab: Table, ac: Table) -> Table:
    """Rows, area and noise. A polygon of `a` that lies whole in one of `b` or `c` takes no measuring."""
    in_b, cut_by_b = _whole_and_cut(a, ab)
    in_c, cut_by_c = _whole_and_cut(a, ac)
    m, n = _same_rows(in_b[0], ac[0])
    p, q = _same_rows(in_c[0], cut_by_b[0])
    tables: list[Table] = [
        (in_b[0][m], in_b[1][m], ac[1][n], ac[2][n], np.zeros(len(m))),
        (in_c[0][p], cut_by_b[1][q], in_c[1][p], cut_by_b[2][q], np.zeros(len(p))),
    ]
    cut_by_b = _chosen(cut_by_b, np.isin(cut_by_b[0], cut_by_c[0]))
    cut_by_c = _chosen(cut_by_c, np.isin(cut_by_c[0], cut_by_b[0]))
    if len(cut_by_b[0]):
        points = sum(a.sizes[i].sum() + other.sizes[j].sum() for other, (i, j, _) in ((b, cut_by_b), (c, cut_by_c)))
        measure = _by_kernel if kernel_pays(geos_seconds(len(cut_by_b[0]) + len(cut_by_c[0]), points)) else _by_geos
        tables.append(measure(a, b, c, cut_by_b, cut_by_c))
    return _joined(*tables)


def _left_over(a: Polygons, pairs: Table, known: Table, main: Table, axis: int) -> Table:
    """Terms that add up to each pair's area less its known triples, in the main polygon of layer `axis`."""
    main_of = np.full(len(a), -1)
    main_of[main[0]] = main[1]
    i, other, area = map(np.concatenate, zip(pairs, (known[0], known[3 - axis], -known[3]), strict=True))
    noise = np.r_[_ROUNDING * a.areas[pairs[0]], known[4]]
    rows = (i, main_of[i], other) if axis == 1 else (i, other, main_of[i])
    return _chosen((*rows, area, noise), main_of[i] >= 0)


def _joined(*tables: Table) -> Table:
    return tuple(map(np.concatenate, zip(*tables, strict=True)))


def _chosen(table: Table, rows: np.ndarray) -> Table:
    return tuple(column[rows] for column in table)


def _whole_and_cut(a: Polygons, pairs: Table) -> tuple[Table, Table]:
    whole = pairs[2] >= WHOLE * a.areas[pairs[0]]
    return _chosen(pairs, whole), _chosen(pairs, ~whole)


def _same_rows(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of places at which the two arrays hold the same number."""
    order = np.argsort(right, kind="stable")
    first, stop = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    here = np.repeat(np.arange(len(left)), stop - first)
    return here, order[np.arange(len(here)) + (stop - np.cumsum(stop - first))[here]]


def _by_geos(a: Polygons, b: Polygons, c: Polygons, ab: Table, ac: Table) -> Table:
    parts, pair = shapely.get_parts(shapely.intersection(a.shapes[ab[0]], b.shapes[ab[1]]), return_index=True)
    part, k = c.tree.query(parts)
    is_listed = places_in(ac, c)(ab[0][pair[part]], k) >= 0
    part, k = _chosen((part, k), (shapely.area(parts)[part] > 0) & is_listed)
    area = shapely.area(shapely.intersection(parts[part], c.shapes[k]))
    return ab[0][pair[part]], ab[1][pair[part]], k, area, np.zeros(len(k))


def _by_kernel(a: Polygons, b: Polygons, c: Polygons, ab: Table, ac: Table) -> Table:
    """The tiles of `a` pass over an index of `b`, and the boxes that they share with its tiles over an index of `c`."""
    from .integrals import edge_tables, triple_areas
    from .tiles import placed_boxes

    (seconds, tree_b), (thirds, tree_c) = b.index, c.index
    in_ab, in_ac = places_in(ab, b), places_in(ac, c)

    def measure(job: tuple[Tiles, np.ndarray]) -> Table:
        tiles, chosen = job
        found, q = tree_b.query(placed_boxes(tiles, chosen))
        p, q = _chosen((chosen[found], q), in_ab(tiles.owners[chosen[found]], seconds.owners[q]) >= 0)
        one, other = placed_boxes(tiles, p), placed_boxes(seconds, q)
        found, r = tree_c.query(np.hstack([np.maximum(one, other)[:, :2], np.minimum(one, other)[:, 2:]]))
        p, q, r = _chosen((p[found], q[found], r), in_ac(tiles.owners[p[found]], thirds.owners[r]) >= 0)
        area, noise = triple_areas(tiles, seconds, thirds, p, q, r, edge_tables((tiles, p), (seconds, q), (thirds, r)))
        return _chosen((tiles.owners[p], seconds.owners[q], thirds.owners[r], area, noise), area != 0)

    return table_of(measure, a.jobs(np.bincount(ab[0], minlength=len(a)) > 0))
