"""Cells: the parts of the sources among which an amount is spread before any target is known."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer, common_plane
from ...catalog.geometry import planes
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from ...catalog.overlap.effort import in_threads

CellShares = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Cells, pieces, and the share of each cell that lies in each piece."""


def divided(top: np.ndarray | float, bottom: np.ndarray | float, otherwise: float = 0) -> np.ndarray:
    """The quotient where the divisor is positive."""
    return np.divide(top, bottom, out=np.full(np.broadcast(top, bottom).shape, float(otherwise)), where=bottom > 0)


@dataclass(frozen=True, eq=False)
class Spots:
    """Patches of ground as smoothing sees them: a centre, and the mean squared distance from it."""

    centre: np.ndarray
    extent: np.ndarray

    def take(self, rows: np.ndarray) -> Spots:
        return Spots(self.centre.take(rows, axis=0), self.extent.take(rows))

    def merged(self, group: np.ndarray, mass: np.ndarray, groups: int) -> Spots:
        """One spot for each group, at its centre of mass."""
        share = divided(mass, np.bincount(group, mass, groups)[group])
        centre = np.column_stack([np.bincount(group, share * along, groups) for along in self.centre.T])
        squares = self.extent + ((self.centre - centre.take(group, axis=0)) ** 2) @ [1, 1]
        return Spots(centre, np.bincount(group, share * squares, groups))


@remembered
def metres_per_xy(layer: Layer) -> np.ndarray:
    """Metres per unit of x and of y in the middle of a layer's plane, which may be in degrees or not conformal."""
    plane, unit = layer.plane, planes.metres_per_unit(layer.plane)
    if not (plane.is_geographic or plane == planes.WORLD):
        return np.array([unit, unit])
    middle = np.nanmedian(layer.polygons_in(plane).bounds[:, [1, 3]])
    squeeze = np.cos(np.radians(planes.transformer(plane, planes.LONLAT).transform(0, middle)[1]))
    if plane.is_geographic:
        return np.array([unit * squeeze, unit])
    return (squeeze / np.cos(np.radians(30))) ** np.array([1, -1])


def spots_at(layer: Layer, points: np.ndarray, area: np.ndarray) -> Spots:
    """Square patches round points of a layer's plane, in metres."""
    return Spots(np.nan_to_num(points) * metres_per_xy(layer), area * metres_per_xy(layer).prod() / 6)


def centroids(shapes: np.ndarray) -> np.ndarray:
    return shapely.bounds(shapely.centroid(shapes))[:, :2]


class Cells(ABC):
    """Each cell lies in one source, and holds what it is given evenly."""

    layer: Layer
    source: np.ndarray
    """The row of `layer` that each cell lies in."""
    size: np.ndarray
    """In km², km or points."""

    @cached_property
    def spots(self) -> Spots:
        return self._locate()

    @abstractmethod
    def _locate(self) -> Spots: ...

    @abstractmethod
    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        """How the cells are divided among the pieces. Pieces that are a whole source may be left out."""

    def per_source(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.source, values, len(self.layer)).astype(float, copy=False)


class SourceCells(Cells):
    """Each source as one cell."""

    def __init__(self, layer: Layer) -> None:
        self.layer, self.source, self.size = layer, np.arange(len(layer)), layer.extent

    def _locate(self) -> Spots:
        polygons = self.layer.polygons_in(self.layer.plane)
        return spots_at(self.layer, centroids(polygons.shapes), polygons.areas)

    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        return pieces.source, np.arange(len(pieces)), pieces.share


class JoinedCells(Cells):
    """Several sets of cells of one layer, one after another."""

    def __init__(self, parts: Sequence[Cells]) -> None:
        self.parts, self.layer = parts, parts[0].layer
        self.source = np.concatenate([part.source for part in parts])
        self.size = np.concatenate([part.size for part in parts])

    def _locate(self) -> Spots:
        spots = [part.spots for part in self.parts]
        return Spots(np.concatenate([some.centre for some in spots]), np.concatenate([some.extent for some in spots]))

    def in_pieces(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> CellShares:
        starts = np.cumsum([0, *(len(part.source) for part in self.parts)])
        cell, piece, share = zip(*(part.in_pieces(atlas, target, pieces) for part in self.parts), strict=True)
        cell = [rows + start for rows, start in zip(cell, starts, strict=False)]
        return np.concatenate(cell), np.concatenate(piece), np.concatenate(share)


def cut_shapes(source: Layer, target: Layer, pieces: PieceTable) -> tuple[np.ndarray, np.ndarray]:
    """The pieces that are less than a whole source, and their polygons on the source's plane."""
    rows = np.flatnonzero(pieces.share < 1)
    if not len(rows):
        return rows, np.empty(0, object)
    plane = common_plane(source, target)
    shapes = target.polygons_in(plane).shapes[pieces.target[rows]]
    crossing = np.flatnonzero(pieces.cover[rows] < 1 - 1e-12)
    sources = source.polygons_in(plane).shapes[pieces.source[rows]]
    batches = np.array_split(crossing, len(crossing) // 500 + 1)
    shapes[crossing] = np.concatenate(in_threads(lambda at: shapely.intersection(sources[at], shapes[at]), batches))
    return rows, shapes if plane == source.plane else planes.reproject(shapes, plane, source.plane)


@remembered
def source_cells(layer: Layer) -> SourceCells:
    return SourceCells(layer)
