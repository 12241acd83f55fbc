"""Predicting from covariates: linear regression, global or local or with kriged residuals, and a random forest."""

from __future__ import annotations

from typing import Self

import numpy as np
from pydantic import Field

from ...catalog.refusal import optional
from .kriging import KRIGEABLE, Kriging
from .nearby import MOST_NEAREST, TUNING_SAMPLES
from .predictor import COVARIATE, NUMERIC_COVARIATE, OFF_A_LINE, Predictor, at_least
from .samples import Places, Prediction, Samples, in_chunks
from .systems import Blocks, krige
from .trend import Trend, design, stepwise

_LOCAL_RIDGE = 1.0
"""A local slope is drawn towards the global one, as by one more sample."""
_MOST_IN_A_TREE = 10_000


def _fitted(samples: Samples, names: tuple[str, ...]) -> Trend:
    return Trend(samples, design(samples, samples, names))


class LinearRegression(Predictor):
    """Least squares on `covariates`, which are chosen stepwise."""

    name = "linearRegression"
    formula = "a + Σ b · x"
    claim = "is linear in its covariates, in one way throughout"
    needs = (at_least(8), COVARIATE)

    covariates: tuple[str, ...] = ()

    def tuned(self, samples: Samples) -> Self:
        return self.filled(covariates=stepwise(samples))

    def predict(self, samples: Samples, at: Places) -> Prediction:
        trend, there = _fitted(samples, self.covariates), design(samples, at, self.covariates)
        return Prediction(trend(there), trend.noise + trend.variance(there))


class RegressionKriging(Kriging):
    """Stepwise linear regression on `covariates`, plus ordinary kriging of what it leaves."""

    name = "regressionKriging"
    formula = "a + Σ b · x + Σ λ · residual"
    claim = "is linear in its covariates, with one variogram around that"
    needs = (*KRIGEABLE, COVARIATE)

    covariates: tuple[str, ...] = ()

    def tuned(self, samples: Samples) -> Self:
        chosen = self.filled(covariates=stepwise(samples))
        return chosen.with_variogram_of(samples.of(_fitted(samples, chosen.covariates).residuals))

    def predict(self, samples: Samples, at: Places, blocks: Blocks | None = None) -> Prediction:
        trend, there = _fitted(samples, self.covariates), design(samples, at, self.covariates)
        there = blocks.mean(there) if blocks else there
        rest, variance = krige(samples.of(trend.residuals), self.variogram, at.xy, nearest=self.nearest, blocks=blocks)
        return Prediction(trend(there) + rest, trend.variance(there) + variance)


class WeightedRegression(Predictor):
    """Geographically weighted regression: for each place, least squares on its `nearest` samples, by a bisquare."""

    name = "gwr"
    formula = "a(s) + Σ b(s) · x"
    claim = "is linear in its covariates, in a way that changes slowly from place to place"
    needs = (at_least(50), OFF_A_LINE, NUMERIC_COVARIATE)

    covariates: tuple[str, ...] = ()
    nearest: int = Field(default=50, ge=5, le=MOST_NEAREST)

    def tuned(self, samples: Samples) -> Self:
        """A covariate whose effect changes sign has none overall, so all are tried as well as the stepwise ones."""
        rows = samples.some(TUNING_SAMPLES)
        distance, near = samples.others(rows, self.nearest if self.given("nearest") else 160)
        counts = sorted({min(count, near.shape[1]) for count in (20, 40, 80, 160)})
        sets = [self.covariates] if self.given("covariates") else [stepwise(samples), tuple(samples.numeric[:6])]
        errors = {}
        for names in dict.fromkeys(sets):
            here = design(samples, samples, names)
            residuals = Trend(samples, here).residuals
            for count in [near.shape[1]] if self.given("nearest") else counts:
                local = _local(here, residuals, here[rows], distance[:, :count], near[:, :count])
                errors[names, count] = np.square(local - residuals[rows]).sum()
        names, count = min(errors, key=errors.__getitem__)
        return self.filled(covariates=names, nearest=count)

    def predict(self, samples: Samples, at: Places) -> Prediction:
        here = design(samples, samples, self.covariates)
        trend = Trend(samples, here)

        def work(rows: slice) -> np.ndarray:
            there = design(samples, at.take(rows), self.covariates)
            return trend(there) + _local(here, trend.residuals, there, *samples.nearest(at.xy[rows], self.nearest))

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


class RandomForest(Predictor):
    """The mean of many regression `trees` on `covariates` and on the coordinates along four directions."""

    name = "randomForest"
    formula = "mean of trees(x, s)"
    claim = "depends on its covariates and its place as it does among the samples"
    needs = (at_least(30), COVARIATE)

    covariates: tuple[str, ...] = ()
    trees: int = Field(default=100, ge=1, le=2000)
    leaf: int = Field(default=3, ge=1)

    def tuned(self, samples: Samples) -> Self:
        return self.filled(covariates=tuple(samples.covariates))

    def predict(self, samples: Samples, at: Places) -> Prediction:
        def features(places: Places) -> np.ndarray:
            along = (places.xy - samples.xy.mean(axis=0)) @ np.array([[1, 0, 1, 1], [0, 1, 1, -1]])
            return np.column_stack([along, *(self._ordered(samples, places, name) for name in self.covariates)])

        forest = optional("sklearn.ensemble", "samples").RandomForestRegressor(
            self.trees,
            min_samples_leaf=self.leaf,
            max_features=1 / 3,
            max_samples=min(len(samples), _MOST_IN_A_TREE),
            n_jobs=-1 if len(samples) > 1000 else 1,
            random_state=0,
        )
        forest.fit(features(samples), samples.values).set_params(n_jobs=1)
        return Prediction(in_chunks(lambda rows: forest.predict(features(at.take(rows))), len(at), 50_000))

    @staticmethod
    def _ordered(samples: Samples, places: Places, name: str) -> np.ndarray:
        """A class stands for its mean, so that one split can part any classes that differ."""
        there = design(samples, places, [name])
        return there[:, 0] if name in samples.numeric else there @ _fitted(samples, (name,)).coefficients
