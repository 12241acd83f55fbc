"""Roving windows: what can be told of each region from those whose centres are nearest to its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from ....catalog.refusal import Refusal
from ..places import MOST_TIES, Places
from ..study import Study

Window = Annotated[int, Field(ge=3)]
MOST_PAIRS = 200_000_000
"""Regions times the size of their windows."""
_PAIRS_AT_ONCE = 1_000_000
_SOURCES_SPANNED = 9


class Windows(NamedTuple):
    """Some regions' windows. Each row of `near` is padded to one length, and `inside` marks its members."""

    rows: slice
    near: np.ndarray
    inside: np.ndarray

    def deviations(self, values: np.ndarray) -> np.ndarray:
        """From each window's mean. They are 0 outside it, and all over a window that varies only by rounding."""
        held = values[self.near] * self.inside
        mean = held.sum(axis=1, keepdims=True) / self.inside.sum(axis=1, keepdims=True)
        held = (held - mean) * self.inside
        return held * (np.abs(held).max(axis=1, keepdims=True) > 1e-10 * np.abs(mean))


def usual_window(at: Study, least: int) -> int:
    """A window among the cells of one or two source regions would show only their borders, so it is widened."""
    sources = {at.catalog.layer(column) for column in at.call.columns()}
    if not all(layer.has_geometry and layer.is_regions for layer in sources):
        return least
    finest = max(sources, key=len)
    if (size := _SOURCES_SPANNED * len(at) // len(finest)) <= least:
        return least
    at.note(f"Windows hold {size:,} regions, so as to span about {_SOURCES_SPANNED} of those of {finest.name}.")
    return size


def windows(places: Places, size: int, km: float | None = None) -> Iterator[Windows]:
    """The `size` nearest points, with any that tie for the last place; or, given `km`, all within that distance."""
    points, reach = places.points, None if km is None else places.reach(km)
    if reach is not None:
        size = int(places.mean_count(reach))
    if size * len(points) > MOST_PAIRS:
        cause = f"{len(points):,} windows of {size:,} regions pass the limit of {MOST_PAIRS:,} regions in all."
        raise Refusal("too-large", cause, ["Use a smaller window or larger cells, or leave out --on."])
    step = max(_PAIRS_AT_ONCE // (size + MOST_TIES), 1)
    for start in range(0, len(points), step):
        yield from _from_rows(places, start, min(start + step, len(points)), size, reach, size + MOST_TIES)


def _from_rows(places: Places, start: int, stop: int, size: int, reach: float | None, sought: int) -> Iterator[Windows]:
    sought = min(sought, len(places.points))
    distance, near = map(np.asarray, places.tree.query(places.points[start:stop], sought, workers=-1))
    inside = distance <= (distance[:, [min(size, sought) - 1]] * places.tolerance if reach is None else reach)
    if sought == len(places.points) or not inside[:, -1].any():
        yield Windows(slice(start, stop), near, inside)
        return
    middle = (start + stop) // 2  # Some window is fuller than was sought: seek twice as many, for half the rows.
    for low, high in ((start, middle), (middle, stop)):
        yield from _from_rows(places, low, high, size, reach, 2 * sought) if low < high else ()


def local_correlations(found: Iterator[Windows], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Pearson's r in each window. It is NaN where a map does not vary, or the window has under three regions."""
    r = np.full(len(a), np.nan)
    for some in found:
        first, second = some.deviations(a), some.deviations(b)
        scale = np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
        np.divide((first * second).sum(axis=1), scale, out=r[some.rows], where=(scale > 0) & (some.inside.sum(1) > 2))
    return np.clip(r, -1, 1)


def gradients(found: Iterator[Windows], points: np.ndarray, surfaces: list[np.ndarray]) -> np.ndarray:
    """For each point and surface, the rise per unit of the plane that fits its window best, as a vector.

    Points in space lie on the earth, and their planes touch it. Along a window in one line, the rise is along it.
    """
    rise = np.empty((len(points), len(surfaces), points.shape[1]))
    for some in found:
        offsets = (points[some.near] - points[some.rows, None]) * some.inside[..., None]
        offsets -= (offsets.sum(axis=1) / some.inside.sum(axis=1)[:, None])[:, None] * some.inside[..., None]
        if points.shape[1] == 3:
            up = points[some.rows] / np.linalg.norm(points[some.rows], axis=1, keepdims=True)
            offsets -= (offsets @ up[..., None]) * up[:, None]
        moments = offsets.mT @ offsets
        moments += (1e-10 * np.trace(moments, axis1=1, axis2=2) + 1e-30)[:, None, None] * np.eye(points.shape[1])
        heights = np.stack([some.deviations(surface) for surface in surfaces], axis=2)
        rise[some.rows] = np.linalg.solve(moments, offsets.mT @ heights).mT
    return rise
