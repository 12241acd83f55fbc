"""Ranking predictors, and blends of them, by their errors on held-out samples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ...catalog.progress import stage
from .cokriging import CoKriging
from .kriging import (
    BoxCoxKriging,
    BoxCoxUniversalKriging,
    ClassKriging,
    DirectionalKriging,
    OrdinaryKriging,
    UniversalKriging,
)
from .nearby import InverseDistance, MovingAverage, NearestNeighbour, SampleMean
from .predictor import Predictor
from .regression import LinearRegression, RandomForest, RegressionKriging, WeightedRegression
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
MOST_IN_A_BLEND = 3
_MOST_TO_RETUNE = 1000
"""With more samples, parameters are tuned once. One sample then hardly sways them."""
_WORTH_A_MEMBER = 0.003

Blend = tuple[str, ...]
"""Predictors whose plain mean is taken. One alone is a blend too."""


class Contest:
    """Each predictor is tried when its score is first asked for."""

    def __init__(self, samples: Samples, needed: np.ndarray, entrants: Iterable[Predictor]) -> None:
        self.samples = replace(samples, apart=float(np.quantile(needed, 0.25)))
        self.entrants = {each.name: each for each in entrants}
        self.trials = trials(samples, needed)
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
            for rows in self.trials.folds:
                rest = without(self.samples, rows)
                predictor = self.entrants[name].tuned(rest) if len(rest) <= _MOST_TO_RETUNE else self.tuned(name)
                found = predictor.predict(rest, self.samples.take(rows))
                parts.append(found._replace(value=found.value.clip(*possible_range(rest.values))))
            joined = (None if each[0] is None else np.concatenate(each) for each in zip(*parts, strict=True))
            self._held_out[name] = Prediction(*joined)  # pyright: ignore[reportArgumentType]
        return self._held_out[name]

    def score(self, blend: Blend) -> Score:
        return self.trials.score(np.mean([self.held_out(name).value for name in blend], axis=0))

    def ranking(self, names: Sequence[str], *, blends: bool = True) -> list[Blend]:
        """Best first: each predictor alone, and the best blend of each size that gains on the smaller ones."""
        with stage("Cross-validating") as progress:
            for done, name in enumerate(names, 1):
                self.held_out(name)
                if progress:
                    progress(done, len(names))
        singles = sorted(names, key=lambda name: self._rmse((name,)))
        ranked: list[Blend] = [(name,) for name in singles]
        for size in range(2, min(MOST_IN_A_BLEND, len(names)) + 1) if blends else ():
            best = min(combinations(singles, size), key=self._rmse)
            if self._rmse(best) < self._rmse(ranked[0]) * (1 - _WORTH_A_MEMBER):
                ranked.insert(0, best)
        return ranked

    def _rmse(self, blend: Blend) -> float:
        return self.score(blend).rmse
