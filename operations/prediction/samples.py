"""Places with what is known about them, samples, and predictions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ...catalog.overlap.effort import in_threads
from ...catalog.refusal import optional

UNSEEN = -1
"""The code of a class that no sample has."""


def scipy(module: str) -> Any:
    return optional(f"scipy.{module}", "samples")


@cache
def _libraries() -> Any:
    scipy("linalg")
    return optional("threadpoolctl", "samples").ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[Any]:
    """The matrices here are small and many. BLAS's own threads would mostly wait for each other, and for ours."""
    return _libraries().limit(limits=1, user_api="blas")


@dataclass(frozen=True, eq=False)
class Places:
    """A covariate is an array of floats or, if it is nominal, of integer codes. It has no gaps."""

    xy: np.ndarray
    covariates: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, rows: np.ndarray | slice) -> Places:
        return Places(self.xy[rows], {name: values[rows] for name, values in self.covariates.items()})

    @property
    def nominal(self) -> list[str]:
        return [name for name, values in self.covariates.items() if values.dtype.kind == "i"]

    @property
    def numeric(self) -> list[str]:
        return [name for name, values in self.covariates.items() if values.dtype.kind == "f"]

    def matrix(self, names: Iterable[str]) -> np.ndarray:
        return np.column_stack([np.empty((len(self), 0)), *(self.covariates[name] for name in names)])


@dataclass(frozen=True, eq=False, kw_only=True)
class Samples(Places):
    """Values at distinct places."""

    values: np.ndarray
    apart: float = 0
    """While a parameter is tuned, a sample is predicted only from others farther off than this."""

    def take(self, rows: np.ndarray | slice) -> Samples:
        places = super().take(rows)
        return Samples(places.xy, places.covariates, values=self.values[rows], apart=self.apart)

    def of(self, values: np.ndarray) -> Samples:
        """The same places with other values."""
        return replace(self, values=values)

    def some(self, most: int) -> np.ndarray:
        """All rows or, where there are more than `most`, the same random ones every time."""
        return np.sort(np.random.default_rng(0).permutation(len(self))[:most])

    @cached_property
    def tree(self) -> Any:
        return scipy("spatial").KDTree(self.xy)

    def nearest(self, xy: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """For each place, the distances and rows of its nearest samples, nearest first."""
        distance, rows = self.tree.query(xy, min(count, len(self)))
        return distance.reshape(len(xy), -1), rows.reshape(len(xy), -1)

    def others(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """`nearest` for some of the samples themselves, passing over those within `apart`."""
        count = max(1, min(count, len(self) // 2))
        within = self.tree.query_ball_point(self.xy[rows], self.apart, return_length=True)
        columns = np.minimum(within, min(len(self) - count, 500))[:, None] + np.arange(count)
        distance, found = self.nearest(self.xy[rows], int(columns.max()) + 1)
        return np.take_along_axis(distance, columns, 1), np.take_along_axis(found, columns, 1)

    @cached_property
    def diagonal(self) -> float:
        return float(np.hypot(*np.ptp(self.xy, axis=0)))

    @cached_property
    def breadth(self) -> float:
        """The spread across the main direction as a share of that along it: overall, or among neighbours."""
        near = self.xy[self.nearest(self.xy[self.some(50)], 30)[1]]
        return float(max(_breadth(self.xy), np.median([_breadth(xy) for xy in near])))


def _breadth(xy: np.ndarray) -> float:
    across, along = np.linalg.eigvalsh(np.cov(xy.T)) if len(xy) > 2 else (0, 1)
    return np.sqrt(max(across, 0) / along)


class Prediction(NamedTuple):
    value: np.ndarray
    variance: np.ndarray | None = None
    """Of the error, where the predictor has a model of it."""
    uncertainty: np.ndarray | None = None
    """One minus the similarity of the most similar sample."""


def in_chunks(work: Callable[[slice], Any], count: int, size: int) -> np.ndarray:
    """`work` gives one or several arrays for a slice of rows. They are joined along the last axis."""
    chunks = [slice(start, min(start + size, count)) for start in range(0, count, max(size, 1))]
    return np.concatenate(in_threads(work, chunks) if chunks[1:] else [work(slice(0, count))], axis=-1)


def possible_range(values: np.ndarray) -> tuple[float, float]:
    """What a prediction may be. The samples' sign holds, as do the bounds of a fraction or percentage.

    Nor does it pass the samples by more than their own range.
    """
    least, most = float(values.min()), float(values.max())
    ceiling = 0 if most <= 0 else next((bound for bound in (1, 100) if max(most, -least) <= bound), np.inf)
    floor = 0 if least >= 0 else -ceiling or -np.inf
    return max(floor, 2 * least - most), min(ceiling, 2 * most - least)
