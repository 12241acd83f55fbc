"""The oracle that the planner asks how two layers relate. It measures on first request, and only once."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from hashlib import blake2b
from typing import Literal

import numpy as np
import shapely

from ..caching import remembered
from ..data.layers import Layer, common_plane
from ..overlap import Polygons, shared_areas, shared_by_three
from ..overlap.effort import Table
from ..targets.groups import Grouping
from ..types import Relation
from . import stacking
from .batches import across, per_row
from .keys import keyed_parents
from .pieces import ROUNDING, SLIVER, PieceTable, clipped, from_parents, identity, overlay


class Atlas:
    """Piece tables between layers."""

    def __init__(self, overlap: Literal["add", "first"] | None = None) -> None:
        self.overlap = overlap
        self._from_crosswalk: dict[tuple[Layer, Layer], tuple[PieceTable, np.ndarray]] = {}

    def tell(self, source: Layer, target: Layer, table: PieceTable, reach: np.ndarray) -> None:
        """Take the answers of `pieces` and `reach` from a crosswalk, and measure nothing."""
        self._from_crosswalk[source, target] = table, reach

    @remembered
    def pieces(self, source: Layer, target: Layer) -> PieceTable:
        """By keys where they tell, and else by geometry."""
        if source is target:
            return identity(len(source))
        if stored := self._from_crosswalk.get((source, target)):
            return stored[0]
        self.check_stacking(source)
        parents = target.parents_of(source) if isinstance(target, Grouping) else None
        if parents is None and _same_shapes(source, target):
            return replace(identity(len(source)), measured_by="geometry").take(source.has_area)
        if parents := parents or keyed_parents(source, target):
            parent = np.where(source.kept > 0, parents[0], -1)
            table = from_parents(parent, source.extent, len(target), parents[1])
            filled = target.share_under(source) if isinstance(target, Grouping) else 1
            return table if filled == 1 else replace(table, cover=table.cover * filled)
        return self.overlay(source, target)

    @remembered
    def overlay(self, source: Layer, target: Layer) -> PieceTable:
        """By geometry, whatever keys there are."""
        plane = common_plane(source, target)
        table = overlay(source.polygons_in(plane), target.polygons_in(plane))
        if source.is_distorted_in(plane):
            # Shares of a small source are true on this plane, but shares of a large target need not be.
            partly = (table.coverage < 1 - 1e-3)[table.target]
            true_cover = np.minimum(table.share * source.area[table.source] / target.area[table.target], 1)
            table = replace(table, cover=np.where(partly, true_cover, table.cover))
        return table

    @remembered
    def pieces_losing_none(self, source: Layer, target: Layer) -> PieceTable:
        """For layers declared to cover the same ground: a source that meets no target joins the nearest."""
        table = self.pieces(source, target)
        if table.measured_by != "geometry":
            return table
        strays = np.flatnonzero((table.per_source() == 0) & source.has_area)
        if not len(strays) or not len(table):
            return table
        plane = common_plane(source, target)
        nearest = target.polygons_in(plane).tree.nearest(per_row(source.polygons_in(plane), np.asarray, strays))
        share, cover = np.r_[table.share, np.ones(len(strays))], np.r_[table.cover, np.zeros(len(strays))]
        joined = replace(table, source=np.r_[table.source, strays], target=np.r_[table.target, nearest])
        return replace(joined, share=share, cover=cover).in_order()

    @remembered
    def enclosing(self, source: Layer, target: Layer) -> PieceTable:
        """A table to copy values by: one piece for each target if keys, or all but slivers, put it in one source."""
        if (
            len(source) < len(target)
            and not isinstance(target, Grouping)
            and (source, target) not in self._from_crosswalk
        ):
            self.check_stacking(source)
            if found := keyed_parents(target, source):
                up = from_parents(found[0], target.extent, len(source), found[1])
                return replace(up.transposed(), for_copying=True)
        table = self.pieces(source, target)
        if table.relation in (Relation.SAME, Relation.COARSER):
            return table
        main = replace(table.take(~table.slivers & (table.cover > 0)), for_copying=True)
        return main if main.relation is Relation.COARSER else table

    @remembered
    def reach(self, source: Layer, target: Layer) -> np.ndarray:
        """The share of each source that lies in some target, counting ground under several targets once."""
        if stored := self._from_crosswalk.get((source, target)):
            return stored[1]
        table = self.pieces(source, target)
        summed = table.per_source(table.share)
        if table.measured_by != "geometry" or not self.is_stacked(target):
            return summed
        whole = table.per_source(table.share == 1) > 0
        reach = np.where(whole, 1, summed)
        if len(unclear := np.flatnonzero(~whole & (table.per_source() > 1))):
            plane = common_plane(source, target)
            met = np.unique(table.target[np.isin(table.source, unclear)])
            ground = shapely.get_parts(shapely.union_all(per_row(target.polygons_in(plane), np.asarray, met)))
            reach[unclear] = per_row(source.polygons_in(plane), partial(_share_on, ground=ground), unclear)
        return reach

    @remembered
    def is_stacked(self, layer: Layer) -> bool:
        """Whether regions overlap each other by more than careless drawing explains."""
        return stacking.sampled_excess(layer.polygons)[0] > 0.002

    @remembered
    def cells(self, fine: Layer, source: Layer, target: Layer) -> tuple[np.ndarray, ...]:
        """Rows of three layers that share ground, and that ground's share of the fine region."""
        plane = common_plane(fine, source, target)
        polygons = [layer.polygons_in(plane) for layer in (fine, source, target)]
        if fine.is_at_hand and source.is_at_hand:
            tables = [self.overlay(fine, other) for other in (source, target)]
            pairs = [(table.source, table.target, table.share * polygons[0].areas[table.source]) for table in tables]
            row, in_source, in_target, area = shared_by_three(polygons[0], polygons[1], polygons[2], pairs[0], pairs[1])
        else:
            row, in_source, in_target, area = across(_shared_by_three, *polygons)
        return row, in_source, in_target, area / polygons[0].areas[row]

    def share_within(self, source: Layer, target: Layer, others: list[tuple[Layer, np.ndarray]]) -> np.ndarray:
        """The share of each piece that lies on the chosen rows of all the other layers. To lose a sliver is no loss."""
        table = self.pieces(source, target)
        covered = np.ones(len(source))
        for other, chosen in others:
            theirs = self.pieces(source, other)
            covered = np.minimum(covered, theirs.per_source(theirs.share * chosen[theirs.target]))
        within = np.where(covered[table.source] > ROUNDING, 1.0, 0.0)
        at_stake = (1 - covered[table.source]) * np.maximum(1, table.cover / table.share)
        if not len(partly := np.unique(table.source[(within > 0) & (at_stake >= SLIVER)])):
            return within

        share = _share_left(table, source, target, others, partly)
        lost = np.clip(1 - share / table.share, 0, 1)
        measured = np.isin(table.source, partly)
        matters = measured & (lost * np.maximum(table.share, table.cover) >= SLIVER)
        gone = measured & (lost > 1 - ROUNDING)
        return np.where(gone, 0, np.where(matters, 1 - lost, within))

    @remembered
    def check_stacking(self, layer: Layer) -> None:
        """Refuse sources that lie on top of each other, unless `overlap` says what that means."""
        if self.overlap == "first":
            layer.cut_back_to(stacking.first_come(layer.polygons))
        elif not self.overlap:
            stacking.refuse_if_stacked(layer)


def _share_left(
    table: PieceTable, source: Layer, target: Layer, others: list[tuple[Layer, np.ndarray]], rows: np.ndarray
) -> np.ndarray:
    """Each piece's share of its source once that is clipped to the others. Only the pieces of `rows` are measured."""
    plane = common_plane(source, *(other for other, _ in others))
    shapes = per_row(source.polygons_in(plane), np.asarray, rows)
    for other, chosen in others:
        shapes = clipped(shapes, other.polygons_in(plane), chosen)
    left = Polygons(shapes)
    kept = left.areas / source.polygons_in(plane).areas[rows]
    places = np.searchsorted(rows, table.source)
    if table.measured_by == "keys":
        return kept.take(places, mode="clip")
    cut = overlay(left, target.polygons_in(plane))
    return np.append(cut.share * kept[cut.source], 0)[cut.rows_of(places, table.target)]


def _share_on(shapes: np.ndarray, ground: np.ndarray) -> np.ndarray:
    inside = overlay(Polygons(shapes), Polygons(ground))
    return inside.per_source(inside.share)


def _shared_by_three(fine: Polygons, source: Polygons, target: Polygons) -> Table:
    return shared_by_three(fine, source, target, shared_areas(fine, source), shared_areas(fine, target))


def _same_shapes(source: Layer, target: Layer) -> bool:
    """Two files of the same boundaries in the same order need no overlay."""
    if len(source) != len(target) or source.crs != target.crs:
        return False
    mine, theirs = source.polygons, target.polygons
    if not np.allclose(mine.areas, theirs.areas, rtol=ROUNDING, atol=0):
        return False
    rows = np.flatnonzero(source.has_area)
    return np.array_equal(per_row(mine, _digests, rows), per_row(theirs, _digests, rows))


def _digests(shapes: np.ndarray) -> np.ndarray:
    return np.array([blake2b(wkb, digest_size=16).digest() for wkb in shapely.to_wkb(shapes, output_dimension=2)])
