"""Layers of points, tables whose coordinate columns make them one, and which regions hold which points."""

from __future__ import annotations

import re
from functools import cached_property

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from ..caching import remembered
from ..files import Join
from ..files.datafile import with_geometry
from ..geometry import planes
from ..refusal import Refusal
from .grids import RasterFile, RasterLayer
from .layers import Layer

_AFFIX = (
    r"(?:coord(?:inate)?s?|point|pt|loc|pos|utm|rd|gps|geo|map|grid|site|centroid|decimal|intpt|wgs(?:84)?|dd|deg|m)"
)
_DEGREES = ("longitude|long|lon|lng", "latitude|lat")
_PLANAR = ("x|easting|east", "y|northing|north")
_NUDGE = np.array([1, 0.618]) * 1e-4
"""Metres. A point on a border belongs to the region on this side of it."""


def located(layer: Layer) -> Layer:
    """A raster as its cells, and a table with coordinate columns as points. Any other layer is as it was."""
    if isinstance(layer.origin, RasterFile):
        return RasterLayer(layer.name, layer.origin)
    if layer.has_geometry or not (_pair(layer.columns, _DEGREES) or _pair(layer.columns, _PLANAR)):
        return layer
    return PointTable(layer.name, layer.origin)


def _pair(columns: list[str], words: tuple[str, str]) -> list[str] | None:
    """Two columns that differ only in these words, such as `point_x` and `point_y`."""
    x, y = (
        {
            found.groups(): name
            for name in reversed(columns)
            if (found := re.fullmatch(f"({_AFFIX}*)(?:{word})({_AFFIX}*)", re.sub(r"[\W_]", "", name).lower()))
        }
        for word in words
    )
    return next(([x[key], y[key]] for key in sorted(x.keys() & y.keys(), key=lambda key: (len(str(key)), key))), None)


class PointTable(Layer):
    """Longitude and latitude are taken as WGS 84. With both pairs of columns, x and y serve once they have a CRS."""

    has_geometry = True  # pyright: ignore[reportAssignmentType]
    is_regions = False  # pyright: ignore[reportAssignmentType]

    @property
    def coordinate_columns(self) -> list[str]:
        return [*(_pair(self.columns, _DEGREES) or ()), *(_pair(self.columns, _PLANAR) or ())]

    @cached_property
    def naming_column(self) -> str | None:
        name = super().naming_column
        return None if name in self.coordinate_columns else name

    @cached_property
    def geometry(self) -> gpd.GeoSeries:
        names, given = self.coordinate_columns, self._given_crs
        in_degrees = bool(_pair(self.columns, _DEGREES)) and not (given and not given.is_geographic and names[2:])
        xy = np.column_stack([self.numbers(name).values for name in (names[:2] if in_degrees else names[-2:])])
        placed = np.asarray(np.isfinite(xy).all(axis=1))
        placed[placed] = ~_is_sum_of_places(xy[placed])
        if _is_stray_zero(xy[placed]):
            placed &= xy.any(axis=1)
        return gpd.GeoSeries(np.where(placed, shapely.points(xy), None), crs=planes.LONLAT if in_degrees else None)  # pyright: ignore

    def assume_crs(self, crs: object, *, override: bool) -> None:
        super().assume_crs(crs, override=override)
        self._forget("geometry", "total_bounds", "_answers")

    def frame(self) -> gpd.GeoDataFrame:
        table = self.read_all()
        frame = with_geometry(table.reset_index(drop=True), self.geometry.to_numpy(), self.crs).set_axis(table.index)
        assert isinstance(frame, gpd.GeoDataFrame)
        return frame

    def describes(self, regions: Layer, join: Join) -> bool:
        """Whether the rows are about the regions that a key matches them to, as with a table of centroids.

        They are if most lie at those regions or, where the coordinates cannot tell, if nearly all rows match.
        """
        rows = np.flatnonzero(join.rows >= 0)
        try:
            xy = coordinates(self)[join.rows[rows]]
            xy = moved(xy, self.crs, regions.crs) if self.crs and regions.crs else xy
        except Refusal:
            return True

        def near(bounds: np.ndarray) -> np.ndarray:
            low, high = bounds[..., :2], bounds[..., 2:]
            return np.asarray((np.abs(xy - (low + high) / 2) <= 0.6 * (high - low)).all(axis=1))

        if not (among := near(regions.total_bounds)).any():
            return join.matched > 0.9
        return bool(near(shapely.bounds(regions.geometry.to_numpy()[rows]))[among].mean() > 0.75)


def is_total(values: np.ndarray) -> np.ndarray:
    """The entries that are the sum of three or more others, all of one sign, as a spreadsheet's last row is."""
    known = np.nan_to_num(values)
    if np.count_nonzero(known) < 4 or known.min() < 0 < known.max():
        return np.zeros(len(values), bool)
    return np.isclose(2 * known, known.sum(), rtol=1e-4)


def _is_sum_of_places(xy: np.ndarray) -> np.ndarray:
    """A row of totals sums the coordinates too, which puts it far beyond all places."""
    is_sum = is_total(xy[:, 0]) & is_total(xy[:, 1])
    return is_sum & (np.abs(xy) > 2 * np.abs(xy[~is_sum]).max(axis=0, initial=0)).all(axis=1)


def _is_stray_zero(xy: np.ndarray) -> bool:
    """Whether (0, 0) lies far from all other places, where it stands for a place that is not known."""
    others = xy[xy.any(axis=1)]
    return len(others) > 2 and np.abs(others).min(axis=0).max() > 2 * np.ptp(others, axis=0).max()


@remembered
def holds_points(layer: Layer) -> bool:
    """Whether each row is one point, or has no place."""
    if isinstance(layer, PointTable):
        return True
    if not (layer.has_geometry and layer.is_at_hand) or layer.is_regions:
        return False
    return bool((shapely.get_num_coordinates(layer.geometry.to_numpy()) <= 1).all())


@remembered
def coordinates(layer: Layer) -> np.ndarray:
    """The x and y of a layer of points, NaN for a row with no place."""
    return shapely.bounds(layer.geometry.to_numpy())[:, :2]


def moved(xy: np.ndarray, start: CRS, end: CRS) -> np.ndarray:
    if start == end:
        return xy
    if not (planes.on_earth(start) and planes.on_earth(end)):
        cause = f"{start.name} and {end.name} cannot be laid over each other: one is a local CRS."
        raise Refusal("no-crs", cause, ["Name the true CRS: --crs LAYER=EPSG:CODE"])
    there = np.column_stack(planes.transformer(start, end).transform(*xy.T))
    return np.where(np.isfinite(there), there, np.nan)


def containing(regions: Layer, xy: np.ndarray, crs: CRS) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a place and a region that holds it, by place. A place on a border counts on one side of it."""
    own = regions.require_crs()
    xy, shapes = moved(xy, crs, own).copy(), regions.polygons.shapes
    if turn := planes.period(own):
        west, _, east, _ = shapely.total_bounds(shapes)
        xy[:, 0] = np.where((xy[:, 0] < west) | (xy[:, 0] > east), (xy[:, 0] - west) % turn + west, xy[:, 0])
    placed = np.flatnonzero(np.isfinite(xy).all(axis=1))
    row, place = shapely.STRtree(np.asarray(shapely.points(xy[placed]))).query(shapes, predicate="intersects")
    order = np.lexsort([row, place])
    row, place = row[order], placed[place[order]]
    keep = np.bincount(place, minlength=len(xy))[place] == 1
    nudged = xy[place[~keep]] + _NUDGE / planes.metres_per_unit(own)
    keep[~keep] = shapely.contains_xy(shapes[row[~keep]], nudged[:, 0], nudged[:, 1])
    keep |= (np.bincount(place, keep, len(xy)) == 0)[place] & (np.diff(place, prepend=-1) > 0)
    return place[keep], row[keep]
