"""Maximum likelihood for the spatial lag and spatial error models (Ord, 1975; Anselin, 1988), on sparse matrices.

spreg fits the same models, and the tests compare with it, but it inverts a dense matrix of regions by regions.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.linalg import SuperLU, splu

_PROBED_VALUES, _FEWEST_PROBES = 1_000_000, 20


@dataclass(frozen=True, eq=False)
class Fit:
    estimates: np.ndarray
    """The coefficients, and last the strength of the dependence, ρ or λ."""
    errors: np.ndarray
    """The standard errors of the estimates."""
    residuals: np.ndarray
    """What is left when the neighbours have been allowed for."""
    log_likelihood: float
    feedback: float
    """The mean of the diagonal of (I − ρW)⁻¹: how much a change in a region is multiplied by coming back to it."""

    @property
    def strength(self) -> float:
        return float(self.estimates[-1])


def least_squares(y: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and the residuals. Columns are scaled first, so that no choice of units can upset the fit."""
    scales = np.abs(design).max(axis=0)
    coefficients = np.linalg.lstsq(design / scales, y)[0] / scales
    return coefficients, y - design @ coefficients


def log_likelihood_of(residuals: np.ndarray) -> float:
    """That of independent normal errors, at their best variance."""
    return float(-len(residuals) / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1))


def fitted(y: np.ndarray, design: np.ndarray, weights: sparse.csr_matrix, *, lagged: bool) -> Fit:
    """The lag model, or else the error model. `weights` is row-standardised."""

    def filtered(rho: float) -> tuple[np.ndarray, np.ndarray]:
        return y - rho * (weights @ y), design if lagged else design - rho * (weights @ design)

    def log_likelihood(rho: float) -> float:
        log_determinant = np.log(np.abs(_factorised(weights, rho).U.diagonal())).sum()
        return log_likelihood_of(least_squares(*filtered(rho))[1]) + log_determinant

    best: Any = optimize.minimize_scalar(lambda rho: -log_likelihood(rho), bounds=(-1, 1), options={"xatol": 1e-6})
    rho, factors = float(best.x), _factorised(weights, best.x)
    left, right = filtered(rho)
    coefficients, residuals = least_squares(left, right)
    trace, squares = _traces(weights, factors)

    # The information matrix, with the variance of the errors eliminated, is the square of this one.
    sd, count = np.sqrt(np.mean(residuals**2)), len(y)
    spillover = weights @ factors.solve(design @ coefficients) if lagged else np.zeros(count)
    last_row = np.append(np.zeros(len(coefficients)), np.sqrt(squares - 2 * trace**2 / count))
    root = np.vstack([np.column_stack([right, spillover]) / sd, last_row])
    errors = np.linalg.norm(np.linalg.inv(np.linalg.qr(root, mode="r")), axis=1)
    return Fit(np.append(coefficients, rho), errors, residuals, -float(best.fun), 1 + rho * trace / count)


def _factorised(weights: sparse.csr_matrix, rho: float) -> SuperLU:
    """The LU factors of I − ρW. Its diagonal dominates, so it needs no pivoting, which would fill them in."""
    matrix = sparse.csc_matrix(sparse.identity(weights.get_shape()[0]) - rho * weights)
    return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True})


def _traces(weights: sparse.csr_matrix, factors: SuperLU) -> tuple[float, float]:
    """tr(A) and tr(AA + AᵀA), where A = W(I − ρW)⁻¹.

    Each region takes part in one probe, with a random sign. Up to 1,000 regions each has its own, which is exact.
    """
    rows = np.arange(count := factors.shape[0])
    probes = np.zeros((count, min(count, max(_PROBED_VALUES // count, _FEWEST_PROBES))))
    probes[rows, rows % probes.shape[1]] = np.random.default_rng(0).choice([-1, 1], count)
    once = weights @ factors.solve(probes)
    twice = weights @ factors.solve(once)
    return float((probes * once).sum()), float((probes * twice).sum() + (once**2).sum())
