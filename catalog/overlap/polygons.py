"""A layer of polygons, checked and prepared once however many overlays use it."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import shapely

from .effort import in_threads, kernel_pays

if TYPE_CHECKING:
    from .boxtree import BoxTree
    from .tiles import Tiles

BLOCK_POINTS = 100_000  # prepared at a time: enough to hide Python's share, few enough to stay in the CPU's cache
JOB_TILES = 1024
GEOS_SECONDS_PER_POINT = 5e-7  # twice what GEOS takes to check one, since an overlay is likely to follow


class Polygons:
    """Polygons and multipolygons in one plane. They may be None, empty, invalid or 3D.

    `shapes` has the invalid ones repaired, and `repaired` says which those were. `areas`, `bounds` and `sizes`
    (in points) describe `shapes`. The array given is left as it is. If an earlier check has named the
    `suspects`, only those rows are checked.
    """

    def __init__(self, shapes: np.ndarray, suspects: np.ndarray | None = None) -> None:
        self.shapes = np.array(shapes, dtype=object)
        self._blocks: list[Tiles] | None = None
        if suspects is not None:
            self.repaired = _repair(self.shapes, suspects)
        elif kernel_pays(GEOS_SECONDS_PER_POINT * shapely.get_num_coordinates(self.shapes).sum()):
            self.repaired = self._prepare(check=True)
        else:
            self.repaired = _repair(self.shapes, np.arange(len(self)))
        self.areas = np.nan_to_num(shapely.area(self.shapes))
        self.bounds = shapely.bounds(self.shapes)
        self.sizes = shapely.get_num_coordinates(self.shapes).astype(np.int64)

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    @cached_property
    def bounds_tree(self) -> tuple[BoxTree, np.ndarray]:
        """The kernel's tree over the bounds, which needs no shapes, and the row of each of its boxes."""
        from .boxtree import BoxTree

        rows = np.flatnonzero(np.isfinite(self.bounds).all(axis=1))
        return BoxTree(self.bounds[rows]), rows

    @property
    def is_tiled(self) -> bool:
        return self._blocks is not None

    @property
    def blocks(self) -> list[Tiles]:
        """The kernel's tiles, for one run of consecutive shapes after another."""
        if self._blocks is None:
            self._prepare(check=False)
        return self._blocks or []

    def jobs(self, wanted: np.ndarray | None = None) -> list[tuple[Tiles, np.ndarray]]:
        """The tiles of all shapes, or of those that a mask wants, in small batches: a block and places in it."""
        jobs = []
        for tiles in self.blocks:
            chosen = np.arange(len(tiles.owners)) if wanted is None else np.flatnonzero(wanted[tiles.owners])
            jobs += [(tiles, batch) for batch in np.array_split(chosen, len(chosen) // JOB_TILES + 1)]
        return jobs

    @cached_property
    def index(self) -> tuple[Tiles, BoxTree]:
        """All the tiles, and a tree that finds them by place."""
        from .boxtree import BoxTree
        from .tiles import joined, placed_boxes

        tiles = joined(self.blocks)
        return tiles, BoxTree(placed_boxes(tiles))

    def _prepare(self, check: bool) -> np.ndarray:
        """Cut the shapes into tiles, after repairing them if `check`. Gives the rows repaired."""
        from .rings import rings_of
        from .screen import surely_valid
        from .tiles import tiles_of

        def prepare(rows: tuple[int, int]) -> tuple[Tiles, np.ndarray]:
            shapes = self.shapes[slice(*rows)]
            rings = rings_of(shapes)
            repaired = np.empty(0, np.int64)
            if check:
                repaired = _repair(shapes, np.flatnonzero(~surely_valid(rings, len(shapes))))
            return tiles_of(rings_of(shapes) if len(repaired) else rings, rows[0]), repaired + rows[0]

        block = np.cumsum(shapely.get_num_coordinates(self.shapes), dtype=np.int64) // BLOCK_POINTS
        cuts = [0, *(np.flatnonzero(np.diff(block)) + 1), len(self)]
        blocks, repaired = zip(*in_threads(prepare, list(pairwise(cuts))), strict=True)
        self._blocks = list(blocks)
        return np.concatenate(repaired)


@np.errstate(all="ignore")  # GEOS computes with infinite coordinates before it drops them
def _repair(shapes: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """Repair in place those of the suspects that are invalid, and give their rows."""
    rows = suspects[shapely.is_geometry(shapes[suspects]) & ~shapely.is_valid(shapes[suspects])]
    shapes[rows] = shapely.make_valid(shapes[rows], method="structure", keep_collapsed=False)
    return rows
