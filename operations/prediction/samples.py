"""Places with what is known about them, samples, and predictions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .neighbours import PointIndex

UNSEEN = -1
"""The code of a class that no sample has."""


class Places:
    """A covariate is an array of floats or, if it is nominal, of integer codes. It has no gaps."""

    def __init__(self, xy: np.ndarray, covariates: Mapping[str, np.ndarray] | None = None) -> None:
        self.xy, self.covariates = xy, covariates or {}

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, rows: np.ndarray | slice) -> Places:
        return Places(self.xy[rows], {name: values[rows] for name, values in self.covariates.items()})

    @cached_property
    def nominal(self) -> list[str]:
        return [name for name, values in self.covariates.items() if values.dtype.kind == "i"]

    @cached_property
    def numeric(self) -> list[str]:
        return [name for name, values in self.covariates.items() if values.dtype.kind == "f"]

    def matrix(self, names: Iterable[str]) -> np.ndarray:
        return np.column_stack([np.empty((len(self), 0)), *(self.covariates[name] for name in names)])


class Samples(Places):
    """Values at distinct places. While a parameter is tuned, each is predicted only from those farther than `apart`."""

    def __init__(
        self,
        xy: np.ndarray,
        covariates: Mapping[str, np.ndarray] | None = None,
        *,
        values: np.ndarray,
        apart: float = 0,
    ) -> None:
        super().__init__(xy, covariates)
        self.values, self.apart, self.index = values, apart, PointIndex(xy)

    def take(self, rows: np.ndarray | slice) -> Samples:
        places = super().take(rows)
        return Samples(places.xy, places.covariates, values=self.values[rows], apart=self.apart)

    def of(self, values: np.ndarray) -> Samples:
        """The same places with other values."""
        other = Samples(self.xy, self.covariates, values=values, apart=self.apart)
        other.index = self.index
        return other


class Prediction(NamedTuple):
    value: np.ndarray
    variance: np.ndarray | None = None
    """Of the error, where the predictor has a model of it."""
    uncertainty: np.ndarray | None = None
    """One minus the similarity of the most similar sample."""


def possible_range(values: np.ndarray) -> tuple[float, float]:
    """What a prediction may be. The samples' sign holds, as do the bounds of a fraction or percentage.

    Nor does it pass the samples by more than their own range.
    """
    least, most = float(values.min()), float(values.max())
    ceiling = 0 if most <= 0 else next((bound for bound in (1, 100) if max(most, -least) <= bound), np.inf)
    floor = 0 if least >= 0 else -ceiling or -np.inf
    return max(floor, 2 * least - most), min(ceiling, 2 * most - least)
