"""A band of a raster, or the terrain that is derived from it, as a field."""

from __future__ import annotations

import numpy as np

from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.quantities import Applied, Quantity
from ...catalog.refusal import Refusal
from ..prediction.terrain import DERIVATIVES, Terrain
from .plane import Plane, Within
from .sources import Source, no_overlap
from .stations import stations_of
from .terms import Surface

MOST_FOR_TERRAIN = 25_000_000
_METRES_IN = {
    **dict.fromkeys(("m", "metre", "meter", "metres", "meters"), 1),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **{"us survey foot": 0.3048006, "cm": 0.01, "dm": 0.1},
}


class Pixels(Source):
    is_estimate = False

    def __init__(self, goal: Quantity, layer: RasterLayer, target: Layer, within: Within) -> None:
        self.layer, self._cells, self._goal, self._band = layer, layer, goal, goal.columns()[0]
        self._derivative = goal.function if isinstance(goal, Applied) else None
        plane = Plane(layer, layer.total_bounds.reshape(2, 2))
        stations = stations_of(target, plane, pixel_size(layer, plane), most=250_000)
        xy = plane.into(stations.xy, layer)
        kept = ~np.isnan(layer.raster.sample(self._band.name, xy)) & within(stations.xy, plane)
        self.stations, self._pixels = stations.where(kept), layer.raster.pixels(xy[kept])
        if not kept.any():
            raise no_overlap(layer, target)
        if self._derivative == "aspect" and stations.are_nodes:
            fixes = ["Ask for northness and eastness, or ask on points or on the raster's own cells."]
            raise Refusal("meaningless", "Aspect is an angle, and has no plain mean over a region.", fixes)

    @property
    def surfaces(self) -> list[Surface]:
        return [Surface("terrain" if self._derivative else "pixels", self._goal)]

    def field(self, surface: Surface, values: np.ndarray) -> np.ndarray:
        if self._derivative:
            values = DERIVATIVES[self._derivative](terrain_of(self._cells, self._band.name, values, self._band.unit))
        return values.reshape(self._cells.raster.shape)[self._pixels]

    def how_made(self, surface: Surface) -> list[str]:
        cells = f"the cells of {self.layer.name}"
        if not self._derivative:
            return [f"Values of {self._band.name} were read from {cells}."]
        return [f"The {self._derivative.replace('_', ' ')} was derived from the heights {self._band.name} in {cells}."]

    def notes(self) -> list[str]:
        band = self._band.name
        unit, metres = _height_unit(self._cells, band, self._band.unit)
        if not self._derivative or metres == 1:
            return []
        return [f"The unit of {band} is taken to be {unit}. If it is not: --declare '{band}=intensive in m'"]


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
