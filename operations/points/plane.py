"""The plane on which distances between points are measured."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import shapely
from pyproj import CRS

from ...catalog.data.layers import Layer
from ...catalog.data.points import coordinates, moved
from ...catalog.geometry import planes
from ...catalog.refusal import Refusal

_TRUE_WITHIN = 1_200_000
"""Metres from the centre of an equal-area plane, within which its distances are true to 0.5%."""


class Plane:
    """Metres in a layer's own CRS if they are true there, and else on an equal-area plane centred on some places."""

    def __init__(self, layer: Layer, places: np.ndarray) -> None:
        self.crs = own = layer.require_crs()
        places = places[np.isfinite(places).all(axis=1)]
        if not len(places):
            raise Refusal("no-places", f"No row of {layer.name} has a place.", ["Check its coordinates."])
        is_true = planes.keeps_distances(own, np.r_[places.min(axis=0), places.max(axis=0)])
        if not is_true:
            lon, lat = np.radians(moved(places, own, planes.LONLAT)).T
            around, up = np.nanmean(np.cos(lat) * np.exp(1j * lon)), np.nanmean(np.sin(lat))
            centre = f"+lon_0={np.angle(around, deg=True):.2f} +lat_0={np.degrees(np.arctan2(up, abs(around))):.2f}"
            self.crs = CRS(f"+proj=laea {centre} +datum=WGS84 +units=m")
            is_true = np.nanmax(np.hypot(*moved(places, own, self.crs).T)) < _TRUE_WITHIN
        self.scale = planes.metres_per_unit(self.crs)
        too_wide = f"{layer.name} is too wide for any plane: distances in it are off by over 0.5%."
        self.notes = [] if is_true else [too_wide]

    def of(self, xy: np.ndarray, layer: Layer) -> np.ndarray:
        return moved(xy, layer.require_crs(), self.crs) * self.scale

    def into(self, xy: np.ndarray, layer: Layer) -> np.ndarray:
        return moved(xy / self.scale, self.crs, layer.require_crs())

    def shapes(self, regions: Layer) -> np.ndarray:
        moved(np.zeros((1, 2)), regions.require_crs(), self.crs)  # Refuses a local CRS.
        return shapely.transform(regions.polygons_in(self.crs).shapes, lambda xy: xy * self.scale)


Within = Callable[[np.ndarray, Plane], np.ndarray]
"""Which places on a plane lie on the ground where the other operands of an expression are known."""


def on_plane(points: Layer) -> tuple[Plane, np.ndarray]:
    """The plane of a layer of points, and each row's place on it, or NaN."""
    plane = Plane(points, coordinates(points))
    return plane, plane.of(coordinates(points), points)
