"""Regressions in which neighbours bear on each other: pure autoregression, the spatial lag and the spatial error."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ...catalog.refusal import Refusal, listed
from .declaring import statistic
from .neighbours import Neighbours, counts, links, row_standardised
from .parameters import Rate, RateOrClasses
from .study import Study, series

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from .likelihood import Fit

Give = Literal["fitted", "residual"]
_MOST_TERMS = 200
_LINEAR = ["linear in its terms, with independent errors once the neighbours are allowed for"]


@statistic("autoregression", formula="y = a + ρ · Wy + ε", extent="both", assumes=_LINEAR)
def autoregression(at: Study, y: Rate, *, neighbours: Neighbours = "queen", give: Give = "fitted") -> np.ndarray:
    """Explain a rate by its neighbours alone. On `whole` it gives ρ; elsewhere the fitted values or the residuals."""
    return _model(at, "Autoregression", y, (), neighbours, give, lagged=True)


@statistic("spatial_lag", formula="y = Xβ + ρ · Wy + ε", extent="both", assumes=_LINEAR)
def spatial_lag(
    at: Study, y: Rate, *x: RateOrClasses, neighbours: Neighbours = "queen", give: Give = "fitted"
) -> np.ndarray:
    """Regress a rate on others and on its own neighbours. On `whole` it gives ρ and the coefficients."""
    return _model(at, "Spatial lag model", y, x, neighbours, give, lagged=True)


@statistic("spatial_error", formula="y = Xβ + u, u = λ · Wu + ε", extent="both", assumes=_LINEAR)
def spatial_error(
    at: Study, y: Rate, *x: RateOrClasses, neighbours: Neighbours = "queen", give: Give = "fitted"
) -> np.ndarray:
    """Regress a rate on others, where what is left out is alike in neighbours. On `whole` it gives λ and the rest."""
    return _model(at, "Spatial error model", y, x, neighbours, give, lagged=False)


def _model(
    at: Study, title: str, y: np.ndarray, x: tuple[np.ndarray, ...], neighbours: str, give: str, *, lagged: bool
) -> np.ndarray:
    """Islands are left out: to give them a lag of 0 would bias the fit."""
    from .likelihood import fitted

    matrix, rows = links(at, neighbours), np.arange(len(at))
    inflation = _inflation(at, matrix)
    while not (linked := counts(matrix) > 0).all():
        matrix, rows = matrix[linked][:, linked], rows[linked]
    y, weights = y[rows], row_standardised(matrix)
    terms = _terms(at, [each[rows] for each in x], y)
    fit = fitted(y, terms.to_numpy(), weights, lagged=lagged)
    symbol = "rho" if lagged else "lambda"
    if abs(fit.strength) > 1 - 1e-4 or not np.isfinite(fit.errors).all():
        cause = f"{at.short(at.call)} has no stable fit: {symbol} comes to {fit.strength:.3g}, and must lie within ±1."
        raise Refusal("no-fit", cause, ["Add what explains the trend across the map, or choose other neighbours."])

    fit = replace(fit, errors=fit.errors * inflation)
    title = f"{title} of {at.name('y')} ({neighbours} neighbours)"
    _beside_least_squares(at, title, symbol, y, terms, fit, weights)
    if lagged and x:
        _effects(at, title, terms, fit)
    at.figure(
        f"Residuals of {at.name('y')}",
        f"fitted {at.name('y')}",
        "residual",
        series("", y - fit.residuals, fit.residuals),
    )

    figures = {"se": fit.errors[-1], "sigma2": np.mean(fit.residuals**2), "log_likelihood": fit.log_likelihood}
    coefficients = {f"b_{name}": value for name, value in zip(terms.columns, fit.estimates[:-1], strict=True)}
    at.summary = fit.strength, figures | coefficients
    maps = {name: np.full(len(at), np.nan) for name in ("fitted", "residual")}
    maps["fitted"][rows], maps["residual"][rows] = y - fit.residuals, fit.residuals
    at.columns |= {name: values for name, values in maps.items() if name != give}
    return maps[give]


def _inflation(at: Study, matrix: csr_matrix) -> float:
    """Of the standard errors, for regions that share their sources. That of a smoothed field is not known."""
    from .sharing import Sharing

    effect = 1.0
    for origin in (origin for origin in at.origins if origin.matters_among(matrix)):
        if origin.is_smoothed or origin.weights is None:
            at.untested(origin, "its standard errors would tell of the smoothing: fit it at the points instead")
            return np.nan
        effect = max(effect, Sharing(origin.weights).design_effect())
    return effect**0.5


def _terms(at: Study, x: list[np.ndarray], y: np.ndarray) -> pd.DataFrame:
    """The constant, each rate, and each class but the first of its column."""
    parts: list[pd.Series | pd.DataFrame] = [pd.Series(np.ones(len(y)), name="intercept")]
    for name, values in zip(at.names("x"), x, strict=True):
        if values.dtype != object:
            at.require_spread(values, name)
            parts.append(pd.Series(values, name=name))
        elif len(set(values)) > _MOST_TERMS:
            raise Refusal("too-large", f"{name} has {len(set(values)):,} classes, and a model takes {_MOST_TERMS}.")
        else:
            parts.append(pd.get_dummies(pd.Series(values).astype(str), prefix=name, drop_first=True, dtype=float))
    terms = pd.concat(parts, axis=1)
    if len(y) < terms.shape[1] + 4:
        cause = f"A model with {terms.shape[1]} terms needs {terms.shape[1] + 4} regions with neighbours, not {len(y)}."
        raise Refusal("too-few-regions", cause)
    at.require_spread(y, at.name("y"))
    varying = np.column_stack([terms.to_numpy()[:, 1:], y])
    _, sizes, directions = np.linalg.svd((varying - varying.mean(axis=0)) / varying.std(axis=0), full_matrices=False)
    if sizes[-1] < 1e-6 * sizes[0]:
        tied = np.array([*terms.columns[1:], at.name("y")])[np.abs(directions[-1]) > 1e-4]
        raise Refusal("collinear", f"Of {listed(tied)}, one follows exactly from the rest.", ["Leave one out."])
    return terms


def _beside_least_squares(
    at: Study, title: str, symbol: str, y: np.ndarray, terms: pd.DataFrame, fit: Fit, weights: csr_matrix
) -> None:
    """The tables of the estimates and of the fit."""
    from scipy.stats import norm

    from .likelihood import least_squares, log_likelihood_of

    plain, plain_residuals = least_squares(y, terms.to_numpy())
    z = fit.estimates / fit.errors
    rows = zip([*terms.columns, symbol], fit.estimates, fit.errors, z, 2 * norm.sf(abs(z)), [*plain, None], strict=True)
    at.table(title, ["term", "estimate", "se", "z", "p", "least squares"], rows)

    def measures(residuals: np.ndarray, log_likelihood: float, parameters: int) -> list[float]:
        variance, centred = float(np.mean(residuals**2)), residuals - residuals.mean()
        moran = centred @ (weights @ centred) / (centred @ centred)
        return [len(y), log_likelihood, 2 * (parameters - log_likelihood), variance, 1 - variance / y.var(), moran]

    at.table(
        f"{title}: fit",
        ["model", "regions", "log likelihood", "AIC", "sigma2", "pseudo R²", "Moran's I of residuals"],
        [
            ["spatial", *measures(fit.residuals, fit.log_likelihood, len(plain) + 2)],
            ["least squares", *measures(plain_residuals, log_likelihood_of(plain_residuals), len(plain) + 1)],
        ],
    )


def _effects(at: Study, title: str, terms: pd.DataFrame, fit: Fit) -> None:
    slopes = fit.estimates[1:-1]
    direct, total = slopes * fit.feedback, slopes / (1 - fit.strength)
    rows = zip(terms.columns[1:], direct, total - direct, total, strict=True)
    at.table(f"{title}: the effect of one unit more", ["term", "direct", "through neighbours", "total"], rows)
