"""Where a field is computed for a target: at its points, at the centres of its cells, or at nodes in its regions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.data.points import coordinates, holds_points
from ...catalog.refusal import Refusal
from ...catalog.targets.cells import Tiling
from ...catalog.targets.groups import Grouping
from ..prediction.nodes import nodes_of
from ..prediction.systems import Blocks
from .plane import Plane


@dataclass(frozen=True, eq=False)
class Stations:
    """Places on a plane, ordered by the target's `row` that each serves, for a `share` of that row."""

    xy: np.ndarray
    row: np.ndarray
    share: np.ndarray
    targets: int
    are_nodes: bool
    """Whether a row's value is a mean over its area."""

    def __len__(self) -> int:
        return len(self.xy)

    def where(self, kept: np.ndarray) -> Stations:
        return self if kept.all() else replace(self, xy=self.xy[kept], row=self.row[kept], share=self.share[kept])

    @cached_property
    def coverage(self) -> np.ndarray:
        return np.minimum(np.bincount(self.row, self.share, self.targets).round(12), 1)

    @cached_property
    def rows(self) -> np.ndarray:
        """The targets that have a station."""
        return np.flatnonzero(self.coverage)

    @cached_property
    def blocks(self) -> Blocks | None:
        """One for each of `rows`."""
        starts = np.r_[np.searchsorted(self.row, self.rows), len(self)]
        return Blocks(self.share / self.coverage[self.row], starts) if self.are_nodes else None

    def on_targets(self, for_rows: np.ndarray) -> np.ndarray:
        values = np.full(self.targets, np.nan)
        values[self.rows] = for_rows
        return values

    def for_rows(self, values: np.ndarray) -> np.ndarray:
        """The mean over the stations of each of `rows`."""
        return self.blocks.mean(values) if self.blocks else values

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.on_targets(self.for_rows(values))


def is_group_of_points(target: Layer) -> bool:
    return isinstance(target, Grouping) and holds_points(target.members)


def no_area(group: Layer) -> Refusal:
    return Refusal("no-area", f"{group.name} groups points, which have no area.", ["Ask on regions or on a grid."])


def stations_of(target: Layer, plane: Plane, step: float, most: int = 1024) -> Stations:
    """Nodes lie about `step` apart, and up to `most` in a region. A grid's cell of that size has only its centre."""
    if is_group_of_points(target):
        raise no_area(target)
    if (places := _lone_places(target, plane, step)) is not None:
        rows = np.flatnonzero(np.isfinite(xy := plane.of(places, target)).all(axis=1))
        return Stations(xy[rows], rows, np.ones(len(rows)), len(target), are_nodes=False)
    require_regions(target)
    shapes = plane.shapes(target)
    rows = np.flatnonzero(np.isfinite(areas := shapely.area(shapes)) & (areas > 0))
    xy, blocks = nodes_of(shapes[rows], step, np.where(areas[rows] < (step / 3) ** 2, 4, 16), most)
    return Stations(xy, rows.repeat(np.diff(blocks.starts)), blocks.weights, len(target), are_nodes=True)


def require_regions(target: Layer) -> None:
    if not len(target):
        raise Refusal("empty-layer", f"{target.name} has no rows.")
    if not target.is_regions:
        fixes = ["For the ground around them: --on buffer:FILE:500m"]
        raise Refusal("not-regions", f"{target.name} holds points or lines, and this needs polygons.", fixes)


def _lone_places(target: Layer, plane: Plane, step: float) -> np.ndarray | None:
    if holds_points(target):
        return coordinates(target)
    if isinstance(target, RasterLayer) and np.median(target.extent) * 1e6 <= (1.5 * step) ** 2:
        return target.centres
    if isinstance(target, Tiling):
        bounds = shapely.bounds(target.geometry.to_numpy())
        corners = plane.of(bounds[len(bounds) // 2].reshape(2, 2), target)
        if np.abs(corners[1] - corners[0]).max() <= 1.5 * step:
            return (bounds[:, :2] + bounds[:, 2:]) / 2
    return None
