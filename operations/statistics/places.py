"""The centres of regions, as points between which straight lines tell true distances."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from pyproj import CRS

from ...catalog.geometry import planes
from ...catalog.geometry.batches import per_row
from ...catalog.layers import Layer
from ...catalog.refusal import Refusal

_EARTH_KM = 6371.0
_GEOCENTRIC = 4978


@dataclass(frozen=True, eq=False)
class Places:
    points: np.ndarray
    """In km: on a plane where the layer's CRS keeps distances, and else in space, from the earth's centre."""

    def straight(self, km: np.ndarray | float) -> np.ndarray:
        """The straight line between two points that lie this far apart over the ground."""
        km = np.asarray(km, float)
        if self.points.shape[1] == 2:
            return km
        return np.where(km < np.pi * _EARTH_KM, 2 * _EARTH_KM * np.sin(km / 2 / _EARTH_KM), np.inf)

    def over_ground(self, straight: np.ndarray | float) -> np.ndarray:
        km = np.asarray(straight, float)
        return km if self.points.shape[1] == 2 else 2 * _EARTH_KM * np.arcsin(np.minimum(km / 2 / _EARTH_KM, 1))


def shapes_of(layer: Layer) -> np.ndarray:
    """Valid polygons, or else the points or lines as they are. A row without a shape has None."""
    if not layer.has_geometry:
        cause = f"This needs to know where regions lie, and {layer.name} is a table."
        raise Refusal("no-geometry", cause, ["Add their boundaries: --from FILE"])
    rows = np.arange(len(layer))
    shapes = per_row(layer.polygons, np.asarray, rows) if layer.is_regions else layer.geometry.to_numpy()
    return np.where(shapely.is_empty(shapes), None, shapes)  # pyright: ignore


def places_of(shapes: np.ndarray, crs: CRS) -> Places:
    centres, bounds = shapely.centroid(shapes), shapely.bounds(shapes)
    if period := planes.period(crs):  # The centroid of a region that the antimeridian cuts is half the world away.
        cut = bounds[:, 2] - bounds[:, 0] > period / 2
        centres[cut] = shapely.point_on_surface(shapes[cut])
    xy = shapely.get_coordinates(centres)
    if planes.keeps_distances(crs, shapely.total_bounds(shapes)):
        return Places(xy * planes.metres_per_unit(crs) / 1000)
    lon, lat = planes.transformer(crs, planes.LONLAT).transform(*xy.T)
    in_space = planes.transformer(planes.LONLAT, CRS.from_epsg(_GEOCENTRIC)).transform(lon, lat, np.zeros(len(xy)))
    return Places(np.column_stack(in_space) / 1000)
