"""The sources of a field: what they have in common, and those of events and of rasters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...catalog.grids import RasterLayer
from ...catalog.layers import Layer
from ...catalog.points import coordinates
from ...catalog.quantities import Applied, Quantity
from ...catalog.refusal import Refusal
from ..findings import Findings
from ..prediction.terrain import DERIVATIVES, Terrain
from .stations import Plane, Stations, stations_of
from .terms import Surface

MOST_FOR_TERRAIN = 25_000_000
_METRES_IN = {"us survey foot": 0.3048006, "cm": 0.01, "dm": 0.1}
_METRES_IN |= dict.fromkeys(("ft", "foot", "feet"), 0.3048) | dict.fromkeys(
    ("m", "metre", "meter", "metres", "meters"), 1
)

Within = Callable[[np.ndarray, Plane], np.ndarray]
"""Which places on a plane lie on the ground where the other operands of an expression are known."""


class Source:
    """`surfaces` are the ways to make the field, best first. Each is computed at the `stations`."""

    layer: Layer
    stations: Stations
    surfaces: list[Surface]
    is_estimate = True
    """Whether near places draw on the same data, and are more alike for it."""

    def reader(self, surface: Surface) -> str:
        """The operation that takes a surface to the target."""
        return "zonalMean" if self.stations.are_nodes else "pointValue"

    def read(self, surface: Surface, field: np.ndarray, findings: Findings) -> np.ndarray:
        return self.stations.mean(field)

    def error(self, surface: Surface) -> float:
        return 0

    def evidence(self, surface: Surface) -> list[str]:
        return []

    def pinned(self, surface: Surface) -> dict[str, Any]:
        return {}

    def notes(self) -> list[str]:
        return []


def never_near(layer: Layer, target: Layer) -> Refusal:
    places = [
        f"{each.name} spans {', '.join(f'{edge:.6g}' for edge in each.total_bounds)} in {each.require_crs().name}"
        for each in (layer, target)
    ]
    fixes = [*places, "If a CRS is wrong, name the right one: --crs LAYER=EPSG:CODE"]
    return Refusal("no-overlap", f"{layer.name} and {target.name} have no ground in common.", fixes)


def distortion(plane: Plane, layer: Layer) -> list[str]:
    return [] if plane.is_true else [f"{layer.name} is too wide for any plane: distances in it are off by over 0.5%."]


class Density(Source):
    def __init__(self, goal: Applied, layer: Layer, target: Layer, within: Within, pinned: dict[str, Any]) -> None:
        from ..prediction.density import scott_bandwidth

        self.layer, self.surfaces = layer, [Surface("kernelDensity", goal)]
        self._plane = Plane(layer, coordinates(layer))
        xy = self._plane.of(coordinates(layer), layer)
        self._placed = np.isfinite(xy).all(axis=1)
        self._xy = xy[self._placed]
        given: Any = dict(goal.settings).get("bandwidth") or pinned.get(str(self.surfaces[0]))
        self._bandwidth = given if isinstance(given, int | float) else scott_bandwidth(self._xy)
        if not self._bandwidth >= 1e-3:
            fixes = ["Give one: density(NAME, bandwidth='500m')"]
            raise Refusal("no-bandwidth", f"The events of {layer.name} lie at one place, so set no bandwidth.", fixes)
        stations = stations_of(target, self._plane, self._bandwidth / 4, most=250_000)
        self.stations = stations.where(within(stations.xy, self._plane))

    def spread(self, amounts: np.ndarray) -> np.ndarray:
        """Per km²."""
        from ..prediction.density import kernel_density

        return 1e6 * kernel_density(self._xy, np.nan_to_num(amounts[self._placed]), self.stations.xy, self._bandwidth)

    def evidence(self, surface: Surface) -> list[str]:
        return [
            f"bandwidth {self._bandwidth:,.4g} m" if self._bandwidth < 1000 else f"bandwidth {self._bandwidth:,.0f} m"
        ]

    def pinned(self, surface: Surface) -> dict[str, Any]:
        return {str(surface): self._bandwidth}

    def notes(self) -> list[str]:
        return distortion(self._plane, self.layer)


class Pixels(Source):
    """A band of a raster, or what is derived from it."""

    is_estimate = False

    def __init__(self, goal: Quantity, layer: RasterLayer, target: Layer, within: Within) -> None:
        self.layer, self._cells = layer, layer
        self.surfaces = [Surface("terrain" if isinstance(goal, Applied) else "pixels", goal)]
        self._band, plane = goal.columns()[0].name, Plane(layer, layer.total_bounds.reshape(2, 2))
        self._is_terrain, self._unit = isinstance(goal, Applied), goal.columns()[0].unit
        stations = stations_of(target, plane, pixel_size(layer, plane), most=250_000)
        xy = plane.into(stations.xy, layer)
        kept = ~np.isnan(layer.raster.sample(self._band, xy)) & within(stations.xy, plane)
        self.stations, self._pixels = stations.where(kept), layer.raster.pixels(xy[kept])
        if not kept.any():
            raise never_near(layer, target)
        if isinstance(goal, Applied) and goal.function == "aspect" and stations.are_nodes:
            fixes = ["Ask for northness and eastness, or ask on points or on the raster's own cells."]
            raise Refusal("meaningless", "Aspect is an angle, and has no plain mean over a region.", fixes)

    def sample(self, band: np.ndarray) -> np.ndarray:
        return band.reshape(self._cells.raster.shape)[self._pixels]

    def derive(self, name: str, heights: np.ndarray) -> np.ndarray:
        return self.sample(DERIVATIVES[name](terrain_of(self._cells, self._band, heights, self._unit)))

    def notes(self) -> list[str]:
        if not self._is_terrain or (unit := _height_unit(self._cells, self._band, self._unit))[1] == 1:
            return []
        return [
            f"The unit of {self._band} is taken to be {unit[0]}. If it is not: --declare '{self._band}=intensive in m'"
        ]


def pixel_size(layer: RasterLayer, plane: Plane) -> float:
    """In metres, at the middle of the raster."""
    row, column = np.divide(layer.raster.shape, 2)
    corners = plane.of(layer.raster.places(row + np.array([0, 1, 0]), column + np.array([0, 0, 1])), layer)
    return float(np.sqrt(abs(np.linalg.det(corners[1:] - corners[0]))))


def _height_unit(layer: RasterLayer, band: str, stated: str | None) -> tuple[str, float]:
    """Its name and metres: the label's, the band's, or else that of the CRS, for heights if it has one for them."""
    for name in (stated, layer.raster.units.get(band)):
        if name and name.lower() in _METRES_IN:
            return name, _METRES_IN[name.lower()]
    axis = (crs := layer.require_crs()).axis_info[-1]
    return ("m", 1) if crs.is_geographic and axis.direction != "up" else (axis.unit_name, axis.unit_conversion_factor)


def terrain_of(layer: RasterLayer, band: str, heights: np.ndarray, unit: str | None = None) -> Terrain:
    if heights.size > MOST_FOR_TERRAIN:
        cause = f"{layer.name} has {heights.size:,} cells, and terrain is derived from up to {MOST_FOR_TERRAIN:,}."
        raise Refusal("too-large", cause, ["Clip or resample the raster."])
    _, scale = _height_unit(layer, band, unit)
    return Terrain(heights.reshape(layer.raster.shape) * scale, *layer.steps())
