"""Ranking predictors, and a blend of them, by their errors on held-out samples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ...catalog.caching import remembered
from ...catalog.progress import stage
from .parallel import one_blas_thread
from .predictor import Predictor
from .samples import Prediction, Samples, possible_range
from .validation import Score, Trials, at_distance, without

_MOST_TO_RETUNE = 400
"""Samples. With more, one fold hardly sways a parameter, so parameters are tuned once."""
_MANY = 1000
"""Samples. With more, each member of a blend costs time, and has to be worth it."""
_RESAMPLES, _PICKS = 100, 3
_LEAST_WEIGHT = 0.03
_WORTH_A_MEMBER = 0.02
"""The share by which the lightest members of a blend of many samples must lower its RMSE in some band."""

Blend = dict[str, list[float]]
"""Predictors, heaviest first, with a weight for each band of the trials. One alone is a blend too."""


class Selection:
    """Each predictor is tried when its score is first asked for."""

    def __init__(self, samples: Samples, predictors: Iterable[Predictor]) -> None:
        self.trials = Trials(samples)
        apart = float(np.median(self.trials.bands)) / 2
        self.samples = Samples(samples.xy, samples.covariates, values=samples.values, apart=apart)
        self._predictors = {each.name: each for each in predictors}
        self._folds = [(without(self.samples, rows), self.samples.take(rows)) for rows in self.trials.folds]

    @remembered
    def tuned(self, name: str) -> Predictor:
        return self._predictors[name].tuned(self.samples)

    @remembered
    def held_out(self, name: str) -> Prediction:
        """Predictions for the trials, each made, tuned and held in range without the samples of its fold."""
        values, variances = [], []
        for rest, tested in self._folds:
            predictor = self._predictors[name].tuned(rest) if len(self.samples) <= _MOST_TO_RETUNE else self.tuned(name)
            found = predictor.on_trial().predict(rest, tested)
            values.append(found.value.clip(*possible_range(rest.values)))
            variances += [] if found.variance is None else [found.variance]
        return Prediction(np.concatenate(values), np.concatenate(variances) if variances else None)

    def errors(self, blend: Blend) -> np.ndarray:
        trials = self.trials
        parts = [at_distance(trials.distance, trials.bands, blend[name]) * self.held_out(name).value for name in blend]
        return np.sum(parts, axis=0) - trials.observed

    def score(self, blend: Blend) -> Score:
        return self.trials.score(self.errors(blend))

    def ranking(self, names: Sequence[str], *, blended: bool = True) -> list[Blend]:
        """Best first: each predictor alone, and a blend of them."""
        with stage("Cross-validating") as progress, one_blas_thread():
            for done, name in enumerate(names, 1):
                self.held_out(name)
                if progress:
                    progress(done, len(names))
            blends = [{name: [1.0] * len(self.trials.bands)} for name in names]
            if blended and len(blend := self._blend(names)) > 1:
                blends.append(blend)
        return sorted(blends, key=lambda blend: self.score(blend).rmse)

    def _blend(self, names: Sequence[str]) -> Blend:
        errors = np.column_stack([self.held_out(name).value - self.trials.observed for name in names])
        votes = np.column_stack([self._votes(errors, weights) for weights in self.trials.weights])
        votes[votes < _LEAST_WEIGHT] = 0
        order = [int(at) for at in np.argsort(-votes.sum(axis=1), kind="stable") if votes[at].any()]

        def of_heaviest(count: int) -> Blend:
            kept = votes[order[:count]]
            return dict(zip((names[at] for at in order), (kept / kept.sum(axis=0)).tolist(), strict=False))

        whole = of_heaviest(len(order))
        if len(self.samples) <= _MANY:
            return whole
        enough = self._band_rmse(whole) * (1 + _WORTH_A_MEMBER)
        counts = [count for count in range(1, len(order) + 1) if votes[order[:count]].any(axis=0).all()]
        return next(blend for blend in map(of_heaviest, counts) if (self._band_rmse(blend) <= enough).all())

    def _band_rmse(self, blend: Blend) -> np.ndarray:
        return np.sqrt(self.trials.by_band(self.errors(blend) ** 2))

    def _votes(self, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The best of many often wins by luck. So a few are picked in each of many resamples, and all picks count.

        A resample weighs each sample by the square of an exponential draw, which varies more than a bootstrap does.
        """
        random, votes = np.random.default_rng(0), np.zeros(errors.shape[1])
        for _ in range(_RESAMPLES):
            resampled = weights * random.exponential(size=len(self.samples))[self.trials.rows] ** 2
            products, picks = errors.T @ (errors * resampled[:, None]), np.zeros(len(votes))
            for _ in range(_PICKS):
                picks[(2 * products @ picks + products.diagonal()).argmin()] += 1
            votes += picks
        return votes / votes.sum()
