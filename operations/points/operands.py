"""The terms of a goal that lie on points, and the ground on which the whole goal is known."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.quantities import Column, Quantity
from ..transfer.ground import Ground
from ..transfer.operands import CLASSES, Operands
from .sampled_field import SampledField
from .sources import Source
from .transfer import PointTransfer


@dataclass(eq=False)
class PointTerms:
    """How each term of a goal that lies on points, or is read off a raster, reaches the target."""

    columns: list[Column] = field(default_factory=list)
    sources: dict[Quantity, Source] = field(default_factory=dict)
    sampled: dict[Quantity, SampledField] = field(default_factory=dict)
    """Those of `sources` that are predicted, and those that `sample_next` asks about."""
    transfers: dict[str, PointTransfer] = field(default_factory=dict)
    """By layer, for the columns that are summed or averaged."""
    summed: set[Column] = field(default_factory=set)
    averaged: set[Quantity] = field(default_factory=set)
    looked_up: set[Column] = field(default_factory=set)
    """The columns of regions that are read at the target's points."""

    @property
    def all_sources(self) -> list[Source]:
        return list(dict.fromkeys([*self.sources.values(), *self.sampled.values()]))


class PointGround(Ground):
    """It has no pieces, so its masks are set at once. `regions` is the ground of the terms that lie on regions."""

    def __init__(
        self, terms: PointTerms, catalog: Catalog, target: Layer, regions: Ground | None, skip_missing: bool
    ) -> None:
        self.target, self.skip_missing, self.transfers = target, skip_missing, {}
        coverage, known = np.ones(len(target)), np.ones(len(target))
        for source in terms.all_sources:
            coverage = np.minimum(coverage, source.stations.coverage)
        for transfer in terms.transfers.values():
            coverage = np.minimum(coverage, transfer.has_ground)
        for column in terms.summed:
            known = np.minimum(known, terms.transfers[catalog.layer(column).name].known_share)
        self.reached = coverage > 0
        self.answered = self.reached & (known > 0 if skip_missing else known == 1)
        if regions:
            self.reached, self.answered = self.reached & regions.reached, self.answered & regions.answered
            coverage, known = np.minimum(coverage, regions.coverage), np.minimum(known, regions.known_share)
        self.coverage, self.known_share = coverage, np.minimum(known, coverage)


class PointOperands(Operands):
    """`regions` are the operands that lie on regions."""

    def __init__(
        self, terms: PointTerms, catalog: Catalog, target: Layer, regions: Operands | None, skip_missing: bool
    ) -> None:
        self.catalog, self.target, self.bases = catalog, target, {}
        self.named = [*terms.columns, *(regions.named if regions else ())]
        self.columns = [*terms.columns, *(regions.columns if regions else ())]
        self.ground = PointGround(terms, catalog, target, regions.ground if regions else None, skip_missing)

    def values(self, column: Column) -> np.ndarray:
        is_class = column.kind in CLASSES
        return self.catalog.datasets[column.dataset].classes(column.name) if is_class else self.catalog.values(column)
