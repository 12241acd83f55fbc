"""Regressions in which neighbours bear on each other: pure autoregression, the spatial lag and the spatial error."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ...catalog.refusal import Refusal, listed
from .declaring import statistic
from .fitting import Fit, feedback, fitted
from .neighbours import Matrix, Neighbours, counts, links, standardised
from .parameters import Rate, RateOrClasses
from .study import Study, library, series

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
    matrix, rows = links(at, neighbours), np.arange(len(at))
    while not (linked := counts(matrix) > 0).all():
        matrix, rows = matrix[linked][:, linked], rows[linked]
    terms, weights = _terms(at, [each[rows] for each in x], y := y[rows]), standardised(matrix)
    design = terms.to_numpy()
    fit = fitted(y, design, weights, lagged=lagged) if x or not lagged else _pure(y, design, weights)
    symbol = "rho" if lagged else "lambda"
    if not (abs(fit.strength) < 1 - 1e-4 and (np.diag(fit.covariance) > 0).all()):
        cause = f"{at.short(at.call)} has no stable fit: {symbol} comes to {fit.strength:.3g}, and must lie within ±1."
        raise Refusal("no-fit", cause, ["Add what explains the trend across the map, or choose other neighbours."])

    title, names = f"{title} of {at.name('y')}", [*terms.columns, symbol]
    errors = np.sqrt(np.diag(fit.covariance))
    plain = np.linalg.lstsq(design / np.abs(design).max(axis=0), y)[0] / np.abs(design).max(axis=0)
    z = fit.estimates / errors
    at.table(
        f"{title} ({neighbours} neighbours, {'moments' if fit.log_likelihood is None else 'maximum likelihood'})",
        ["term", "estimate", "se", "z", "p", "least squares"],
        zip(names, fit.estimates, errors, z, 2 * library("scipy.stats").norm.sf(abs(z)), [*plain, None], strict=True),
    )
    _compare(at, title, y, fit, y - design @ plain, weights)
    if lagged and x:
        own, everywhere = feedback(weights, fit.strength), 1 / (1 - fit.strength)
        effects = [
            [name, slope * own, slope * (everywhere - own), slope * everywhere]
            for name, slope in zip(names[1:-1], fit.estimates[1:-1], strict=True)
        ]
        at.table(f"{title}: the effect of one unit more", ["term", "direct", "through neighbours", "total"], effects)
    points = series("", y - fit.residuals, fit.residuals)
    at.figure(f"{title}: residuals", f"fitted {at.name('y')}", "residual", points)

    figures = {"se": errors[-1], "sigma2": np.mean(fit.residuals**2), "log_likelihood": fit.log_likelihood or np.nan}
    coefficients = {f"b_{name}": value for name, value in zip(names[:-1], fit.estimates[:-1], strict=True)}
    at.summary = fit.strength, figures | coefficients
    maps = {name: np.full(len(at), np.nan) for name in ("fitted", "residual")}
    maps["fitted"][rows], maps["residual"][rows] = y - fit.residuals, fit.residuals
    at.columns |= {name: values for name, values in maps.items() if name != give}
    return maps[give]


def _pure(y: np.ndarray, design: np.ndarray, weights: Matrix) -> Fit:
    """With a constant alone, the lag model is the error model, whose estimators need no instruments."""
    fit = fitted(y, design, weights, lagged=False)
    mean, rho = fit.estimates
    slopes = np.array([[1 - rho, -mean], [0, 1]])
    return replace(fit, estimates=np.array([mean * (1 - rho), rho]), covariance=slopes @ fit.covariance @ slopes.T)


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


def _compare(at: Study, title: str, y: np.ndarray, fit: Fit, plain: np.ndarray, weights: Matrix) -> None:
    """The model beside least squares, whose residuals are `plain`."""
    likelihood = -len(y) / 2 * (np.log(2 * np.pi * np.mean(plain**2)) + 1)
    count = len(fit.estimates)
    rows = [
        [
            name,
            len(y),
            log_likelihood,
            log_likelihood and 2 * (parameters - log_likelihood),
            np.mean(left**2),
            1 - np.mean(left**2) / y.var(),
            (centred := left - left.mean()) @ (weights @ centred) / (centred @ centred),
        ]
        for name, left, log_likelihood, parameters in [
            ("spatial", fit.residuals, fit.log_likelihood, count + 1),
            ("least squares", plain, likelihood, count),
        ]
    ]
    heads = ["model", "regions", "log likelihood", "AIC", "sigma2", "pseudo R²", "Moran's I of residuals"]
    at.table(f"{title}: fit", heads, rows)
