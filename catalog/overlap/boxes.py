"""The areas that pairs of polygons share within each box of a grid, by the compiled kernel."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .effort import Table, in_threads
from .pairs import places_in
from .polygons import Polygons

if TYPE_CHECKING:
    from .tiles import Tiles


def shared_by_boxes(a: Polygons, b: Polygons, i: np.ndarray, j: np.ndarray, side: int) -> np.ndarray:
    """A row for each pair, sorted by `(i, j)`. The bounds of `a[i]` are cut into `side` columns of `side` boxes."""
    from .integrals import add_box_areas, edge_tables
    from .tiles import placed_boxes

    others, tree = b.index
    place_of = places_in((i, j), b)
    grids = np.hstack([a.bounds[:, :2], (a.bounds[:, 2:] - a.bounds[:, :2]) / side])

    def measure(job: tuple[Tiles, np.ndarray]) -> Table:
        tiles, chosen = job
        found, q = tree.query(placed_boxes(tiles, chosen))
        pair = place_of(tiles.owners[chosen[found]], others.owners[q])
        listed = pair >= 0
        p, q, (pairs, place) = chosen[found[listed]], q[listed], np.unique(pair[listed], return_inverse=True)
        areas = np.zeros((len(pairs), side, side))
        add_box_areas(tiles, others, p, q, grids[tiles.owners[p]], edge_tables((tiles, p), (others, q)), place, areas)
        return pairs, areas.reshape(len(pairs), side * side)

    total = np.zeros((len(i), side * side))
    for pairs, areas in in_threads(measure, a.jobs(np.bincount(i, minlength=len(a)) > 0)):
        total[pairs] += areas
    return total
