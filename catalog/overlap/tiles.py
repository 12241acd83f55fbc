"""Rings cut into tiles of few edges, so that no pair of tiles is much work however detailed the polygons are.

A shape is the sum of its tiles: those of shells run anticlockwise and count positive, those of holes negative.
A tile need not be a valid polygon. Where it doubles back along a cut, the two edges cancel.
"""

from typing import NamedTuple

import numpy as np

from .effort import in_threads
from .jit import compiled, inner
from .rings import Rings

MOST_POINTS = 128  # a longer ring is cut in two
MOST_GROWTH = 1.3  # unless the cut crosses so many edges that the halves hold this many times its points
_SAMPLE = 16  # points that place a cut
_EPSILON = np.finfo(float).eps


class Tiles(NamedTuple):
    """Tile `t` is the closed path `points[starts[t]:starts[t + 1]]`, and part of shape `owners[t]`.

    Points and boxes are measured from the tile's origin, which keeps cuts precise at huge coordinates.
    """

    points: np.ndarray
    starts: np.ndarray
    boxes: np.ndarray
    origins: np.ndarray
    areas: np.ndarray
    owners: np.ndarray


def tiles_of(rings: Rings, first_owner: int) -> Tiles:
    points, starts, ring = _cut(rings.points, rings.starts, rings.is_hole)
    boxes, areas = _boxes_and_areas(points, starts)
    return Tiles(points, starts, boxes, rings.points[rings.starts[ring]], areas, rings.owners[ring] + first_owner)


def joined(blocks: list[Tiles]) -> Tiles:
    """The tiles of all blocks as one. Copying the points is most of the work, so the threads share it."""
    starts = np.cumsum(np.concatenate([[0], *(np.diff(block.starts) for block in blocks)]))
    points = np.empty((starts[-1], 2))
    places = np.split(points, np.cumsum([len(block.points) for block in blocks[:-1]], dtype=int))
    in_threads(lambda at: np.copyto(places[at], blocks[at].points), range(len(blocks)))
    boxes, origins, areas, owners = map(np.concatenate, zip(*(block[2:] for block in blocks), strict=True))
    return Tiles(points, starts, boxes, origins, areas, owners)


def placed_boxes(tiles: Tiles, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The tiles' boxes in the layer's own coordinates, rounded outwards."""
    return _moved_outwards(tiles.boxes[chosen], tiles.origins[chosen])


@compiled
def _moved_outwards(boxes: np.ndarray, origins: np.ndarray) -> np.ndarray:
    moved = np.empty((len(boxes), 4))
    for t in range(len(boxes)):
        for axis in range(2):
            low, high = boxes[t, axis] + origins[t, axis], boxes[t, axis + 2] + origins[t, axis]
            moved[t, axis], moved[t, axis + 2] = low - _EPSILON * abs(low), high + _EPSILON * abs(high)
    return moved


@compiled
def _cut(points: np.ndarray, starts: np.ndarray, is_hole: np.ndarray) -> tuple[np.ndarray, ...]:
    """The points and starts of all tiles, and the ring that each came from."""
    flat, ends, rings = np.empty((int(MOST_GROWTH * len(points)), 2)), [0], []
    for r in range(len(is_hole)):
        waiting = [_oriented(points[starts[r] : starts[r + 1]], is_hole[r])]
        while len(waiting):
            path = waiting.pop()
            low, high = _halves(path) if len(path) > MOST_POINTS else (path, path)
            if low is not path:
                waiting.append(low)
                waiting.append(high)
                continue
            used = ends[-1]
            if used + len(path) > len(flat):
                flat, full = np.empty((2 * (used + len(path)), 2)), flat
                _copy(full[:used], flat)
            _copy(path, flat[used:])
            ends.append(used + len(path))
            rings.append(r)
    return flat[: ends[-1]], np.array(ends), np.array(rings)


@compiled
def _boxes_and_areas(points: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    boxes, areas = np.empty((len(starts) - 1, 4)), np.empty(len(starts) - 1)
    for t in range(len(areas)):
        path = points[starts[t] : starts[t + 1]]
        boxes[t, 0], boxes[t, 1], boxes[t, 2], boxes[t, 3] = _bounds(path)
        areas[t] = _signed_area(path)
    return boxes, areas


@compiled
def _oriented(ring: np.ndarray, is_hole: bool) -> np.ndarray:
    """The ring measured from its first point, clockwise if it is a hole and anticlockwise if not."""
    path, x, y = np.empty((len(ring), 2)), ring[0, 0], ring[0, 1]
    ordered = ring[::-1] if (_signed_area(ring) < 0) != is_hole else ring[::1]
    for k in range(len(ring)):
        path[k, 0], path[k, 1] = ordered[k, 0] - x, ordered[k, 1] - y
    return path


@compiled
def _halves(path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The path on either side of a cut through about its mean point, or twice itself if no cut helps."""
    west, south, east, north = _bounds(path)
    longer, most = int(north - south > east - west), int(MOST_GROWTH * len(path))
    low, high = np.empty((2 * len(path), 2)), np.empty((2 * len(path), 2))
    for axis in (longer, 1 - longer):
        m, n = _split(path, axis, _rough_mean(path[:, axis]), low, high)
        if max(m, n) < len(path) and m + n <= most:
            return low[:m], high[:n]
    return path, path


@inner
def _split(path: np.ndarray, axis: int, cut: float, low: np.ndarray, high: np.ndarray) -> tuple[int, int]:
    """Sutherland–Hodgman clipping to both sides of a line at once. Gives the number of points on each."""
    other, last = 1 - axis, len(path) - 1
    k = m = n = 0
    while k < last:
        is_low = path[k, axis] < cut
        run = _copy_run(path[k:last], axis, cut, low[m:] if is_low else high[n:])
        k, m, n = k + run, m + run * is_low, n + run * (not is_low)
        if (path[k, axis] < cut) != is_low:
            u, v = path[k - 1, axis], path[k - 1, other]
            low[m, axis] = high[n, axis] = cut
            low[m, other] = high[n, other] = v + (path[k, other] - v) * ((cut - u) / (path[k, axis] - u))
            m, n = m + 1, n + 1
    low[m, 0], low[m, 1], high[n, 0], high[n, 1] = low[0, 0], low[0, 1], high[0, 0], high[0, 1]
    return m + 1, n + 1


@inner
def _copy_run(points: np.ndarray, axis: int, cut: float, into: np.ndarray) -> int:
    """Copy points up to the first that lies across the cut, and count them."""
    is_low = points[0, axis] < cut
    for k in range(len(points)):
        if (points[k, axis] < cut) != is_low:
            return k
        into[k, 0], into[k, 1] = points[k, 0], points[k, 1]
    return len(points)


@inner
def _copy(points: np.ndarray, into: np.ndarray) -> None:
    """numba's own slice assignment is slower, and takes seconds to compile."""
    for k in range(len(points)):
        into[k, 0], into[k, 1] = points[k, 0], points[k, 1]


@inner
def _rough_mean(values: np.ndarray) -> float:
    step, total = len(values) / _SAMPLE, 0.0
    for k in range(_SAMPLE):
        total += values[int((k + 0.5) * step)]
    return total / _SAMPLE


@inner
def _bounds(path: np.ndarray) -> tuple[float, float, float, float]:
    west, south, east, north = np.inf, np.inf, -np.inf, -np.inf
    for k in range(len(path)):
        x, y = path[k, 0], path[k, 1]
        west, east = x if x < west else west, x if x > east else east
        south, north = y if y < south else south, y if y > north else north
    return west, south, east, north


@inner
def _signed_area(path: np.ndarray) -> float:
    twice = 0.0
    for k in range(len(path) - 1):
        twice += (path[k, 0] - path[k + 1, 0]) * ((path[k, 1] - path[0, 1]) + (path[k + 1, 1] - path[0, 1]))
    return twice / 2
