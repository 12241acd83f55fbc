"""Predicting from covariates: linear regression, global, local or with kriged residuals."""

from __future__ import annotations

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from .kriging import KRIGEABLE, Kriging
from .nearby import MOST_NEAREST, TUNING_SAMPLES
from .neighbours import some_rows
from .parallel import in_chunks
from .predictor import COVARIATE, NUMERIC_COVARIATE, OFF_A_LINE, Predictor, at_least
from .samples import Places, Prediction, Samples
from .systems import Blocks, krige
from .trend import design, fitted_trend, stepwise

_LOCAL_RIDGE = 1.0
"""A local slope is drawn towards the global one, as by one more sample."""


class LinearRegression(Predictor):
    """Least squares on `covariates`, which are chosen stepwise."""

    name = "linearRegression"
    in_words = "linear regression"
    formula = "a + Σ b · x"
    claim = "is linear in its covariates, in one way throughout"
    needs = (at_least(8), COVARIATE)

    covariates: tuple[str, ...] = ()

    def tuned(self, samples: Samples) -> Self:
        return self.filled(covariates=stepwise(samples))

    def predict(self, samples: Samples, at: Places) -> Prediction:
        trend, there = fitted_trend(samples, self.covariates), design(samples, at, self.covariates)
        return Prediction(trend(there), trend.noise + trend.variance(there))


class RegressionKriging(Kriging):
    """Stepwise linear regression on `covariates`, plus ordinary kriging of what it leaves."""

    name = "regressionKriging"
    in_words = "regression kriging"
    formula = "a + Σ b · x + Σ λ · residual"
    claim = "is linear in its covariates, with one variogram around that"
    needs = (*KRIGEABLE, COVARIATE)

    covariates: tuple[str, ...] = ()

    def tuned(self, samples: Samples) -> Self:
        chosen = self.filled(covariates=stepwise(samples))
        return chosen.with_variogram_of(samples.of(fitted_trend(samples, chosen.covariates).residuals))

    def predict(self, samples: Samples, at: Places, blocks: Blocks | None = None) -> Prediction:
        trend, there = fitted_trend(samples, self.covariates), design(samples, at, self.covariates)
        there = blocks.mean(there) if blocks else there
        rest, variance = krige(samples.of(trend.residuals), self.variogram, at.xy, nearest=self.nearest, blocks=blocks)
        return Prediction(trend(there) + rest, trend.variance(there) + variance)


class WeightedRegression(Predictor):
    """Geographically weighted regression: for each place, least squares on its `nearest` samples, by a bisquare."""

    name = "gwr"
    in_words = "geographically weighted regression"
    formula = "a(s) + Σ b(s) · x"
    claim = "is linear in its covariates, in a way that changes slowly from place to place"
    needs = (at_least(50), OFF_A_LINE, NUMERIC_COVARIATE)

    covariates: tuple[str, ...] = ()
    nearest: Annotated[int, Field(ge=5, le=MOST_NEAREST)] = 50

    def tuned(self, samples: Samples) -> Self:
        """A covariate whose effect changes sign has none overall, so all are tried as well as the stepwise ones."""
        rows = some_rows(len(samples), TUNING_SAMPLES)
        distance, near = samples.index.others(rows, self.nearest if self.given("nearest") else 160, samples.apart)
        counts = sorted({min(count, near.shape[1]) for count in (20, 40, 80, 160)})
        sets = [self.covariates] if self.given("covariates") else [stepwise(samples), tuple(samples.numeric[:6])]
        errors = {}
        for names in dict.fromkeys(sets):
            here, residuals = design(samples, samples, names), fitted_trend(samples, names).residuals
            for count in [near.shape[1]] if self.given("nearest") else counts:
                local = _local(here, residuals, here[rows], distance[:, :count], near[:, :count])
                errors[names, count] = np.square(local - residuals[rows]).sum()
        names, count = min(errors, key=errors.__getitem__)
        return self.filled(covariates=names, nearest=count)

    def predict(self, samples: Samples, at: Places) -> Prediction:
        here, trend = design(samples, samples, self.covariates), fitted_trend(samples, self.covariates)

        def work(rows: slice) -> np.ndarray:
            there = design(samples, at.take(rows), self.covariates)
            return trend(there) + _local(
                here, trend.residuals, there, *samples.index.nearest(at.xy[rows], self.nearest)
            )

        return Prediction(in_chunks(work, len(at), 2_000_000 // self.nearest // (here.shape[1] + 1)))


def _local(
    here: np.ndarray, values: np.ndarray, there: np.ndarray, distance: np.ndarray, near: np.ndarray
) -> np.ndarray:
    weights = (1 - (distance / (distance[:, -1:] * 1.0001)) ** 2) ** 2
    columns = np.c_[np.ones(len(here)), here][near]
    weighted = (columns * weights[..., None]).transpose(0, 2, 1)
    ridge = np.diag(np.r_[0, np.full(here.shape[1], _LOCAL_RIDGE)])
    coefficients = np.linalg.solve(weighted @ columns + ridge, weighted @ values[near][..., None])[..., 0]
    return coefficients[:, 0] + (coefficients[:, 1:] * there).sum(axis=1)
