"""Weights fitted from several covariates, such as the density of each land-use class."""

from __future__ import annotations

import numpy as np

from .cells import divided

_ROUNDS, _MOST_ROWS = 6, 2000


def fitted_factors(amounts: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    """The non-negative `f` for which `covariates @ f` explains the regions' amounts best.

    This is Poisson regression with the identity link, by reweighted least squares.

    >>> fitted_factors(np.array([20.0, 3, 23]), np.array([[2.0, 0], [0, 3], [2, 3]])).round(3)
    array([10.,  1.])
    """
    rows = np.flatnonzero(covariates.any(axis=1))
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    if not amounts[rows].any():
        return np.ones(covariates.shape[1])
    totals = covariates[rows].sum(axis=0)
    amounts, covariates = amounts[rows], divided(covariates[rows], totals)
    factors = np.full(len(totals), amounts.sum() / len(totals))
    for _ in range(_ROUNDS):
        error = np.sqrt(covariates @ factors + amounts.mean() / 100)
        factors = _non_negative(covariates / error[:, None], amounts / error)
    return divided(factors, totals)


def _non_negative(design: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Least squares by an active set. scipy's `nnls` would take longer to import than a small job takes to run."""
    gram, pull = design.T @ design, design.T @ wanted
    gram += 1e-10 * gram.max() * np.eye(len(gram))
    free, factors = np.ones(len(gram), bool), np.zeros(len(gram))
    for _ in range(3 * len(gram)):
        factors[:] = 0
        factors[free] = np.linalg.solve(gram[np.ix_(free, free)], pull[free])
        if factors.min() < 0:
            free[factors.argmin()] = False
        elif (gain := pull - gram @ factors).max() > 1e-8 * pull.max():
            free[gain.argmax()] = True
        else:
            break
    return np.maximum(factors, 0)
