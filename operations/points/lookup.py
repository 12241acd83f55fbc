"""A rate or class of regions, read at points: each takes the value of the region that it lies in."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...catalog.layers import Layer
from ...catalog.points import containing, coordinates
from ...catalog.quantities import Quantity, spoken
from ..assumptions import Assumption
from ..declaration import Values, operation
from ..findings import Findings
from ..patterns import Q, Slot
from .fields import Source, never_near
from .stations import Stations
from .terms import FIELD, Surface

if TYPE_CHECKING:
    from .setting import PointSite

_NAME = "regionValue"


class Lookup(Source):
    def __init__(self, goal: Quantity, layer: Layer, target: Layer) -> None:
        self.layer, self.surfaces, self._target = layer, [Surface(_NAME, goal)], target
        place, region = containing(layer, xy := coordinates(target), target.require_crs())
        if not len(place):
            raise never_near(layer, target)
        rows, first, counts = np.unique(place, return_index=True, return_counts=True)
        self.regions, self._in_several = region[first], rows[counts > 1]
        self.stations = Stations(xy[rows], rows, np.ones(len(rows)), len(target), are_nodes=False)

    def read(self, surface: Surface, field: np.ndarray, findings: Findings) -> np.ndarray:
        values = np.full(self.stations.targets, None if field.dtype == object else np.nan, field.dtype)
        values[self.stations.row] = field
        return values

    def notes(self) -> list[str]:
        if not len(rows := self._in_several):
            return []
        return [f"Where regions of {self.layer.name} overlap, the first counts: at {self._target.name_rows(rows)}."]


@operation(
    _NAME,
    takes=[Slot(Q, FIELD)],
    gives=Slot(Surface(_NAME, Q), FIELD),
    formula="x(region that holds s)",
    assumes=lambda bound, scope: [Assumption("is the same throughout each region", spoken(bound[Q]))],
)
def region_value(at: PointSite, values: Values) -> Values:
    """A rate or class of regions as a field, which has each region's value at every place in it."""
    source = at.setting.sources[at[Q]]
    assert isinstance(source, Lookup)
    return values[source.regions]
