"""Solving kriging systems, for points and for blocks, from all samples or from the nearest."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .parallel import in_chunks, one_blas_thread
from .samples import Samples
from .variogram import Variogram

_CHUNK = 200_000
"""Covariances held at a time by one thread."""
_MOST_FOR_A_BLOCK = 600

Drift = tuple[np.ndarray, np.ndarray]
"""Columns that the mean is linear in, besides a constant: at the samples, and at the places to predict."""


class Blocks(NamedTuple):
    """Block b has the nodes from `starts[b]` up to `starts[b + 1]`, at least one, whose `weights` sum to 1."""

    weights: np.ndarray
    starts: np.ndarray

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat((values.T * self.weights).T, self.starts[:-1], axis=0)

    def cut(self, blocks: slice) -> tuple[slice, Blocks]:
        """The nodes of some blocks, and those blocks by themselves."""
        starts = self.starts[blocks.start : blocks.stop + 1]
        return (nodes := slice(starts[0], starts[-1])), Blocks(self.weights[nodes], starts - starts[0])


def krige(
    samples: Samples,
    variogram: Variogram,
    xy: np.ndarray,
    *,
    drift: Drift | None = None,
    nearest: int | None = None,
    blocks: Blocks | None = None,
) -> np.ndarray:
    """Two rows: the predictions and their variances, for the places `xy` or for the blocks that they make up."""
    system = _System(samples, variogram, xy, drift, blocks)
    with one_blas_thread():
        found = system.from_all() if nearest is None or nearest >= len(samples) else system.from_nearest(nearest)
    return np.stack([found[0], np.maximum(found[1], 0) * system.total])


class _System:
    """Covariances are shares of the total sill. A block's mean has no nugget."""

    def __init__(
        self, samples: Samples, variogram: Variogram, xy: np.ndarray, drift: Drift | None, blocks: Blocks | None
    ) -> None:
        self.samples, self.variogram, self.xy, self.drift, self.blocks = samples, variogram, xy, drift, blocks
        self.total = variogram.nugget + variogram.sill
        sill = variogram.sill / self.total if self.total else 0.0
        self.model = variogram.shape, sill, 1 - sill
        origin = samples.xy[0]
        self.known = Samples(variogram.in_ranges(samples.xy - origin), values=samples.values)
        self.at = variogram.in_ranges(xy - origin)
        here, there = drift or (np.empty((len(samples), 0)), np.empty((len(xy), 0)))
        centre, scale = here.mean(axis=0), here.std(axis=0)
        scale[scale == 0] = 1
        self.trend, self.trend_at = (
            np.column_stack([np.ones(len(each)), (each - centre) / scale]) for each in (here, there)
        )
        self.count = len(blocks.starts) - 1 if blocks else len(xy)
        self.nodes_each = len(xy) // max(self.count, 1) or 1

    def _targets(self, rows: slice) -> tuple[np.ndarray, Blocks | None, np.ndarray, np.ndarray | float]:
        """Their nodes, their blocks, their trend and their own variance."""
        from .covariances import within_blocks

        if not self.blocks:
            return self.at[rows], None, self.trend_at[rows], 1.0
        nodes, blocks = self.blocks.cut(rows)
        own = self.model[1] * within_blocks(self.model[0], self.at[nodes], *blocks)
        return self.at[nodes], blocks, blocks.mean(self.trend_at[nodes]), own

    def from_all(self) -> np.ndarray:
        """One factor serves every target."""
        from scipy.linalg import cholesky, lapack

        from .covariances import JITTER, between

        (shape, sill, nugget), (x, y) = self.model, self.known.xy.T.copy()
        covariances = between(shape, sill, 0.0, self.known.xy, x, y) + (nugget + JITTER) * np.eye(len(x))
        try:
            factor = cholesky(covariances, lower=True, check_finite=False)
        except np.linalg.LinAlgError:  # A smooth model with no nugget.
            factor = cholesky(covariances + 1e-8 * np.eye(len(x)), lower=True)
        whiten = lapack.dtrtri(factor, lower=True)[0]  # pyright: ignore[reportAttributeAccessIssue]
        sides = whiten @ np.column_stack([self.known.values, self.trend])
        among, solved = sides.T @ sides, whiten.T @ sides
        bands = list(pairwise(np.linspace(0, len(x), 5).astype(int)))

        def work(rows: slice) -> np.ndarray:
            at, blocks, trend, unexplained = self._targets(rows)
            towards = between(shape, sill, 0.0 if blocks else nugget, at, x, y)
            towards = blocks.mean(towards) if blocks else towards
            for start, end in bands:  # `whiten` is triangular.
                white = towards[:, :end] @ whiten[start:end, :end].T
                unexplained = unexplained - np.einsum("ij,ij->i", white, white)
            return _estimate(among, towards @ solved, np.asarray(unexplained), trend)

        return in_chunks(work, self.count, max(_CHUNK // len(x), 256) // self.nodes_each)

    def from_nearest(self, nearest: int) -> np.ndarray:
        from .covariances import correlations, whitened_products

        shape, sill, nugget = self.model
        columns = np.column_stack([self.known.values, self.trend]).T

        def work(rows: slice) -> np.ndarray:
            at, blocks, trend, own = self._targets(rows)
            distance, near = self.known.index.nearest(blocks.mean(at) if blocks else at, nearest)
            if blocks:
                distance = np.linalg.norm(at[:, None] - self.known.xy[near.repeat(np.diff(blocks.starts), 0)], axis=2)
            towards = sill * correlations(shape, np.square(distance).ravel()).reshape(distance.shape)
            sides = np.empty((len(near), 1 + len(columns), nearest))
            sides[:, 0] = blocks.mean(towards) if blocks else towards + nugget * (distance == 0)
            for place, column in enumerate(columns, 1):
                sides[:, place] = column[near]
            products = whitened_products(shape, sill, nugget, self.known.xy, near, sides)
            return _estimate(products[:, 1:, 1:], products[:, 0, 1:], own - products[:, 0, 0], trend)

        found = in_chunks(work, self.count, max(_CHUNK // nearest // self.nodes_each, 1))
        if self.blocks:
            self._redo_wide(found, self.blocks, nearest)
        return found

    def _redo_wide(self, found: np.ndarray, blocks: Blocks, nearest: int) -> None:
        """A block that reaches past the samples nearest its centre takes those nearest its nodes."""
        centres = blocks.mean(self.at)
        radii = np.hypot(*(self.at - centres.repeat(np.diff(blocks.starts), 0)).T)
        wide = np.maximum.reduceat(radii, blocks.starts[:-1]) > self.known.index.nearest(centres, nearest)[0][:, -1]
        for block, (start, end) in enumerate(pairwise(blocks.starts)):
            if wide[block]:
                near = self.known.index.nearest(self.at[start:end], 8)[1].T.ravel()
                near = near[np.sort(np.unique(near, return_index=True)[1])][:_MOST_FOR_A_BLOCK]
                drift = self.drift and (self.drift[0][near], self.drift[1][start:end])
                alone = blocks.cut(slice(block, block + 1))[1]
                system = _System(self.samples.take(near), self.variogram, self.xy[start:end], drift, alone)
                found[:, block] = system.from_all()[:, 0]


def _estimate(among: np.ndarray, across: np.ndarray, unexplained: np.ndarray, trend: np.ndarray) -> np.ndarray:
    """With S = [values, trend] at the samples and c the covariances with a target: `among` is SᵀC⁻¹S, `across` cᵀC⁻¹S.

    A column of the trend that is constant among the samples gets no coefficient, through a slight ridge.
    """
    gram, unmet = among[..., 1:, 1:], trend - across[:, 1:]
    if gram.shape[-1] == 1:
        multipliers = unmet / gram[..., 0]
    elif gram.ndim == 2:
        multipliers = unmet @ np.linalg.pinv(gram, 1e-10, hermitian=True)
    else:
        ridge = 1e-8 * gram[:, :1, :1] * np.diag(np.arange(gram.shape[-1]) > 0)
        multipliers = np.linalg.solve(gram + ridge, unmet[..., None])[..., 0]
    value = across[:, 0] + (multipliers * among[..., 0, 1:]).sum(axis=1)
    return np.stack([value, unexplained + (multipliers * unmet).sum(axis=1)])
