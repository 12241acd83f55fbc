"""Events, or amounts at them, smoothed into a field."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.quantities import Applied
from ...catalog.refusal import Refusal
from .plane import Within, on_plane
from .sources import Source
from .stations import stations_of
from .terms import Surface
from .wording import number

_NODES_IN_A_BANDWIDTH = 4
_LEAST_BANDWIDTH = 1e-3
"""Metres."""


class Density(Source):
    def __init__(self, goal: Applied, layer: Layer, target: Layer, within: Within, pinned: Mapping[str, Any]) -> None:
        from ..prediction.density import scott_bandwidth

        self.layer, self._surface = layer, Surface("kernelDensity", goal)
        self._plane, xy = on_plane(layer)
        self._placed = np.isfinite(xy).all(axis=1)
        self._xy = xy[self._placed]
        given = dict(goal.settings).get("bandwidth") or pinned.get(str(self._surface))
        self._bandwidth = given if isinstance(given, int | float) else scott_bandwidth(self._xy)
        if not self._bandwidth >= _LEAST_BANDWIDTH:
            fixes = ["Give one: density(NAME, bandwidth='500m')"]
            raise Refusal("no-bandwidth", f"The events of {layer.name} lie at one place, so set no bandwidth.", fixes)
        stations = stations_of(target, self._plane, self._bandwidth / _NODES_IN_A_BANDWIDTH, most=250_000)
        self.stations = stations.where(within(stations.xy, self._plane))

    @property
    def surfaces(self) -> list[Surface]:
        return [self._surface]

    def field(self, surface: Surface, values: np.ndarray) -> np.ndarray:
        """Per km²."""
        from ..prediction.density import kernel_density

        return 1e6 * kernel_density(self._xy, np.nan_to_num(values[self._placed]), self.stations.xy, self._bandwidth)

    def evidence(self, surface: Surface) -> list[str]:
        return [f"bandwidth {number(self._bandwidth)} m"]

    def how_made(self, surface: Surface) -> list[str]:
        amount = surface.subject.columns()[0]
        weighted = f", weighted by {amount.name}," if amount.name else ""
        points = f"the {len(self._xy):,} points of {self.layer.name}{weighted}"
        kernel = f"a Gaussian kernel with a standard deviation of {number(self._bandwidth)} m"
        return [f"The density per km² of {points} was estimated by {kernel}, without edge correction."]

    def pinned(self, surface: Surface) -> dict[str, Any]:
        return {str(surface): self._bandwidth}

    def notes(self) -> list[str]:
        return self._plane.notes
