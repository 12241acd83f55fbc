"""The compiled loop that drains an elevation grid."""

import heapq

import numpy as np

from ...catalog.overlap.jit import compiled

_FALL = 1e-6
"""Metres by which a filled pit falls from one cell to the next."""


@compiled
def catchments(heights: np.ndarray, east: np.ndarray, north: np.ndarray) -> np.ndarray:
    """The area that drains through each cell. `heights` has a border of NaN, which `east` and `north` lack.

    Pits are filled by flooding from the edges, lowest first (Barnes et al., 2014). Then, highest first, each cell
    shares its area among its lower neighbours by gradient and contour length (Quinn et al., 1991).
    """
    width, level = heights.shape[1], heights.copy().ravel()
    steps = np.array([-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1])
    area, seen, front = np.full(len(level), np.nan), np.isnan(level), [(0.0, 0)][:0]
    for cell in range(len(level)):
        if not np.isnan(level[cell]):
            area[cell] = east[cell // width - 1] * north[cell // width - 1]
            for step in steps:
                if np.isnan(level[cell + step]) and not seen[cell]:
                    seen[cell] = True
                    heapq.heappush(front, (float(level[cell]), cell))
    order, done = np.empty(len(level), np.int64), 0
    while front:
        height, cell = heapq.heappop(front)
        order[done], done = cell, done + 1
        for step in steps:
            if not seen[cell + step]:
                seen[cell + step], level[cell + step] = True, max(level[cell + step], height + _FALL)
                heapq.heappush(front, (float(level[cell + step]), int(cell + step)))
    pull = np.empty(8)
    for cell in order[:done][::-1]:
        x, y = east[cell // width - 1], north[cell // width - 1]
        for side in range(8):
            fall = level[cell] - level[cell + steps[side]]
            pull[side] = fall * (y / x if side < 2 else x / y if side < 4 else 0.5) if fall > 0 else 0.0
        for side in range(8):
            if pull[side] > 0:
                area[cell + steps[side]] += area[cell] * pull[side] / pull.sum()
    return area.reshape(heights.shape)
