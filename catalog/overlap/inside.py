"""Which polygons hold which points, by winding numbers on the tiles. GEOS would first index every edge."""

import numpy as np

from .boxtree import BoxTree
from .effort import Table, table_of
from .jit import compiled
from .pairs import summed
from .polygons import Polygons
from .tiles import Tiles, placed_boxes


def holders(polygons: Polygons, xy: np.ndarray) -> Table:
    """Every pair of a row and a point inside it, sorted. A point on a border may fall on either side."""
    known = np.flatnonzero(np.isfinite(xy).all(axis=1))
    tree = BoxTree(np.tile(xy[known], 2))

    def wind(tiles: Tiles) -> Table:
        tile, point = tree.query(placed_boxes(tiles))
        turns = _windings(tiles.points, tiles.starts, tile, xy[known[point]] - tiles.origins[tile])
        return tiles.owners[tile], known[point], turns

    row, point, turns = table_of(wind, polygons.blocks)
    return summed([row, point], turns)[:2]


@compiled
def _windings(points: np.ndarray, starts: np.ndarray, tiles: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """How often each tile runs anticlockwise round its point."""
    turns = np.empty(len(tiles))
    for p in range(len(tiles)):
        x, y, count = xy[p, 0], xy[p, 1], 0
        for k in range(starts[tiles[p]], starts[tiles[p] + 1] - 1):
            x0, y0, x1, y1 = points[k, 0], points[k, 1], points[k + 1, 0], points[k + 1, 1]
            if (y0 <= y) != (y1 <= y) and x < x0 + (x1 - x0) * ((y - y0) / (y1 - y0)):
                count += 1 if y1 > y0 else -1
        turns[p] = count
    return turns
