"""Regions whose values were split from one source, or predicted from the same samples, are not independent cases.

The sources are. So a test runs on the sources' own values, and holds however those were spread or smoothed.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix, diags

from .places import Places, sort_key

FEWEST_SOURCES = 7
"""A source and its six nearest. One or two values can never be unusual enough among a few hundred."""
_NEGLIGIBLE = 0.02
"""Of the correlation between neighbours that sharing alone would cause."""
_SLIVER = 1e-3


class Sharing:
    """`weights` has a row for each region of a study, with the share of it that each source stands for."""

    def __init__(self, weights: csr_matrix) -> None:
        self.weights = _rows_over(weights, weights @ np.ones(weights.get_shape()[1]))

    @cached_property
    def _unit(self) -> csr_matrix:
        return _rows_over(self.weights, np.sqrt(_squared_lengths(self.weights)))

    def design_effect(self) -> float:
        """How many regions it takes to be worth one independent case, in a regression."""
        return float(_squared_lengths(self._unit.T @ self._unit).sum() / self._unit.get_shape()[0])

    def matters_among(self, links: csr_matrix) -> bool:
        return bool(self._unit.multiply(links @ self._unit).sum() > _NEGLIGIBLE * links.nnz)


class Sources(Sharing):
    """The sources that have a value and lie under some region, in an order that their places decide."""

    def __init__(self, weights: csr_matrix, values: np.ndarray, centres: np.ndarray | None) -> None:
        usable = np.isfinite(values) & (weights.T @ np.ones(weights.get_shape()[0]) > 0)
        self.rows = np.flatnonzero(usable)
        if centres is not None and np.isfinite(centres[usable]).all():
            self.rows = self.rows[sort_key(centres[usable]).argsort()]
        else:
            self.rows, centres = self.rows[values[usable].argsort()], None
        super().__init__(weights[:, self.rows])
        self.values, self.centres = values[self.rows], None if centres is None else centres[self.rows]

    @property
    def z(self) -> np.ndarray:
        return (self.values - self.values.mean()) / self.values.std()

    def under(self, members: csr_matrix) -> csr_matrix:
        """For each row's set of regions, 1 for the sources that make up most of it, as many as it is worth.

        A set that is worth too few gets the nearest others too, though never more than it has regions. A row whose
        own region has no source gets none.
        """
        regions = np.diff(members.indptr)
        shares = _rows_over(csr_matrix(members @ self.weights), regions)
        worth = np.round(1 / np.maximum(_squared_lengths(shares), 1 / len(self.values)))
        wanted = np.maximum(worth, np.minimum(regions, FEWEST_SOURCES)) * (_squared_lengths(self.weights) > 0)
        ranked = csr_matrix(shares + _SLIVER * self._nearness()).tocoo()
        order = np.lexsort([ranked.col, np.negative(ranked.data.round(5)), ranked.row])
        row, source = ranked.row[order], ranked.col[order]
        kept = np.arange(len(row)) - np.searchsorted(row, row) < wanted[row]
        return csr_matrix((np.ones(kept.sum()), (row[kept], source[kept])), shares.get_shape())

    def _nearness(self) -> csr_matrix:
        """1, 1/2, 1/3 and so on for the sources nearest to each region's own."""
        if self.centres is None:
            return self.weights
        places, count = Places(self.centres), min(FEWEST_SOURCES, len(self.centres))
        nearest = places.nearest(self.weights @ self.centres, count, places.tolerance)
        row, rank = np.indices(nearest.shape).reshape(2, -1)
        return csr_matrix((1 / (1 + rank), (row, nearest.ravel())), self.weights.get_shape())

    def likeness(self, links: csr_matrix) -> Callable[[np.ndarray], np.ndarray]:
        """For columns of z-scores, the sum of products of different sources whose regions are neighbours.

        Large and small sources count about alike. The matrix of their pairs could be dense, and is never made.
        """
        weights, count = self.weights, len(self.values)
        own = weights.multiply(links @ weights).T @ np.ones(links.get_shape()[0])
        others = weights.T @ (links @ (weights @ np.ones(count))) - own
        scale = np.where(others > _SLIVER, np.maximum(others, _SLIVER) ** -0.5, 0)[:, None]

        def products(z: np.ndarray) -> np.ndarray:
            maps = weights @ (scale * z)
            return np.einsum("ij,ij->j", maps, links @ maps) - own @ (scale * z) ** 2

        return products

    def means(self, on_regions: np.ndarray) -> np.ndarray:
        """For each source, the mean of the regions over it or, for classes, that of the one most its own."""
        if on_regions.dtype == object:
            return on_regions[np.asarray(self.weights.argmax(axis=0)).ravel()]
        return (self.weights.T @ on_regions) / (self.weights.T @ np.ones(len(on_regions)))


def _squared_lengths(matrix: csr_matrix) -> np.ndarray:
    return np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()


def _rows_over(matrix: csr_matrix, divisors: np.ndarray) -> csr_matrix:
    return csr_matrix(diags(1 / np.where(divisors > 0, divisors, 1)) @ matrix)
