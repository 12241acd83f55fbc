"""The layers that a study's values were split, looked up or predicted from, and what a quantity is there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from ...catalog.data.layers import Layer
from ...catalog.data.points import containing, coordinates
from ...catalog.quantities import AREA, Arithmetic, Column, Constant, Implied, Quantity, Ratio, Scaled, published_rate
from ..points.lookup import Lookup
from ..points.sampled_field import SampledField
from ..points.sources import Source
from ..transfer.ground import Transfer
from ..transfer.operands import NUMBERS, Operands
from .places import centres_of
from .sharing import FEWEST_SOURCES, Sharing, Sources

_SIGNS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


@dataclass(frozen=True, eq=False)
class Origin:
    layer: Layer
    operands: Operands
    weights: csr_matrix | None
    """Regions by sources: the ground that each covers. A density of events has none.

    A sample covers the ground that it is the nearest to, as far as its own nearest neighbours lie.
    """
    is_smoothed: bool = False
    """Whether a region also draws on sources that `weights` does not tell."""
    merged: Callable[[np.ndarray], np.ndarray] = np.asarray
    """From a value for each row of the layer to one for each source."""

    @classmethod
    def of_pieces(cls, transfer: Transfer, operands: Operands, rows: np.ndarray) -> Origin:
        table = transfer.table
        return cls(
            transfer.layer, operands, csr_matrix((table.cover, (table.target, table.source)), table.shape[::-1])[rows]
        )

    @classmethod
    def of_field(cls, field: Source, operands: Operands, rows: np.ndarray) -> Origin:
        layer, target, stations = field.layer, operands.target, field.stations
        if isinstance(field, Lookup):
            point, region = containing(layer, coordinates(target), target.require_crs())
            return cls(
                layer, operands, csr_matrix((np.ones(len(point)), (point, region)), (len(target), len(layer)))[rows]
            )
        if not isinstance(field, SampledField):
            return cls(layer, operands, None, is_smoothed=True)
        samples = field.samples
        distance, nearest = (each.ravel() for each in samples.index.nearest(stations.xy, 1))
        reach = samples.index.nearest(samples.xy, min(FEWEST_SOURCES, len(samples)))[0][:, -1]
        shares = stations.share * (distance <= reach[nearest])
        weights = csr_matrix((shares, (stations.row, nearest)), (len(target), len(samples)))
        return cls(layer, operands, weights[rows], is_smoothed=True, merged=field.inputs.locations.merged)

    def matters_among(self, links: csr_matrix) -> bool:
        """Whether drawing on this layer is enough to make these neighbours alike."""
        return self.is_smoothed or self.weights is None or Sharing(self.weights).matters_among(links)

    def holds_part_of(self, quantity: Quantity) -> bool:
        columns = (column for leaf in quantity.leaves() for column in (published_rate(leaf) or leaf).columns()[:1])
        return any(self.operands.catalog.layer(column) is self.layer for column in columns)

    def sources(self, quantity: Quantity) -> Sources | None:
        """The quantity at the sources, if it can be worked out there."""
        if self.weights is None or (values := self.values(quantity)) is None:
            return None
        centres = (
            np.column_stack([self.merged(axis) for axis in centres_of(self.layer).T])
            if self.layer.has_geometry
            else None
        )
        return Sources(self.weights, values, centres)

    def values(self, quantity: Quantity) -> np.ndarray | None:
        """One for each source. Another layer's column, a class and a statistic of the regions have none."""
        match published_rate(quantity) or quantity:
            case Column() as column if column.kind in NUMBERS and self.operands.catalog.layer(column) is self.layer:
                return self.merged(self.operands.values(column))
            case Constant(value):
                return self.merged(np.full(len(self.layer), value))
            case Ratio(amount, per):
                return self._combined("/", amount, per)
            case Scaled(left, right) | Implied(left, right):
                return self._combined("*", left, right)
            case Arithmetic(sign, left, right):
                return self._combined(sign, left, right)
        return self.layer.area if quantity == AREA and self.layer.has_geometry and self.layer.is_regions else None

    def _combined(self, sign: str, left: Quantity, right: Quantity) -> np.ndarray | None:
        first, second = self.values(left), self.values(right)
        with np.errstate(divide="ignore", invalid="ignore"):
            return None if first is None or second is None else _SIGNS[sign](first, second)
