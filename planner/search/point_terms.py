"""What each term on points is: events to sum, samples to average or predict from, or a map to read."""

from __future__ import annotations

import numpy as np
import pandas as pd
from pyproj import CRS

from ...catalog.caching import remembered
from ...catalog.catalog import Catalog
from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.data.points import containing, coordinates, holds_points
from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Applied, Column, Implied, Quantity, Ratio
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ...operations.points.density import Density
from ...operations.points.lookup import Lookup
from ...operations.points.method import PointOptions
from ...operations.points.operands import PointTerms
from ...operations.points.pixels import Pixels
from ...operations.points.plane import Plane
from ...operations.points.sampled_field import SampledField
from ...operations.points.stations import is_group_of_points
from ...operations.points.terms import AVERAGE
from ...operations.points.transfer import PointTransfer
from ...operations.transfer.operands import CLASSES
from ...operations.transfer.setting import Setting
from ..question.situation import Situation
from .points import is_looked_up


@remembered
def _shared_fields(catalog: Catalog, target: Layer) -> dict[tuple[Quantity, str | None, bool], SampledField]:
    """The questions of one run share a field, and so its cross-validation."""
    return {}


class TermReader:
    def __init__(self, goal: Quantity, situation: Situation, options: PointOptions, inner: Setting | None) -> None:
        """`inner` is the setting of the goal's terms on regions. Only points on its ground count."""
        self._goal, self._situation, self._options = goal, situation, options
        self._catalog, self._target, self._terms = situation.catalog, situation.target, PointTerms()
        transfers = inner.ground.transfers.values() if inner else ()
        self._known = [(each.layer, each.footprint.known) for each in transfers if each.layer.is_regions]
        self._fields = {} if inner else _shared_fields(self._catalog, self._target)

    def read(self, terms: list[Quantity]) -> PointTerms:
        for term in terms:
            column = term.columns()[0]
            self._terms.columns.append(column)
            layer = self._catalog.layer(column)
            if is_looked_up(term, self._situation):
                self._look_up(term, layer)
            elif isinstance(layer, RasterLayer):
                self._terms.sources[term] = Pixels(term, layer, self._target, self._within)
            elif isinstance(term, Applied):
                self._call(term, column, layer)
            elif isinstance(term, Column):
                self._event(term)
            else:
                self._measured(term, column, layer)
        self._terms.columns = list(dict.fromkeys(self._terms.columns))
        self._add_transfers()
        return self._terms

    def _add_transfers(self) -> None:
        moving = [*self._terms.summed, *(each.columns()[0] for each in self._terms.averaged)]
        for layer in dict.fromkeys(self._catalog.layer(column) for column in self._terms.columns if column in moving):
            blank = np.logical_or.reduce([self._blank(each) for each in moving if self._catalog.layer(each) is layer])
            on_ground = np.ones(len(layer), bool)
            if self._known:
                on_ground = self._on_ground(coordinates(layer), layer.require_crs())
            self._terms.transfers[layer.name] = PointTransfer(layer, self._target, blank, on_ground)
        for column in (each for each in moving if each.kind not in CLASSES):
            self._terms.transfers[self._catalog.layer(column).name].refuse_total(column, self._catalog.values(column))

    def _look_up(self, term: Quantity, layer: Layer) -> None:
        self._situation.atlas.check_stacking(layer)
        columns = [column for column in term.columns() if self._catalog.layer(column) is layer]
        self._terms.columns += columns
        self._terms.looked_up.update(columns)
        self._terms.sources[term] = Lookup(term, layer, self._target)

    def _call(self, call: Applied, column: Column, layer: Layer) -> None:
        if call.function == "density":
            if (blank := self._blank(column)).any() and not self._options.skip_missing:
                cause = (
                    f"{column} is missing in {layer.name_rows(np.flatnonzero(blank))}, which would lower its density."
                )
                raise Refusal("missing-amounts", cause, ["To use the known ones: --missing skip"])
            self._terms.sources[call] = Density(call, layer, self._target, self._within, self._options.pinned or {})
        elif call.function == "sample_next":
            self._sampled(call.arguments[0], PointOptions(covariates=self._options.covariates))

    def _event(self, column: Column) -> None:
        name = self._catalog.short(column)
        if column.kind is not Kind.EXTENSIVE and not (column.kind in CLASSES and self._is_tallied(column)):
            fixes = [f"If it is measured, as a height is: {declare_flag(name, 'intensive')}"]
            if column.kind in CLASSES:
                fixes.insert(0, f"For the commonest class in each region: majority({name}, of={column.dataset})")
            raise Refusal("immovable", f"{name} is {column.kind}, which is neither summed nor interpolated.", fixes)
        is_to_be_predicted = self._options.method and len(self._situation.wants) == 1 and self._goal == column
        if holds_points(self._target) or is_to_be_predicted:
            cause = f"{name} is an amount at points, which is summed in regions and never interpolated."
            fixes = [f"For a smooth surface: density({name})", "For the ground around each: --on buffer:FILE:500m"]
            if column.name:
                fixes.append(f"If it is measured, as a height is: {declare_flag(name, 'intensive')}")
            raise Refusal("events-interpolated", cause, fixes)
        self._terms.summed.add(column)

    def _is_tallied(self, classes: Column) -> bool:
        calls = (term for term in self._goal.walk() if isinstance(term, Applied))
        return any(call.arguments[:1] == (classes,) and AREA not in call.arguments for call in calls)

    def _measured(self, term: Quantity, column: Column, layer: Layer) -> None:
        """A rate whose base lies at the same points is weighted by it. Any other intensive value samples a field."""
        amount = term if isinstance(term, Implied) else next(each for each in term.walk() if isinstance(each, Implied))
        base, method = amount.base, self._options.method
        beside = isinstance(base, Column) and self._catalog.layer(base) is layer
        if isinstance(base, Column) and beside and (term is amount or not (method or holds_points(self._target))):
            self._terms.columns.append(base)
            self._event(base)
            self._terms.summed.add(column)
            return
        if term is amount and base != AREA:
            cause = f"{column} is sampled at points, and cannot be multiplied by {spoken(base)} of other regions."
            raise Refusal("meaningless", cause, [f"Ask for {self._catalog.short(column)} alone, and then multiply."])
        rate = Ratio(amount, base)
        if method == AVERAGE or is_group_of_points(self._target):
            self._terms.averaged.add(rate)
        else:
            self._terms.sources[rate] = self._sampled(rate, self._options)

    def _sampled(self, rate: Quantity, options: PointOptions) -> SampledField:
        key = rate, options.method, options is self._options
        if key not in self._fields:
            self._fields[key] = SampledField(rate, self._catalog, self._target, self._within, options)
        self._terms.sampled[rate] = self._fields[key]
        return self._fields[key]

    def _blank(self, column: Column) -> np.ndarray:
        if column.kind in CLASSES:
            return np.asarray(pd.isna(self._catalog.datasets[column.dataset].classes(column.name)))
        blank = np.isnan(self._catalog.values(column))
        for amount in self._goal.walk():
            if isinstance(amount, Implied) and amount.rate == column and amount.base in self._terms.summed:
                blank &= self._catalog.values(amount.base.columns()[0]) != 0
        return blank

    def _within(self, xy: np.ndarray, plane: Plane) -> np.ndarray:
        return self._on_ground(xy / plane.scale, plane.crs)

    def _on_ground(self, xy: np.ndarray, crs: CRS) -> np.ndarray:
        """Where the operands from regions are known."""
        kept = np.ones(len(xy), bool)
        for layer, known in self._known:
            place, row = containing(layer, xy, crs)
            kept &= np.bincount(place, known[row], len(xy)) > 0
        return kept
