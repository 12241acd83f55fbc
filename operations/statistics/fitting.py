"""spreg's estimators of the spatial lag and spatial error models, behind one result."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np

from .neighbours import Matrix, as_pysal
from .study import library

MOST_FOR_LIKELIHOOD = 2000
"""spreg's maximum likelihood inverts a dense matrix. Larger layers are fitted by the method of moments."""
_PROBES = 50


@dataclass(frozen=True, eq=False)
class Fit:
    """`estimates` ends with the strength of the dependence, ρ or λ."""

    estimates: np.ndarray
    covariance: np.ndarray
    residuals: np.ndarray
    """What is left when the neighbours have been allowed for."""
    log_likelihood: float | None

    @property
    def strength(self) -> float:
        return float(self.estimates[-1])


def fitted(y: np.ndarray, design: np.ndarray, weights: Matrix, *, lagged: bool) -> Fit:
    """`design` starts with the constant. The fit is to z-scores, so that no choice of units can upset it."""
    centres, scales = np.r_[0, design[:, 1:].mean(axis=0)], np.r_[1, design[:, 1:].std(axis=0)]
    estimate = _by_likelihood if len(y) <= MOST_FOR_LIKELIHOOD else _by_moments
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        found, covariance, likelihood = estimate(
            ((y - y.mean()) / y.std())[:, None], (design - centres) / scales, weights, lagged
        )
    back = np.diag([*(y.std() / scales), 1])
    back[0, 1:-1], back[0, -1] = -y.std() * centres[1:] / scales[1:], -y.mean() * lagged
    estimates = back @ found.ravel()
    estimates[0] += y.mean()
    rest = y - design @ estimates[:-1]
    residuals = rest - estimates[-1] * (weights @ (y if lagged else rest))
    likelihood = None if likelihood is None else float(likelihood - len(y) * np.log(y.std()))
    return Fit(estimates, back @ covariance @ back.T, residuals, likelihood)


Estimate = tuple[np.ndarray, np.ndarray, float | None]


def _by_likelihood(y: np.ndarray, design: np.ndarray, weights: Matrix, lagged: bool) -> Estimate:
    """The `Base` classes are spreg's numerics without its printing."""
    estimator = library("spreg.ml_lag").BaseML_Lag if lagged else library("spreg.ml_error").BaseML_Error
    model = estimator(y, design, as_pysal(weights))
    return model.betas, model.vm, np.ravel(model.logll)[0]


def _by_moments(y: np.ndarray, design: np.ndarray, weights: Matrix, lagged: bool) -> Estimate:
    """Both estimators allow for errors of unequal variance."""
    if lagged:
        model = library("spreg.twosls_sp").BaseGM_Lag(y, design, w=as_pysal(weights), w_lags=2, robust="white")
    else:
        model = library("spreg.error_sp_het").BaseGM_Error_Het(y, design, weights)
    return model.betas, model.vm, None


def feedback(weights: Matrix, rho: float) -> float:
    """The mean of the diagonal of (I − ρW)⁻¹: how much a change in a region is multiplied by coming back to it."""
    sparse, count = library("scipy.sparse"), weights.shape[0]
    solve = library("scipy.sparse.linalg").splu((sparse.identity(count) - rho * weights).tocsc()).solve
    if count <= MOST_FOR_LIKELIHOOD:
        return float(np.trace(solve(np.eye(count))) / count)
    probes = np.random.default_rng(0).choice([-1.0, 1.0], (count, _PROBES))
    return float((probes * solve(probes)).mean())
