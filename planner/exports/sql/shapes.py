"""Polygons and true areas in SQL, on the planes that the plan measures on."""

from __future__ import annotations

import numpy as np
import shapely
from pyproj import CRS

from ....catalog.caching import remembered
from ....catalog.data.layers import Layer, polygons_of
from ....catalog.geometry import planes
from ....catalog.geometry.pieces import ROUNDING
from .script import float8, text
from .tables import Tables, srid


def polygons(shape: str) -> str:
    return f"ST_CollectionExtract({shape}, 3)"


def _valid(shape: str) -> str:
    return polygons(f"ST_MakeValid({shape}, 'method=structure keepcollapsed=false')")


def _transformed(shape: str, start: CRS, end: CRS) -> str:
    if all(codes := (start.to_epsg(), end.to_epsg())):
        return f"ST_SetSRID(ST_Transform(ST_SetSRID({shape}, {codes[0]}), {codes[1]}), 0)"
    return f"ST_SetSRID(ST_Transform({shape}, {text(start.to_wkt())}::text, {text(end.to_wkt())}::text), 0)"


def _wraps(shapes: np.ndarray, crs: CRS | None) -> bool:
    """Whether some shape crosses the antimeridian, or was cut there."""
    if crs is None or (period := planes.period(crs)) is None:
        return False
    left, _, right, _ = shapely.bounds(shapes).T
    return bool((np.maximum.reduce([right - left, -left, right]) > period / 2).any())


class Shapes:
    """Each method gives the name of a table with one row for each of a layer's."""

    def __init__(self, tables: Tables) -> None:
        self.tables, self.script = tables, tables.script

    @remembered
    def _whole(self, layer: Layer) -> str:
        table = self.tables[layer]
        if _wraps(given := layer.geometry.to_numpy(), layer.crs):
            column = table.shapes("geom cut", polygons_of(given, layer.crs).shapes)
        else:
            column = table.geometry
            check = f"SELECT bool_and(ST_SRID({column}) IN (0, {srid(layer)})) FROM {table.name}"
            if srid(layer):
                self.script.require(check, f"The plan was made for {layer.name} in EPSG:{srid(layer)}.")
        shape = _valid(polygons(f"ST_Force2D(ST_SetSRID({column}, 0))"))
        return self._add(
            f"shapes of {layer.name}", f"The polygons of {layer.name}, repaired.", table.id, shape, table.name
        )

    @remembered
    def own(self, layer: Layer) -> str:
        """(id, shape, area) in the layer's own CRS."""
        whole = self._whole(layer)
        if (layer.kept == 1).all():
            return whole
        rest = f"""(
            SELECT own.id, own.area AS before, coalesce(ST_Difference(own.shape, (
                SELECT ST_Union(other.shape) FROM {whole} other
                WHERE other.id < own.id AND ST_Intersects(other.shape, own.shape))), own.shape) AS shape
            FROM {whole} own OFFSET 0) rest"""
        note = f"Ground that rows of {layer.name} share belongs to the first of them."
        return self._add(
            f"first of {layer.name}",
            note,
            "id",
            f"CASE WHEN ST_Area(shape) >= {ROUNDING} * before THEN shape END",
            rest,
        )

    def kept(self, layer: Layer) -> str | None:
        """(id, kept): the share of each region that `--overlap first` leaves, if it cuts any."""
        if (layer.kept == 1).all():
            return None
        query = f"""
            SELECT id, coalesce(rest.area / NULLIF(whole.area, 0), 1) AS kept
            FROM {self._whole(layer)} whole JOIN {self.own(layer)} rest USING (id)"""
        return self.script.add(
            f"kept of {layer.name}", "The share of each region, and of its amounts, that is left.", query
        )

    @remembered
    def on(self, layer: Layer, plane: CRS) -> str:
        """(id, shape, area) on a plane."""
        if plane == (crs := layer.require_crs()):
            return self.own(layer)
        wish, note = f"plane of {layer.name}", f"{layer.name} in {plane.name}. Long edges are divided, since they bend."
        if _wraps(drawn := layer.polygons_in(plane).shapes, plane):
            table = self.tables[layer]
            return self._add(wish, note, table.id, table.shapes("geom on plane", drawn), table.name)
        divided = f"ST_Segmentize(shape, {float8(planes.LONGEST_EDGE / planes.metres_per_unit(crs))})"
        return self._add(wish, note, "id", _valid(_transformed(divided, crs, plane)), self.own(layer))

    @remembered
    def area(self, layer: Layer) -> str:
        """(id, area) in km² or, without a CRS, in square units."""
        if layer.crs is None:
            return self.own(layer)
        scale, shapes = planes.km2_per_square_unit(layer.crs, layer.polygons.bounds), self.on(layer, layer.plane)
        if isinstance(scale, np.ndarray):
            step = float8(10 / planes.metres_per_unit(layer.crs))
            query = f"""
                SELECT id, coalesce(area * ST_Area({_transformed("triangle", layer.crs, planes.WORLD)})
                    / ({step} ^ 2 / 2) / 1e6, 0) AS area
                FROM {shapes}, ST_Centroid(ST_Envelope(shape)) centre,
                    ST_Affine('POLYGON((0 0, 1 0, 0 1, 0 0))',
                        {step}, 0, 0, {step}, ST_X(centre), ST_Y(centre)) triangle"""
        else:
            query = f"SELECT id, area * {float8(scale or 1e-6)} AS area FROM {shapes}"
        return self.script.add(f"km2 of {layer.name}", f"True areas of {layer.name}, in km².", query)

    def _add(self, wish: str, note: str, id: str, shape: str, rows: str) -> str:
        query = f"""
            SELECT id, CASE WHEN NOT ST_IsEmpty(shape) THEN shape END AS shape, coalesce(ST_Area(shape), 0) AS area
            FROM (SELECT {id} AS id, {shape} AS shape
                  FROM {rows} OFFSET 0) drawn"""
        return self.script.add(wish, note, query, spatial=True)
