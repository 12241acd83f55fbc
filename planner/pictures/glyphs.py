"""Small charts of class memberships on a grid: over the map, over its cartogram, or as the fuzziness varies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from ...catalog.geometry.pieces import overlay
from ...catalog.overlap import Polygons
from ...operations.statistics.class_space import between_extremes
from .marks import backdrop
from .projection import Projected, frame_of

SWEEP = np.linspace(1.1, 3.5, 25)
_INSET = 0.08
_LEAST_COVER = 0.15
"""A cell with less ground than this gets a chart only if it holds as large a share of a typical cell's people."""

Outlines = list[tuple[np.ndarray, int]]
"""Polygons in a chart's unit square, each with the number of its class."""


def squares(shapes: np.ndarray, across: int) -> np.ndarray:
    """A grid over the shapes, with so many cells along the longer side."""
    bounds = shapely.total_bounds(shapes)
    side = (size := bounds[2:] - bounds[:2]).max() / across
    counts = np.maximum(np.ceil(size / side - 1e-9), 1).astype(int)
    corners = (bounds[:2] + bounds[2:] - counts * side) / 2 + side * np.indices(tuple(counts)).reshape(2, -1).T
    return shapely.box(*corners.T, *(corners + side).T)


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells that get a chart, and the share of each cell's people that each region holds."""

    ground: Projected
    cells: np.ndarray
    region: np.ndarray
    cell: np.ndarray
    share: np.ndarray
    uneven: float
    """The share of the people who would have to change cells for all the ground to be equally dense."""
    left_out: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    """Shapes that no chart draws on."""

    @classmethod
    def over(cls, ground: Projected, people: np.ndarray, across: int) -> Grid:
        cells = squares(ground.shapes, across)
        pieces = overlay(Polygons(ground.shapes.copy()), Polygons(cells))
        held = pieces.per_target(on_pieces := people[pieces.source] * pieces.share)
        enough = (pieces.coverage >= _LEAST_COVER) | (held >= _LEAST_COVER * np.median(held[held > 0]))
        kept = (charted := enough & (held > 0))[pieces.target]
        target = pieces.target[kept]
        uneven = float(np.abs(held / held.sum() - pieces.coverage / pieces.coverage.sum()).sum() / 2)
        cell, share = charted.cumsum()[target] - 1, on_pieces[kept] / held[target]
        return cls(ground, cells[charted], pieces.source[kept], cell, share, uneven)

    @property
    def land(self) -> Projected:
        return replace(self.ground, shapes=np.concatenate([self.ground.shapes, self.left_out]))

    @property
    def frame(self) -> np.ndarray:
        return frame_of([self.land, Projected(self.cells, None)])

    def means(self, grades: np.ndarray) -> np.ndarray:
        """A row for each cell, from a row for each region."""
        return np.column_stack([np.bincount(self.cell, each[self.region] * self.share) for each in grades.T])

    def painter(self, charts: list[Outlines], colours: list[str], lines: np.ndarray | None) -> Callable[[Axes], None]:
        def paint(axes: Axes) -> None:
            charted = np.arange(len(self.land.shapes)) < len(self.ground.shapes)
            land = backdrop(self.land, charted, self.frame, axes)
            if lines is not None:
                bent = [shapely.get_coordinates(line) for line in lines]
                grid = LineCollection(bent, colors="#6b7785", linewidths=0.4, zorder=2)
                axes.add_collection(grid, autolim=False).set_clip_path(land, axes.transData)
            polygons, fills, boxes = [], [], shapely.bounds(self.cells)
            for (left, bottom, right, _), outlines in zip(boxes, charts, strict=True):
                for outline, code in [(_box(0, 1, 1), -1), *outlines]:
                    polygons.append([left, bottom] + (right - left) * (_INSET + outline * (1 - 2 * _INSET)))
                    fills.append(("#ffffff", 0.45) if code < 0 else colours[code])
            axes.add_collection(PolyCollection(polygons, facecolors=fills, linewidths=0, zorder=3), autolim=False)

        return paint


def _box(left: float, right: float, height: float) -> np.ndarray:
    return np.array([[left, 0], [right, 0], [right, height], [left, height]], float)


def bars(grades: np.ndarray) -> list[Outlines]:
    """For each row, a bar for each class: its height is the membership, and its width the proportional membership."""
    widths = between_extremes(grades)
    ends, heights = (widths / widths.sum(axis=1, keepdims=True)).cumsum(axis=1), grades / grades.max()
    starts = np.pad(ends[:, :-1], [(0, 0), (1, 0)])
    return [[(_box(*bar), code) for code, bar in enumerate(chart)] for chart in np.dstack([starts, ends, heights])]


def streams(grades: np.ndarray) -> list[Outlines]:
    """`grades` is by cell, value of m and class. Each class is a band as wide as its membership, and m runs down."""
    edges = np.pad(grades.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)])
    edges = 0.5 + (edges - edges[:, :, -1:] / 2) / edges.max()
    down = np.linspace(1, 0, grades.shape[1])
    return [
        [
            (np.column_stack([np.r_[cell[:, code], cell[::-1, code + 1]], np.r_[down, down[::-1]]]), code)
            for code in range(grades.shape[2])
        ]
        for cell in edges
    ]
