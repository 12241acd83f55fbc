"""The cells that a raster makes within the sources: one for each source or, with classes, each source and class."""

from __future__ import annotations

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ...catalog.geometry import planes
from ...catalog.geometry.atlas import Atlas, remembered
from ...catalog.geometry.pieces import PieceTable
from ...catalog.layers import Layer
from ...catalog.rasters import Raster
from ...catalog.refusal import Refusal, optional
from .cells import Cells, Falls, Spots, cut_shapes, wholes_of


class Pixels(Cells):
    """From one band. `size` is the sum of the values under a source, or the number of pixels of a class."""

    def __init__(self, layer: Layer, path: Path, band: int, *, has_classes: bool) -> None:
        self.layer, self._path, self._band, self._has_classes = layer, path, band, has_classes
        self.source, self.label, self.size = self._under(layer.polygons_in(layer.plane).shapes)

    def _under(self, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Shapes, classes, and the size of that class in that shape."""
        exactextract = optional("exactextract", "raster")
        shapes = _polygons_only(shapes)
        rows = np.flatnonzero(gpd.GeoSeries(shapes).area > 0)
        if not len(rows):
            return rows, rows.astype(str), np.zeros(0)
        with Raster(self._path).opened() as raster:
            if not raster.crs:
                raise Refusal("no-crs", f"{self._path.name} has no CRS.", ["Save the raster with its CRS."])
            crs, plane = CRS.from_user_input(raster.crs), self.layer.plane
            placed = shapes[rows] if crs == plane else planes.reproject(shapes[rows], plane, crs)
            band = exactextract.raster.RasterioRasterSource(raster, self._band)
            wanted = ["unique", "frac", "count"] if self._has_classes else ["sum", "min"]
            found = exactextract.exact_extract(
                band, gpd.GeoDataFrame(geometry=placed, crs=crs), wanted, output="pandas"
            )
        found.index = rows
        if self._has_classes:
            found = found.explode(["unique", "frac"]).dropna()
            label, size = found["unique"].map("{:g}".format), found["frac"] * found["count"]
        elif (found["min"] < 0).any():
            cause = f"{self._path.name} has negative values, which cannot be weights."
            raise Refusal("bad-weights", cause, ["If they stand for missing, set the raster's nodata value."])
        else:
            label, size = pd.Series("", rows), found["sum"]
        some = (size > 0).to_numpy()
        return np.asarray(found.index)[some], label.to_numpy(str)[some], size.to_numpy(float)[some]

    def outline(self) -> tuple[shapely.Geometry, CRS]:
        raster = Raster(self._path)
        corners = raster.places(np.array([0, 0, 1, 1]) * raster.shape[0], np.array([0, 1, 1, 0]) * raster.shape[1])
        return shapely.Polygon(corners), raster.crs or self.layer.plane

    def _locate(self) -> Spots:
        return wholes_of(self.layer).spots.take(self.source)

    @remembered
    def falls(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> Falls:
        rows, shapes = cut_shapes(self.layer, target, pieces)
        shape, label, size = self._under(shapes)
        mine = pd.MultiIndex.from_arrays([self.source, self.label])
        cell = mine.get_indexer(pd.MultiIndex.from_arrays([pieces.source[rows[shape]], label]))
        real = cell >= 0
        return cell[real], rows[shape[real]], np.minimum(size[real] / self.size[cell[real]], 1)


def _polygons_only(shapes: np.ndarray) -> np.ndarray:
    """An intersection may hold lines and points too, which exactextract refuses."""
    series = gpd.GeoSeries(shapes)
    return series.mask(series.geom_type == "GeometryCollection", lambda mixed: mixed.buffer(0)).to_numpy()
