"""Letting a density, or a part's share of its whole, lean towards the neighbouring sources' values.

Both krige on a scale without bounds (logarithm, log-odds) and then restore each source's total, so nothing is
negative and no part passes its whole.
"""

from __future__ import annotations

import numpy as np

from .cells import divided
from .neighbourhoods import Neighbourhoods

STRENGTHS = (0.5, 1.0)
"""Those that the back-test tries."""
_DAMPING = 0.05
"""This share of the mean is added to each value, since 0 has no logarithm."""
_STEEPEST = 4.0
_ROUNDS = 12


def levels(amounts: np.ndarray, base: np.ndarray, *, bounded: bool) -> np.ndarray:
    """The logarithm of each rate or, for shares, the log-odds. Missing where the amount is, or the base is 0."""
    rate = divided(amounts, base, np.nan)
    known = ~np.isnan(rate)
    mean = float(divided(amounts[known].sum(), base[known].sum())) + 1e-300
    if not bounded:
        return np.log(rate + _DAMPING * mean)
    return np.log((rate + _DAMPING * mean) / (1 - np.minimum(rate, 1) + _DAMPING * max(1 - mean, 1e-9)))


def slope_on(near: Neighbourhoods, level: np.ndarray, guide: np.ndarray) -> tuple[float, float]:
    """How the level follows a guide between neighbouring regions, shrunk by its uncertainty; and its t-statistic."""
    mass = near.mass * ~np.isnan(level + guide)
    weight = divided(mass[near.near] * mass[:, None], mass[near.near] + mass[:, None])
    run, rise = near.contrasts(guide), near.contrasts(level)
    if (spread := (weight * run**2).sum()) < 1e-9 * weight.sum() + 1e-300:
        return 0.0, 0.0
    slope = (weight * run * rise).sum() / spread
    error = 2 * np.linalg.norm((weight * run * (rise - slope * run)).sum(axis=1)) / spread
    t = abs(slope) / (error + 1e-12)
    return float(slope * t**2 / (1 + t**2)), float(t)


def tilted_shares(near: Neighbourhoods, amounts: np.ndarray, tilt: np.ndarray, *, bounded: bool) -> np.ndarray:
    """Each cell's share of its region's amount, where its level is `tilt` above that of the region."""
    factor, region = np.exp(np.clip(tilt, -_STEEPEST, _STEEPEST)), near.region
    if bounded:
        rate = np.nan_to_num(divided(amounts, near.mass))
        free = (rate > 1e-12) & (rate < 1 - 1e-9)
        rate = np.where(free, rate, 0.5)
        odds, raised = rate / (1 - rate), factor
        for _ in range(_ROUNDS):
            raised = 1 / (1 + 1 / (odds[region] * factor))
            reached = near.mean(raised)
            odds *= divided(rate * (1 - reached), reached * (1 - rate), 1)
        factor = np.where(free[region], raised, 1)
    return near.share * divided(factor, near.mean(factor)[region])


def smoothed(near: Neighbourhoods, amounts: np.ndarray, strength: float) -> np.ndarray:
    """Each cell's share of its region's amount under a smooth density."""
    tilt = strength * near.departures(levels(amounts, near.mass, bounded=False))
    return tilted_shares(near, amounts, tilt, bounded=False)
