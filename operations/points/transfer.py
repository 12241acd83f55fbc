"""Which target each point of a layer falls in, and the account of the amounts at them."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.data.points import containing, coordinates, is_total, moved
from ...catalog.geometry.pieces import PieceTable
from ...catalog.quantities import Column
from ...catalog.refusal import Refusal
from ...catalog.targets.groups import Grouping
from ...catalog.types import Relation
from ..framework.findings import Findings
from ..transfer.account import Amount
from .sources import no_overlap
from .stations import require_regions


class PointTransfer:
    """It stands where a `Transfer` does between regions, with each point a piece that lies wholly in its target.

    A layer of events speaks for all the target: a region with none of them has 0.
    """

    relation = Relation.FINER

    def __init__(self, layer: Layer, target: Layer, blank: np.ndarray, on_ground: np.ndarray) -> None:
        """`blank` are the points that lack a value, and `on_ground` those where other layers' operands are known."""
        self.layer, self.target, self._blank = layer, target, blank
        if grouped := isinstance(target, Grouping) and target.parents_of(layer):
            self._placed, self.has_ground = np.ones(len(layer), bool), np.ones(len(target), bool)
            point, row = np.flatnonzero(grouped[0] >= 0), grouped[0][grouped[0] >= 0]
        else:
            require_regions(target)
            self._placed, self.has_ground = np.isfinite(coordinates(layer)).all(axis=1), target.has_area
            point, row = containing(target, coordinates(layer), layer.require_crs())
            if not len(point) and self._placed.any() and self._is_far():
                raise no_overlap(layer, target)
        ones = np.ones(len(point))
        self.pieces = PieceTable(point, row, ones, ones, (len(layer), len(target)), "geometry")
        self._counted = self.pieces.take(on_ground[point])
        self.table = self.pieces.take((on_ground & ~blank)[point])

    def refuse_total(self, column: Column, values: np.ndarray) -> None:
        """A group takes its rows wherever they lie, so it would count a row of totals, which has no place."""
        unplaced = np.isnan(coordinates(self.layer)[:, 0])
        if len(rows := np.flatnonzero(is_total(values) & unplaced & (self.pieces.per_source() > 0))):
            cause = f"In {self.layer.name_rows(rows)}, {column} is the sum of all other rows, so it looks like a total."
            raise Refusal("total-row", cause, [f"Delete that row from {self.layer.name}."])

    def _is_far(self) -> bool:
        """Whether the target lies more than ten times its size and that of the events away from them."""
        xy = moved(coordinates(self.layer)[self._placed], self.layer.require_crs(), self.target.require_crs())
        (low, high), bounds = (xy.min(axis=0), xy.max(axis=0)), self.target.total_bounds
        gap = np.maximum(low - bounds[2:], bounds[:2] - high).max()
        return not gap <= 10 * (high - low + bounds[2:] - bounds[:2]).max()

    @cached_property
    def known_share(self) -> np.ndarray:
        """Of each target's points."""
        known, counted = self.table.pieces_in_target, self._counted.pieces_in_target
        return np.divide(known, counted, out=self.has_ground.astype(float), where=counted > 0)

    def average(self, values: np.ndarray, findings: Findings) -> np.ndarray:
        table, values = self.table, values[self.table.source]
        counts = np.where(table.pieces_in_target > 0, table.pieces_in_target, np.nan)
        means = table.per_target(values) / counts
        squares = table.per_target((values - means[table.target]) ** 2)
        findings.columns |= {"se": np.sqrt(squares / np.where(counts > 1, counts * (counts - 1), np.nan)), "n": counts}
        return means

    def amount(self, column: Column, catalog: Catalog, answered: np.ndarray) -> Amount:
        given = catalog.values(column)
        values, inside = np.nan_to_num(given), self.pieces.per_source() > 0
        allocated = self.table.per_source(answered[self.table.target]) > 0
        placed = float(values.sum())
        total = (
            float(np.nansum(catalog.datasets[column.dataset].numbers(column.name).values)) if column.name else placed
        )
        return Amount(
            str(column),
            total,
            float(values[allocated].sum()),
            float(values[self._placed & ~inside].sum()),
            float(values[inside & ~allocated].sum()),
            float(values[~self._placed].sum()),
            0.0 if np.isclose(total, placed, rtol=1e-12) else total - placed,
            0.0,
            missing_values=int(np.isnan(given).sum()),
        )

    def notes(self) -> list[str]:
        rows = np.flatnonzero(~self._placed)
        return [f"Rows of {self.layer.name} have no place: {self.layer.name_rows(rows)}."] if len(rows) else []
