"""The target `buffer:FILE:500m`: the ground within a true distance of each feature."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from ..data.layers import Layer
from ..geometry import planes
from ..geometry.batches import per_row
from ..refusal import Refusal

_FARTHEST_METRES = 1_000_000
_QUARTER_SEGMENTS = 24
"""Enough that a circle keeps 99.9% of its area."""


def buffers(name: str, features: Layer, metres: float) -> Layer:
    if metres > _FARTHEST_METRES:
        raise Refusal(
            "too-large", f"A buffer may reach {_FARTHEST_METRES / 1000:,.0f} km, not {metres / 1000:,.0f} km."
        )
    frame, crs = features.frame(), features.require_crs()
    shapes = frame.geometry.to_numpy().copy()
    regions = shapely.get_dimensions(shapes) == 2
    shapes[regions] = per_row(features.polygons, np.asarray, np.flatnonzero(regions))
    reach = metres / planes.metres_per_unit(crs)
    if planes.keeps_distances(crs, frame.total_bounds + reach * np.array([-1, -1, 1, 1])):
        shapes = shapely.buffer(shapes, reach, quad_segs=_QUARTER_SEGMENTS)
    else:
        shapes = _on_local_planes(shapes, crs, metres)
    frame[frame.geometry.name] = gpd.GeoSeries(shapes, index=frame.index, crs=frame.crs)
    return Layer(name, frame)


def _on_local_planes(shapes: np.ndarray, crs: CRS, metres: float) -> np.ndarray:
    """Buffer the features of each 5° tile on a plane that keeps distances around that tile."""
    rows = np.flatnonzero(shapely.get_num_coordinates(shapes) > 0)
    places = planes.lonlat_centres(crs, shapely.bounds(shapely.point_on_surface(shapes[rows])))
    centres, tile = np.unique(5 * np.round(np.column_stack(places) / 5), axis=0, return_inverse=True)
    for number, (lon, lat) in enumerate(centres):
        local, these = CRS(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84 +units=m"), rows[tile == number]
        grown = shapely.buffer(planes.reproject(shapes[these], crs, local), metres, quad_segs=_QUARTER_SEGMENTS)
        shapes[these] = planes.reproject(grown, local, crs)
    return shapes
