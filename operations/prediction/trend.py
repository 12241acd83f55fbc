"""Linear trends in covariates, and the stepwise choice of those covariates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ...catalog.caching import remembered
from .samples import Places, Samples

_RARE = 3
"""A class with fewer samples gets no coefficient."""
_MOST_CLASSES = 30


def design(samples: Samples, at: Places, names: Sequence[str]) -> np.ndarray:
    """Standardised numbers and centred indicators of classes. A rare or unseen class lies at the centre."""
    return np.hstack([np.empty((len(at), 0)), *(_encoder(samples, name)(at.covariates[name]) for name in names)])


@remembered
def _encoder(samples: Samples, name: str) -> Callable[[np.ndarray], np.ndarray]:
    known = samples.covariates[name]
    if name in samples.numeric:
        mean, spread = known.mean(), known.std() or np.inf
        return lambda values: (values[:, None] - mean) / spread
    classes, counts = np.unique(known, return_counts=True)
    common = np.argsort(-counts, kind="stable")[: min((counts >= _RARE).sum(), _MOST_CLASSES)]
    shares = counts[common] / counts[common].sum()

    def indicators(values: np.ndarray) -> np.ndarray:
        members = values[:, None] == classes[common]
        return ((members - shares) * members.any(axis=1)[:, None])[:, 1:]

    return indicators


class Trend:
    """Ordinary least squares."""

    def __init__(self, samples: Samples, here: np.ndarray) -> None:
        self.mean, self._count = samples.values.mean(), len(samples)
        self._inverse = np.linalg.pinv(here.T @ here, 1e-10, hermitian=True)
        self.coefficients = self._inverse @ (here.T @ (samples.values - self.mean))
        self.residuals = samples.values - self(here)
        self.noise = self.residuals @ self.residuals / max(len(samples) - here.shape[1] - 1, 1)

    def __call__(self, there: np.ndarray) -> np.ndarray:
        return self.mean + there @ self.coefficients

    def variance(self, there: np.ndarray) -> np.ndarray:
        """Of the fitted trend, without the noise around it."""
        return self.noise * (1 / self._count + ((there @ self._inverse) * there).sum(axis=1))


@remembered
def fitted_trend(samples: Samples, names: tuple[str, ...]) -> Trend:
    return Trend(samples, design(samples, samples, names))


@remembered
def stepwise(samples: Samples, names: tuple[str, ...] | None = None) -> tuple[str, ...]:
    """Add or drop one covariate at a time while that lowers the BIC, corrected for few samples."""
    names, count = tuple(samples.covariates) if names is None else names, len(samples)
    parts = [design(samples, samples, [name]) for name in names]
    owner = np.repeat(np.arange(len(names)), [part.shape[1] for part in parts])
    columns = np.column_stack([*parts, samples.values - samples.values.mean()])
    gram = columns.T @ columns

    @cache
    def criterion(chosen: frozenset[int]) -> float:
        used = np.flatnonzero([each in chosen for each in owner])
        if (spare := count - len(used) - 3) < 1:
            return np.inf
        solved = np.linalg.solve(gram[used][:, used] + 1e-9 * np.eye(len(used)), gram[used, -1])
        squares = max(gram[-1, -1] - solved @ gram[used, -1], 1e-9 * gram[-1, -1], 1e-300)
        return count * np.log(squares) + np.log(count) * (len(used) + 2) * count / spare

    chosen: frozenset[int] = frozenset()
    while (best := min([chosen, *(chosen ^ {each} for each in range(len(names)))], key=criterion)) != chosen:
        chosen = best
    return tuple(names[each] for each in sorted(chosen))
