"""A layer on a cluster. This process holds its attributes and a few numbers for each region, and none of its shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from ..data.layers import Layer
from ..files.parquet import ParquetFile
from ..geometry.batches import Batch, Scattered, near
from ..overlap import Polygons
from ..overlap.effort import Table
from ..refusal import Refusal, listed
from . import tasks
from .connection import Cluster
from .parts import PART_BYTES, Parts

_POINTS_A_TASK = PART_BYTES // 16


def scatter(layers: list[Layer], scheduler: Any) -> list[Layer]:
    """The layers, with the geometry of those in GeoParquet left to the cluster."""
    files = [layer.file if isinstance(layer.file, ParquetFile) and layer.has_geometry else None for layer in layers]
    if not any(files):
        cause = f"A cluster reads its sources from GeoParquet, and none of {listed(each.name for each in layers)} is."
        fixes = ["Write the largest as a .parquet file or a folder of them named NAME.parquet.", "Or drop --scheduler."]
        raise Refusal("not-geoparquet", cause, fixes)
    cluster = Cluster(scheduler)
    return [
        ClusterLayer(layer.name, file, cluster) if file and file.rows else layer
        for layer, file in zip(layers, files, strict=True)
    ]


class ClusterLayer(Layer):
    is_at_hand = False

    def __init__(self, name: str, file: ParquetFile, cluster: Cluster) -> None:
        super().__init__(name, file)
        self.cluster, self.parts, self._file_crs = cluster, Parts(file, cluster.threads), file.crs

    def over_parts(self, title: str, work: Callable[[Any], Any], job: Callable[[np.ndarray], Any]) -> list[Any]:
        """Each of `work`'s results, for all parts in turn."""
        jobs = [partial(job, rows) for rows in self.parts.divide(np.arange(len(self)))]
        return list(zip(*self.cluster.map(f"{title} {self.name}", work, jobs), strict=True))

    @cached_property
    def _bounds_and_dimensions(self) -> list[Any]:
        return self.over_parts("Reading", tasks.bounds_and_dimension, self.parts.select)

    @cached_property
    def total_bounds(self) -> np.ndarray:
        bounds = np.array(self._bounds_and_dimensions[0])
        return np.r_[np.fmin.reduce(bounds[:, :2]), np.fmax.reduce(bounds[:, 2:])]

    @cached_property
    def is_regions(self) -> bool:
        return max(self._bounds_and_dimensions[1]) in (-1, 2)

    @property
    def _own_crs(self) -> CRS | None:
        return self._file_crs

    @cached_property
    def geometry(self) -> gpd.GeoSeries:
        if self.is_regions:
            raise _needs_all_shapes(self)
        return super().geometry

    @cached_property
    def polygons(self) -> ClusterPolygons:  # pyright: ignore[reportIncompatibleVariableOverride]
        return ClusterPolygons(self)

    def _reprojected(self, plane: CRS) -> Polygons:
        return ClusterPolygons(self, plane)


class ClusterPolygons(Scattered):
    def __init__(self, layer: ClusterLayer, plane: CRS | None = None) -> None:
        self._layer, self._plane, self._blocks = layer, plane, None
        self._was_invalid: np.ndarray | None = None
        surveyed = map(np.concatenate, layer.over_parts("Checking", tasks.survey, self._stored))
        self.areas, self.bounds, self.sizes, was_invalid = surveyed
        self._was_invalid, self.repaired = was_invalid, np.flatnonzero(was_invalid)

    def __len__(self) -> int:
        return len(self._layer)

    @property
    def shapes(self) -> np.ndarray:  # pyright: ignore[reportIncompatibleVariableOverride]
        raise _needs_all_shapes(self._layer)

    def _stored(self, rows: np.ndarray) -> tasks.Stored:
        layer = self._layer
        origin = layer.parts.select(rows) if self._plane is None else layer.polygons._stored(rows)
        suspects = None if self._was_invalid is None else np.flatnonzero(self._was_invalid[rows])
        return tasks.Stored(origin, layer.crs, self._plane, suspects)

    def in_batches(self, function: Callable[..., Any], rows: Sequence[np.ndarray], *along: np.ndarray) -> list[Batch]:
        if not len(rows[0]):
            return [(rows[0], function(*(np.empty(0, object) for _ in rows), *along))]

        def job(places: np.ndarray) -> Any:
            read = np.unique(np.concatenate([some[places] for some in rows]))
            within = [np.searchsorted(read, some[places]) for some in rows]
            return function, self._stored(read), within, [values[places] for values in along]

        batches = self._layer.parts.divide(rows[0])
        jobs = [partial(job, places) for places in batches]
        results = self._layer.cluster.map(f"Measuring {self._layer.name}", tasks.on_shapes, jobs)
        return list(zip(batches, results, strict=True))

    def across(self, function: Callable[..., Table], layers: Sequence[Polygons]) -> Table:
        """Each part meets only the polygons of the other layers that are near it, a bounded number at a time."""
        present, meetings = np.flatnonzero(self.areas > 0), []
        lead = next(at for at, layer in enumerate(layers) if layer is self)
        for places in self._layer.parts.divide(present):
            own = present[places]
            sides = [[own] if at == lead else _nearby(layer, self.bounds[own]) for at, layer in enumerate(layers)]
            meetings += product(*sides)

        def job(meeting: tuple[np.ndarray, ...]) -> Any:
            return function, [_packed(layer, rows) for layer, rows in zip(layers, meeting, strict=True)]

        if not meetings:
            return function(*(Polygons(np.empty(0, object)) for _ in layers))
        tables = self._layer.cluster.map("Overlaying", tasks.on_polygons, [partial(job, each) for each in meetings])
        for at, (meeting, table) in enumerate(zip(meetings, tables, strict=True)):
            tables[at] = (*(rows[found] for rows, found in zip(meeting, table, strict=False)), *table[len(layers) :])
        columns = [np.concatenate(column) for column in zip(*tables, strict=True)]
        order = np.lexsort(columns[len(layers) - 1 :: -1])
        return tuple(column[order] for column in columns)


def _nearby(polygons: Polygons, boxes: np.ndarray) -> list[np.ndarray]:
    rows = np.unique(near(polygons, boxes)[1])
    task = np.cumsum(polygons.sizes[rows]) // _POINTS_A_TASK
    return np.split(rows, np.flatnonzero(np.diff(task)) + 1) if len(rows) else []


def _packed(polygons: Polygons, rows: np.ndarray) -> tasks.Stored | tasks.Sent:
    if isinstance(polygons, ClusterPolygons):
        return polygons._stored(rows)
    return tasks.Sent(shapely.to_wkb(polygons.shapes[rows]))


def _needs_all_shapes(layer: Layer) -> Refusal:
    cause = f"This needs all the shapes of {layer.name} in one process, and --scheduler leaves them on the cluster."
    return Refusal("needs-geometry", cause, ["Run it without --scheduler."])
