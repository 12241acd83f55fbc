"""A GeoTIFF: what it holds is known on opening, and pixels are read only where they are needed."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pyproj import CRS

from ..files import whole_file
from ..files.access import admit
from ..files.datafile import METADATA_KEY, reading
from ..geometry import planes
from ..refusal import Refusal, optional, suggestion
from ..values.missing_codes import blank_codes

MOST_PIXELS = 100_000_000
"""In one read."""
GRID_KEY = "grid"
"""In a frame's `attrs`: the transform and shape of the raster that its rows are cells of."""
_TILE = 1024

Window = tuple[slice, slice]
"""Rows and columns."""


class Raster:
    """`bands` are named by their descriptions or else by the file: `dem`, or `stack_1` and `stack_2`."""

    def __init__(self, path: str | Path) -> None:
        self.path, self.name = Path(path), Path(path).stem
        self.codes: dict[str, set[str]] = {}
        """For each band, the codes for missing values that were met in it, though the file does not declare them."""
        with self.opened() as file:
            if file.transform.is_identity or file.transform.is_degenerate:
                cause = f"{self.path} is a picture with no place on the map."
                raise Refusal("not-georeferenced", cause, ["Export it as a GeoTIFF, with its CRS."])
            self.crs: CRS | None = CRS.from_user_input(file.crs) if file.crs else None
            self.transform = file.transform
            """From (column, row), counted from the outer corner of the first pixel, to (x, y)."""
            self.shape: tuple[int, int] = file.shape
            self.metadata: dict[str, str] = file.tags()
            described = list(file.descriptions)
            plain = [f"{self.name}_{number}" for number in file.indexes] if described[1:] else [self.name]
            names = [
                text if text and described.count(text) == 1 else other
                for text, other in zip(described, plain, strict=True)
            ]
            self._band_numbers = {
                name: number
                for name, number, colour in zip(names, file.indexes, file.colorinterp, strict=True)
                if colour.name != "alpha"
            }
            self.bands = list(self._band_numbers)
            self.units: dict[str, str] = {name: unit for name, unit in zip(names, file.units, strict=True) if unit}
            self.paletted = {
                name for name, colour in zip(names, file.colorinterp, strict=True) if colour.name == "palette"
            }
            """The bands with a colour table, which hold classes."""

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """The rasterio data set. Only the GeoTIFF driver is tried, since others follow links to other files."""
        admit(self.path)
        rasterio = optional("rasterio", "raster")
        with reading(self.path, rasterio.errors.RasterioError):
            with warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning):
                file = rasterio.open(self.path.resolve(strict=True), driver="GTiff")
            with file:
                yield file

    def number(self, band: str) -> int:
        """A band's place in the file, from 1."""
        if band not in self._band_numbers:
            raise Refusal("unknown-column", f"{self.name} has no band {band}.", [suggestion(band, self.bands)])
        return self._band_numbers[band]

    @property
    def bounds(self) -> np.ndarray:
        corners = self.places(np.array([0, 0, 1, 1]) * self.shape[0], np.array([0, 1, 0, 1]) * self.shape[1])
        return np.concatenate([corners.min(axis=0), corners.max(axis=0)])

    def places(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The x and y of rows and columns. A pixel's centre is at its own plus 0.5."""
        a, b, c, d, e, f = self.transform[:6]
        return np.column_stack([a * columns + b * rows + c, d * columns + e * rows + f])

    def pixels(self, xy: np.ndarray, crs: CRS | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The row and column under each place, both -1 outside. Without `crs`, the places are in the raster's."""
        x, y = xy.T
        if crs and self.crs and crs != self.crs:
            x, y = planes.transformer(crs, self.crs).transform(x, y)
        if self.crs and (turn := planes.period(self.crs)):
            x = np.where((x < self.bounds[0]) | (x > self.bounds[2]), (x - self.bounds[0]) % turn + self.bounds[0], x)
        a, b, c, d, e, f = (~self.transform)[:6]
        with np.errstate(invalid="ignore"):
            rows, columns = d * x + e * y + f, a * x + b * y + c
            inside = (rows >= 0) & (rows <= self.shape[0]) & (columns >= 0) & (columns <= self.shape[1])
        return (
            np.where(inside, np.minimum(rows, self.shape[0] - 1), -1).astype(np.int64),
            np.where(inside, np.minimum(columns, self.shape[1] - 1), -1).astype(np.int64),
        )

    def read(self, band: str, window: Window | None = None) -> np.ndarray:
        """A band as floats, with its scale and offset applied and NaN for no data."""
        rows, columns = window or (slice(0, self.shape[0]), slice(0, self.shape[1]))
        if (count := (rows.stop - rows.start) * (columns.stop - columns.start)) > MOST_PIXELS:
            cause = f"This would read {count:,} pixels of {self.name} at once, and the limit is {MOST_PIXELS:,}."
            raise Refusal("too-large", cause, ["Clip or resample the raster."])
        with self.opened() as file:
            return self._read(file, band, (rows, columns))

    def values(self, band: str) -> np.ndarray:
        """A whole band, with publishers' codes for missing values decoded as a column's are."""
        return self._decoded(band, self.read(band))

    def _decoded(self, band: str, values: np.ndarray) -> np.ndarray:
        if codes := blank_codes(flat := values.ravel(), was_float32=False):
            self.codes.setdefault(band, set()).update(codes)
        return flat.reshape(values.shape)

    def _read(self, file: Any, band: str, window: Window) -> np.ndarray:
        number = self.number(band)
        stored = file.read(number, window=tuple((part.start, part.stop) for part in window), masked=True)
        values = stored.astype(float).filled(np.nan) * file.scales[number - 1] + file.offsets[number - 1]
        values[np.isinf(values)] = np.nan
        return values

    def sample(self, band: str, xy: np.ndarray, crs: CRS | None = None) -> np.ndarray:
        """The value of the pixel under each place, NaN outside. Only the tiles that hold a place are read."""
        rows, columns = self.pixels(xy, crs)
        values, inside = np.full(len(xy), np.nan), np.flatnonzero(rows >= 0)
        tiles = rows[inside] // _TILE * self.shape[1] + columns[inside] // _TILE
        order = np.argsort(tiles, kind="stable")
        with self.opened() as file:
            for group in np.split(inside[order], np.flatnonzero(np.diff(tiles[order])) + 1) if len(inside) else ():
                row, column = rows[group], columns[group]
                top, left = int(row.min()), int(column.min())
                window = slice(top, int(row.max()) + 1), slice(left, int(column.max()) + 1)
                if ((pixels := self._read(file, band, window))[row - top, column - left] < 0).any():
                    # Whether -999 is a code is judged by the pixels around it, which must not depend on the places.
                    top, left = top - top % _TILE, left - left % _TILE
                    window = slice(top, min(top + _TILE, self.shape[0])), slice(left, min(left + _TILE, self.shape[1]))
                    pixels = self._read(file, band, window)
                values[group] = self._decoded(band, pixels)[row - top, column - left]
        return values


def write_geotiff(
    path: str | Path,
    bands: Mapping[str, np.ndarray],
    transform: Sequence[float],
    crs: CRS | None,
    *,
    overwrite: bool = False,
    record: object = None,
) -> None:
    """Named bands of one shape, with NaN for no data. `transform` has the six numbers of `Raster.transform`."""
    rasterio = optional("rasterio", "raster")
    height, width = next(iter(bands.values())).shape
    layout = {"count": len(bands), "height": height, "width": width, "dtype": "float64", "nodata": np.nan}
    storage = {"compress": "deflate", "predictor": 3, "tiled": True, "interleave": "band", "bigtiff": "if_safer"}
    place = {"transform": rasterio.Affine(*transform[:6]), "crs": crs and crs.to_wkt()}
    with rasterio.MemoryFile() as memory:  # GDAL does not report a full disk, so Python writes the bytes.
        with memory.open(driver="GTiff", **layout, **storage, **place) as file:
            for number, (name, values) in enumerate(bands.items(), 1):
                file.write(values.astype(float), number)
                file.set_band_description(number, name)
            if record is not None:
                file.update_tags(**{METADATA_KEY: json.dumps(record)})
        with whole_file(path, overwrite) as temporary:
            temporary.write_bytes(memory.getbuffer())
