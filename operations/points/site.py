"""The `Site` on which operations meet points, fields and rasters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Constant, Quantity, Ratio, published_rate
from ..framework.patterns import Q, R
from ..transfer.numeric import NumericSite
from .terms import POINTS, Surface

if TYPE_CHECKING:
    from .setting import PointSetting


class PointSite(NumericSite):
    setting: PointSetting

    def field(self, surface: Surface, values: np.ndarray) -> np.ndarray:
        return self.setting.sources[surface.subject].field(surface, values)

    def blend(self, surface: Surface, fields: Sequence[np.ndarray]) -> np.ndarray:
        return self.setting.terms.sampled[surface.subject].blend(surface, fields)

    def read(self, field: np.ndarray) -> np.ndarray:
        self.setting.errors[self[Q]] = self.findings.columns
        return self.setting.sources[self[Q]].read(self[R], field, self.findings)

    def average(self, values: np.ndarray) -> np.ndarray:
        self.setting.errors[self[Q]] = self.findings.columns
        return self.setting.terms.transfers[self[POINTS].name].average(values, self.findings)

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
        if column not in self.setting.terms.looked_up:
            is_band = isinstance(layer, RasterLayer)
            return layer.raster.values(column.name).ravel() if is_band else operands.values(column)
        values, base = operands.values(column), quantity.per if isinstance(quantity, Ratio) else None
        if isinstance(base, Column) and operands.catalog.layer(base) is layer:
            return np.where(operands.values(base) == 0, np.nan, values)
        return values * layer.kept if column.kind is Kind.EXTENSIVE else values

    def _layer_here(self) -> Layer:
        operands = self.setting.operands
        return next(each for each in map(operands.catalog.layer, operands.columns) if each.name == self.here.name)
