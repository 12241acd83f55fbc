"""The surface under an isopleth map."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import griddata
from scipy.ndimage import gaussian_filter

_CELLS = 600


def surface(places: np.ndarray, heights: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Heights on a grid over the frame: linear between the places, with the creases smoothed out.

    The frame's edge takes the nearest height, so the surface covers it all and never leaves the range of the heights.
    """
    size = frame[2:] - frame[:2]
    cell = size.max() / _CELLS
    x, y = np.meshgrid(*(np.linspace(0, side, round(side / cell)) for side in size))
    rim = np.ones(x.shape, bool)
    rim[1:-1, 1:-1] = False
    edge, places = np.column_stack([x[rim], y[rim]]), places - frame[:2]
    known = np.vstack([places, edge]), np.concatenate([heights, griddata(places, heights, edge, method="nearest")])
    grid = griddata(*known, (x, y), method="linear")
    spacing = np.sqrt(x.size / len(places))
    return x + frame[0], y + frame[1], gaussian_filter(grid, np.clip(spacing / 9, 3, 5), mode="nearest")
