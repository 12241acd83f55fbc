"""What depends only on where the samples lie, and so is shared by every column of values at those places."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.spatial import KDTree


def some_rows(count: int, most: int) -> np.ndarray:
    """All rows or, where there are more than `most`, the same random ones every time."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).permutation(count)[:most])


class PointIndex:
    def __init__(self, xy: np.ndarray) -> None:
        self.xy = xy

    @cached_property
    def tree(self) -> KDTree:
        from scipy.spatial import KDTree

        return KDTree(self.xy)

    def nearest(self, xy: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """For each place, the distances and rows of its nearest points, nearest first."""
        distance, rows = self.tree.query(xy, min(count, len(self.xy)))
        return np.reshape(distance, (len(xy), -1)), np.reshape(rows, (len(xy), -1))

    def distance(self, xy: np.ndarray) -> np.ndarray:
        """From each place to its nearest point."""
        return self.nearest(xy, 1)[0][:, 0]

    def others(self, rows: np.ndarray, count: int, apart: float) -> tuple[np.ndarray, np.ndarray]:
        """`nearest` for some of the points themselves, passing over those within `apart`."""
        count = max(1, min(count, len(self.xy) // 2))
        within = self.tree.query_ball_point(self.xy[rows], apart, return_length=True)
        columns = np.minimum(within, min(len(self.xy) - count, 500))[:, None] + np.arange(count)
        distance, found = self.nearest(self.xy[rows], int(columns.max()) + 1)
        return np.take_along_axis(distance, columns, 1), np.take_along_axis(found, columns, 1)

    @cached_property
    def diagonal(self) -> float:
        return _diagonal(self.xy)

    @cached_property
    def spacing(self) -> float:
        """The median distance to the fourth nearest point."""
        return float(np.median(self.nearest(self._some(1000), 5)[0][:, -1]))

    @cached_property
    def breadth(self) -> float:
        """The spread across the main direction as a share of that along it: overall, or among neighbours."""
        near = self.xy[self.nearest(self._some(50), 30)[1]]
        return float(max(_breadth(self.xy), np.median([_breadth(xy) for xy in near])))

    @cached_property
    def kriging_reach(self) -> float:
        """A third of the diagonal, or less among many points, clusters far apart or strays."""
        count = len(self.xy)
        neighbour, factor = (250, 1) if count > 500 else ((count + 2) // 4 + 1, 4)
        reach = factor * np.median(self.nearest(self._some(50), neighbour)[0][:, -1])
        off_centre = np.hypot(*(self.xy - np.median(self.xy, axis=0)).T)
        return min(_diagonal(self.xy[off_centre <= 3 * np.quantile(off_centre, 0.9)]) / 3, float(reach))

    def _some(self, most: int) -> np.ndarray:
        return self.xy[some_rows(len(self.xy), most)]


def _diagonal(xy: np.ndarray) -> float:
    return float(np.hypot(*np.ptp(xy, axis=0)))


def _breadth(xy: np.ndarray) -> float:
    across, along = np.linalg.eigvalsh(np.cov(xy.T)) if len(xy) > 2 else (0, 1)
    return np.sqrt(max(across, 0) / along)
