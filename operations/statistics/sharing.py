"""Regions whose values were split from one source, or predicted from the same samples, are not independent cases."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix, diags

from ...catalog.data.layers import Layer
from ..transfer.ground import Transfer
from .places import Places, centres_of, sort_key

_SAMPLES_DRAWN_ON = 8
"""A predicted value is taken to be a mean of so many of the nearest samples."""
_NEGLIGIBLE = 0.02
"""Of the correlation between neighbours that sharing alone would cause."""


class Sharing:
    """`weights` has a row for each region of a study, which says how its value is made of the sources' values."""

    def __init__(self, weights: csr_matrix) -> None:
        self.weights = _rows_over(weights, weights @ np.ones(weights.get_shape()[1]))
        self._unit = _rows_over(weights, np.sqrt(_squared_lengths(weights)))

    @classmethod
    def of_pieces(cls, transfer: Transfer, rows: np.ndarray) -> Sharing:
        table, layer = transfer.table, transfer.layer
        weights = csr_matrix((table.cover, (table.target, table.source)), table.shape[::-1])[rows]
        return cls(weights[:, sort_key(centres_of(layer)).argsort()] if layer.has_geometry else weights)

    @classmethod
    def of_samples(cls, samples: Layer, centres: np.ndarray) -> Sharing:
        points = centres_of(samples)
        points = points[np.isfinite(points[:, 0])]
        places, count = Places(points[sort_key(points).argsort()]), min(_SAMPLES_DRAWN_ON, len(points))
        nearest = places.nearest(centres, count, places.tolerance).ravel()
        return cls(csr_matrix((np.ones(len(nearest)), (np.arange(len(nearest)) // count, nearest))))

    def design_effect(self) -> float:
        """How many regions it takes to be worth one independent case, in a regression."""
        return float(_squared_lengths(self._unit.T @ self._unit).sum() / self._unit.get_shape()[0])

    def independent_counts(self, members: csr_matrix) -> np.ndarray:
        """For each row's set of regions, the number of independent values whose mean would vary as much as theirs."""
        sizes, variances = np.diff(members.indptr), _squared_lengths(members @ self._unit)
        return np.round(sizes**2 / np.maximum(variances, 1)).astype(int)

    def matters_among(self, links: csr_matrix) -> bool:
        return bool(self._unit.multiply(links @ self._unit).sum() > _NEGLIGIBLE * links.nnz)


def _squared_lengths(matrix: csr_matrix) -> np.ndarray:
    return np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()


def _rows_over(matrix: csr_matrix, divisors: np.ndarray) -> csr_matrix:
    return csr_matrix(diags(1 / np.where(divisors > 0, divisors, 1)) @ matrix)
