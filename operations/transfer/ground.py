"""The ground on which all operands of one expression are covered and known, and the transfers over it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from ...catalog.targets.groups import Grouping
from ...catalog.types import Relation

_RELATIONS = {
    Relation.SAME: "has the same regions as",
    Relation.FINER: "nests in",
    Relation.COARSER: "is coarser than",
    Relation.CROSSING: "crosses",
}


@dataclass(frozen=True, eq=False)
class Footprint:
    """Which regions of one layer an expression can use."""

    layer: Layer
    known: np.ndarray
    missing: np.ndarray
    """Regions that are neither known nor missing have no base, and so no value to miss."""
    copied: bool
    """Its values can only be copied down, so slivers are to be ignored."""
    heavy_slivers: tuple[int, ...] = ()
    """Pieces of missing regions that are slivers by area, but not by the weights that spread the amount."""


@dataclass(frozen=True, eq=False)
class Transfer:
    """The pieces of one source layer and the target, and the share of each that lies on the ground."""

    layer: Layer
    target: Layer
    atlas: Atlas
    pieces: PieceTable
    footprint: Footprint
    within: np.ndarray
    """The share of each piece on which the other layers' operands are known."""
    same_extent: bool
    fates: dict[object, tuple[np.ndarray, ...]] = field(default_factory=dict, init=False)
    """The account's shares for each size, kept because all columns with that size have the same."""

    @cached_property
    def rows(self) -> np.ndarray:
        """The pieces that take part."""
        return np.flatnonzero(self.footprint.known[self.pieces.source] & (self.within > 0))

    @cached_property
    def slivers(self) -> np.ndarray:
        """The pieces that are too small to make their target missing."""
        slivers = self.pieces.slivers.copy()
        slivers[list(self.footprint.heavy_slivers)] = False
        return slivers

    @cached_property
    def table(self) -> PieceTable:
        cut = self.pieces.shrunk(self.within) if (self.within < 1).any() else self.pieces
        return cut if len(self.rows) == len(cut) else cut.take(self.rows)

    @cached_property
    def relation(self) -> Relation:
        """Measured on all pieces, so that it does not hinge on which values are missing, unless the ground cuts one."""
        cut = (self.within > 0) & (self.within < 1)
        return self.pieces.shrunk(np.where(cut, self.within, 1)).relation if cut.any() else self.pieces.relation

    @property
    def relation_in_words(self) -> str:
        if self.layer is self.target:
            return "itself"
        by = f", by the key {self.pieces.key}" if self.pieces.key else ""
        return f"which {_RELATIONS[self.relation]} {self.target.name}{by}"

    @cached_property
    def reach(self) -> np.ndarray:
        """The share of each source that lies in some target."""
        if self.pieces.for_copying:
            return np.minimum(self.pieces.per_source(self.pieces.share), 1)
        reach = self.atlas.reach(self.layer, self.target)
        return np.where(reach > 0, reach, self.pieces.per_source())

    @cached_property
    def once(self) -> np.ndarray:
        """For each source, what turns a sum over its pieces into one that counts overlapping targets once."""
        summed = self.pieces.per_source(self.pieces.share)
        return np.divide(self.reach, summed, out=np.ones_like(summed), where=summed > 0)

    def whole(self, own: np.ndarray, on_pieces: np.ndarray) -> np.ndarray:
        """The size by which a source's amount is divided: its own or, if no amount may be lost, that of its pieces."""
        return self.pieces.per_source(on_pieces) * self.once if self.same_extent else own

    def onto_target(self, on_pieces: np.ndarray) -> np.ndarray:
        """Values of the pieces that take part as values of the targets, where no target has several."""
        placed = np.full(len(self.target), None if on_pieces.dtype == object else np.nan)
        placed[self.table.target] = on_pieces
        return placed

    @cached_property
    def areas(self) -> tuple[np.ndarray, np.ndarray]:
        """True areas of the sources, and of the pieces that take part."""
        area = self.layer.area
        on_pieces = self.pieces.share * area[self.pieces.source]
        return self.whole(area, on_pieces), (on_pieces * self.within)[self.rows]

    @remembered
    def area_on_target(self) -> np.ndarray:
        summed = self.table.per_target(self.areas[1])
        return np.minimum(summed, self.cover_once(known=True) * self.target.area) if self.is_stacked else summed

    @cached_property
    def is_stacked(self) -> bool:
        """Whether several sources that add up lie on the same ground."""
        return self.atlas.overlap == "add" and self.layer.has_geometry and self.atlas.is_stacked(self.layer)

    def cover_once(self, *, known: bool) -> np.ndarray:
        """The share of each target under any source, or any known one."""
        rows = pd.Series(np.where(self.footprint.known | (not known), 1, np.nan), name="rows")
        merged = Layer("ground", Grouping("ground", self.layer, rows).frame().explode())
        return self.atlas.overlay(merged, self.target).coverage if len(merged) else np.zeros(len(self.target))

    @remembered
    def shares_of(self, other: Layer) -> tuple[PieceTable, np.ndarray, np.ndarray, np.ndarray]:
        """How another layer's regions fall: their table with the sources, and (row, piece, share) for the pieces."""
        across = self.atlas.pieces(other, self.layer)
        if (self.pieces.share == 1).all():
            starts, counts = np.searchsorted(self.pieces.source, across.target), self.pieces.per_source().astype(int)
            repeats = counts[across.target]
            piece = np.repeat(starts - np.cumsum(repeats) + repeats, repeats) + np.arange(repeats.sum())
            return across, np.repeat(across.source, repeats), piece, np.repeat(across.share, repeats)
        across = self.atlas.overlay(other, self.layer)
        row, source, target, share = self.atlas.cells(other, self.layer, self.target)
        piece = self.pieces.rows_of(source, target)
        return across, row[piece >= 0], piece[piece >= 0], share[piece >= 0]

    def gather(self, other: Layer, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Another layer's amounts, cut by area, summed over each source and over each of all the pieces."""
        across, row, piece, share = self.shares_of(other)
        on_pieces = np.bincount(piece, amounts[row] * share, len(self.pieces)).astype(float, copy=False)
        own = across.per_target(amounts[across.source] * across.share)
        joined_nearest = (self.pieces.share == 1) & (self.pieces.cover == 0) & self.same_extent
        return own, np.where(joined_nearest, own[self.pieces.source], on_pieces)


class Ground:
    def __init__(
        self, atlas: Atlas, target: Layer, footprints: list[Footprint], *, same_extent: bool, skip_missing: bool = False
    ) -> None:
        self.atlas, self.target, self.same_extent = atlas, target, same_extent
        self.skip_missing, self._footprints = skip_missing, footprints
        self.transfers = {footprint.layer.name: self._transfer(footprint) for footprint in footprints}

    def _transfer(self, footprint: Footprint) -> Transfer:
        atlas, layer = self.atlas, footprint.layer
        pieces = atlas.enclosing(layer, self.target) if footprint.copied else atlas.pieces(layer, self.target)
        within = np.ones(len(pieces))
        others = [(other.layer, other.known) for other in self._footprints if other is not footprint]
        if others and not pieces.for_copying:
            within = atlas.share_within(layer, self.target, others)
        transfer = Transfer(layer, self.target, atlas, pieces, footprint, within, self.same_extent)
        if (
            self.same_extent
            and not footprint.copied
            and (fuller := atlas.pieces_losing_none(layer, self.target)) != pieces
        ):
            within = np.append(within, 1)[pieces.rows_of(fuller.source, fuller.target)]
            return replace(transfer, pieces=fuller, within=within)
        return transfer

    def with_footprints(self, footprints: list[Footprint]) -> Ground:
        return Ground(self.atlas, self.target, footprints, same_extent=self.same_extent, skip_missing=self.skip_missing)

    @cached_property
    def reached(self) -> np.ndarray:
        """The targets that have ground under them."""
        return np.logical_and.reduce([transfer.table.pieces_in_target > 0 for transfer in self.transfers.values()])

    @cached_property
    def is_empty(self) -> bool:
        """Whether the layers and the target have no ground in common, whatever their values."""
        return not self.reached.any() and not self.coverage.any()

    @cached_property
    def tainted(self) -> np.ndarray:
        """The targets that draw on a missing value by more than a sliver."""
        tainted = np.zeros(len(self.target), bool)
        for transfer in self.transfers.values():
            pieces = transfer.pieces
            tainted[pieces.target[transfer.footprint.missing[pieces.source] & ~transfer.slivers]] = True
        return tainted

    @cached_property
    def answered(self) -> np.ndarray:
        """The targets that are not missing. One whose base is 0 is answered, though it has no rate."""
        return self.reached if self.skip_missing else self.reached & ~self.tainted

    @cached_property
    def known_share(self) -> np.ndarray:
        return np.minimum.reduce([transfer.table.coverage for transfer in self.transfers.values()])

    @cached_property
    def coverage(self) -> np.ndarray:
        """The share of each target that all the layers cover, whether or not their values are known."""
        if len(self.transfers) == 1 or all(footprint.known.all() for footprint in self._footprints):
            cuts = [transfer.pieces.shrunk(transfer.within) for transfer in self.transfers.values()]
            stacked = [each.cover_once(known=False) for each in self.transfers.values() if each.is_stacked]
            return np.minimum.reduce([*(cut.coverage for cut in cuts), *stacked])
        all_known = [replace(footprint, known=np.ones_like(footprint.known)) for footprint in self._footprints]
        return self.with_footprints(all_known).coverage
