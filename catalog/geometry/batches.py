"""Work on shapes, written so that it can be done where they are: in this process, or in batches on other machines."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import shapely

from ..overlap import Polygons
from ..overlap.effort import Table

Batch = tuple[np.ndarray, Any]
"""Places in the rows that were asked about, and what a function gave for them."""


class Scattered(Polygons, ABC):
    """Polygons whose areas, bounds and sizes are here, and whose shapes are not."""

    @abstractmethod
    def in_batches(self, function: Callable[..., Any], rows: Sequence[np.ndarray], *along: np.ndarray) -> list[Batch]:
        """See the function of this name."""

    @abstractmethod
    def across(self, function: Callable[..., Table], layers: Sequence[Polygons]) -> Table:
        """See the function of this name. These polygons are one of the `layers`."""


def in_batches(
    polygons: Polygons, function: Callable[..., Any], rows: Sequence[np.ndarray], *along: np.ndarray
) -> list[Batch]:
    """Call `function` with the shapes of each array of `rows`, and then the arrays `along`. All are of one length."""
    if isinstance(polygons, Scattered):
        return polygons.in_batches(function, rows, *along)
    return [(np.arange(len(rows[0])), function(*(polygons.shapes[some] for some in rows), *along))]


def per_row(polygons: Polygons, function: Callable[..., np.ndarray], *rows: np.ndarray) -> np.ndarray:
    """What a function such as `shapely.centroid` gives for the shapes of these rows."""
    places, results = map(np.concatenate, zip(*in_batches(polygons, function, rows), strict=True))
    return results[np.argsort(places, kind="stable")]


def across(function: Callable[..., Table], *layers: Polygons) -> Table:
    """The table that `function` makes of polygons that meet: a column of rows for each layer, sorted, then values."""
    scattered = next((layer for layer in layers if isinstance(layer, Scattered)), None)
    return function(*layers) if scattered is None else scattered.across(function, layers)


def near(polygons: Polygons, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of one of the boxes and a row whose bounds meet it."""
    if not (polygons.is_tiled or isinstance(polygons, Scattered)):
        box, row = polygons.tree.query(shapely.box(*boxes.T))
        return box, row
    tree, present = polygons.bounds_tree
    box, row = tree.query(np.ascontiguousarray(boxes))
    return box, present[row]


def holding(polygons: Polygons, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a row and one of the points that lies inside it."""
    if polygons.is_tiled:
        from ..overlap.inside import holders

        row, point = holders(polygons, xy)
        return row, point
    rows = np.unique(near(polygons, np.tile(xy, 2))[1])
    found = in_batches(polygons, partial(_holding, xy=xy), [rows])
    pairs = [(rows[places[holder]], point) for places, (holder, point) in found]
    return np.concatenate([pair[0] for pair in pairs]), np.concatenate([pair[1] for pair in pairs])


def _holding(shapes: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return shapely.STRtree(np.asarray(shapely.points(xy))).query(shapes, predicate="contains")


def centres(shapes: np.ndarray) -> np.ndarray:
    """For shapes with an area, x and y of the centroid."""
    return shapely.get_coordinates(shapely.centroid(shapes))


def inner_points(shapes: np.ndarray) -> np.ndarray:
    """For shapes with an area, x and y of a point inside."""
    return shapely.get_coordinates(shapely.point_on_surface(shapes))
