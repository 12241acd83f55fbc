"""The `Scope` of a goal that draws on points. What it takes from regions is left to an ordinary setting within."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Implied, Quantity, Ratio, published_rate
from ...catalog.refusal import listed
from ...catalog.types import Field, Points, Regions, Support, Type
from ..framework.patterns import Bindings
from ..transfer.account import Amount
from ..transfer.ground import Transfer
from ..transfer.notes import reading_notes
from ..transfer.numeric import NumericSite
from ..transfer.setting import Done, Setting
from .operands import PointOperands, PointTerms
from .propagation import passed_on
from .rescaling import rescaled
from .site import PointSite
from .sources import Source
from .stations import is_group_of_points
from .terms import PointScope, Surface
from .transfer import PointTransfer


class PointSetting(Setting, PointScope):
    def __init__(
        self, terms: PointTerms, catalog: Catalog, target: Layer, inner: Setting | None, skip_missing: bool
    ) -> None:
        self.terms, self.inner, self._catalog = terms, inner, catalog
        self.sources, self.averaged = terms.sources, terms.averaged
        self.operands = PointOperands(terms, catalog, target, inner.operands if inner else None, skip_missing)
        self.ground, self.target = self.operands.ground, Regions(target.name, is_target=True)
        self.others, self.splits = (inner.others, inner.splits) if inner else ({}, [])
        summed = sorted({catalog.layer(column).name for column in terms.summed})
        self.merges = [*(inner.merges if inner else ()), *((Points(name), self.target) for name in summed)]
        self.errors: dict[Quantity, dict[str, np.ndarray]] = {}
        """The further columns of each quantity that has been estimated on the target."""

    def is_on_points(self, quantity: Quantity) -> bool:
        return self.inner is None or any(column in self.terms.columns for column in quantity.columns())

    def _inner_for(self, quantity: Quantity) -> Setting | None:
        """The setting within, if the quantity is its to move."""
        return None if self.is_on_points(quantity) else self.inner

    def home(self, quantity: Quantity) -> Support | None:
        if inner := self._inner_for(quantity):
            return inner.home(quantity)
        column = published_rate(quantity) or quantity
        if not isinstance(column, Column) or column not in self.terms.columns:
            return None
        layer = self._catalog.layer(column)
        return Field(layer.name) if layer.is_regions else Points(layer.name)

    def sizes(self, amount: Quantity) -> list[Quantity]:
        if inner := self._inner_for(amount):
            return inner.sizes(amount)
        if isinstance(amount, Implied) and (amount.base == AREA or amount.base in self.terms.summed):
            return [amount.base]
        return []

    def follows(self, amount: Quantity, size: Quantity) -> bool:
        return not (inner := self._inner_for(amount)) or inner.follows(amount, size)

    def has_area(self, support: Support) -> bool:
        if isinstance(support, Points | Field):
            return any(self._catalog.layer(each).name == support.name for each in self.terms.looked_up)
        if self.inner:
            return self.inner.has_area(support)
        return self.operands.target.is_regions and not is_group_of_points(self.operands.target)

    def divides(self, amount: Quantity, size: Quantity) -> bool:
        if self.rates_stay and size != AREA:
            return True
        if amount.columns() and self.terms.looked_up.issuperset(amount.columns()):
            return Ratio(amount, size) in self.sources
        inner = self._inner_for(amount)
        return inner.divides(amount, size) if inner else isinstance(amount, Implied) and size == amount.base

    def serves(self, size: Quantity, support: Support) -> bool:
        inner = self._inner_for(size)
        return bool(inner and not isinstance(support, Points | Field) and inner.serves(size, support))

    def nests(self, size: Quantity, support: Support) -> bool:
        return not (inner := self._inner_for(size)) or inner.nests(size, support)

    def transfer_at(self, support: Support) -> Transfer | PointTransfer:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Points are only ever summed, and a `PointTransfer` has what that takes."""
        if self.inner and not isinstance(support, Points):
            return self.inner.transfer_at(support)
        return self.terms.transfers[support.name]

    def site(self, bound: Bindings, here: Support) -> NumericSite:
        terms = (term for each in bound.values() for term in (each if isinstance(each, tuple) else (each,)))
        quantities = [each for each in terms if isinstance(each, Quantity)]
        on_points = any(isinstance(each, Points | Field) for each in bound.values())
        if self.inner and bound and not on_points and not any(map(self.is_on_points, quantities)):
            return self.inner.site(bound, here)
        return PointSite(bound, here, self)

    def uncertainty(self, quantity: Quantity, values: np.ndarray, level: float | None) -> dict[str, np.ndarray]:
        """An estimate's own error comes with it. Here it follows the estimate through a change of unit."""
        if not (estimate := next((each for each in quantity.walk() if each in self.errors), None)):
            return passed_on(self, quantity, values, level)
        return {} if estimate == quantity else rescaled(self.errors[estimate], estimate, quantity, values)

    def is_mean_over_area(self, quantity: Quantity) -> bool:
        return quantity in self.sources and quantity.kind is Kind.INTENSIVE and self.operands.target.is_regions

    def summarise(self, calls: Sequence[Quantity]) -> None:
        super().summarise(calls)
        if self.inner:
            self.inner.summarise(calls)

    def relations(self) -> dict[str, str]:
        lying = dict.fromkeys((self._catalog.layer(column).name for column in self.terms.columns), "itself")
        lying |= dict.fromkeys(self.terms.transfers, f"whose points fall in {self.target}")
        lying |= {each.layer.name: "by way of a continuous field" for each in self.sources.values()}
        return lying | (self.inner.relations() if self.inner else {})

    def amounts(self, made: Mapping[Type, np.ndarray]) -> list[Amount]:
        amounts = []
        for column in self.terms.columns:
            if column in self.terms.summed and column.kind is Kind.EXTENSIVE:
                transfer = self.terms.transfers[self._catalog.layer(column).name]
                amounts.append(transfer.amount(column, self._catalog, self.ground.answered))
        return amounts + (self.inner.amounts(made) if self.inner else [])

    def notes(self) -> list[str]:
        notes = self.inner.notes() if self.inner else []
        for column in self.terms.columns:
            layer = self._catalog.datasets[column.dataset].rows
            if not isinstance(layer, RasterLayer):
                notes += reading_notes(self._catalog, column)
                continue
            notes += layer.file.notes if layer.file else []
            if codes := layer.raster.codes.get(column.name):
                notes.append(f"{column}: read as missing: {listed(sorted(codes))}.")
        for each in (*self.terms.all_sources, *self.terms.transfers.values()):
            notes += each.notes()
        return notes

    def _read(self, plan: Done) -> list[tuple[Source, Surface]]:
        """For each field, the surface that reaches the target: the last made of it."""
        surfaces = {made.quantity.subject: made.quantity for _, made in plan if isinstance(made.quantity, Surface)}
        return [(self.sources[subject], surface) for subject, surface in surfaces.items()]

    def error(self, plan: Done) -> float:
        own = sum(source.error(surface) for source, surface in self._read(plan))
        return own + (self.inner.error(plan) if self.inner else 0)

    def evidence(self, plan: Done) -> list[str]:
        lines = [line for source, surface in self._read(plan) for line in source.evidence(surface)]
        return lines + self.evidence_on_regions(plan)

    def evidence_on_regions(self, plan: Done) -> list[str]:
        return self.inner.evidence(plan) if self.inner else []

    def fields_in_words(self, plan: Done) -> list[str]:
        told = [[*source.how_made(surface), source.how_read(surface)] for source, surface in self._read(plan)]
        return [sentence for sentences in told for sentence in sentences]

    def pinned(self, plan: Done) -> dict[str, Any]:
        own = {key: value for source, surface in self._read(plan) for key, value in source.pinned(surface).items()}
        return own | (self.inner.pinned(plan) if self.inner else {})
