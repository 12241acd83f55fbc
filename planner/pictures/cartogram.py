"""Gastner and Newman's (2004) cartogram: people diffuse until they are spread evenly, and carry the map with them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import fft, ndimage

_SEA = 0.2
"""The margin round the map, as a share of its longer side. It has the mean density, so the map keeps its size."""
_THINNEST = 0.03
"""Of the mean density. Empty ground would otherwise vanish at infinite speed."""
_LATER = 1.6
"""Each step of the diffusion ends this many times later than the last."""


@dataclass(frozen=True, eq=False)
class Warp:
    """Where the middle of each cell of a square lattice goes."""

    corner: np.ndarray
    side: float
    shifts: np.ndarray

    def __call__(self, xy: np.ndarray) -> np.ndarray:
        return xy + self.side * _read(self.shifts, (xy - self.corner).T / self.side - 0.5).T


def _read(fields: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.array([ndimage.map_coordinates(field, places, order=1, mode="nearest") for field in fields])


def cartogram(
    shapes: np.ndarray, people: np.ndarray, others: np.ndarray, cells: int = 192, passes: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """The polygons with areas in proportion to their people, and `others`, such as a grid, bent along with them.

    Each pass starts from the last one's map, on which the crowded regions cover more cells of the lattice.
    """
    bounds = shapely.total_bounds(shapes)
    both = shapely.segmentize(np.concatenate([shapes, others]), (bounds[2:] - bounds[:2]).max() / cells / 2)
    for _ in range(passes):
        both = shapely.transform(both, _warp(both[: len(shapes)], people, cells))
    return both[: len(shapes)], both[len(shapes) :]


def _warp(shapes: np.ndarray, people: np.ndarray, cells: int) -> Warp:
    bounds = shapely.total_bounds(shapes)
    side = (bounds[2:] - bounds[:2]).max() * (1 + 2 * _SEA) / cells
    corner = (bounds[:2] + bounds[2:] - side * cells) / 2
    return Warp(corner, side, _diffused(_density(shapes, people, corner, side, cells)))


def _density(shapes: np.ndarray, people: np.ndarray, corner: np.ndarray, side: float, cells: int) -> np.ndarray:
    """Relative to the mean. A region's surplus is shared by the cells whose middles it holds, or else by one."""
    middles = corner + side * (np.indices((cells, cells)).reshape(2, -1).T + 0.5)
    region, cell = shapely.STRtree(np.asarray(shapely.points(middles))).query(shapes, "contains")
    inside = (shapely.get_coordinates(shapely.point_on_surface(shapes)) - corner) // side
    unseen = np.flatnonzero(np.bincount(region, minlength=len(shapes)) == 0)
    region, cell = np.r_[region, unseen], np.r_[cell, inside[unseen].astype(int) @ [cells, 1]]
    area = shapely.area(shapes) / side**2
    surplus = people / people.sum() * area.sum() - area
    density = 1 + np.bincount(cell, (surplus / np.bincount(region))[region], cells**2)
    return np.maximum(density, _THINNEST).reshape(cells, cells)


def _diffused(density: np.ndarray) -> np.ndarray:
    """How far each cell's middle drifts, in cells. Its velocity is −∇ρ / ρ, and ρ(t) comes from a cosine transform."""
    cells = len(density)
    waves = 2 - 2 * np.cos(np.pi * np.arange(cells) / cells)
    spectrum, rates = np.asarray(fft.dctn(density)), np.add.outer(waves, waves)
    start = np.indices(density.shape).astype(float)
    places, time = start.copy(), 0.0
    while time < cells**2 / 2:
        step = max(time * (_LATER - 1), 0.1)
        now = np.maximum(np.asarray(fft.idctn(spectrum * np.exp(-rates * (time + step / 2)))), _THINNEST)
        drift = -step * np.array(np.gradient(np.log(now)))
        places += _read(drift, places + _read(drift, places) / 2)
        time += step
    return places - start
