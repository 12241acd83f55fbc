"""Kriging: ordinary and universal, on Box–Cox values, with direction and within classes."""

from __future__ import annotations

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from . import boxcox
from .nearby import MOST_NEAREST
from .predictor import NOMINAL_COVARIATE, OFF_A_LINE, VARYING, Need, Predictor, at_least
from .samples import Places, Prediction, Samples
from .systems import Blocks, Drift, krige
from .trend import Trend, design, fitted_trend, stepwise
from .variogram import MODELS, Model, Variogram, fit, fit_with_direction, kriging_lags

MOST_FOR_ALL = 500
"""With more samples, each place is kriged from its nearest."""
KRIGEABLE = (at_least(30), OFF_A_LINE, VARYING)
_NOT_NEGATIVE = Need("no negative value", lambda samples: samples.values.min() >= 0)
_LEAST_IN_CLASS = 8


def neighbourhood(samples: Samples) -> int:
    return MOST_NEAREST if len(samples) <= MOST_FOR_ALL else 32


class Kriging(Predictor):
    """The parameters of a `Variogram`, and how many samples serve one place."""

    needs = KRIGEABLE

    model: Model = "spherical"
    nugget: Annotated[float, Field(ge=0)] = 0
    sill: Annotated[float, Field(ge=0)] = 1
    range: Annotated[float, Field(ge=1e-6)] = 1
    nearest: Annotated[int, Field(ge=3, le=MOST_NEAREST)] = MOST_NEAREST

    @property
    def variogram(self) -> Variogram:
        return Variogram(self.model, self.nugget, self.sill, self.range)

    def tuned(self, samples: Samples) -> Self:
        return self.with_variogram_of(samples)

    def with_variogram_of(self, samples: Samples) -> Self:
        models: tuple[Model, ...] = (self.model,) if self.given("model") or self.given("range") else MODELS
        found = fit(kriging_lags(samples), models, self.range if self.given("range") else None)
        return self.fitted_as(found, samples)

    def fitted_as(self, found: Variogram, samples: Samples) -> Self:
        own = {name: value for name, value in found._asdict().items() if name in self.parameter_names()}
        return self.filled(**own, nearest=neighbourhood(samples))

    def drift(self, samples: Samples, at: Places) -> Drift | None:
        return None

    def predict(self, samples: Samples, at: Places, blocks: Blocks | None = None) -> Prediction:
        drift = self.drift(samples, at)
        return Prediction(*krige(samples, self.variogram, at.xy, drift=drift, nearest=self.nearest, blocks=blocks))


class OrdinaryKriging(Kriging):
    """The unbiased weighted mean with the least error variance, under a variogram fitted to the samples."""

    name = "ordinaryKriging"
    in_words = "ordinary kriging"
    formula = "Σ λ · z, with λ from γ(h) and Σ λ = 1"
    claim = "has one mean and one variogram throughout"


class DirectionalKriging(Kriging):
    """Ordinary kriging where the range is longest along `angle`, clockwise from north, and `ratio` of that across."""

    name = "directionalKriging"
    in_words = "ordinary kriging with geometric anisotropy"
    formula = "Σ λ · z, with λ from γ(h, direction)"
    claim = "has one mean throughout, and a variogram that depends on direction"
    needs = (at_least(80), OFF_A_LINE, VARYING)

    angle: float = 0
    ratio: Annotated[float, Field(ge=0.001, le=1)] = 1

    @property
    def variogram(self) -> Variogram:
        return super().variogram._replace(angle=self.angle, ratio=self.ratio)

    def tuned(self, samples: Samples) -> Self:
        if self.given("angle", "ratio"):
            plane = Variogram(self.model, 0, 1, 1, self.angle, self.ratio).in_ranges(samples.xy)
            return super().tuned(Samples(plane, values=samples.values))
        model = super().tuned(samples).model
        return self.fitted_as(fit_with_direction(kriging_lags(samples, sectors=6), model), samples)


class UniversalKriging(Kriging):
    """Kriging around a mean that is linear in `covariates`, chosen stepwise, or else in the coordinates."""

    name = "universalKriging"
    in_words = "universal kriging"
    formula = "Σ λ · z, with λ from γ(h) and Σ λ · x = x₀"
    claim = "follows a linear trend, with one variogram around it"

    covariates: tuple[str, ...] = ()

    def tuned(self, samples: Samples) -> Self:
        chosen = self if self.given("covariates") else self.filled(covariates=stepwise(samples))
        here = chosen.drift(samples, samples)[0]
        around = samples.of(Trend(samples, here).residuals)
        return chosen.filled(nearest=max(neighbourhood(samples), 8 * here.shape[1])).with_variogram_of(around)

    def drift(self, samples: Samples, at: Places) -> Drift:
        if self.covariates:
            return design(samples, samples, self.covariates), design(samples, at, self.covariates)
        centre = samples.xy.mean(axis=0)
        return (samples.xy - centre) / samples.index.diagonal, (at.xy - centre) / samples.index.diagonal


class _OnBoxCox(Kriging):
    power: Annotated[float, Field(ge=0, le=2)] = 0

    def tuned(self, samples: Samples) -> Self:
        chosen = self.filled(power=boxcox.likeliest_power(samples.values))
        return super(_OnBoxCox, chosen).tuned(samples.of(boxcox.forward(samples.values, chosen.power)))

    def predict(self, samples: Samples, at: Places, blocks: Blocks | None = None) -> Prediction:
        mean, variance, _ = super().predict(samples.of(boxcox.forward(samples.values, self.power)), at, blocks)
        assert variance is not None
        return Prediction(*boxcox.back(mean, variance, self.power, samples.values))


class BoxCoxKriging(_OnBoxCox, OrdinaryKriging):
    """Ordinary kriging of skewed values made more normal by a `power`, where 0 is the logarithm, and turned back."""

    name = "boxCoxKriging"
    in_words = "ordinary kriging of Box–Cox transformed values"
    formula = "E[g⁻¹(Σ λ · g(z))], g(z) = (zᵖ − 1) / p"
    claim = "is normal after a Box–Cox transform, with one mean and one variogram"
    needs = (*KRIGEABLE, _NOT_NEGATIVE)


class BoxCoxUniversalKriging(_OnBoxCox, UniversalKriging):
    """Universal kriging of Box–Cox values, turned back."""

    name = "boxCoxUniversalKriging"
    in_words = "universal kriging of Box–Cox transformed values"
    formula = "E[g⁻¹(Σ λ · g(z))], with Σ λ · x = x₀"
    claim = "is normal after a Box–Cox transform, with a linear trend and one variogram around it"
    needs = (*KRIGEABLE, _NOT_NEGATIVE)


class ClassKriging(Kriging):
    """Ordinary kriging from the samples of a place's own class, with one variogram scaled to each class's variance.

    `covariates` names the classes. One with under 8 samples draws on all samples.
    """

    name = "classKriging"
    in_words = "kriging within classes"
    formula = "Σ λ · z over the samples of the same class"
    claim = "has a mean and variance of its own in each class"
    needs = (at_least(50), OFF_A_LINE, VARYING, NOMINAL_COVARIATE)

    covariates: Annotated[tuple[str, ...], Field(max_length=1)] = ()

    def tuned(self, samples: Samples) -> Self:
        trends = {name: fitted_trend(samples, (name,)) for name in self.covariates or samples.nominal}
        name = min(trends, key=lambda name: trends[name].noise)
        return self.replaced(covariates=(name,)).with_variogram_of(samples.of(trends[name].residuals))

    def predict(self, samples: Samples, at: Places, blocks: Blocks | None = None) -> Prediction:
        known, there = samples.matrix(self.covariates).sum(axis=1), at.matrix(self.covariates).sum(axis=1)
        classes, counts = np.unique(known, return_counts=True)
        classes = classes[counts >= _LEAST_IN_CLASS]
        groups = [(samples.take(known == each), there == each) for each in classes]
        pooled = sum(len(own) * own.values.var() for own, _ in groups) / max(sum(len(own) for own, _ in groups), 1)
        found = np.empty((2, len(at)))
        for own, rows in [*groups, (samples, ~np.isin(there, classes))]:
            if rows.any():
                found[:, rows] = krige(own, self.variogram, at.xy[rows], nearest=self.nearest)
                found[1, rows] *= own.values.var() / pooled if pooled else 1
        return Prediction(*found)
