"""Intervals for spread amounts and their ratios, from the back-test's errors.

A piece that is given the share p of an amount x is taken to miss by κ·x^γ·(p(1 − p))^0.6, so a whole source has no
error. The back-test shows γ, and κ round each source: pieces miss as the parts of merged sources did there.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from statistics import NormalDist

import numpy as np

from ...catalog.geometry.pieces import PieceTable
from .backtest import FEWEST, Backtest, Merging
from .cells import divided
from .neighbourhoods import nearest
from .spread import Spread

Interval = tuple[np.ndarray, np.ndarray]
_EXPONENT, _NEAR = 0.6, 12
_TO_STANDARD_ERROR = 1.2
"""From the back-test's mean error. The 1.25 of normal errors made intervals too wide in the accuracy benchmark."""
_POWERS = (1.0, 0.75, 0.5)
"""Errors grow with the amount, or as slowly as its root where they are only counting noise."""
_USUAL_FOR_AMOUNTS, _USUAL_FOR_RATES = 0.5, 0.25
"""The κ to lean on where there are few sources."""


def amount_interval(
    spread: Spread, amounts: np.ndarray, pieces: PieceTable, shares: np.ndarray, level: float = 0.9
) -> Interval:
    """Round each target's sum of `amounts[pieces.source] * shares`. It stays within what the sources make possible."""
    at_stake = amounts[pieces.source]
    estimate = pieces.per_target(at_stake * shares)
    half = _quantile(level) * np.sqrt(pieces.per_target(_amount_errors(spread, amounts, pieces, shares) ** 2))
    if (amounts < 0).any():
        return estimate - half, estimate + half
    certain, possible = pieces.per_target(at_stake * shares * (pieces.share == 1)), pieces.per_target(at_stake)
    return np.maximum(estimate - half, certain), np.minimum(estimate + half, np.maximum(possible, estimate))


def rate_interval(
    base_spread: Spread,
    amounts: np.ndarray,
    base: np.ndarray,
    pieces: PieceTable,
    shares: np.ndarray,
    base_shares: np.ndarray,
    level: float = 0.9,
) -> Interval:
    """Round each target's ratio of two such sums. The rate varies within a source, and the sources' mix is unsure."""
    is_share = not ((amounts > base) | (amounts < 0)).any()

    def scale(amount: np.ndarray, of: np.ndarray) -> np.ndarray:
        """A share varies less near 0 and 1."""
        return np.sqrt(np.maximum(amount * (of - amount), 0)) if is_share else np.abs(amount)

    test = Backtest(base_spread.cells.layer, np.where(np.isnan(amounts) | (base <= 0), np.nan, base))
    known = amounts[test.rows]

    def missed(merging: Merging) -> tuple[np.ndarray, np.ndarray]:
        share, whole = merging.shares(test.amounts, test.area), merging.sum(known)[merging.group]
        return np.abs(share * whole - known), scale(whole, merging.sum(test.amounts)[merging.group]) * _shape(share)

    top, bottom = amounts[pieces.source] * shares, base[pieces.source] * base_shares
    total = pieces.per_target(bottom)
    estimate = divided(pieces.per_target(top), total, np.nan)
    roughness = _roughness(test, len(base), missed, _USUAL_FOR_RATES)
    of_rate = (roughness * scale(amounts, base))[pieces.source] * _shape(base_shares)
    of_mix = _amount_errors(base_spread, base, pieces, base_shares) * (divided(top, bottom) - estimate[pieces.target])
    half = _quantile(level) * divided(np.sqrt(pieces.per_target(of_rate**2 + (of_mix * (bottom > 0)) ** 2)), total)
    lowest, highest = -np.inf if (amounts < 0).any() else 0, 1 if is_share else np.inf
    return np.maximum(estimate - half, lowest), np.minimum(estimate + half, np.maximum(highest, estimate))


def _amount_errors(spread: Spread, amounts: np.ndarray, pieces: PieceTable, shares: np.ndarray) -> np.ndarray:
    """Each piece's standard error. A piece that the weights call empty may still hold something."""
    if (pieces.share == 1).all():
        return np.zeros(len(pieces))
    test = Backtest(spread.cells.layer, amounts)
    weight = test.area if spread.weight is None else spread.weight[test.rows]

    shares_of = {merging: merging.shares(weight, test.area) for merging in test.mergings}

    def missed(merging: Merging, power: float) -> tuple[np.ndarray, np.ndarray]:
        share, whole = shares_of[merging], merging.sum(test.amounts)[merging.group]
        return np.abs(share * whole - test.amounts), whole**power * _shape(share)

    def misfit(power: float) -> float:
        """Less the log-likelihood of Laplace errors."""
        error, unit = np.concatenate([missed(merging, power) for merging in test.mergings], axis=1)
        error, unit = error[unit > 0], unit[unit > 0] + unit.mean() / 10
        return float(np.log(np.mean(error / unit) + 1e-300) + np.log(unit).mean())

    is_tested = len(test.rows) >= FEWEST and np.count_nonzero(missed(test.mergings[0], 1)[1]) >= FEWEST
    power = min(_POWERS, key=misfit) if is_tested else 1
    roughness = _roughness(test, len(amounts), partial(missed, power=power), _USUAL_FOR_AMOUNTS)
    return (roughness * np.abs(amounts) ** power)[pieces.source] * _shape(shares + (pieces.share - shares) / 10)


def _roughness(
    test: Backtest, sources: int, missed: Callable[[Merging], tuple[np.ndarray, np.ndarray]], usual: float
) -> np.ndarray:
    """κ for each source. `missed` gives a merging's absolute errors, and their scale for κ = 1."""
    if len(test.rows) < 2:
        return np.full(sources, usual)
    error, unit = np.mean([missed(merging) for merging in test.mergings], axis=0)
    error *= _TO_STANDARD_ERROR
    overall, believed = float(divided(error.sum(), unit.sum())), min(np.count_nonzero(unit) / FEWEST, 1)
    roughness = np.full(sources, believed * overall + (1 - believed) * usual)
    near = nearest(test.spots.centre, test.spots.centre, _NEAR)
    local = divided(error[near].sum(axis=1), unit[near].sum(axis=1), overall)
    roughness[test.rows] += believed * (local - overall) * 2 / 3
    return roughness


def _shape(share: np.ndarray) -> np.ndarray:
    return np.maximum(share * (1 - share), 0) ** _EXPONENT


def _quantile(level: float) -> float:
    return NormalDist().inv_cdf(0.5 + level / 2)
