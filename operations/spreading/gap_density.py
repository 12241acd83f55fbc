"""How much of each source's amount lies in the gaps of its weights, estimated from the source values."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from ...catalog.geometry.pieces import SLIVER
from .cells import divided

_DENSITIES = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)
"""Those tried for a kind of gap, as multiples of the density of the rest of the source."""
_DENSEST = 10
"""The most that a single source's gaps are given, likewise."""
_FEWEST = 8
"""Sources from which to learn how closely the amounts follow the weights."""
_MOST_EVIDENCE = 12
"""Neighbouring sources err alike, so more than this many count as no more."""
_PRESUMPTION = 2.5
"""The log-likelihood that a density must gain to replace the presumed one."""
_CHANCE, _CHANCE_IF_SPARSE = 2.5, 5
"""Standard errors by which a source may disagree by chance. Where empty gaps are everywhere, they explain little."""


def shares_in_gaps(
    amounts: np.ndarray, weight: np.ndarray, gaps: Sequence[np.ndarray], presumed: Sequence[float]
) -> np.ndarray:
    """For each kind of gap, the share of each source's amount that lies in it.

    `gaps` gives each kind's share of the area that the later kinds leave. All sources together say how dense a kind is.
    A source whose own amount clearly disagrees departs from that, so that a lake and a cloud can differ.

    Below, the last source lacks weights for half its area, and holds twice what the others' weights would explain.

    >>> amounts, gap = np.r_[np.full(8, 10.0), 20], np.r_[np.zeros(8), 0.5]
    >>> shares_in_gaps(amounts, np.ones(9), [gap], [0])[0, -2:].round(1)
    array([0. , 0.5])
    """
    area = np.where((np.array(gaps) >= SLIVER) & (weight > 0), np.minimum(gaps, 1 - 1e-6), 0)
    odds, has_gap = area / (1 - area), area.sum(axis=0) > 0
    if not has_gap.any():
        return area
    usable = np.flatnonzero((amounts > 0) & (weight > 0))
    logs, is_whole = np.log(amounts[usable] / weight[usable]), ~has_gap[usable]
    density = _likeliest_density(logs, odds[:, usable], amounts[usable], presumed)
    growth = _growth(odds, density)

    if len(usable) >= _FEWEST:
        reference = logs[is_whole] if is_whole.sum() >= _FEWEST else logs - growth[usable]
        excess, noise = logs - np.median(reference), max(1.25 * _scatter(reference), 0.01)
        expected = growth[usable]
        own = expected + (excess - expected) * expected**2 / (expected**2 + (2 * noise) ** 2)
        is_sparse = not density.any() and is_whole.mean() < 0.5
        rest, chance = excess - own, noise * (_CHANCE_IF_SPARSE if is_sparse else _CHANCE)
        growth[usable] = own + rest * np.maximum(1 - divided(chance**2, rest**2), 0)
        growth = np.clip(growth, 0, _growth(odds, np.full(len(odds), _DENSEST)))
    by_kind = odds * (density[:, None] + 1e-3)
    return (1 - np.exp(-growth)) * divided(by_kind, by_kind.sum(axis=0))


def _growth(odds: np.ndarray, density: np.ndarray) -> np.ndarray:
    """The logarithm of each source's amount as a multiple of what lies outside its gaps."""
    return np.log1p(odds * density[:, None]).sum(axis=0)


def _likeliest_density(
    logs: np.ndarray, odds: np.ndarray, amounts: np.ndarray, presumed: Sequence[float]
) -> np.ndarray:
    """The densities that make the amount per unit of weight most alike in all sources, under Laplace errors."""
    has_gap = odds.any(axis=0)
    whole = logs[~has_gap]
    is_anchored = len(whole) >= _FEWEST
    evidence = min(has_gap.sum() if is_anchored else len(logs) - 2, _MOST_EVIDENCE)
    if evidence <= 0:
        return np.array(presumed)
    judged = has_gap | (not is_anchored)
    importance = np.minimum(amounts, np.median(amounts))[judged]
    floor = 0.01 + (_scatter(whole) / 2 if is_anchored else 0)

    def cost(density: np.ndarray) -> float:
        rest = logs - _growth(odds, density)
        misfit = np.average(np.abs(rest[judged] - np.median(whole if is_anchored else rest)), weights=importance)
        return evidence * np.log(misfit + floor) + _PRESUMPTION * np.count_nonzero(density != presumed)

    return min(np.array(list(product(_DENSITIES, repeat=len(odds)))), key=cost)


def _scatter(logs: np.ndarray) -> float:
    return float(np.abs(logs - np.median(logs)).mean())
