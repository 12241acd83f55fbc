"""A small grid over each source, on which a smooth density is laid. Areas in it are exact, so shares add up."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import shapely

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer, common_plane
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from ...catalog.overlap.boxes import shared_by_boxes
from ...catalog.overlap.effort import geos_seconds, kernel_pays
from .cells import Cells, CellShares, Spots, cut_shapes, divided, spots_at

SIDE = 8
_NOISE, _FLOOR = 1e-11, 1e-14


class Lattice(Cells):
    """Each source's bounding box cut into `SIDE` × `SIDE` boxes, and those cut back to the source."""

    def __init__(self, layer: Layer) -> None:
        polygons = layer.polygons_in(layer.plane)
        self.layer, self._corner = layer, polygons.bounds[:, :2]
        self._step = (polygons.bounds[:, 2:] - self._corner) / SIDE
        filled = box_areas(polygons.shapes, self._corner, self._step)
        self.source, self.box = np.nonzero(filled)
        self._filled = filled[self.source, self.box]
        self.size = self._filled / filled.sum(axis=1)[self.source] * layer.area[self.source]
        self.cell_at = np.full(filled.shape, -1)
        """The cell in each box of each source, or −1."""
        self.cell_at[self.source, self.box] = np.arange(len(self.source))

    @cached_property
    def centres(self) -> np.ndarray:
        """The middle of each cell's box, on the layer's plane."""
        return self._corner[self.source] + (np.column_stack(np.divmod(self.box, SIDE)) + 0.5) * self.steps

    @cached_property
    def steps(self) -> np.ndarray:
        return self._step[self.source]

    def cell_of(self, source: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The cells that hold points of these sources."""
        column, row = np.clip((points - self._corner[source]) // self._step[source], 0, SIDE - 1).astype(int).T
        return self.cell_at[source, column * SIDE + row]

    def next_in_source(self, way: np.ndarray) -> np.ndarray:
        """The cell of the same source that is `way` columns and rows from each, or −1."""
        bordered = np.pad(self.cell_at.reshape(-1, SIDE, SIDE), [(0, 0), (1, 1), (1, 1)], constant_values=-1)
        column, row = np.divmod(self.box, SIDE)
        return bordered[self.source, column + 1 + way[0], row + 1 + way[1]]

    def _locate(self) -> Spots:
        return spots_at(self.layer, self.centres, self.steps.prod(axis=1))

    @remembered
    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        rows, plane = np.flatnonzero(pieces.share < 1), common_plane(self.layer, target)
        source, mine, theirs = pieces.source[rows], self.layer.polygons_in(plane), target.polygons_in(plane)
        points = mine.sizes[source].sum() + theirs.sizes[pieces.target[rows]].sum()
        if plane == self.layer.plane and kernel_pays(geos_seconds(len(rows), points)):
            areas = (
                shared_by_boxes(mine, theirs, source, pieces.target[rows], SIDE)
                / self._step[source].prod(axis=1)[:, None]
            )
        else:
            areas = box_areas(cut_shapes(self.layer, target, pieces)[1], self._corner[source], self._step[source])
        piece, box = np.nonzero((areas > _FLOOR) & (self.cell_at[source] >= 0))
        cell = self.cell_at[source[piece], box]
        return cell, rows[piece], np.minimum(divided(areas[piece, box], self._filled[cell]), 1)


@remembered
def lattice_of(layer: Layer) -> Lattice:
    return Lattice(layer)


def box_areas(shapes: np.ndarray, corner: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The share of each box of its own grid that each shape fills.

    Edges are cut where they cross a grid line. Each bit then adds the signed area between it and the floor of its
    box to that box, and its signed width to every box below.
    """
    owner, start, end = _edges(shapes)
    start, end = (np.clip((point - corner[owner]) / step[owner], 0, SIDE) for point in (start, end))
    for axis in (0, 1):
        owner, start, end = _cut_at_lines(owner, start, end, axis)
    middle, width = (start + end) / 2, start[:, 0] - end[:, 0]
    column, row = np.minimum(middle.astype(int), SIDE - 1).T
    box, shape = (owner * SIDE + column) * SIDE + row, (len(shapes), SIDE, SIDE)
    within = np.bincount(box, width * (middle[:, 1] - row), np.prod(shape)).reshape(shape)
    widths = np.bincount(box, width, np.prod(shape)).reshape(shape)
    areas = (within + widths.sum(axis=2, keepdims=True) - widths.cumsum(axis=2)).reshape(len(shapes), SIDE * SIDE)
    return np.where(areas > _NOISE * areas.max(axis=1, keepdims=True) + _FLOOR, areas, 0)


def _edges(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each edge's shape, start and end, with the inside on its left."""
    parts, shape = shapely.get_parts(shapes, return_index=True)
    rings, part = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    edge = np.flatnonzero(ring[1:] == ring[:-1])
    return shape[part[ring[edge]]], points[edge], points[edge + 1]


def _cut_at_lines(owner: np.ndarray, start: np.ndarray, end: np.ndarray, axis: int) -> tuple[np.ndarray, ...]:
    first, last = np.floor(start[:, axis]), np.floor(end[:, axis])
    bits = np.abs(last - first).astype(int) + 1
    edge = np.repeat(np.arange(len(owner)), bits)
    nth = np.arange(len(edge)) - np.repeat(np.cumsum(bits) - bits, bits)
    starts, ends = start[edge], end[edge]
    later = np.flatnonzero(nth)
    line = first[edge[later]] + np.where((last > first)[edge[later]], nth[later], 1 - nth[later])
    along = ends[later] - starts[later]
    starts[later] += along * ((line - starts[later, axis]) / along[:, axis])[:, None]
    ends[later - 1] = starts[later]
    return owner[edge], starts, ends
