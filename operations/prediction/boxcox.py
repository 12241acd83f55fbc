"""The Box–Cox transform, and the way back from a normal prediction to a mean and variance."""

from __future__ import annotations

from functools import cache

import numpy as np

_POWERS = np.array([0, 0.25, 0.5, 0.75, 1])


def shift_of(values: np.ndarray) -> float:
    """What is added first so that zeros have a logarithm: half the least positive value."""
    return float(values[values > 0].min(initial=np.inf) / 2 if values.any() else 1) if values.min() <= 0 else 0.0


def forward(values: np.ndarray, power: float) -> np.ndarray:
    shifted = values + shift_of(values)
    return (shifted**power - 1) / power if power else np.log(shifted)


def likeliest_power(values: np.ndarray) -> float:
    logs = forward(values, 0).mean()
    likelihoods = [(power - 1) * logs - np.log(forward(values, power).std() or 1) for power in _POWERS]
    return float(_POWERS[np.argmax(likelihoods)])


@cache
def _quadrature() -> list[tuple[float, float]]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    return list(zip(nodes, weights / weights.sum(), strict=True))


def back(mean: np.ndarray, variance: np.ndarray, power: float, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and not the median that the plain inverse gives, by Gauss–Hermite quadrature."""
    first, second, spread = np.zeros(len(mean)), np.zeros(len(mean)), np.sqrt(variance)
    for node, weight in _quadrature():
        normal = mean + node * spread
        value = np.maximum(1 + power * normal, 0) ** (1 / power) if power else np.exp(np.minimum(normal, 300))
        first += weight * value
        second += weight * value**2
    return first - shift_of(values), np.maximum(second - first**2, 0)
