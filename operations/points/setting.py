"""The `Scope` of a goal that draws on points. What it takes from regions is left to an ordinary setting within."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.grids import RasterLayer
from ...catalog.labels import Kind
from ...catalog.layers import Layer
from ...catalog.quantities import AREA, Applied, Column, Constant, Count, Implied, Quantity, Ratio, published_rate
from ...catalog.refusal import listed
from ...catalog.types import Field, Points, Regions, Support, Type
from ..account import Amount
from ..numeric import NumericSite
from ..operands import CLASSES
from ..patterns import FINE, HERE, Bindings, Q, R
from ..setting import Done, Setting
from .falls import Falls
from .fields import Source
from .rescaling import rescaled
from .stations import is_group_of_points
from .terms import POINTS, Surface


@dataclass(eq=False)
class PointGround:
    """What a result asks of a `Ground`."""

    answered: np.ndarray
    reached: np.ndarray
    coverage: np.ndarray
    known_share: np.ndarray
    skip_missing: bool
    transfers: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class PointOperands:
    """What a result asks of `Operands`."""

    catalog: Catalog
    target: Layer
    named: list[Column]
    columns: list[Column]
    ground: PointGround
    falls: Mapping[str, Falls]
    bases: dict[Column, Quantity] = field(default_factory=dict)

    def values(self, column: Column) -> np.ndarray:
        is_class = column.kind in CLASSES
        return self.catalog.datasets[column.dataset].classes(column.name) if is_class else self.catalog.values(column)

    def transfer(self, column: Column) -> Falls | None:
        return self.falls.get(self.catalog.layer(column).name)


@dataclass(eq=False)
class Parts:
    """How each term of a goal that lies on points, or is read off a raster, reaches the target."""

    columns: list[Column] = field(default_factory=list)
    sources: dict[Quantity, Source] = field(default_factory=dict)
    surveys: dict[Quantity, Any] = field(default_factory=dict)
    """Those of `sources` and those that `sample_next` asks about."""
    falls: dict[str, Falls] = field(default_factory=dict)
    summed: set[Column] = field(default_factory=set)
    averaged: set[Quantity] = field(default_factory=set)
    looked_up: set[Column] = field(default_factory=set)
    """The columns of regions that are read at the target's points."""


class PointSetting(Setting):
    def __init__(
        self, parts: Parts, catalog: Catalog, target: Layer, inner: Setting | None, skip_missing: bool
    ) -> None:
        self.parts_of_goal, self.sources, self.falls, self.inner = parts, parts.sources, parts.falls, inner
        self.target = Regions(target.name, is_target=True)
        self.others, self.splits = (inner.others, inner.splits) if inner else ({}, [])
        summed = dict.fromkeys(catalog.layer(column).name for column in parts.summed)
        self.merges = [*(inner.merges if inner else ()), *((Points(name), self.target) for name in sorted(summed))]
        self._catalog, self._target = catalog, target
        self.errors: dict[Quantity, dict[str, np.ndarray]] = {}
        """The further columns of each quantity that has been estimated on the target."""

        everywhere = np.ones(len(target))
        coverage = [everywhere, *(each.stations.coverage for each in parts.surveys.values())]
        coverage += [each.stations.coverage for each in self.sources.values()]
        coverage += [each.has_ground for each in self.falls.values()]
        known = np.minimum.reduce([everywhere, *(self.falls[name].known_share for name in summed)])
        answered = reached = (coverage := np.minimum.reduce(coverage)) > 0
        answered = reached & (known > 0 if skip_missing else known == 1)
        if inner:
            answered, reached = answered & inner.ground.answered, reached & inner.ground.reached
            coverage, known = np.minimum(coverage, inner.ground.coverage), np.minimum(known, inner.ground.known_share)
        ground = PointGround(answered, reached, coverage, np.minimum(known, coverage), skip_missing)
        named, columns = (
            [*parts.columns, *getattr(inner and inner.operands, each, ())] for each in ("named", "columns")
        )
        operands: Any = PointOperands(catalog, target, named, columns, ground, self.falls)
        self.operands, self.ground = operands, operands.ground

    def _is_mine(self, quantity: Quantity) -> bool:
        return self.inner is None or any(column in self.parts_of_goal.columns for column in quantity.columns())

    def _for(self, quantity: Quantity) -> Setting | None:
        """The setting within, if the quantity is its to move."""
        return None if self._is_mine(quantity) else self.inner

    def home(self, quantity: Quantity) -> Support | None:
        if inner := self._for(quantity):
            return inner.home(quantity)
        column = published_rate(quantity) or quantity
        if not isinstance(column, Column) or column not in self.parts_of_goal.columns:
            return None
        layer = self._catalog.layer(column)
        return Field(layer.name) if layer.is_regions else Points(layer.name)

    def sizes(self, amount: Quantity) -> list[Quantity]:
        if inner := self._for(amount):
            return inner.sizes(amount)
        return (
            [amount.base] if isinstance(amount, Implied) and amount.base in self.parts_of_goal.summed | {AREA} else []
        )

    def follows(self, amount: Quantity, size: Quantity) -> bool:
        return not (inner := self._for(amount)) or inner.follows(amount, size)

    def has_area(self, support: Support) -> bool:
        if isinstance(support, Points | Field):
            return any(self._catalog.layer(each).name == support.name for each in self.parts_of_goal.looked_up)
        if self.inner:
            return self.inner.has_area(support)
        return self._target.is_regions and not is_group_of_points(self._target)

    def divides(self, amount: Quantity, size: Quantity) -> bool:
        if amount.columns() and self.parts_of_goal.looked_up.issuperset(amount.columns()):
            return Ratio(amount, size) in self.sources
        inner = self._for(amount)
        return inner.divides(amount, size) if inner else isinstance(amount, Implied) and size == amount.base

    def serves(self, size: Quantity, support: Support) -> bool:
        inner = self._for(size)
        return bool(inner and not isinstance(support, Points | Field) and inner.serves(size, support))

    def nests(self, size: Quantity, support: Support) -> bool:
        return not (inner := self._for(size)) or inner.nests(size, support)

    def averaged(self, bound: Bindings) -> Iterator[Bindings]:
        if bound[HERE] == self.target and bound[Q] in self.parts_of_goal.averaged:
            yield {POINTS: self.home(bound[Q])}

    def transfer_at(self, support: Support) -> Any:
        return (
            self.inner.transfer_at(support)
            if self.inner and not isinstance(support, Points)
            else self.falls[support.name]
        )

    def site(self, bound: Bindings, here: Support) -> NumericSite:
        terms = [each for each in bound.values() if isinstance(each, Quantity)]
        on_points = any(isinstance(each, Points | Field) for each in bound.values())
        if self.inner and bound and not on_points and not any(map(self._is_mine, terms)):
            return self.inner.site(bound, here)
        return PointSite(bound, here, self)

    def uncertainty(self, quantity: Quantity, values: np.ndarray, level: float | None) -> dict[str, np.ndarray]:
        """An estimate's own error comes with it. Here it follows the estimate through a change of unit."""
        if not (estimate := next((each for each in quantity.walk() if each in self.errors), None)):
            return {}
        return {} if estimate == quantity else rescaled(self.errors[estimate], estimate, quantity, values)

    def summarise(self, calls: Sequence[Applied]) -> None:
        super().summarise(calls)
        if self.inner:
            self.inner.summarise(calls)

    def relations(self) -> dict[str, str]:
        lying = dict.fromkeys((self._catalog.layer(column).name for column in self.parts_of_goal.columns), "itself")
        lying |= dict.fromkeys(self.falls, f"whose points fall in {self.target}")
        lying |= {each.layer.name: f"whose field is read on {self.target}" for each in self.sources.values()}
        return lying | (self.inner.relations() if self.inner else {})

    def amounts(self, made: Mapping[Type, np.ndarray]) -> list[Amount]:
        summed = [
            each
            for each in self.parts_of_goal.columns
            if each in self.parts_of_goal.summed and each.kind is Kind.EXTENSIVE
        ]
        lines = [
            self.falls[self._catalog.layer(each).name].amount(each, self._catalog, self.ground.answered)
            for each in summed
        ]
        return lines + (self.inner.amounts(made) if self.inner else [])

    def notes(self) -> list[str]:
        notes = self.inner.notes() if self.inner else []
        for column in self.parts_of_goal.columns:
            dataset = self._catalog.datasets[column.dataset]
            notes += dataset.rows.file.notes if dataset.rows.file else []
            is_number = not (
                isinstance(column, Count) or column.kind in CLASSES or isinstance(dataset.rows, RasterLayer)
            )
            if isinstance(dataset.rows, RasterLayer) and (codes := dataset.rows.raster.codes.get(column.name)):
                notes.append(f"{column}: read as missing: {listed(sorted(codes))}.")
            if is_number and (decoded := dataset.numbers(column.name).decoded):
                notes.append(
                    f"{column}: read as missing: {listed(f'{code} ({count:,}×)' for code, count in decoded.items())}."
                )
        parts = [*self.sources.values(), *self.parts_of_goal.surveys.values(), *self.falls.values()]
        return notes + [note for part in parts for note in part.notes()]

    def _read(self, plan: Done) -> list[tuple[Source, Surface]]:
        """For each field, the surface that reaches the target: the last made of it."""
        surfaces = {made.quantity.subject: made.quantity for _, made in plan if isinstance(made.quantity, Surface)}
        return [(self.sources[subject], surface) for subject, surface in surfaces.items()]

    def error(self, plan: Done) -> float:
        return sum(source.error(surface) for source, surface in self._read(plan)) + (
            self.inner.error(plan) if self.inner else 0
        )

    def evidence(self, plan: Done) -> list[str]:
        lines = [line for source, surface in self._read(plan) for line in source.evidence(surface)]
        return lines + (self.inner.evidence(plan) if self.inner else [])

    def pinned(self, plan: Done) -> dict[str, Any]:
        own = {key: value for source, surface in self._read(plan) for key, value in source.pinned(surface).items()}
        return own | (self.inner.pinned(plan) if self.inner else {})


class PointSite(NumericSite):
    setting: PointSetting

    def survey(self, quantity: Quantity) -> Any:
        return self.setting.parts_of_goal.surveys[quantity]

    def sum(self, fine: np.ndarray) -> np.ndarray:
        return self.setting.transfer_at(self[FINE]).table.per_target(self.on_pieces(fine))

    def read(self, field: np.ndarray) -> np.ndarray:
        self.setting.errors[self[Q]] = self.findings.columns
        return self.setting.sources[self[Q]].read(self[R], field, self.findings)

    def average(self, values: np.ndarray) -> np.ndarray:
        self.setting.errors[self[Q]] = self.findings.columns
        return self.setting.falls[self[POINTS].name].average(values, self.findings)

    def given(self, quantity: Quantity) -> np.ndarray:
        operands = self.setting.operands
        on_target = self.here == self.setting.target
        if isinstance(quantity, Constant) or quantity == AREA:
            layer = operands.target if on_target else self._layer_here()
            if isinstance(quantity, Constant):
                return np.full(len(layer), quantity.value)
            return layer.area * self.setting.ground.coverage if on_target else layer.area
        column = published_rate(quantity) or quantity
        assert isinstance(column, Column)
        layer = operands.catalog.layer(column)
        if column not in self.setting.parts_of_goal.looked_up:
            return (
                layer.raster.values(column.name).ravel() if isinstance(layer, RasterLayer) else operands.values(column)
            )
        values, base = operands.values(column), quantity.per if isinstance(quantity, Ratio) else None
        if isinstance(base, Column) and operands.catalog.layer(base) is layer:
            return np.where(operands.values(base) == 0, np.nan, values)
        return values * layer.kept if column.kind is Kind.EXTENSIVE else values

    def _layer_here(self) -> Layer:
        operands = self.setting.operands
        return next(each for each in map(operands.catalog.layer, operands.columns) if each.name == self.here.name)
