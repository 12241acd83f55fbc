"""Co-kriging with covariates that are known at the samples and at the place to predict.

The model is a linear coregionalisation: a nugget and one structure, each with a matrix of sills. Two such matrices
are diagonal in one basis, so its factors are kriged one by one. The covariates' own errors, which can be seen, then
correct the attribute's. That is the full system's answer, at the cost of ordinary kriging for each variable.
"""

from __future__ import annotations

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from .kriging import neighbourhood
from .nearby import MOST_NEAREST
from .predictor import NUMERIC_COVARIATE, OFF_A_LINE, VARYING, Predictor, at_least
from .samples import Places, Prediction, Samples
from .systems import krige
from .trend import design, stepwise
from .variogram import Model, Variogram, fit, kriging_lags, rise

_MOST_COVARIATES = 3


class CoKriging(Predictor):
    """Kriging from the attribute and from up to three `covariates` that vary with it, by their cross-variograms."""

    name = "coKriging"
    in_words = "co-kriging"
    formula = "Σ λ · z + Σ μ · x, with λ and μ from the cross-variograms"
    claim = "varies together with its covariates in one way throughout"
    needs = (at_least(50), OFF_A_LINE, VARYING, NUMERIC_COVARIATE)

    covariates: tuple[str, ...] = ()
    model: Model = "spherical"
    range: Annotated[float, Field(ge=1e-6)] = 1
    nearest: Annotated[int, Field(ge=3, le=MOST_NEAREST)] = MOST_NEAREST

    def tuned(self, samples: Samples) -> Self:
        strength = {name: abs(design(samples, samples, [name])[:, 0] @ samples.values) for name in samples.numeric}
        ranked = sorted(stepwise(samples, tuple(samples.numeric)) or [max(strength, key=strength.__getitem__)])
        ranked.sort(key=lambda name: -strength[name])
        found = fit(kriging_lags(samples), [self.model] if self.given("model") else ["spherical", "exponential"])
        names = tuple(ranked[:_MOST_COVARIATES])
        return self.filled(covariates=names, model=found.model, range=found.range, nearest=neighbourhood(samples))

    def sills(self, samples: Samples, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The matrices of the nugget and of the structure, each made positive definite."""
        count, lags = columns.shape[1], kriging_lags(samples)
        root = np.sqrt(lags.pairs) / lags.distance
        solver = np.linalg.pinv(np.c_[root, root * rise(self.model, lags.distance / self.range)], 1e-6) * root
        of_sums = np.zeros((2, count, count))
        for i, j in zip(*np.triu_indices(count), strict=True):
            summed = kriging_lags(samples.of(columns[:, i] + columns[:, j]))
            of_sums[:, i, j] = of_sums[:, j, i] = solver @ summed.semivariance
        own = np.diagonal(of_sums, axis1=1, axis2=2) / 4
        sizes, axes = np.linalg.eigh((of_sums - own[:, None] - own[:, :, None]) / 2)
        nugget, structure = (axes * np.maximum(sizes, 0.01)[:, None]) @ axes.transpose(0, 2, 1)
        return nugget, structure

    def predict(self, samples: Samples, at: Places) -> Prediction:
        from scipy.linalg import eigh

        mean, spread = samples.values.mean(), samples.values.std() or 1
        columns = np.c_[(samples.values - mean) / spread, design(samples, samples, self.covariates)]
        nugget, structure = self.sills(samples, columns)
        shares, basis = eigh(structure, nugget + structure)
        kriged = [
            krige(samples.of(factor), Variogram(self.model, 1 - share, share, self.range), at.xy, nearest=self.nearest)
            for factor, share in zip((columns @ basis).T, shares, strict=True)
        ]
        factors, variances = np.transpose(kriged, (1, 2, 0))
        # With the covariates fixed, the factors can move along one line only: that of the attribute.
        precisions = 1 / (variances + 1e-12)
        off = factors - design(samples, at, self.covariates) @ basis[1:]
        variance = 1 / (precisions @ basis[0] ** 2)
        return Prediction(mean + spread * variance * ((off * precisions) @ basis[0]), spread**2 * variance)
