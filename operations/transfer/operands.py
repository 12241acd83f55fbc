"""The columns that one expression draws on, and the ground on which all of them are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ...catalog.caching import remembered
from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Absent, Applied, Column, Implied, Quantity, Ratio
from ...catalog.refusal import Refusal
from ...catalog.types import Relation
from .ground import Footprint, Ground, Transfer

CLASSES = (Kind.NOMINAL, Kind.ORDINAL)
NUMBERS = (Kind.EXTENSIVE, Kind.INTENSIVE, Kind.ORDER_STATISTIC)


class Operands:
    """`named` are the columns in the expression itself, and `columns` adds the bases that its rates are weighted by."""

    def __init__(
        self,
        goal: Quantity,
        catalog: Catalog,
        atlas: Atlas,
        target: Layer,
        ground: Callable[[list[Footprint]], Ground],
        *,
        same_extent: bool = False,
        wholes: Sequence[Column] = (),
    ) -> None:
        self.catalog, self.atlas, self.target = catalog, atlas, target
        self._pieces = atlas.pieces_losing_none if same_extent else atlas.pieces
        self.bases: dict[Column, Quantity] = {}
        leaves = goal.leaves()
        self.implied = [leaf for leaf in leaves if isinstance(leaf, Implied)]
        """The amounts behind rates that the expression uses as amounts."""
        named: list[Column] = []
        weights: list[Column] = []
        for leaf in leaves:
            amount = leaf.amount if isinstance(leaf, Ratio) else leaf
            if isinstance(amount, Column):
                named.append(amount)
            elif isinstance(amount, Implied):
                named.append(amount.rate)
                self.bases[amount.rate] = base = amount.base
                if isinstance(base, Column) and (leaf is amount or self._takes_part(base, amount.rate)):
                    _refuse_negative(base, catalog)
                    weights.append(base)
        self.named = list(dict.fromkeys(named))
        self.columns = list(dict.fromkeys([*named, *weights, *wholes]))
        self._tallied = {term.arguments[0] for term in goal.walk() if isinstance(term, Applied) and term.arguments[1:]}
        self._uses_area = AREA in goal.walk()
        self.ground = ground([self._footprint(layer) for layer in dict.fromkeys(map(catalog.layer, self.columns))])

    def transfer(self, column: Column) -> Transfer:
        return self.ground.transfers[self.catalog.layer(column).name]

    def needs_area(self, layer: Layer) -> bool:
        """Whether rows without a polygon are left out. Keys can place them, but not in a density."""
        return self._uses_area and layer.is_measurable and layer.is_regions

    def own_base(self, rate: Column) -> Column | None:
        """A rate's base, if it is a column of the rate's own layer."""
        base = self.bases.get(rate)
        return base if isinstance(base, Column) and self._beside(base, rate) else None

    def foreign_base(self, rate: Column) -> Column | None:
        """A rate's base, if it takes part and lies on another layer."""
        base = self.bases[rate]
        if isinstance(base, Column) and base in self.columns and not self._beside(base, rate):
            return base
        return None

    @remembered
    def values(self, column: Column) -> np.ndarray:
        """One value for each region of the column's own layer. A rate whose base is 0 is undefined."""
        if column.kind not in NUMBERS:
            return self.catalog.datasets[column.dataset].classes(column.name)
        values = self.catalog.values(column)
        if column.kind is Kind.EXTENSIVE:
            return values * self.catalog.layer(column).kept
        return np.where(self._has_no_base(column), np.nan, values)

    def _beside(self, one: Column, other: Column) -> bool:
        return self.catalog.layer(one) is self.catalog.layer(other)

    def _takes_part(self, base: Column, rate: Column) -> bool:
        """A base is needed where a target mixes sources. Elsewhere it is let in only if it makes nothing missing."""
        if self._pieces(self.catalog.layer(rate), self.target).relation not in (Relation.SAME, Relation.COARSER):
            return True
        if not self._beside(base, rate):
            return False
        return bool(np.isnan(self.catalog.values(rate))[np.isnan(self.catalog.values(base))].all())

    def _has_no_base(self, rate: Column) -> np.ndarray | bool:
        return (base := self.own_base(rate)) is not None and self.catalog.values(base) == 0

    def _footprint(self, layer: Layer) -> Footprint:
        missing, idle = np.zeros(len(layer), bool), np.zeros(len(layer), bool)
        columns = [column for column in self.columns if self.catalog.layer(column) is layer]
        for column in columns:
            blank = pd.isna(self.catalog.values(column) if column.kind in NUMBERS else self.values(column))
            blank &= np.logical_not(self._has_no_base(column))
            if column in self.bases and blank.any() and (base := self.foreign_base(column)):
                has_base, beyond_slivers = self._base_lies_in(base, layer)
                idle |= blank & has_base & ~beyond_slivers
                blank &= beyond_slivers
            missing |= blank
        if self.needs_area(layer):
            idle |= ~layer.has_area
        classes = any(column.kind in CLASSES and column not in self._tallied for column in columns)
        copied = classes or any(isinstance(self.bases.get(column), Absent) for column in columns)
        return Footprint(layer, ~missing & ~idle, missing, copied)

    def _base_lies_in(self, base: Column, layer: Layer) -> tuple[np.ndarray, np.ndarray]:
        """The regions that hold any of another layer's amount, and those that hold more than slivers of it."""
        across = self.atlas.pieces(self.catalog.layer(base), layer)
        present = self.catalog.values(base)[across.source] != 0
        return across.per_target(present) > 0, across.per_target(present & ~across.slivers) > 0


def _refuse_negative(base: Column, catalog: Catalog) -> None:
    if len(rows := np.flatnonzero(catalog.values(base) < 0)):
        cause = f"{base} is a rate's base, and is negative in {catalog.layer(base).name_rows(rows)}."
        raise Refusal("negative-base", cause, ["If that is a code for a missing value, leave those cells empty."])
