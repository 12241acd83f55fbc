"""A GeoTIFF as a layer of cells, and a result on a grid as a GeoTIFF."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from .files import DataFile
from .files.datafile import with_geometry
from .geometry import planes
from .layers import Layer
from .rasters import MOST_PIXELS, Raster, write_geotiff
from .refusal import Refusal

MOST_CELLS = 5_000_000
"""As regions. A raster that is only read at places, as a covariate is, may have any size."""
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_GRID = "grid"
"""In a frame's `attrs`: the transform and shape of the raster that its rows are cells of."""


class RasterFile(DataFile):
    """Bands are columns, and the rows are the cells where any band has data, from the top left."""

    def __init__(self, path: Path) -> None:
        self.raster = Raster(path)
        super().__init__(path, self.raster.name)
        self.columns, self.crs, self.has_geometry = self.raster.bands, self.raster.crs, True
        self.metadata = self.raster.metadata
        del self.rows

    @cached_property
    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The row and column in the raster of each row here."""
        held = np.zeros(self.raster.shape, bool)
        for band in self.columns:
            held |= ~np.isnan(self.raster.read(band))
        if (count := np.count_nonzero(held)) > MOST_CELLS:
            cause = f"{self.name} has {count:,} cells, and up to {MOST_CELLS:,} can serve as regions."
            raise Refusal("too-large", cause, ["Clip or resample the raster."])
        rows, columns = held.nonzero()
        return rows, columns

    @cached_property
    def rows(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        return len(self.cells[0])

    @cached_property
    def _shapes(self) -> np.ndarray:
        rows, columns = (np.add.outer(self.cells[axis], _SQUARE[:, axis]).ravel() for axis in (0, 1))
        return np.asarray(shapely.polygons(self.raster.places(rows, columns).reshape(-1, 4, 2)))

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        frame = pd.DataFrame({band: self.raster.read(band)[self.cells] for band in columns}, pd.RangeIndex(self.rows))
        frame = with_geometry(frame, self._shapes, self.crs) if geometry else frame
        frame.attrs[_GRID] = {"transform": list(self.raster.transform[:6]), "shape": list(self.raster.shape)}
        return frame


class RasterLayer(Layer):
    """It makes no polygon to tell its CRS, bounds, centres or areas."""

    is_regions = True  # pyright: ignore[reportAssignmentType]
    naming_column = key = None  # pyright: ignore[reportAssignmentType]

    def __init__(self, name: str, file: RasterFile) -> None:
        super().__init__(name, file)
        self.raster, self._file = file.raster, file

    def __bool__(self) -> bool:
        return True

    @cached_property
    def total_bounds(self) -> np.ndarray:
        return self.raster.bounds

    @property
    def _own_crs(self) -> CRS | None:
        return self.raster.crs

    @cached_property
    def centres(self) -> np.ndarray:
        return self.raster.places(*(each + 0.5 for each in self._file.cells))

    @property
    def extent(self) -> np.ndarray:
        scale = planes.area_scale(self.crs, *self.centres.T) if self.crs else np.ones(len(self))
        return scale * abs(self.raster.transform.determinant)

    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row of the raster, the metres east to the next column and north to the next row."""
        crs, (height, width), (across, turn, _, twist, down) = (
            self.require_crs(),
            self.raster.shape,
            self.raster.transform[:5],
        )
        if turn or twist:
            raise Refusal("rotated-raster", f"The rows of {self.name} do not run east.", ["Warp it to north up."])
        if planes.keeps_distances(crs, self.total_bounds):
            return tuple(np.full(height, step * planes.metres_per_unit(crs)) for step in (across, down))  # pyright: ignore
        x, y = self.raster.places(np.arange(height) + 0.5, np.full(height, width / 2)).T
        lonlat, geod = planes.transformer(crs, planes.LONLAT).transform, planes.LONLAT.get_geod()
        assert geod is not None
        east, north = (
            geod.inv(*lonlat(x - dx, y - dy), *lonlat(x + dx, y + dy))[2] for dx, dy in ((across / 2, 0), (0, down / 2))
        )
        return east * np.sign(across), north * np.sign(down)


def write_grid(frame: gpd.GeoDataFrame, path: str | Path, *, overwrite: bool, metadata: str | None = None) -> None:
    """Equal squares, or points on a lattice, with a band for each numeric column. The answers come first."""
    record = json.loads(metadata) if metadata else {}
    answers = [each for name, answer in record.get("answers", {}).items() for each in [name, *answer["more_columns"]]]
    table = frame[[*answers, "coverage"] if answers else list(frame.columns)].select_dtypes(["number", "bool"])
    if texts := [name for name in record.get("answers", {}) if name not in table]:
        raise Refusal("not-numeric", f"A GeoTIFF holds numbers, and {texts[0]} is text.", ["Write a .gpkg file."])
    transform, shape, cells = _lattice(frame, path)
    bands = {str(name): np.full(shape, np.nan) for name in table.columns}
    for name, column in table.items():
        bands[str(name)][cells] = column.to_numpy(float, na_value=np.nan)
    write_geotiff(path, bands, transform, frame.crs, overwrite=overwrite, record=record or None)


def _lattice(frame: Any, path: str | Path) -> tuple[list[float], tuple[int, int], tuple[np.ndarray, np.ndarray]]:
    """The transform and shape of a raster, and the row and column of each of the frame's rows in it."""
    refusal = Refusal(
        "not-a-grid",
        f"The result is not on a grid, so it cannot be written to {path}.",
        ["Ask on one: --on grid:100m or --on RASTER.tif", "Or write a .gpkg file."],
    )
    if not isinstance(frame, gpd.GeoDataFrame) or not len(frame):
        raise refusal
    shapes = frame.geometry.to_numpy()
    low, high = np.hsplit(shapely.bounds(shapes), 2)
    centres, sides = (low + high) / 2, high - low
    if not np.isfinite(centres).all():
        raise refusal
    step = sides[0] if sides.any() else np.array([_spacing(axis) for axis in centres.T])
    step = np.where(step > 0, step, step.max())
    if not step.all() or (sides.any() and not np.allclose(np.c_[sides / step, shapely.area(shapes) / step.prod()], 1)):
        raise refusal
    west, north = centres[:, 0].min() - step[0] / 2, centres[:, 1].max() + step[1] / 2
    own = {"transform": [step[0], 0, west, 0, -step[1], north], "shape": np.ptp(centres, axis=0)[::-1] / step[::-1] + 1}
    for grid in (frame.attrs.get(_GRID), own):
        if grid:
            (a, _, c, _, e, f), shape = grid["transform"], np.round(grid["shape"]).astype(np.int64)
            exact = ((centres - [c, f]) / [a, e] - 0.5)[:, ::-1]
            cells = np.round(exact).astype(np.int64)
            fits = np.abs(exact - cells).max() < 0.02 and ((cells >= 0) & (cells < shape)).all()
            if fits and shape.prod(dtype=float) <= MOST_PIXELS and np.bincount(cells @ [shape[1], 1]).max() == 1:
                return grid["transform"], (int(shape[0]), int(shape[1])), (cells[:, 0], cells[:, 1])
    raise refusal


def _spacing(along: np.ndarray) -> float:
    """The step of a lattice along one axis, whose coordinates may have been rounded. It is 0 for a single line."""
    gaps = np.diff(np.unique(along))
    gaps = gaps[gaps > 1e-6 * np.ptp(along)]
    return float(np.ptp(along) / np.round(gaps / gaps.min()).sum()) if len(gaps) else 0.0
