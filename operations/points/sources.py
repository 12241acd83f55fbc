"""What every source of a field has: the surfaces that it can make, and the stations at which it makes them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.refusal import Refusal
from ..framework.findings import Findings
from .stations import Stations
from .terms import Surface


class Source(ABC):
    layer: Layer
    stations: Stations
    is_estimate = True
    """Whether near places draw on the same data, and are more alike for it."""

    @property
    @abstractmethod
    def surfaces(self) -> list[Surface]:
        """The ways to make the field, best first."""

    @abstractmethod
    def field(self, surface: Surface, values: np.ndarray) -> np.ndarray:
        """From the values of the layer's rows, one for each station."""

    def reader(self, surface: Surface) -> str:
        """The operation that takes a surface to the target."""
        return "zonalMean" if self.stations.are_nodes else "pointValue"

    def read(self, surface: Surface, field: np.ndarray, findings: Findings) -> np.ndarray:
        return self.stations.mean(field)

    def error(self, surface: Surface) -> float:
        return 0

    def evidence(self, surface: Surface) -> list[str]:
        return []

    @abstractmethod
    def how_made(self, surface: Surface) -> list[str]:
        """Sentences for a report."""

    def how_read(self, surface: Surface) -> str:
        if not self.stations.are_nodes:
            return "Each target took the value at its own place or centre."
        how = "by block kriging" if self.reader(surface) == "blockKriging" else "over a lattice of points"
        return f"The mean in each region was taken {how}."

    def pinned(self, surface: Surface) -> dict[str, Any]:
        return {}

    def notes(self) -> list[str]:
        return []


def no_overlap(layer: Layer, target: Layer) -> Refusal:
    places = [
        f"{each.name} spans {', '.join(f'{edge:.6g}' for edge in each.total_bounds)} in {each.require_crs().name}"
        for each in (layer, target)
    ]
    fixes = [*places, "If a CRS is wrong, name the right one: --crs LAYER=EPSG:CODE"]
    return Refusal("no-overlap", f"{layer.name} and {target.name} have no ground in common.", fixes)
