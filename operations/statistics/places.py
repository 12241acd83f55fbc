"""The centres of regions, and who is nearest to whom. Neither depends on the CRS or on the order of the rows."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import shapely
from pyproj import CRS

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.geometry import planes
from ...catalog.geometry.batches import per_row
from ...catalog.refusal import Refusal

if TYPE_CHECKING:
    from scipy.spatial import KDTree

GEOCENTRIC = "EPSG:4978"
MOST_TIES = 12
"""How many more than the nearest k are looked up, to find those that tie with the last."""
_EARTH_KM = 6371.0
_ON_GRID, _OFF_GRID = 1.01, 1 + 1e-6
_SAMPLE, _BATCH = 500, 50_000
_OBLIQUE = np.sqrt([2.0, 3.0, 5.0])
"""A direction along which no rows of a grid line up."""


class Places:
    """Points in km: three coordinates from the earth's centre, or two on a plane."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    def straight(self, km: np.ndarray | float) -> np.ndarray:
        """The straight line between two points that lie this far apart over the ground."""
        km = np.asarray(km, float)
        if self.points.shape[1] == 2:
            return km
        return np.where(km < np.pi * _EARTH_KM, 2 * _EARTH_KM * np.sin(km / 2 / _EARTH_KM), np.inf)

    def over_ground(self, straight: np.ndarray | float) -> np.ndarray:
        km = np.asarray(straight, float)
        return km if self.points.shape[1] == 2 else 2 * _EARTH_KM * np.arcsin(np.minimum(km / 2 / _EARTH_KM, 1))

    @cached_property
    def tree(self) -> KDTree:
        from scipy.spatial import KDTree

        return KDTree(self.points, balanced_tree=False, compact_nodes=False)

    @property
    def _sample(self) -> np.ndarray:
        return self.points[:: len(self.points) // _SAMPLE + 1]

    @cached_property
    def tolerance(self) -> float:
        """Distances within this ratio are equal. A grid is regular only on its own plane, so there it is 1%."""
        spacing = self.distances_to_nearest(self._sample)
        usual = np.median(spacing)
        is_grid = np.mean((usual / _ON_GRID < spacing) & (spacing < usual * _ON_GRID)) > 1 / 3
        return _ON_GRID if is_grid else _OFF_GRID

    def distances_to_nearest(self, own: np.ndarray) -> np.ndarray:
        """From each of some of these points to the nearest other one."""
        return np.asarray(self.tree.query(own, 2)[0])[:, 1]

    def reach(self, km: float) -> float:
        """The longest straight line that counts as within this distance."""
        return float(self.straight(km)) * self.tolerance

    def mean_count(self, reach: float) -> float:
        """About how many points lie within reach of each, itself included."""
        return float(self.tree.query_ball_point(self._sample, reach, return_length=True).mean())

    def nearest(self, points: np.ndarray, count: int, tolerance: float) -> np.ndarray:
        """For each of `points`, the rows of the `count` nearest, from near to far. Of equals, the first row wins."""
        distance, rows = self.tree.query(points, min(count + MOST_TIES, len(self.points)), workers=-1)
        ring = np.cumsum(distance > np.roll(distance, 1, axis=1) * tolerance, axis=1)
        return np.sort(ring * len(self.points) + rows, axis=1)[:, :count] % len(self.points)


def sort_key(points: np.ndarray) -> np.ndarray:
    """Numbers by which to put points in an order that their place alone decides."""
    return (points * _OBLIQUE[: points.shape[1]]).sum(axis=1)


def shapes_of(layer: Layer) -> np.ndarray:
    """Valid polygons, or else the points or lines as they are. A row without a shape has None."""
    if not layer.has_geometry:
        cause = f"This needs to know where regions lie, and {layer.name} is a table."
        raise Refusal("no-geometry", cause, ["Add their boundaries: --from FILE"])
    rows = np.arange(len(layer))
    shapes = (per_row(layer.polygons, np.asarray, rows) if layer.is_regions else layer.geometry.to_numpy()).copy()
    shapes[shapely.is_empty(shapes)] = None
    return shapes


@remembered
def centres_of(layer: Layer) -> np.ndarray:
    """The points of `Places`, on the globe wherever the CRS allows. A row without a shape has NaN."""
    shapes, crs = shapes_of(layer), layer.crs
    if crs and is_terrestrial(crs):
        return centres_on_globe(shapes, crs)
    return centres_on_plane(shapes, crs)


def is_terrestrial(crs: CRS) -> bool:
    """False for a local plane, and for other planets."""
    return crs.ellipsoid is not None and abs(crs.ellipsoid.semi_major_metre / 1000 - _EARTH_KM) < 50


def centres_on_plane(shapes: np.ndarray, crs: CRS | None) -> np.ndarray:
    return shapely.bounds(shapely.centroid(shapes))[:, :2] * (planes.metres_per_unit(crs) / 1000 if crs else 1)


def centres_on_globe(shapes: np.ndarray, crs: CRS) -> np.ndarray:
    """Each centroid is taken on the plane that touches the earth at its shape, as every CRS would give another."""
    centres, present = np.full((len(shapes), 3), np.nan), np.flatnonzero(~shapely.is_missing(shapes))
    for rows in np.split(present, range(_BATCH, len(present), _BATCH)):
        centres[rows] = _centroids(shapes[rows], crs)
    return centres


def _centroids(shapes: np.ndarray, crs: CRS) -> np.ndarray:
    xy, shape = shapely.get_coordinates(shapes, return_index=True)
    vertices = to_globe(xy, crs)
    middle = np.column_stack([np.bincount(shape, axis) for axis in vertices.T]) / np.bincount(shape)[:, None]
    longitude = np.arctan2(middle[:, 1], middle[:, 0])
    east = np.column_stack([-np.sin(longitude), np.cos(longitude), np.zeros(len(middle))])
    north = np.cross(middle / np.linalg.norm(middle, axis=1, keepdims=True), east)
    local = np.column_stack([np.einsum("ij,ij->i", vertices, axis[shape]) for axis in (east, north)])
    x, y = centres_on_plane(shapely.set_coordinates(shapes.copy(), local), None).T
    centres = middle + x[:, None] * east + y[:, None] * north
    radius = np.bincount(shape, np.linalg.norm(vertices, axis=1)) / np.bincount(shape)
    return centres * (radius / np.linalg.norm(centres, axis=1))[:, None]


def to_globe(xy: np.ndarray, crs: CRS) -> np.ndarray:
    lon, lat = planes.transformer(crs, planes.LONLAT).transform(*xy.T)
    to_space = planes.transformer(planes.LONLAT, CRS(GEOCENTRIC))
    return np.column_stack(to_space.transform(lon, lat, np.zeros(len(xy)))) / 1000
