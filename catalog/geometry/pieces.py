"""The sparse table of pieces that two region systems cut each other into."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from ..overlap import Polygons, shared_areas
from ..overlap.effort import Table
from ..progress import stage
from ..types import Relation
from .batches import across, near, per_row

NOISE = 1e-9
"""A piece under this share of the smaller polygon is an artefact of arithmetic."""
ROUNDING = 1e-6
"""A polygon lies within another if no more than this share of it sticks out."""
SLIVER = 0.01


@dataclass(frozen=True, eq=False)
class PieceTable:
    """One row for each source and target that share ground, sorted by source and then by target.

    `share` is the piece's share of its source and `cover` its share of its target. What a source's shares leave
    over is its remainder.
    """

    source: np.ndarray
    target: np.ndarray
    share: np.ndarray
    cover: np.ndarray
    shape: tuple[int, int]
    measured_by: Literal["identity", "keys", "geometry", "crosswalk"]
    key: str | None = None
    for_copying: bool = False
    """Slivers are left out, so the table can copy a value down but cannot split an amount."""

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: np.ndarray) -> PieceTable:
        source, target, share, cover = self.source[rows], self.target[rows], self.share[rows], self.cover[rows]
        return replace(self, source=source, target=target, share=share, cover=cover)

    def in_order(self) -> PieceTable:
        return self.take(np.lexsort([self.target, self.source]))

    def transposed(self) -> PieceTable:
        """The same pieces, with the targets as sources."""
        swapped = replace(self, source=self.target, target=self.source, share=self.cover, cover=self.share)
        return replace(swapped, shape=self.shape[::-1]).in_order()

    def shrunk(self, kept: np.ndarray) -> PieceTable:
        """The table with only this share of each piece."""
        return replace(self, share=self.share * kept, cover=self.cover * kept)

    def per_source(self, values: np.ndarray | None = None) -> np.ndarray:
        """The sum of the pieces' values, or their number, in each source."""
        return np.bincount(self.source, values, self.shape[0]).astype(float, copy=False)

    def per_target(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.target, values, self.shape[1]).astype(float, copy=False)

    def rows_of(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The row of each (source, target) pair, or −1 where the two share no ground."""
        mine, theirs = self.source * self.shape[1] + self.target, source.astype(np.int64) * self.shape[1] + target
        rows = np.searchsorted(mine, theirs)
        return np.where(np.append(mine, -1)[rows] == theirs, rows, -1)

    @cached_property
    def slivers(self) -> np.ndarray:
        return (self.share < SLIVER) & (self.cover < SLIVER)

    @cached_property
    def pieces_in_target(self) -> np.ndarray:
        return self.per_target()

    @cached_property
    def coverage(self) -> np.ndarray:
        covered = self.per_target(self.cover)
        return np.where(covered > 1 - ROUNDING, 1.0, covered)

    @cached_property
    def relation(self) -> Relation:
        whole_sources = not self.for_copying and bool((self.share == 1).all())
        one_source_each = self.pieces_in_target.max(initial=0) <= 1
        if whole_sources:
            return Relation.SAME if one_source_each and (self.cover > 1 - ROUNDING).all() else Relation.FINER
        return Relation.COARSER if one_source_each else Relation.CROSSING


def from_parents(parent: np.ndarray, size: np.ndarray, targets: int, key: str | None) -> PieceTable:
    """Each source lies whole in the target that `parent` names, or with −1 in none."""
    source = np.flatnonzero(parent >= 0)
    target = parent[source].astype(np.int64)
    size = np.where(np.bincount(target, size[source], targets)[target] > 0, size[source], 1)
    cover = size / np.bincount(target, size, targets)[target]
    return PieceTable(source, target, np.ones(len(source)), cover, (len(parent), targets), "keys", key)


def identity(regions: int) -> PieceTable:
    rows, ones = np.arange(regions), np.ones(regions)
    return PieceTable(rows, rows, ones, ones, (regions, regions), "identity")


def overlay(sources: Polygons, targets: Polygons) -> PieceTable:
    """The pieces of two sets of polygons on one plane."""
    source, target, area = across(_shared_areas, sources, targets)
    share, cover = np.minimum(area / sources.areas[source], 1), np.minimum(area / targets.areas[target], 1)
    shape = (len(sources), len(targets))
    table = PieceTable(source.astype(np.int64), target.astype(np.int64), share, cover, shape, "geometry")

    of_smaller = np.maximum(share, cover)
    real = of_smaller > ROUNDING
    more_than_touched = table.per_target(real)[target] > 0
    nested = table.take(real)
    if (nested.share > 1 - ROUNDING).all():
        return replace(nested, share=np.ones(len(nested)))
    if (nested.cover > 1 - ROUNDING).all() and nested.relation is Relation.COARSER:
        return nested
    table = table.take((of_smaller > NOISE) & more_than_touched)
    return replace(table, share=np.where(table.share > 1 - NOISE, 1.0, table.share))


def _shared_areas(sources: Polygons, targets: Polygons) -> Table:
    with stage("Overlaying") as progress:
        return shared_areas(sources, targets, progress)


def clipped(shapes: np.ndarray, ground: Polygons, chosen: np.ndarray) -> np.ndarray:
    """What of each shape lies on the chosen polygons."""
    row, under = near(ground, shapely.bounds(shapes))
    row, under = row[chosen[under]], under[chosen[under]]
    beneath = per_row(ground, np.asarray, under)
    meet = shapely.intersects(shapes[row], beneath)
    groups = np.split(beneath[meet], np.searchsorted(row[meet], np.arange(1, len(shapes))))
    return shapely.buffer(shapely.intersection(shapes, [shapely.union_all(group) for group in groups]), 0)
