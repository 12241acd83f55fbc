"""Shapes on a plane that is fit to draw, and their outlines as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from ...catalog.data.layers import Layer
from ...catalog.geometry import planes
from ...catalog.refusal import Refusal

EQUAL_EARTH = CRS.from_epsg(8857)
_WIDEST_WITH_SCALE_KM = 6000
_WIDEST_LOCAL = 80
"""Degrees from the middle. Layers that reach further are drawn as a map of the world."""


@dataclass(frozen=True, eq=False)
class Projected:
    """One shape for each row, or None. All are polygons, all lines or all points."""

    shapes: np.ndarray
    crs: CRS | None

    @cached_property
    def dimension(self) -> int:
        return int(shapely.get_dimensions(self.shapes).max())

    @cached_property
    def bounds(self) -> np.ndarray:
        return shapely.total_bounds(self.shapes)

    @cached_property
    def anchors(self) -> np.ndarray:
        """A point inside each shape, or NaN."""
        return shapely.bounds(shapely.point_on_surface(self.shapes))[:, :2]

    def outlines(self, tolerance: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The vertices of all rings or lines, the ring of each vertex, and the row of each ring. Holes wind backward.

        Detail under the tolerance is dropped, but a small shape keeps its form.
        """
        left, bottom, right, top = shapely.bounds(self.shapes).T
        own = np.nan_to_num(np.minimum(right - left, top - bottom) / 25)
        simple = shapely.simplify(self.shapes, np.minimum(own, tolerance), preserve_topology=False)
        simple = np.where(shapely.is_empty(simple), self.shapes, simple)
        parts, rows = shapely.get_parts(shapely.orient_polygons(simple), return_index=True)
        if self.dimension == 2:
            parts, owners = shapely.get_rings(parts, return_index=True)
            rows = rows[owners]
        return *shapely.get_coordinates(parts, return_index=True), rows


def project(geometry: gpd.GeoSeries, like: Projected | None = None) -> Projected:
    """A projected layer is drawn as it is; lon/lat and Mercator get an equal-area plane. `like` lends its plane."""
    layer = Layer("the map", gpd.GeoDataFrame(geometry=geometry.to_numpy(), crs=geometry.crs))
    shapes = layer.polygons.shapes if layer.is_regions else geometry.to_numpy()
    shapes = shapely.force_2d(shapes)
    shapes[shapely.is_empty(shapes)] = None
    dimensions = shapely.get_dimensions(shapes)
    if not (dimensions >= 0).any():
        raise Refusal("nothing-to-draw", "No row has a shape, so there is nothing to draw.")
    shapes[dimensions < dimensions.max()] = None
    if (crs := layer.crs) is None or not planes.on_earth(crs):
        return Projected(shapes, crs)
    plane = like.crs if like and like.crs and planes.on_earth(like.crs) else _plane(crs, shapes)
    shapes = planes.reproject(shapes, crs, plane)
    shapes[~np.isfinite(shapely.bounds(shapes)).all(axis=1)] = None
    return Projected(shapes, plane)


def _plane(crs: CRS, shapes: np.ndarray) -> CRS:
    if planes.period(crs) is None:
        return crs
    boxes = shapely.bounds(shapely.get_parts(shapes))
    x, y = (np.linspace(boxes[:, at], boxes[:, at + 2], 5).ravel() for at in (0, 1))
    lon, lat = np.radians(planes.transformer(crs, planes.LONLAT).transform(x, y))
    places = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    east, north, up = middle = places.min(axis=1) + places.max(axis=1)
    if (middle @ places).min() <= np.linalg.norm(middle) * np.cos(np.radians(_WIDEST_LOCAL)):
        return EQUAL_EARTH
    lon_0, lat_0 = np.degrees([np.arctan2(north, east), np.arctan2(up, np.hypot(east, north))]).round(6).tolist()
    return CRS.from_dict({"proj": "laea", "lon_0": lon_0, "lat_0": lat_0, "datum": "WGS84"})


def frame_of(projections: Sequence[Projected]) -> np.ndarray:
    """Bounds that hold all these shapes with a margin, and are neither a point nor a thin strip."""
    bounds = np.array([projected.bounds for projected in projections])
    low, high = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)
    longest = (high - low).max() or 1000.0
    half = np.maximum(high - low, longest / 6) / 2 + longest * 0.035
    return np.concatenate([(low + high) / 2 - half, (low + high) / 2 + half])


def km_per_unit(crs: CRS | None, frame: np.ndarray) -> float | None:
    """The scale in the middle of a map, unless the map is too wide to have one scale."""
    if crs is None or crs == EQUAL_EARTH:
        return None
    x, y = (frame[:2, None] + frame[2:, None]) / 2
    scale = float(np.sqrt(planes.area_scale(crs, x, y)[0]))
    return scale if scale * (frame[2:] - frame[:2]).max() < _WIDEST_WITH_SCALE_KM else None
