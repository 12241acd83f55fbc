"""Writing a result on a grid as a GeoTIFF."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import shapely

from ..data.rasters import GRID_KEY, MOST_PIXELS, write_geotiff
from ..refusal import Refusal

_OFF_CENTRE = 0.02
"""In cells: how far rounding may have moved a centre."""


class _Grid(NamedTuple):
    transform: list[float]
    shape: list[int]


def write_grid(frame: gpd.GeoDataFrame, path: str | Path, *, overwrite: bool, metadata: str | None) -> None:
    """Equal squares, or points on a lattice, with a band for each numeric column. The answers come first."""
    record = json.loads(metadata) if metadata else {}
    answers = record.get("answers", {})
    bands = [each for name, answer in answers.items() for each in [name, *answer["more_columns"]]]
    table = frame[[*bands, "coverage"] if bands else list(frame.columns)].select_dtypes(["number", "bool"])
    if texts := [name for name in answers if name not in table]:
        raise Refusal("not-numeric", f"A GeoTIFF holds numbers, and {texts[0]} is text.", ["Write a .gpkg file."])
    if (placed := _place_rows(frame)) is None:
        fixes = ["Ask on one: --on grid:100m or --on RASTER.tif", "Or write a .gpkg file."]
        raise Refusal("not-a-grid", f"The result is not on a grid, so it cannot be written to {path}.", fixes)
    grid, cells = placed
    pixels = {str(name): np.full(grid.shape, np.nan) for name in table.columns}
    for name, column in table.items():
        pixels[str(name)][cells[:, 0], cells[:, 1]] = column.to_numpy(float, na_value=np.nan)
    write_geotiff(path, pixels, grid.transform, frame.crs, overwrite=overwrite, record=record or None)


def _place_rows(frame: gpd.GeoDataFrame) -> tuple[_Grid, np.ndarray] | None:
    """The raster that the frame came from or else the smallest that fits it, and each row's cell there."""
    if not isinstance(frame, gpd.GeoDataFrame) or not len(frame):
        return None
    shapes = frame.geometry.to_numpy()
    low, high = np.hsplit(shapely.bounds(shapes), 2)
    centres = (low + high) / 2
    if not np.isfinite(centres).all() or (step := _cell_size(shapes, centres, high - low)) is None:
        return None
    west, north = centres[:, 0].min() - step[0] / 2, centres[:, 1].max() + step[1] / 2
    width, height = (round(steps) + 1 for steps in (np.ptp(centres, axis=0) / step).tolist())
    grids = [_Grid(**frame.attrs[GRID_KEY])] if GRID_KEY in frame.attrs else []
    for grid in [*grids, _Grid([step[0], 0, west, 0, -step[1], north], [height, width])]:
        if (cells := _cells(grid, centres)) is not None:
            return grid, cells
    return None


def _cell_size(shapes: np.ndarray, centres: np.ndarray, sides: np.ndarray) -> np.ndarray | None:
    """The width and height of equal rectangles, or the spacing of points."""
    if not sides.any():
        step = np.array([_spacing(axis) for axis in centres.T])
        return np.where(step > 0, step, step.max()) if step.any() else None
    step = sides[0]
    are_equal = step.all() and np.allclose(sides / step, 1) and np.allclose(shapely.area(shapes) / step.prod(), 1)
    return step if are_equal else None


def _spacing(along: np.ndarray) -> float:
    """The step of a lattice along one axis, whose coordinates may have been rounded. It is 0 for a single line."""
    gaps = np.diff(np.unique(along))
    gaps = gaps[gaps > 1e-6 * np.ptp(along)]
    return float(np.ptp(along) / np.round(gaps / gaps.min()).sum()) if len(gaps) else 0.0


def _cells(grid: _Grid, centres: np.ndarray) -> np.ndarray | None:
    """The row and column of each centre, if each has a cell of its own."""
    (across, _, left, _, down, top), (height, width) = grid
    if height * width > MOST_PIXELS:
        return None
    exact = ((centres - [left, top]) / [across, down] - 0.5)[:, ::-1]
    cells = np.round(exact).astype(np.int64)
    fits = np.abs(exact - cells).max() < _OFF_CENTRE and ((cells >= 0) & (cells < grid.shape)).all()
    return cells if fits and np.bincount(cells @ [width, 1]).max() == 1 else None
