"""A random forest on covariates and coordinates."""

from __future__ import annotations

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from ...catalog.refusal import optional
from .parallel import in_chunks
from .predictor import COVARIATE, Predictor, at_least
from .samples import Places, Prediction, Samples
from .trend import design, fitted_trend

_MOST_IN_A_TREE = 10_000
_TREES_ON_TRIAL = 16
"""Cross-validation grows some thirty forests. With fewer trees, their errors are a little too large."""
_DIRECTIONS = np.array([[1, 0, 1, 1], [0, 1, 1, -1]])


class RandomForest(Predictor):
    """The mean of many regression `trees` on `covariates` and on the coordinates along four directions."""

    name = "randomForest"
    in_words = "a random forest"
    formula = "mean of trees(x, s)"
    claim = "depends on its covariates and its place as it does among the samples"
    needs = (at_least(30), COVARIATE)

    covariates: tuple[str, ...] = ()
    trees: Annotated[int, Field(ge=1, le=2000)] = 100
    leaf: Annotated[int, Field(ge=1, le=_MOST_IN_A_TREE)] = 3

    def tuned(self, samples: Samples) -> Self:
        return self.filled(covariates=tuple(samples.covariates))

    def on_trial(self) -> Self:
        return self.replaced(trees=min(self.trees, _TREES_ON_TRIAL))

    def predict(self, samples: Samples, at: Places) -> Prediction:
        forest = optional("sklearn.ensemble", "samples").RandomForestRegressor(
            self.trees,
            min_samples_leaf=self.leaf,
            max_features=1 / 3,
            max_samples=min(len(samples), _MOST_IN_A_TREE),
            n_jobs=-1 if len(samples) > 1000 else 1,
            random_state=0,
        )
        forest.fit(self._features(samples, samples), samples.values)
        forest.set_params(n_jobs=1)  # Its own threads would add up the trees in a varying order.

        def work(rows: slice) -> np.ndarray:
            return forest.predict(self._features(samples, at.take(rows)))

        return Prediction(in_chunks(work, len(at), 20_000))

    def _features(self, samples: Samples, places: Places) -> np.ndarray:
        """A class stands for its mean, so that one split can part any classes that differ."""
        columns = [(places.xy - samples.xy.mean(axis=0)) @ _DIRECTIONS]
        for name in self.covariates:
            if name in samples.nominal:
                columns.append(design(samples, places, [name]) @ fitted_trend(samples, (name,)).coefficients)
            else:
                columns.append(places.covariates[name])
        return np.column_stack(columns)
