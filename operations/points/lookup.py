"""A rate or class of regions, read at points: each takes the value of the region that it lies in."""

from __future__ import annotations

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.data.points import containing, coordinates
from ...catalog.quantities import Quantity
from ...catalog.wording import spoken
from ..framework.findings import Findings
from .sources import Source, no_overlap
from .stations import Stations
from .terms import Surface


class Lookup(Source):
    def __init__(self, goal: Quantity, layer: Layer, target: Layer) -> None:
        self.layer, self._goal, self._target = layer, goal, target
        place, region = containing(layer, xy := coordinates(target), target.require_crs())
        if not len(place):
            raise no_overlap(layer, target)
        rows, first, counts = np.unique(place, return_index=True, return_counts=True)
        self._regions, self._in_several = region[first], rows[counts > 1]
        self.stations = Stations(xy[rows], rows, np.ones(len(rows)), len(target), are_nodes=False)

    @property
    def surfaces(self) -> list[Surface]:
        return [Surface("regionValue", self._goal)]

    def field(self, surface: Surface, values: np.ndarray) -> np.ndarray:
        return values[self._regions]

    def read(self, surface: Surface, field: np.ndarray, findings: Findings) -> np.ndarray:
        values = np.full(self.stations.targets, None if field.dtype == object else np.nan, field.dtype)
        values[self.stations.row] = field
        return values

    def how_made(self, surface: Surface) -> list[str]:
        return []

    def how_read(self, surface: Surface) -> str:
        return f"Each point took {spoken(self._goal)} of the region of {self.layer.name} in which it lies."

    def notes(self) -> list[str]:
        if not len(rows := self._in_several):
            return []
        return [f"Where regions of {self.layer.name} overlap, the first counts: at {self._target.name_rows(rows)}."]
