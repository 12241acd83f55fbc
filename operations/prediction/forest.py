"""A random forest on covariates and coordinates."""

from __future__ import annotations

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from .parallel import in_chunks, in_threads_if
from .predictor import COVARIATE, Predictor, at_least
from .samples import Places, Prediction, Samples
from .trend import design, fitted_trend

_MOST_IN_A_TREE = 10_000
_DIRECTIONS = np.array([[1, 0, 1, 1], [0, 1, 1, -1]])


class RandomForest(Predictor):
    """The mean of many regression `trees` on `covariates` and on the coordinates along four directions."""

    name = "randomForest"
    formula = "mean of trees(x, s)"
    claim = "depends on its covariates and its place as it does among the samples"
    needs = (at_least(30), COVARIATE)

    covariates: tuple[str, ...] = ()
    trees: Annotated[int, Field(ge=1, le=2000)] = 100
    leaf: Annotated[int, Field(ge=1, le=_MOST_IN_A_TREE)] = 3

    def tuned(self, samples: Samples) -> Self:
        return self.filled(covariates=tuple(samples.covariates))

    def predict(self, samples: Samples, at: Places) -> Prediction:
        forest = grow_forest(self._features(samples, samples), samples.values, self.trees, self.leaf)

        def work(rows: slice) -> np.ndarray:
            return forest_mean(forest, self._features(samples, at.take(rows)))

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


def grow_forest(features: np.ndarray, values: np.ndarray, trees: int, leaf: int) -> list[np.ndarray]:
    """Breiman's forest for regression: each tree has a bootstrap of the rows, and tries a third of the features."""
    from .trees import grow

    (count, width), columns, values = features.shape, features.T.copy(), values.astype(float)
    order, drawn = np.argsort(columns, kind="stable"), min(count, _MOST_IN_A_TREE)
    most_nodes, tried = 2 * (drawn // leaf) + 1, max(width // 3, 1)

    def grow_some(numbers: np.ndarray) -> list[np.ndarray]:
        random, grown = np.random.default_rng(numbers[0]), []
        for rows in random.integers(count, size=(len(numbers), drawn)):
            counts = np.bincount(rows, minlength=count)
            own_order = order[counts[order] > 0].reshape(width, -1)
            grown.append(grow(columns, values, own_order, counts, random.random((most_nodes, tried)), leaf))
        return grown

    batches = np.split(np.arange(trees), range(25, trees, 25))
    return [tree for batch in in_threads_if(count > 1000, grow_some, batches) for tree in batch]


def forest_mean(forest: list[np.ndarray], features: np.ndarray) -> np.ndarray:
    from .trees import add_predictions

    sums, features = np.zeros(len(features)), np.ascontiguousarray(features)
    for tree in forest:
        add_predictions(tree, features, sums)
    return sums / len(forest)
