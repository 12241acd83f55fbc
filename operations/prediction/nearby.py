"""The first law at its plainest: means of the samples near a place."""

from __future__ import annotations

from typing import Annotated, Self

import numpy as np
from pydantic import Field

from .neighbours import some_rows
from .parallel import in_chunks
from .predictor import Predictor, at_least
from .samples import Places, Prediction, Samples

TUNING_SAMPLES = 400
MOST_NEAREST = 2000
NEAR_IS_ALIKE = "more alike at near places than at far ones"


def nearby_mean(samples: Samples, xy: np.ndarray, nearest: int, power: float) -> np.ndarray:
    """The mean of the nearest samples, weighted by distance to the power of minus `power`."""

    def work(rows: slice) -> np.ndarray:
        distance, near = samples.index.nearest(xy[rows], nearest)
        return _weighted(samples.values[near], distance, power)

    return in_chunks(work, len(xy), 500_000 // nearest)


def _weighted(values: np.ndarray, distance: np.ndarray, power: float) -> np.ndarray:
    weights = np.divide(distance[:, :1], distance, out=np.ones_like(distance), where=distance > 0) ** power
    return (weights * values).sum(axis=1) / weights.sum(axis=1)


def _best(samples: Samples, settings: list[tuple[int, float]]) -> tuple[int, float]:
    """The count and power with which the samples predict each other best."""
    rows = some_rows(len(samples), TUNING_SAMPLES)
    distance, near = samples.index.others(rows, max(count for count, _ in settings), samples.apart)
    errors = [
        _weighted(samples.values[near[:, :count]], distance[:, :count], power) - samples.values[rows]
        for count, power in settings
    ]
    return settings[int(np.square(errors).sum(axis=1).argmin())]


class SampleMean(Predictor):
    """The mean of all samples, everywhere. Any other predictor has to do better than this."""

    name = "sampleMean"
    in_words = "the mean of all samples"
    formula = "Σ z / n"
    claim = "without a pattern that the samples can show"

    def predict(self, samples: Samples, at: Places) -> Prediction:
        return Prediction(np.full(len(at), samples.values.mean()))


class NearestNeighbour(Predictor):
    """The value of the nearest sample, which makes Thiessen polygons."""

    name = "nearestNeighbour"
    in_words = "the value of the nearest sample"
    formula = "z(nearest)"
    claim = "the same as at the nearest sample"

    def predict(self, samples: Samples, at: Places) -> Prediction:
        return Prediction(nearby_mean(samples, at.xy, 1, 0))


class MovingAverage(Predictor):
    """The plain mean of the `nearest` samples."""

    name = "movingAverage"
    in_words = "a moving average"
    formula = "Σ z(near) / k"
    claim = NEAR_IS_ALIKE
    needs = (at_least(5),)

    nearest: Annotated[int, Field(ge=1, le=MOST_NEAREST)] = 8

    def tuned(self, samples: Samples) -> Self:
        counts = [count for count in (2, 3, 5, 8, 12, 20, 32) if count <= max(2, len(samples) // 2)]
        return self.filled(nearest=_best(samples, [(count, 0) for count in counts])[0])

    def predict(self, samples: Samples, at: Places) -> Prediction:
        return Prediction(nearby_mean(samples, at.xy, self.nearest, 0))


class InverseDistance(Predictor):
    """The mean of the `nearest` samples, weighted by a `power` of inverse distance.

    Where only the power is given, up to 2,000 samples count.
    """

    name = "inverseDistance"
    in_words = "inverse distance weighting"
    formula = "Σ z · d⁻ᵖ / Σ d⁻ᵖ"
    claim = NEAR_IS_ALIKE
    needs = (at_least(3),)

    power: Annotated[float, Field(gt=0, le=20)] = 2
    nearest: Annotated[int, Field(ge=1, le=MOST_NEAREST)] = MOST_NEAREST

    def tuned(self, samples: Samples) -> Self:
        if self.given("power"):
            return self.filled(nearest=min(len(samples), MOST_NEAREST))
        counts = [self.nearest] if self.given("nearest") else [8, 16, 48]
        nearest, power = _best(samples, [(count, power) for count in counts for power in (2.0, 1.0, 1.5, 3.0)])
        return self.filled(nearest=nearest, power=power)

    def predict(self, samples: Samples, at: Places) -> Prediction:
        return Prediction(nearby_mean(samples, at.xy, self.nearest, self.power))
