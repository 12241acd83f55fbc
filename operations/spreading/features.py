"""The cells that an ancillary layer's polygons, points or lines make within the sources."""

from __future__ import annotations

from functools import partial

import numpy as np
import shapely
from pyproj import CRS

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer, common_plane
from ...catalog.geometry import planes
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from .cells import Cells, CellShares, Spots, centroids, divided, metres_per_xy, spots_at

_NUDGE = np.array([0.8191725, 0.5735473]) * 1e-3
"""Metres, in an unlikely direction. A point on a border then lies on one side of it, and a line half on each."""
_STUB = 5e-6
"""Km. What is left of a line that ends on a border, beyond it."""


class FeatureCells(Cells):
    """One cell for each feature of an ancillary layer and each source that it meets."""

    row: np.ndarray
    """The feature."""
    share: np.ndarray
    """The cell's share of its feature."""
    _bounds: np.ndarray
    """Of the features."""
    _plane: CRS

    def outline(self) -> tuple[shapely.Geometry, CRS]:
        """The convex hull of the features' boxes."""
        corners = self._bounds[np.isfinite(self._bounds).all(axis=1)][:, [0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 2)
        return shapely.LineString(corners).convex_hull, self._plane


class PolygonCells(FeatureCells):
    """`size` is in km²."""

    def __init__(self, atlas: Atlas, layer: Layer, polygons: Layer) -> None:
        self.layer, self.polygons, self._table = layer, polygons, atlas.overlay(polygons, layer)
        self.row, self.source, self.share = self._table.source, self._table.target, self._table.share
        self.size = self.share * polygons.area[self.row]
        self.cover = divided(self.per_source(self.size), layer.area)
        """The share of each source that the polygons cover."""
        self._plane = common_plane(polygons, layer)
        self._bounds = polygons.polygons_in(self._plane).bounds

    def _locate(self) -> Spots:
        """A cell stands at the centre of its polygon or of its source, whichever it is more of."""
        mine, theirs = (layer.polygons_in(self.layer.plane) for layer in (self.layer, self.polygons))
        most_of_source = (self._table.cover > self.share)[:, None]
        points = np.where(most_of_source, centroids(mine.shapes)[self.source], centroids(theirs.shapes)[self.row])
        return spots_at(self.layer, points, self.share * theirs.areas[self.row])

    @remembered
    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        row, source, in_target, share = atlas.cells(self.polygons, self.layer, target)
        cell, piece = self._table.rows_of(row, source), pieces.rows_of(source, in_target)
        real = (cell >= 0) & (piece >= 0)
        return cell[real], piece[real], np.minimum(share[real] / self.share[cell[real]], 1)


class PointOrLineCells(FeatureCells):
    """`size` is 1 for a point, and in km for a line. Where a layer has both, only its lines count."""

    def __init__(self, layer: Layer, marks: Layer) -> None:
        shapes = marks.geometry.to_numpy()
        if marks.require_crs() != layer.plane:
            shapes = planes.reproject(shapes, marks.require_crs(), layer.plane)
        parts, feature = shapely.get_parts(shapes, return_index=True)
        dimensions = shapely.get_dimensions(parts)
        self.are_lines = bool((dimensions == 1).any())
        kept = (dimensions == int(self.are_lines)) & np.isfinite(shapely.bounds(parts)).all(axis=1)
        self.layer, self._plane, self._metres = layer, layer.plane, metres_per_xy(layer)
        nudges, self._bounds = np.outer([1, -1][: 1 + self.are_lines], _NUDGE / self._metres), shapely.bounds(parts)
        parts = np.concatenate([shapely.transform(parts[kept], partial(np.add, nudge)) for nudge in nudges])
        feature = np.tile(feature[kept], len(nudges))
        found = self._within(parts, layer.polygons_in(layer.plane).shapes)
        self.source, part, self._shapes, size = (column[found[3] > _STUB] for column in found)
        self.row, self.size = feature[part], size / len(nudges)
        self.share = size / np.bincount(feature, self._measure(parts))[self.row]

    def _measure(self, shapes: np.ndarray) -> np.ndarray:
        if not self.are_lines:
            return np.ones(len(shapes))
        return shapely.length(shapely.transform(shapes, lambda xy: xy * self._metres)) / 1000

    def _within(self, marks: np.ndarray, polygons: np.ndarray) -> tuple[np.ndarray, ...]:
        """Polygons, marks, what of the mark lies in the polygon, and its size."""
        polygon, mark = shapely.STRtree(marks).query(polygons, predicate="intersects")
        inside = marks[mark]
        if self.are_lines:
            inside = shapely.intersection(inside, polygons[polygon])
        size = self._measure(inside)
        return tuple(column[size > 0] for column in (polygon, mark, inside, size))

    def _locate(self) -> Spots:
        extent = self.are_lines * (1000 * self.size) ** 2 / 12
        return Spots(centroids(self._shapes) * self._metres, extent)

    @remembered
    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        cut = np.flatnonzero(pieces.per_source(pieces.share < 1)[self.source])
        shapes, plane = self._shapes[cut], common_plane(self.layer, target)
        if plane != self.layer.plane:
            shapes = planes.reproject(shapes, self.layer.plane, plane)
        in_target, mark, _, size = self._within(shapes, target.polygons_in(plane).shapes)
        piece = pieces.rows_of(self.source[cut[mark]], in_target)
        return cut[mark[piece >= 0]], piece[piece >= 0], (size / self._measure(shapes)[mark])[piece >= 0]
