"""How the columns of a sample move together."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .sample import Sample
from .shape import trust

_AT_ONCE = 200


class Correlations:
    """Rank correlations, shrunk where few rows hold both columns.

    Row `at` of `values` is for the columns `partners[at]`, and the same row of `trust` is the shrinking factor.
    """

    def __init__(self, sample: Sample) -> None:
        ranks = pd.DataFrame(sample.values[:, :-1]).rank()
        self._known = ranks.notna().to_numpy(dtype=float)
        self._centred = (ranks - ranks.mean()).fillna(0).to_numpy(dtype=float)
        rows = [sample.partners(at) for at in range(sample.area)]
        self.partners = np.array(rows, dtype=int) if rows else np.empty((0, 0), dtype=int)
        self.values, self.trust = np.empty((2, *self.partners.shape))
        for start in range(0, sample.area, _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            others = np.unique(self.partners[some])
            places = np.searchsorted(others, self.partners[some])
            self.values[some], self.trust[some] = (
                np.take_along_axis(table, places, axis=1) for table in self._between(some, others)
            )

    def with_column(self, at: int) -> np.ndarray:
        """Every column's correlation with this one."""
        return self._between(slice(None), np.array([at]))[0][:, 0]

    def _between(self, some: slice, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = self._centred[:, some], self._centred[:, others]
        has_x, has_y = self._known[:, some], self._known[:, others]
        lengths = np.sqrt(((x**2).T @ has_y) * (has_x.T @ y**2))
        trusted = np.asarray(trust(has_x.T @ has_y))
        return x.T @ y / np.maximum(lengths, 1e-12) * trusted, trusted
