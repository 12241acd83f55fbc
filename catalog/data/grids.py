"""A GeoTIFF as a layer whose regions are its cells."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ..files import DataFile
from ..files.datafile import with_geometry
from ..geometry import planes
from ..refusal import Refusal
from .layers import Layer
from .rasters import GRID_KEY, Raster

MOST_CELLS = 5_000_000
"""As regions. A raster that is only read at places, as a covariate is, may have any size."""
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class RasterFile(DataFile):
    """Bands are columns, and the rows are the cells where any band has data, from the top left."""

    def __init__(self, path: Path) -> None:
        self.raster = Raster(path)
        super().__init__(path, self.raster.name)
        self.columns, self.crs, self.has_geometry = self.raster.bands, self.raster.crs, True
        self.metadata = self.raster.metadata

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
        frame.attrs[GRID_KEY] = {"transform": list(self.raster.transform[:6]), "shape": list(self.raster.shape)}
        return frame


class RasterLayer(Layer):
    """It makes no polygon to tell its CRS, bounds, centres or areas."""

    is_regions = True  # pyright: ignore[reportAssignmentType]
    naming_column = key = None  # pyright: ignore[reportAssignmentType]

    def __init__(self, name: str, file: RasterFile) -> None:
        super().__init__(name, file)
        self.raster, self._file = file.raster, file

    def __bool__(self) -> bool:
        """Without this, a test of truth would count the cells."""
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
        crs, (height, width) = self.require_crs(), self.raster.shape
        across, turn, _, twist, down = self.raster.transform[:5]
        if turn or twist:
            raise Refusal("rotated-raster", f"The rows of {self.name} do not run east.", ["Warp it to north up."])
        if planes.keeps_distances(crs, self.total_bounds):
            metres = np.full(height, planes.metres_per_unit(crs))
            return across * metres, down * metres
        x, y = self.raster.places(np.arange(height) + 0.5, np.full(height, width / 2)).T
        lonlat, geod = planes.transformer(crs, planes.LONLAT).transform, planes.LONLAT.get_geod()
        assert geod is not None
        east, north = (
            geod.inv(*lonlat(x - dx, y - dy), *lonlat(x + dx, y + dy))[2] for dx, dy in ((across / 2, 0), (0, down / 2))
        )
        return east * np.sign(across), north * np.sign(down)
