"""The setting in which amounts move by the spreads that were chosen for them."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import geopandas as gpd
import numpy as np
import shapely

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer, common_plane
from ...catalog.geometry.pieces import SLIVER, clipped
from ...catalog.quantities import AREA, Column, Count, Implied, Quantity, Ratio, Weights
from ...catalog.types import Support
from ..spreading import Kriging, Spread
from ..spreading.cells import divided
from ..spreading.kriging import form_of_counts
from ..spreading.ranges import density_limits
from ..transfer.ground import Transfer
from ..transfer.operands import Operands
from ..transfer.setting import Done, Setting
from .choice import Chosen, Methods
from .numerators import Numerators, numerators_over


def with_methods(by_area: Setting, methods: Methods, question: Quantity) -> list[Setting]:
    """The settings to search, best first. Area remains as an alternative to a method that the data chose."""
    operands = by_area.operands
    amounts: list[Column | Implied] = [column for column in operands.columns if column.kind == "extensive"]
    amounts += [Implied(rate, base) for rate, base in operands.bases.items() if base == AREA or base in amounts]
    if methods.method == "auto" and any(map(by_area.parts, operands.columns)):
        return [by_area]
    chosen = {}
    for amount in amounts:
        column = amount.rate if isinstance(amount, Implied) else amount
        is_foreign = operands.foreign_base(column) if isinstance(amount, Implied) else column not in by_area.carried
        if is_foreign or not by_area.fine_support(operands.transfer(column)):
            continue
        counted = amount.base if isinstance(amount, Implied) else amount
        numerators = numerators_over(operands.catalog.layer(column), question, operands.catalog)
        confined = _confined(counted, operands, methods, numerators) if isinstance(counted, Column) else None
        if confined and isinstance(amount, Implied):
            continue  # A rate's amount follows its base.
        if found := confined or methods.of(amount, numerators):
            chosen[amount] = found
    for count in (each for each in amounts if isinstance(each, Count)):
        chosen = _alike_for_mean(count, amounts, chosen, operands)
    if not chosen:
        return [by_area]
    weighted = Weighted(operands, chosen, by_area.others).with_slivers_by_weight()
    is_open = methods.method == "auto" and any(each.size for each in chosen.values())
    return [weighted, by_area] if is_open else [weighted]


def _alike_for_mean(
    count: Count, amounts: list[Column | Implied], chosen: dict[Column | Implied, Chosen], operands: Operands
) -> dict[Column | Implied, Chosen]:
    """A layer's regions are split as all its amounts are, so that a mean stays within the range of their values."""
    own = [each for each in amounts if operands.transfer(each.columns()[0]) is operands.transfer(count)]
    first = next((chosen[each] for each in own if isinstance(each, Column) and each in chosen), None)
    others = {amount: each for amount, each in chosen.items() if amount not in own}
    return others | ({each: first for each in own if isinstance(each, Column)} if first else {})


def _confined(amount: Column, operands: Operands, methods: Methods, numerators: Numerators) -> Chosen | None:
    """The amount's spread onto the polygons of another layer's amount, where those cut its regions."""
    transfer = operands.transfer(amount)
    if isinstance(amount, Count) or (transfer.within == 1).all():
        return None
    amounts = [each for each in operands.named if each.kind == "extensive" and not isinstance(each, Count)]
    others = sorted((each for each in amounts if operands.transfer(each) is not transfer), key=str)
    return next(filter(None, (methods.beside(amount, other, numerators) for other in others)), None)


class Weighted(Setting):
    def __init__(
        self, operands: Operands, chosen: dict[Column | Implied, Chosen], others: Mapping[Column, list[Column]]
    ) -> None:
        self.chosen = chosen
        self._by_size = {each.size: amount for amount, each in chosen.items() if each.size}
        super().__init__(operands, self._size_of, others)

    def with_slivers_by_weight(self) -> Weighted:
        """This setting, with a piece counted as a sliver only if it also holds under 1% of its source's weight."""
        transfers = self.ground.transfers.values()
        footprints = [replace(each.footprint, heavy_slivers=self._heavy_slivers(each)) for each in transfers]
        if not any(footprint.heavy_slivers for footprint in footprints):
            return self
        operands = copy(self.operands)
        operands.ground = self.ground.with_footprints(footprints)
        return Weighted(operands, self.chosen, self.others)

    def _heavy_slivers(self, transfer: Transfer) -> tuple[int, ...]:
        rows = np.flatnonzero(transfer.pieces.slivers & transfer.footprint.missing[transfer.pieces.source])
        sizes = [size for size in self._by_size if size.within == transfer.layer.name]
        if not (len(rows) and sizes):
            return ()
        weight = np.max([self.shares(size, transfer)[rows] for size in sizes], axis=0)
        return tuple(rows[weight >= SLIVER])

    def _size_of(self, amount: Column | Implied) -> Quantity:
        if amount not in self.chosen and isinstance(amount, Implied) and isinstance(amount.base, Column):
            amount = amount.base
        return (self.chosen[amount].size if amount in self.chosen else None) or AREA

    def follows(self, amount: Quantity, size: Quantity) -> bool:
        """A rate whose amount has a spread of its own is not the same throughout a region."""
        own = self.chosen[amount].size if isinstance(amount, Implied) and amount in self.chosen else None
        return own in (None, size) or self.parts(size) is not None

    def served_by(self, size: Quantity, support: Support) -> Transfer | None:
        if not isinstance(size, Weights):
            return super().served_by(size, support)
        is_own = size in self._by_size and (support == self.target or support.name == size.within)
        return self.ground.transfers[size.within] if is_own else None

    def spread_of(self, size: Quantity, layer: Layer) -> Spread:
        if not isinstance(size, Weights) or self._gaussian(self._by_size[size]):
            return super().spread_of(size, layer)
        return self.chosen[self._by_size[size]].spread

    @remembered
    def shares(self, size: Quantity, transfer: Transfer) -> np.ndarray:
        pieces, by_area = transfer.pieces, super().shares(AREA, transfer)
        if not isinstance(size, Weights):
            return by_area
        if kriging := self._gaussian(self._by_size[size]):
            shares = _signed_shares(kriging, transfer)
        else:
            shares = self.spread_of(size, transfer.layer).shares(transfer.atlas, transfer.target, pieces)
        whole = transfer.whole(np.ones(len(transfer.layer)), shares)[pieces.source]
        return np.divide(shares, whole, out=by_area.copy(), where=whole != 0)

    @remembered
    def shares_on_ground(self, size: Quantity, transfer: Transfer) -> np.ndarray:
        """Where another operand's edge cuts a piece, the spread says how much lies on either side."""
        by_area = super().shares_on_ground(size, transfer)
        rows = np.flatnonzero((transfer.within > 0) & (transfer.within < 1))
        if not (len(rows) and isinstance(size, Weights) and transfer.target.has_geometry):
            return by_area
        layer, atlas, left = transfer.layer, transfer.atlas, self._pieces_on_ground(transfer)
        spread, table = self.spread_of(size, layer), atlas.overlay(layer, left)
        at = table.rows_of(transfer.pieces.source[rows], np.arange(len(rows)))
        kept = np.append(spread.shares(atlas, left, table), 0)[at]
        whole = spread.shares(atlas, transfer.target, transfer.pieces)[rows]
        by_area[rows] = self.shares(size, transfer)[rows] * np.minimum(divided(kept, whole), 1)
        return by_area

    @remembered
    def _pieces_on_ground(self, transfer: Transfer) -> Layer:
        """What the ground leaves of each piece that it cuts."""
        pieces = transfer.pieces.take((transfer.within > 0) & (transfer.within < 1))
        others = [each.footprint for each in self.ground.transfers.values() if each is not transfer]
        plane = common_plane(transfer.layer, transfer.target, *(each.layer for each in others))
        shapes = transfer.layer.polygons_in(plane).shapes[pieces.source]
        if pieces.measured_by == "geometry":
            shapes = shapely.intersection(shapes, transfer.target.polygons_in(plane).shapes[pieces.target])
        for other in others:
            shapes = clipped(shapely.buffer(shapes, 0), other.layer.polygons_in(plane), other.known)
        return Layer("ground", gpd.GeoDataFrame(geometry=shapes, crs=plane))

    @remembered
    def _gaussian(self, amount: Column | Implied) -> Kriging | None:
        """A mean over area, such as a temperature, may be negative and has no counting noise."""
        size = self.chosen[amount].size
        if not (isinstance(amount, Implied) and amount.base == AREA and size and size.method == "kriging"):
            return None
        layer, values = self.operands.transfer(amount.rate).layer, self.operands.values(amount.rate)
        is_density = self.operands.catalog.label(amount.rate).is_density
        limits = None if is_density else density_limits(values * layer.area, layer.area, is_mean=True)
        return Kriging(layer, values, "gaussian", name=str(amount.rate), limits=limits)

    def standard_error(self, quantity: Quantity) -> np.ndarray | None:
        """That of kriging, for one amount or for its ratio to area or to a base beside it."""
        amount, base = (quantity.amount, quantity.per) if isinstance(quantity, Ratio) else (quantity, AREA)
        if not isinstance(amount, Column | Implied) or (base != AREA and base not in self.chosen):
            return None
        if any(isinstance(each, Count) for each in self.chosen):
            return None
        if not isinstance(size := self.spread(amount), Weights) or size.method != "kriging":
            return None
        if isinstance(base, Column):
            return self._error_of_rate(amount, base)
        transfer, values = self.carrying(amount)
        kriging = None
        if own := self.chosen.get(amount):
            kriging = own.chooser.kriging(own.column) if isinstance(amount, Column) else self._gaussian(amount)
        kriging = kriging or Kriging(transfer.layer, values, "poisson", name=str(amount))
        _, error = kriging.on(transfer.atlas, transfer.target, transfer.table)
        return error if isinstance(quantity, Ratio) else error * transfer.area_on_target()

    def _error_of_rate(self, amount: Column | Implied, base: Column) -> np.ndarray | None:
        transfer, values = self.carrying(amount)
        if self.operands.transfer(base) is not transfer:
            return None
        exposure, own = self.operands.values(base), self.chosen.get(amount)
        counts = own.chooser.amounts[own.column] if own else values  # without the scale of a percentage
        over = self.spread_of(self.spread(base), transfer.layer)
        kriging = Kriging(transfer.layer, counts, form_of_counts(counts, exposure), exposure, over, name=str(amount))
        _, error = kriging.on(transfer.atlas, transfer.target, transfer.table)
        return error * np.nansum(values) / np.nansum(counts)

    def _used(self, plan: Done) -> dict[Column | Implied, Chosen]:
        sizes = {made.quantity for _, made in plan}
        return {amount: each for amount, each in self.chosen.items() if each.size in sizes}

    def error(self, plan: Done) -> float:
        used = self._used(plan)
        gain = sum(1 - each.error for each in used.values()) / len(self.chosen)
        return super().error(plan) * (1 - gain)

    def evidence(self, plan: Done) -> list[str]:
        used = self._used(plan)
        shown = [each for amount, each in self.chosen.items() if amount in used or not each.size]
        return list(dict.fromkeys(line for each in shown for line in each.evidence()))

    def pinned(self, plan: Done) -> dict[str, Any]:
        return {key: pin for each in self._used(plan).values() for key, pin in each.pins.items()}

    def notes(self) -> list[str]:
        notes = super().notes()
        for size in self._by_size:
            transfer = self.ground.transfers[size.within]
            cut = transfer.pieces.source[transfer.pieces.share < 1]
            spread = self.spread_of(size, transfer.layer)
            if len(rows := np.intersect1d(spread.with_gaps, cut)):
                where = f"part of these regions of {size.within}"
                notes.append(f"Weights are missing, and estimated, in {where}: {transfer.layer.name_rows(rows)}.")
            if len(rows := np.intersect1d(spread.without_weight, cut)):
                names = transfer.layer.name_rows(rows)
                notes.append(f"With no weight under them, these regions of {size.within} are spread by area: {names}.")
        return notes


def _signed_shares(kriging: Kriging, transfer: Transfer) -> np.ndarray:
    """Each piece's share of a mean times area. Unlike the shares of a `Spread`, these may be negative."""
    pieces, cells = transfer.pieces, kriging.cells
    cell, piece, inside = cells.in_pieces(transfer.atlas, transfer.target, pieces)
    area = cells.size[cell] * inside
    mass, summed = (np.bincount(piece, weights, len(pieces)) for weights in (area, area * kriging.on_cells[cell]))
    own = mass * kriging.rate[pieces.source]
    return pieces.share * np.divide(summed, own, out=np.ones(len(pieces)), where=(own != 0) & (pieces.share < 1))
