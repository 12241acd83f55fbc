"""A layer: regions with a CRS, read from a file or a frame only as far as they are needed."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS
from pyproj.exceptions import CRSError

from ..files import DataFile, open_file
from ..geometry import planes
from ..geometry.antimeridian import cut_at_antimeridian
from ..overlap import Polygons
from ..refusal import Refusal
from .attribute_table import AttributeTable


class Layer(AttributeTable):
    """An attribute table with its shapes. A table is a layer without geometry."""

    is_at_hand = True
    """Whether the shapes are in this process, and not on a cluster or behind a crosswalk."""

    def __init__(self, name: str, origin: DataFile | pd.DataFrame) -> None:
        super().__init__(name, origin)
        self._planes: dict[CRS, Polygons] = {}
        self._given_crs: CRS | None = None
        self._repaired_before = np.empty(0, int)

    @classmethod
    def open(cls, path: str | Path) -> Layer:
        file = open_file(path)
        return cls(file.name, file)

    @cached_property
    def has_geometry(self) -> bool:
        if isinstance(self.origin, pd.DataFrame):
            return isinstance(self.origin, gpd.GeoDataFrame) and self.origin.active_geometry_name is not None
        return self.origin.has_geometry

    @property
    def geometry_name(self) -> object:
        return self.origin.active_geometry_name if isinstance(self.origin, gpd.GeoDataFrame) else "geometry"

    def frame(self) -> gpd.GeoDataFrame:
        """All rows and columns, as a copy to which results can be added."""
        frame = self.read_all()
        assert isinstance(frame, gpd.GeoDataFrame)
        vars(self).setdefault("geometry", frame.geometry)  # So the shapes are not read twice.
        return frame.set_crs(self._given_crs, allow_override=True) if self._given_crs else frame

    @cached_property
    def geometry(self) -> gpd.GeoSeries:
        """The shapes as they were given."""
        frame = self.origin if isinstance(self.origin, pd.DataFrame) else self.origin.read([])
        assert isinstance(frame, gpd.GeoDataFrame)
        return frame.geometry

    @cached_property
    def total_bounds(self) -> np.ndarray:
        return self.geometry.total_bounds

    @property
    def _own_crs(self) -> CRS | None:
        return self.geometry.crs

    def assume_crs(self, crs: object, *, override: bool) -> None:
        """Use this CRS if the layer has none that fits its coordinates or, with `override`, in any case."""
        try:
            given = CRS.from_user_input(crs)
        except CRSError as error:
            raise Refusal("bad-crs", f"{crs} is not a known CRS.", ["Give a code such as --crs EPSG:4326"]) from error
        if self.has_geometry and (override or self._crs_fault):
            self._given_crs = given
            self._forget("_crs_fault", "crs")

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    @property
    def _stated_crs(self) -> CRS | None:
        crs = self._given_crs or self._own_crs
        return None if crs is None or crs.name.startswith("Undefined") else crs.to_2d()

    @cached_property
    def _crs_fault(self) -> str | None:
        if (crs := self._stated_crs) is None:
            return "has no CRS"
        why = planes.contradiction(crs, self.total_bounds)
        return why and f"is said to be in {crs.name}, but {why}"

    @cached_property
    def crs(self) -> CRS | None:
        """None where there is none, or where the coordinates contradict it."""
        return None if self._crs_fault else self._stated_crs

    @property
    def is_measurable(self) -> bool:
        """Whether `area` is known."""
        return self.crs is not None

    def require_crs(self) -> CRS:
        if self.crs is None:
            degrees = (np.abs(self.total_bounds) <= [180, 90, 180, 90]).all()
            code = "EPSG:4326 (the coordinates look like longitude and latitude)" if degrees else "EPSG:CODE"
            cause = f"This needs areas or distances, and {self.name} {self._crs_fault}."
            raise Refusal("no-crs", cause, [f"Name its CRS: --crs {code}", f"For it alone: --crs {self.name}=CRS"])
        return self.crs

    @cached_property
    def is_regions(self) -> bool:
        dimensions = shapely.get_dimensions(self.geometry.to_numpy())
        return bool((dimensions == 2).any() or (dimensions < 0).all())

    @cached_property
    def polygons(self) -> Polygons:
        """The valid polygons in the layer's own CRS. A row that is no polygon has none."""
        return polygons_of(self.geometry.to_numpy(), self.crs)

    @property
    def has_area(self) -> np.ndarray:
        """Which rows have a polygon."""
        return self.polygons.areas > 0

    @property
    def repaired(self) -> np.ndarray:
        """The rows whose polygons were invalid, if the polygons have been needed."""
        if "polygons" not in vars(self):
            return np.empty(0, int)
        return np.union1d(self._repaired_before, self.polygons.repaired).astype(int)

    @cached_property
    def kept(self) -> np.ndarray:
        """The share of each region that is left after `cut_back_to`."""
        return np.ones(len(self))

    def cut_back_to(self, polygons: Polygons) -> None:
        """Go on with only these parts of the regions, and that share of their amounts."""
        before = self.polygons
        self.kept = np.divide(polygons.areas, before.areas, out=np.ones(len(self)), where=before.areas > 0)
        self.polygons, self._repaired_before, self._planes = polygons, before.repaired, {}
        self._forget("_km2_per_square_unit", "area")

    @cached_property
    def _km2_per_square_unit(self) -> np.ndarray | float | None:
        return planes.km2_per_square_unit(self.require_crs(), self.polygons.bounds)

    @property
    def plane(self) -> CRS:
        """A CRS in which shares of one region's area are true."""
        return planes.WORLD if self._km2_per_square_unit is None else self.require_crs()

    def is_distorted_in(self, plane: CRS) -> bool:
        """Whether areas on this plane are true only within each region, and not between regions."""
        return plane != planes.WORLD and isinstance(self._km2_per_square_unit, np.ndarray)

    def polygons_in(self, plane: CRS) -> Polygons:
        if plane == self.require_crs():
            return self.polygons
        if plane not in self._planes:
            self._planes[plane] = self._reprojected(plane)
        return self._planes[plane]

    def _reprojected(self, plane: CRS) -> Polygons:
        return Polygons(planes.reproject(self.polygons.shapes, self.require_crs(), plane))

    @cached_property
    def area(self) -> np.ndarray:
        """Each region's true area in km²."""
        scale = self._km2_per_square_unit
        return self.polygons_in(self.plane).areas * (1e-6 if scale is None else scale)

    @property
    def extent(self) -> np.ndarray:
        """Areas to compare regions by: true where there is a CRS, else planar."""
        return self.area if self.crs else self.polygons.areas


def polygons_of(shapes: np.ndarray, crs: CRS | None, suspects: np.ndarray | None = None) -> Polygons:
    """The valid polygons among shapes of any kind."""
    shapes = shapes.copy()
    for row in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        parts = shapely.get_parts(shapely.get_parts(shapes[row]))
        shapes[row] = shapely.MultiPolygon([part for part in parts if part.geom_type == "Polygon"])
    shapes[shapely.get_dimensions(shapes) < 2] = None
    if crs and (period := planes.period(crs)):
        shapes = cut_at_antimeridian(shapes, period)
    return Polygons(shapes, suspects)


def common_plane(first: Layer, *others: Layer) -> CRS:
    """The first layer's plane, unless the others lie too far round the earth to be drawn on it."""
    plane = first.plane
    for other in others:
        if (crs := other.require_crs()) == plane:
            continue
        if not (planes.on_earth(plane) and planes.on_earth(crs)):
            cause = f"{first.name} and {other.name} cannot be laid over each other: one has a local CRS."
            raise Refusal("no-crs", cause, ["Name its true CRS: --crs LAYER=EPSG:CODE"])
        here, there = (
            planes.transformer(layer.require_crs(), planes.LONLAT).transform_bounds(*layer.total_bounds.tolist())
            for layer in (first, other)
        )
        if planes.period(plane) or not (np.abs(np.subtract(here, there)) < 20).all():
            return planes.WORLD
    return plane
