"""Covariates from an elevation grid. Heights are in metres, and NaN is no data."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

POSITION_CELLS = 10
"""Relative position looks this many cells each way."""
_FLATTEST = 1e-3
"""The least gradient in the wetness index, which would be infinite on a flat."""


class Terrain:
    """`east` is the metres from one column to the next, for each row; `north` those from one row to the next.

    `north` is negative in the usual grid, whose first row is at the top.
    """

    def __init__(self, heights: np.ndarray, east: np.ndarray | float, north: np.ndarray | float) -> None:
        self.heights = heights
        self._east, self._north = (np.broadcast_to(step, len(heights)).astype(float)[:, None] for step in (east, north))

    def _beside(self, down: int, right: int) -> np.ndarray:
        """How much higher a neighbour is. One that is missing continues the slope from the other side."""
        rows, columns = self.heights.shape
        padded = np.pad(self.heights, 1, constant_values=np.nan)
        one, other = (padded[1 + s * down :, 1 + s * right :][:rows, :columns] - self.heights for s in (1, -1))
        rise = np.where(np.isnan(one), -other, one)
        if (unknown := np.isnan(rise) & ~np.isnan(self.heights)).any():
            rise[unknown] = (self._beside(down, 0) + self._beside(0, right))[unknown] if down and right else 0
        return rise

    @cached_property
    def _gradient(self) -> tuple[np.ndarray, np.ndarray]:
        """Horn's, to the east and to the north."""
        at = self._beside
        falling, rising = at(1, 1) - at(-1, -1), at(-1, 1) - at(1, -1)
        across, down = 2 * (at(0, 1) - at(0, -1)) + falling + rising, 2 * (at(1, 0) - at(-1, 0)) + falling - rising
        return across / (8 * self._east), down / (8 * self._north)

    def slope(self) -> np.ndarray:
        """The steepness of the ground, in degrees."""
        return np.degrees(np.arctan(np.hypot(*self._gradient)))

    def aspect(self) -> np.ndarray:
        """The direction that the ground faces, in degrees clockwise from north. A flat has none."""
        p, q = self._gradient
        return np.where(np.hypot(p, q) > 0, np.degrees(np.arctan2(-p, -q)) % 360, np.nan)

    def northness(self) -> np.ndarray:
        """How much the ground falls to the north, which unlike aspect has no jump at 360°."""
        return -self._gradient[1]

    def eastness(self) -> np.ndarray:
        """How much the ground falls to the east."""
        return -self._gradient[0]

    def _bend(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Minus the second derivative along a direction (Zevenbergen and Thorne)."""
        at = self._beside
        xx, yy = (at(0, 1) + at(0, -1)) / self._east**2, (at(1, 0) + at(-1, 0)) / self._north**2
        xy = (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / (4 * self._east * self._north)
        return -(xx * x * x + 2 * xy * x * y + yy * y * y) / np.maximum(x * x + y * y, 1e-30)

    def profile_curvature(self) -> np.ndarray:
        """How the ground bends down the slope, per metre. It is positive on a crest."""
        return self._bend(*self._gradient)

    def plan_curvature(self) -> np.ndarray:
        """How the ground bends along the contour, per metre. It is positive on a spur."""
        p, q = self._gradient
        return self._bend(-q, p)

    def relative_position(self) -> np.ndarray:
        """Height between the lowest ground within ten cells, 0, and the highest, 1."""
        from scipy import ndimage

        size, void = 2 * POSITION_CELLS + 1, np.isnan(self.heights)
        low = ndimage.minimum_filter(np.where(void, np.inf, self.heights), size, mode="nearest")
        high = ndimage.maximum_filter(np.where(void, -np.inf, self.heights), size, mode="nearest")
        return np.divide(self.heights - low, high - low, out=np.where(void, np.nan, 0.5), where=high > low)

    def wetness(self) -> np.ndarray:
        """The topographic wetness index: ln(area that drains through a metre of contour / gradient)."""
        from .drainage import catchments

        east, north = np.abs(self._east), np.abs(self._north)
        area = catchments(np.pad(self.heights, 1, constant_values=np.nan), east[:, 0], north[:, 0])[1:-1, 1:-1]
        return np.log(area / np.sqrt(east * north) / np.maximum(np.hypot(*self._gradient), _FLATTEST))


DERIVATIVES: dict[str, Callable[[Terrain], np.ndarray]] = {
    each.__name__: each
    for each in (
        Terrain.slope,
        Terrain.aspect,
        Terrain.northness,
        Terrain.eastness,
        Terrain.plan_curvature,
        Terrain.profile_curvature,
        Terrain.relative_position,
        Terrain.wetness,
    )
}
