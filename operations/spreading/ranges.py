"""Amounts that ground can hold only so much of: areas, and the amounts behind means over land."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .cells import divided
from .spread import Spread, evenly

_KM2 = np.array([0.386102, 1, 100, 247.105, 1e6, 1.07639e7])
"""In square miles, km², hectares, acres, m² and square feet."""
_MEASURING = 0.02
"""By how much a publisher's area may differ from ours."""


def densities(amounts: np.ndarray, area: np.ndarray) -> np.ndarray:
    """Of the regions that have a value and an area."""
    found = divided(amounts, area, np.nan)
    return found[~np.isnan(found)]


def is_an_area(amounts: np.ndarray, area: np.ndarray) -> bool:
    """Whether many regions hold their own area, in some unit, and hardly any more. Land without water counts."""
    if not len(found := densities(amounts, area)):
        return False
    return bool((np.abs(np.quantile(found, [0.7, 0.9])[:, None] / _KM2 - 1) < _MEASURING).all(axis=0).any())


def is_skewed(amounts: np.ndarray, area: np.ndarray) -> bool:
    """Whether the values per km² pile up as people do, and as rainfall or a percentage does not."""
    found = densities(amounts, area)
    return bool(len(found) and found.min() >= 0 and found.max() > max(100, 5 * np.median(found)))


def density_limits(amounts: np.ndarray, area: np.ndarray, *, is_mean: bool) -> tuple[float, float]:
    """The least and most per km². Any other amount may be an area, and then cannot more than fill the ground."""
    if not len(found := densities(amounts, area)):
        return -np.inf, np.inf
    if is_mean:
        return found.min(), found.max()
    return -np.inf, max(_KM2[found.max() < _KM2 * (1 + _MEASURING)].min(initial=np.inf), found.max())


def damping_to_limits(
    source: np.ndarray, own: np.ndarray, departures: np.ndarray, lowest: float, highest: float
) -> np.ndarray:
    """For each cell, by how much its source's departures from its `own` value are scaled down to stay in range."""
    kept, room = np.ones(len(own)), np.where(departures < 0, own[source] - lowest, highest - own[source])
    np.fmin.at(kept, source, divided(np.maximum(room, 0), np.abs(departures), 1))
    return kept[source]


def in_range(spread: Spread, amounts: np.ndarray, *, is_mean: bool) -> Spread:
    """A spread over cells of ground, evened out in each source where a cell would have too much or too little."""
    area, source, even = spread.cells.layer.area, spread.cells.source, evenly(spread.cells).share
    own = divided(amounts, area, np.nan)
    departures = own[source] * (divided(spread.share, even, 1) - 1)
    kept = damping_to_limits(source, own, departures, *density_limits(amounts, area, is_mean=is_mean))
    return replace(spread, share=even + kept * (spread.share - even))
