"""Ranking predictors, and blends of them, by their errors on held-out samples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ...catalog.progress import stage
from .cokriging import CoKriging
from .forest import RandomForest
from .kriging import (
    BoxCoxKriging,
    BoxCoxUniversalKriging,
    ClassKriging,
    DirectionalKriging,
    OrdinaryKriging,
    UniversalKriging,
)
from .nearby import InverseDistance, MovingAverage, NearestNeighbour, SampleMean
from .parallel import one_blas_thread
from .predictor import Predictor
from .regression import LinearRegression, RegressionKriging, WeightedRegression
from .samples import Prediction, Samples, possible_range
from .similarity import Ipsm, OptimalSimilarity
from .validation import Score, trials, without

PREDICTORS: dict[str, type[Predictor]] = {
    each.name: each
    for each in (
        *(SampleMean, NearestNeighbour, MovingAverage, InverseDistance),
        *(OrdinaryKriging, UniversalKriging, BoxCoxKriging, BoxCoxUniversalKriging),
        *(LinearRegression, RegressionKriging, CoKriging, RandomForest),
        *(WeightedRegression, ClassKriging, DirectionalKriging),
        *(Ipsm, OptimalSimilarity),
    )
}
_MANY = 1000
"""Samples. With more, one hardly sways a parameter, so those are tuned once; and each member of a blend costs time."""
_DRAWS, _PICKS = 100, 4
_LEAST_WEIGHT = 0.03
_WORTH_A_MEMBER = 0.003

Blend = dict[str, float]
"""Predictors and their weights, heaviest first. One alone is a blend too."""


class Contest:
    """Each predictor is tried when its score is first asked for."""

    def __init__(self, samples: Samples, needed: np.ndarray, entrants: Iterable[Predictor]) -> None:
        self.samples = Samples(
            samples.xy, samples.covariates, values=samples.values, apart=float(np.quantile(needed, 0.25))
        )
        self.entrants = {each.name: each for each in entrants}
        self.trials = trials(samples, needed)
        self._folds = [(without(self.samples, rows), self.samples.take(rows)) for rows in self.trials.folds]
        self._tuned: dict[str, Predictor] = {}
        self._held_out: dict[str, Prediction] = {}

    def tuned(self, name: str) -> Predictor:
        if name not in self._tuned:
            self._tuned[name] = self.entrants[name].tuned(self.samples)
        return self._tuned[name]

    def held_out(self, name: str) -> Prediction:
        """Predictions for the trials, each made, tuned and held in range without the samples of its fold."""
        if name not in self._held_out:
            parts = []
            for rest, tested in self._folds:
                predictor = self.entrants[name].tuned(rest) if len(rest) <= _MANY else self.tuned(name)
                found = predictor.predict(rest, tested)
                parts.append(found._replace(value=found.value.clip(*possible_range(rest.values))))
            joined = (None if each[0] is None else np.concatenate(each) for each in zip(*parts, strict=True))
            self._held_out[name] = Prediction(*joined)  # pyright: ignore[reportArgumentType]
        return self._held_out[name]

    def mixed(self, blend: Blend) -> np.ndarray:
        return np.sum([weight * self.held_out(name).value for name, weight in blend.items()], axis=0)

    def score(self, blend: Blend) -> Score:
        return self.trials.score(self.mixed(blend))

    def ranking(self, names: Sequence[str], *, blended: bool = True) -> list[Blend]:
        """Best first: each predictor alone, and a blend of them."""
        with stage("Cross-validating") as progress, one_blas_thread():
            for done, name in enumerate(names, 1):
                self.held_out(name)
                if progress:
                    progress(done, len(names))
            blends = [{name: 1.0} for name in names]
            if blended and len(blend := self._blend(names)) > 1:
                blends.append(blend)
        return sorted(blends, key=lambda blend: self.score(blend).rmse)

    def _blend(self, names: Sequence[str]) -> Blend:
        """The best few of many often win by luck. So a few are picked in each of many resamples, and all count."""
        errors = np.column_stack([self.held_out(name).value - self.trials.observed for name in names])
        rows, random, votes = np.concatenate(self.trials.folds), np.random.default_rng(0), np.zeros(len(names))
        for _ in range(_DRAWS):
            weights = self.trials.weights * random.exponential(size=len(self.samples))[rows]
            products, picks = errors.T @ (errors * weights[:, None]), np.zeros(len(names))
            for _ in range(_PICKS):
                picks[(2 * products @ picks + products.diagonal()).argmin()] += 1
            votes += picks
        order = [int(at) for at in np.argsort(-votes, kind="stable") if votes[at] >= _LEAST_WEIGHT * votes.sum()]
        blends = [
            {names[at]: float(votes[at] / votes[order[:size]].sum()) for at in order[:size]}
            for size in range(1, len(order) + 1)
        ]
        enough = self.score(blends[-1]).rmse * (1 + _WORTH_A_MEMBER)
        return (
            next(each for each in blends if self.score(each).rmse <= enough)
            if len(self.samples) > _MANY
            else blends[-1]
        )
