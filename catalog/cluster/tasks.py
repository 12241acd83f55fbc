"""What a worker does: make a part's polygons as one process would, and call the planner's own function on them."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from ..data.layers import polygons_of
from ..geometry import planes
from ..overlap import Polygons, effort
from .parts import Selection


@dataclass(frozen=True, eq=False)
class Stored:
    """Polygons that the worker reads and repairs. Once they have been surveyed, only the `suspects` are checked."""

    origin: Selection | Stored
    """Rows of a file, or those rows in the layer's own CRS, to be put on `plane`."""
    crs: CRS | None
    plane: CRS | None
    suspects: np.ndarray | None

    def polygons(self) -> Polygons:
        importlib.import_module("..jit", effort.__name__)  # One part may not pay for starting the kernel; many do.
        if isinstance(self.origin, Selection):
            return polygons_of(self.origin.shapes(), self.crs, self.suspects)
        assert self.crs and self.plane
        return Polygons(planes.reproject(self.origin.polygons().shapes, self.crs, self.plane), self.suspects)


@dataclass(frozen=True, eq=False)
class Sent:
    """Valid polygons that travel with the task."""

    wkb: np.ndarray

    def polygons(self) -> Polygons:
        return Polygons(shapely.from_wkb(self.wkb), suspects=np.empty(0, int))


def bounds_and_dimension(selection: Selection) -> tuple[np.ndarray, int]:
    """The total bounds of the shapes as they were given, and their highest dimension."""
    shapes = selection.shapes()
    return gpd.array.GeometryArray(shapes).total_bounds, shapely.get_dimensions(shapes).max(initial=-1)


def survey(part: Stored) -> tuple[np.ndarray, ...]:
    """For each row its area, bounds and points, and whether it was repaired."""
    polygons = part.polygons()
    return polygons.areas, polygons.bounds, polygons.sizes, np.isin(np.arange(len(polygons)), polygons.repaired)


def on_shapes(job: tuple[Callable[..., Any], Stored, list[np.ndarray], list[np.ndarray]]) -> Any:
    function, part, rows, along = job
    shapes = part.polygons().shapes
    return function(*(shapes[some] for some in rows), *along)


def on_polygons(job: tuple[Callable[..., effort.Table], list[Stored | Sent]]) -> effort.Table:
    function, parts = job
    return function(*(part.polygons() for part in parts))
