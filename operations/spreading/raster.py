"""The cells that a raster makes within the sources: one for each source and class, and one for its no-data pixels."""

from __future__ import annotations

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.data.rasters import Raster
from ...catalog.geometry import planes
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from ...catalog.refusal import Refusal, optional
from .cells import Cells, CellShares, Spots, cut_shapes, divided, source_cells

_VALUES, _NO_DATA = "", "nan"
"""The labels of the cells that are no class."""


class RasterCells(Cells):
    """From one band. `size` is the sum of the values under a source, or the number of pixels with a label."""

    def __init__(self, layer: Layer, path: Path, band: int, *, has_classes: bool) -> None:
        self.layer, self._raster, self._band, self._has_classes = layer, Raster(path), band, has_classes
        self._crs = _usable_crs(self._raster)
        found = self._extract(layer.polygons_in(layer.plane).shapes)
        self.source, self.label, self.size = self._sizes(found)
        self.is_no_data = self.label == _NO_DATA

        pixels, no_data = np.zeros(len(layer)), self.per_source(self.size * self.is_no_data)
        pixels[found["row"]] = found["pixels"]
        self.no_data_share = divided(no_data, pixels)
        """Of each source's ground within the raster's bounds."""
        can_say_empty = len(set(self.label) - {_NO_DATA}) > 1 if has_classes else (found["min"] == 0).any()
        self.is_sparse = bool(no_data.any() and (not can_say_empty or no_data.sum() >= pixels.sum() / 2))
        """Whether it leaves out empty land: it has no zeros or classes for that, or no data on most of it."""

    def _extract(self, shapes: np.ndarray) -> dict[str, np.ndarray]:
        """Zonal statistics for the shapes that have an area, whose places are under `row`."""
        exactextract = optional("exactextract", "raster")
        rows = np.flatnonzero(shapely.area(shapes) > 0)
        wanted = ["unique", "frac"] if self._has_classes else ["sum", "min"]
        if not len(rows):
            return dict.fromkeys([*wanted, "count", "pixels", "row"], rows)
        shapes = shapes[rows]
        # An intersection may hold lines and points too, which exactextract refuses.
        mixed = shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION
        shapes[mixed] = shapely.buffer(shapes[mixed], 0)
        if self._crs != self.layer.plane:
            shapes = planes.reproject(shapes, self.layer.plane, self._crs)
        with self._raster.opened() as file:
            found = exactextract.exact_extract(
                exactextract.raster.RasterioRasterSource(file, self._band),
                gpd.GeoDataFrame(geometry=shapes, crs=self._crs),
                [*wanted, "count", "pixels=count(default_value=0)"],
                output="pandas",
            )
        if not self._has_classes:
            found = found.astype(float)  # The minimum of no data is None.
        return {name: column.to_numpy() for name, column in found.items()} | {"row": rows}

    def _sizes(self, found: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Shapes, labels, and the size of that label in that shape."""
        if self._has_classes:
            classes = pd.DataFrame(found).explode(["unique", "frac"]).dropna()
            row, label, size = classes["row"], classes["unique"].map("{:g}".format), classes["frac"] * classes["count"]
        elif (found["min"] < 0).any():
            cause = f"{self._raster.path.name} has negative values, which cannot be weights."
            raise Refusal("bad-weights", cause, ["If they stand for missing, set the raster's nodata value."])
        else:
            row, label, size = found["row"], np.full(len(found["row"]), _VALUES), found["sum"]
        row = np.concatenate([row, found["row"]])
        label = np.concatenate([label, np.full(len(found["row"]), _NO_DATA)]).astype(str)
        size = np.concatenate([size, found["pixels"] - found["count"]]).astype(float)
        return row[size > 0], label[size > 0], size[size > 0]

    def outline(self) -> tuple[shapely.Geometry, CRS]:
        return shapely.box(*self._raster.bounds), self._crs

    def _locate(self) -> Spots:
        return source_cells(self.layer).spots.take(self.source)

    @remembered
    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        rows, shapes = cut_shapes(self.layer, target, pieces)
        shape, label, size = self._sizes(self._extract(shapes))
        mine = pd.MultiIndex.from_arrays([self.source, self.label])
        cell = mine.get_indexer(pd.MultiIndex.from_arrays([pieces.source[rows[shape]], label]))
        real = cell >= 0
        return cell[real], rows[shape[real]], np.minimum(size[real] / self.size[cell[real]], 1)


def _usable_crs(raster: Raster) -> CRS:
    if not raster.crs:
        raise Refusal("no-crs", f"{raster.path.name} has no CRS.", ["Save the raster with its CRS."])
    if raster.transform.b or raster.transform.d or raster.transform.a < 0 or raster.transform.e > 0:
        cause = f"{raster.path.name} is rotated or flipped, and weights need a raster with north at the top."
        raise Refusal("bad-weights", cause, [f"Resample it: gdalwarp {raster.path.name} north_up.tif"])
    return raster.crs
