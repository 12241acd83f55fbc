"""Rings cut into tiles of few edges, so that no pair of tiles is much work however detailed the polygons are.

A shape is the sum of its tiles: those of shells run anticlockwise and count positive, those of holes negative.
A tile need not be a valid polygon. Where it doubles back along a cut, the two edges cancel.
"""

from typing import NamedTuple

import numpy as np

from .jit import compiled, inner
from .rings import Rings

MOST_POINTS = 128  # a longer ring is cut in two
MOST_GROWTH = 1.3  # unless the cut crosses so many edges that the halves hold this many times its points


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
    points, starts, boxes, areas, ring = _cut(rings.points, rings.starts, rings.is_hole)
    return Tiles(points, starts, boxes, rings.points[rings.starts[ring]], areas, rings.owners[ring] + first_owner)


def joined(blocks: list[Tiles]) -> Tiles:
    points, _, boxes, origins, areas, owners = map(np.concatenate, zip(*blocks, strict=True))
    starts = np.cumsum(np.concatenate([[0], *(np.diff(block.starts) for block in blocks)]))
    return Tiles(points, starts, boxes, origins, areas, owners)


def placed_boxes(tiles: Tiles, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The tiles' boxes in the layer's own coordinates, rounded outwards."""
    return np.nextafter(tiles.boxes[chosen] + np.tile(tiles.origins[chosen], 2), [-np.inf, -np.inf, np.inf, np.inf])


@compiled
def _cut(points: np.ndarray, starts: np.ndarray, is_hole: np.ndarray) -> tuple[np.ndarray, ...]:
    """The points, starts, boxes and signed areas of all tiles, and the ring that each came from."""
    done, rings, total = [], [], 0
    for r in range(len(is_hole)):
        waiting = [_oriented(points[starts[r] : starts[r + 1]], is_hole[r])]
        while len(waiting):
            path = waiting.pop()
            low, high = _halves(path) if len(path) > MOST_POINTS else (path, path)
            if low is path:
                done.append(path)
                rings.append(r)
                total += len(path)
            else:
                waiting.append(low)
                waiting.append(high)

    flat, offsets = np.empty((total, 2)), np.empty(len(done) + 1, np.int64)
    boxes, areas, ring_of = np.empty((len(done), 4)), np.empty(len(done)), np.empty(len(done), np.int64)
    offsets[0] = 0
    for t in range(len(done)):
        path, start = done[t], offsets[t]
        for k in range(len(path)):
            flat[start + k, 0], flat[start + k, 1] = path[k, 0], path[k, 1]
        boxes[t, 0], boxes[t, 2], _ = _spread(path, 0)
        boxes[t, 1], boxes[t, 3], _ = _spread(path, 1)
        offsets[t + 1], areas[t], ring_of[t] = start + len(path), _signed_area(path), rings[t]
    return flat, offsets, boxes, areas, ring_of


@compiled
def _oriented(ring: np.ndarray, is_hole: bool) -> np.ndarray:
    """The ring measured from its first point, clockwise if it is a hole and anticlockwise if not."""
    path = np.empty((len(ring), 2))
    backwards = (_signed_area(ring) < 0) != is_hole
    for k in range(len(ring)):
        source = len(ring) - 1 - k if backwards else k
        path[k, 0], path[k, 1] = ring[source, 0] - ring[0, 0], ring[source, 1] - ring[0, 1]
    return path


@compiled
def _halves(path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The path on either side of a cut through its mean point, or twice itself if no cut helps."""
    spreads = _spread(path, 0), _spread(path, 1)
    longer = int(spreads[1][1] - spreads[1][0] > spreads[0][1] - spreads[0][0])
    for axis in (longer, 1 - longer):
        least, most, cut = spreads[axis]
        below = crossings = 0
        for k in range(len(path) - 1):
            below += path[k, axis] < cut
            crossings += (path[k, axis] < cut) != (path[k + 1, axis] < cut)
        if least < cut < most and len(path) + 2 * crossings <= MOST_GROWTH * len(path):
            low, high = np.empty((below + crossings + 1, 2)), np.empty((len(path) - below + crossings, 2))
            _split(path, axis, cut, low, high)
            return low, high
    return path, path


@inner
def _split(path: np.ndarray, axis: int, cut: float, low: np.ndarray, high: np.ndarray) -> None:
    """Sutherland–Hodgman clipping to both sides of a line at once."""
    other = 1 - axis
    m = n = 0
    for k in range(len(path) - 1):
        u, v = path[k, axis], path[k, other]
        if u < cut:
            low[m, axis], low[m, other] = u, v
            m += 1
        else:
            high[n, axis], high[n, other] = u, v
            n += 1
        if (u < cut) != (path[k + 1, axis] < cut):
            low[m, axis] = high[n, axis] = cut
            low[m, other] = high[n, other] = v + (path[k + 1, other] - v) * ((cut - u) / (path[k + 1, axis] - u))
            m, n = m + 1, n + 1
    low[m, 0], low[m, 1], high[n, 0], high[n, 1] = low[0, 0], low[0, 1], high[0, 0], high[0, 1]


@inner
def _spread(path: np.ndarray, axis: int) -> tuple[float, float, float]:
    """The least, greatest and mean coordinate."""
    least, most, total = np.inf, -np.inf, 0.0
    for k in range(len(path)):
        least, most, total = min(least, path[k, axis]), max(most, path[k, axis]), total + path[k, axis]
    return least, most, total / len(path)


@inner
def _signed_area(path: np.ndarray) -> float:
    twice = 0.0
    for k in range(len(path) - 1):
        twice += (path[k, 0] - path[k + 1, 0]) * ((path[k, 1] - path[0, 1]) + (path[k + 1, 1] - path[0, 1]))
    return twice / 2
