"""From a column at points, and the candidates for covariates, to the clean arrays that predictors take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...catalog.labels import Kind
from ...catalog.layers import Layer
from ...catalog.refusal import Refusal, listed
from ..prediction.nearby import nearby_mean
from ..prediction.samples import UNSEEN, Samples
from ..prediction.trend import Trend, design
from .covariates import Candidate, kind_of

MOST_COVARIATES = 20
_ONE_PLACE = 1e-3
"""Metres."""
_LEAST_AT_SAMPLES, _LEAST_AT_TARGET = 0.7, 0.2


class Spots:
    """The rows that have a place and a value, with those at one place taken together."""

    def __init__(self, name: str, layer: Layer, xy: np.ndarray, values: np.ndarray) -> None:
        placed = np.isfinite(xy).all(axis=1)
        self.rows = np.flatnonzero(placed & ~np.isnan(values))
        _, first, self._spot = np.unique(
            np.round(xy[self.rows] / _ONE_PLACE), axis=0, return_index=True, return_inverse=True
        )
        self.xy = xy[self.rows[first]]
        if len(first) < 3:
            raise Refusal("few-samples", f"{name} is known at {len(first)} places, and a field needs 3 or more.")
        repeated = self.rows[np.bincount(self._spot)[self._spot] > 1]
        cases = {
            "Rows with no place are left out": np.flatnonzero(~placed),
            "Rows with no value are left out": np.flatnonzero(placed & np.isnan(values)),
            "Samples at one place count as one, with their mean": repeated,
        }
        self.notes = [f"{name}: {what}: {layer.name_rows(rows)}." for what, rows in cases.items() if len(rows)]

    def gathered(self, values: np.ndarray) -> np.ndarray:
        """One for each place: the mean of the numbers there, or the first class."""
        groups = pd.Series(values[self.rows]).groupby(self._spot)
        return np.asarray(groups.first() if values.dtype == object else groups.mean())

    def samples(self, values: np.ndarray) -> Samples:
        return Samples(self.xy, values=self.gathered(values))


class Covariates:
    """The usable candidates, with gaps as NaN until they are `filled`. Classes are numbered."""

    def __init__(
        self, candidates: Sequence[Candidate], spots: Spots, samples: Samples, kinds: Mapping[str, bool], named: bool
    ) -> None:
        """`kinds` says which are nominal where a workflow has settled that. Those that are `named` are not dropped."""
        self.here: dict[str, np.ndarray] = {}
        self.there: dict[str, np.ndarray] = {}
        self.nominal: dict[str, bool] = {}
        self.notes: list[str] = []
        self._samples = samples
        strengths: dict[str, float] = {}
        for candidate in candidates:
            name, (here, there) = candidate.name, candidate.read()
            kind = Kind.NOMINAL if kinds.get(name) or there.dtype == object else Kind.INTENSIVE
            kind = kind if name in kinds or there.dtype != here.dtype else kind_of(candidate, here[spots.rows])
            if kind not in (Kind.NOMINAL, Kind.INTENSIVE) and not named:
                continue
            self.nominal[name] = kind is Kind.NOMINAL or here.dtype == object
            if self.nominal[name]:
                here, there = _numbered(spots.gathered(_texts(here)), _texts(there))
            else:
                here = spots.gathered(here)
            if fault := _fault(here, there, self.nominal[name], named=named):
                if named:
                    raise Refusal("bad-covariate", f"The covariate {name} {fault}.", ["Leave it out."])
                self.notes.append(f"The covariate {name} is not used: it {fault}.")
                continue
            self.here[name], self.there[name] = here, there
            alone = Samples(samples.xy, {name: self._filled(name, here, samples.xy)}, values=samples.values)
            strengths[name] = Trend(alone, design(alone, alone, [name])).noise
            if len(self.here) > MOST_COVARIATES and not named:
                weakest = max(self.here, key=strengths.__getitem__)
                del self.here[weakest], self.there[weakest]
        if weak := [name for name in strengths if name not in self.here]:
            self.notes.append(f"Only the {MOST_COVARIATES} strongest covariates are used, and not {listed(weak)}.")

    def known_at(self, count: int) -> np.ndarray:
        """The stations where some covariate is."""
        return np.logical_or.reduce([np.zeros(count, bool), *(~np.isnan(each) for each in self.there.values())])

    def filled(self, values: Mapping[str, np.ndarray], xy: np.ndarray, where: str) -> dict[str, np.ndarray]:
        for name, each in values.items():
            if gaps := np.count_nonzero(np.isnan(each)):
                self.notes.append(f"{name} is missing at {gaps:,} of {len(each):,} {where}: nearby samples' is used.")
            if self.nominal[name] and (unseen := np.count_nonzero(each == UNSEEN)):
                self.notes.append(f"{name} has a class that no sample has at {unseen:,} of {len(each):,} {where}.")
        return {name: self._filled(name, each, xy) for name, each in values.items()}

    def _filled(self, name: str, values: np.ndarray, xy: np.ndarray) -> np.ndarray:
        """Where a covariate is missing the first law stands in: it is interpolated from the samples that have it."""
        if (gaps := np.isnan(values)).any():
            known, values = ~np.isnan(self.here[name]), values.copy()
            having = Samples(self._samples.xy[known], values=self.here[name][known])
            values[gaps] = nearby_mean(having, xy[gaps], 1 if self.nominal[name] else 8, 2)
        return values.astype(np.int64) if self.nominal[name] else values


def _texts(values: np.ndarray) -> np.ndarray:
    """`Clay`, `clay ` and `CLAY` are one class, and so are 1, 1.0 and "01"."""
    codes, distinct = pd.factorize(values)
    numbers = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce")
    texts = [
        str(each).strip().casefold() or None if pd.isna(number) else f"{number:.15g}"
        for each, number in zip(distinct, np.asarray(numbers), strict=True)
    ]
    return np.array([*texts, None], dtype=object)[codes]


def _numbered(here: np.ndarray, there: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    classes = pd.Index(sorted(set(here[pd.notna(here)])), dtype=object)
    first, second = (np.where(pd.isna(each), np.nan, classes.get_indexer(pd.Index(each))) for each in (here, there))
    return first, second


def _fault(here: np.ndarray, there: np.ndarray, nominal: bool, *, named: bool) -> str | None:
    known, at = here[~np.isnan(here)], there[~np.isnan(there)]
    if len(known) < (2 if named else _LEAST_AT_SAMPLES * len(here)):
        return f"is missing at {len(here) - len(known):,} of {len(here):,} samples"
    if named:
        return None
    if len(at) < _LEAST_AT_TARGET * len(there):
        return f"is missing on {1 - len(at) / len(there):.0%} of the target"
    if not (span := np.ptp(known)):
        return "is the same at every sample"
    strange = at == UNSEEN if nominal else (at < known.min() - span) | (at > known.max() + span)
    return "has other values on the target than at the samples" if strange.mean() > 0.9 else None
