"""The sample variogram, and the models fitted to it. Bins and weights are those of gstat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from .samples import Samples

Model = Literal["spherical", "exponential", "gaussian"]
MODELS: tuple[Model, ...] = get_args(Model)
BINS = 15
_MOST_PAIRS = 5e7
_LEAST_GAUSSIAN_NUGGET = 1e-3


class Variogram(NamedTuple):
    """γ(h) = nugget + sill · (1 − ρ(h / range)), where the exponential ρ is exp(−h / range).

    `range` holds along `angle`, in degrees clockwise from north. Across it, the range is `ratio` times that.
    """

    model: Model
    nugget: float
    sill: float
    range: float
    angle: float = 0
    ratio: float = 1

    @property
    def shape(self) -> int:
        return MODELS.index(self.model)

    def __call__(self, distance: np.ndarray) -> np.ndarray:
        return self.nugget * (distance > 0) + self.sill * rise(self.model, distance / self.range)

    def in_ranges(self, xy: np.ndarray) -> np.ndarray:
        """Places on a plane where the range is 1 in every direction."""
        (x, y), sin, cos = xy.T, np.sin(np.radians(self.angle)), np.cos(np.radians(self.angle))
        return np.column_stack([(x * cos - y * sin) / self.ratio, x * sin + y * cos]) / self.range


class Lags(NamedTuple):
    """The bins that hold a pair."""

    pairs: np.ndarray
    distance: np.ndarray
    semivariance: np.ndarray
    direction: np.ndarray
    """Degrees clockwise from north."""


def rise(model: Model, ranges: np.ndarray) -> np.ndarray:
    from .covariances import correlations

    return 1 - correlations(MODELS.index(model), np.square(ranges, dtype=float).ravel()).reshape(ranges.shape)


def sample_variogram(samples: Samples, cutoff: float | None = None, bins: int = BINS, sectors: int = 1) -> Lags:
    """Half the mean squared difference of the pairs in each bin, by default up to a third of the diagonal."""
    from .covariances import binned_pairs

    cutoff = cutoff or samples.index.diagonal / 3
    order = np.argsort(samples.xy[:, 0], kind="stable")
    x = samples.xy[order, 0]
    visited = (np.searchsorted(x, x + cutoff) - np.arange(len(x))).sum()
    stride = int(visited // _MOST_PAIRS) + 1
    pairs, distance, squares = binned_pairs(
        samples.xy[order].astype(float), samples.values[order].astype(float), cutoff / bins, bins, sectors, stride
    )
    held = pairs > 0
    pairs = pairs[held]
    return Lags(pairs.astype(int), distance[held] / pairs, squares[held] / pairs / 2, held.nonzero()[0] * 180 / sectors)


def kriging_lags(samples: Samples, sectors: int = 1) -> Lags:
    """The lags that kriging draws on, or all if none is that short."""
    lags = sample_variogram(samples, samples.index.kriging_reach, sectors=sectors)
    return lags if len(lags.pairs) else sample_variogram(samples, samples.index.diagonal, sectors=sectors)


def fit(lags: Lags, models: Sequence[Model] = MODELS, range: float | None = None) -> Variogram:
    """The best of the models by least squares, with the weights pairs / distance²."""
    weights = lags.pairs / lags.distance**2
    return min((_fit(model, lags.distance, lags.semivariance, weights, range) for model in models), key=_misfit)[1]


def fit_with_direction(lags: Lags, model: Model) -> Variogram:
    """As `fit`, for lags by sector, with the angle and ratio that fit best."""
    weights = lags.pairs / lags.distance**2
    steps = lags.distance[:, None] * np.column_stack([f(np.radians(lags.direction)) for f in (np.sin, np.cos)])

    def turned(angle: float, ratio: float, rounds: int) -> tuple[float, Variogram]:
        distance = np.hypot(*Variogram(model, 0, 1, 1, angle, ratio).in_ranges(steps).T)
        misfit, found = _fit(model, distance, lags.semivariance, weights, None, rounds)
        return misfit, found._replace(angle=float(angle), ratio=ratio)

    angle = min((turned(angle, 0.5, 1) for angle in range(0, 180, 15)), key=_misfit)[1].angle
    return min((turned(angle, ratio, 3) for ratio in (1, 0.7, 0.5, 0.35, 0.25, 0.15)), key=_misfit)[1]


def _misfit(fitted: tuple[float, Variogram]) -> float:
    return fitted[0]


def _fit(
    model: Model, distance: np.ndarray, gamma: np.ndarray, weights: np.ndarray, fixed: float | None, rounds: int = 5
) -> tuple[float, Variogram]:
    """The misfit, and the variogram. Its range is `fixed`, or sought from half the least distance to far beyond."""
    from .covariances import least_squares

    low, high = (fixed, fixed) if fixed else (distance.min() / 2, distance.max() * 4)
    misfit, nugget, sill, range = least_squares(
        MODELS.index(model), distance, gamma, weights / weights.sum(), float(low), float(high), rounds
    )
    least = _LEAST_GAUSSIAN_NUGGET * gamma.max() if model == "gaussian" else 0
    return misfit, Variogram(model, float(max(nugget, least)), sill, range)
