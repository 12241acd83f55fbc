"""From the candidates for covariates to the arrays without gaps that predictors take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...catalog.labels import Kind
from ...catalog.refusal import Refusal, listed
from ..prediction.nearby import nearby_mean
from ..prediction.samples import UNSEEN, Places, Samples
from ..prediction.trend import fitted_trend
from .candidates import Candidate, kind_of
from .locations import Locations

_MOST_COVARIATES = 20
_LEAST_AT_SAMPLES, _LEAST_AT_TARGET = 0.7, 0.2
_MOST_UNLIKE = 0.9


class _Covariate(NamedTuple):
    """Its values at the samples and at the stations, with NaN for gaps. Classes are numbered."""

    here: np.ndarray
    there: np.ndarray
    is_nominal: bool


class Covariates:
    """The usable candidates."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        locations: Locations,
        samples: Samples,
        kinds: Mapping[str, bool],
        named: bool,
    ) -> None:
        """`kinds` says which are nominal where a workflow has settled that. Those that are `named` are not dropped."""
        self.notes: list[str] = []
        self._samples = samples
        self._kept: dict[str, _Covariate] = {}
        unexplained: dict[str, float] = {}
        for candidate in candidates:
            name = candidate.name
            if not (covariate := _read(candidate, locations, kinds.get(name), named=named)):
                continue
            if fault := _fault(covariate, named=named, is_shared=candidate.is_shared):
                if named:
                    raise Refusal("bad-covariate", f"The covariate {name} {fault}.", ["Leave it out."])
                self.notes.append(f"The covariate {name} is not used: it {fault}.")
                continue
            self._kept[name] = covariate
            alone = Samples(samples.xy, {name: self._filled(name, covariate.here, samples.xy)}, values=samples.values)
            unexplained[name] = fitted_trend(alone, (name,)).noise
            if len(self._kept) > _MOST_COVARIATES and not named:
                del self._kept[max(self._kept, key=unexplained.__getitem__)]
        if weak := [name for name in unexplained if name not in self._kept]:
            self.notes.append(f"Only the {_MOST_COVARIATES} strongest covariates are used, and not {listed(weak)}.")

    def gaps(self) -> dict[str, np.ndarray]:
        """For each covariate, the stations that lack it."""
        return {name: np.isnan(each.there) for name, each in self._kept.items()}

    def samples(self) -> Samples:
        xy, here = self._samples.xy, {name: each.here for name, each in self._kept.items()}
        return Samples(xy, self._completed(here, xy, "samples"), values=self._samples.values)

    def places(self, xy: np.ndarray, kept: np.ndarray) -> Places:
        """`xy` holds the stations that are `kept`."""
        there = {name: each.there[kept] for name, each in self._kept.items()}
        return Places(xy, self._completed(there, xy, "places of the target"))

    def _completed(self, values: Mapping[str, np.ndarray], xy: np.ndarray, where: str) -> dict[str, np.ndarray]:
        for name, each in values.items():
            if gaps := np.count_nonzero(np.isnan(each)):
                self.notes.append(f"{name} is missing at {gaps:,} of {len(each):,} {where}: nearby samples' is used.")
            if self._kept[name].is_nominal and (unseen := np.count_nonzero(each == UNSEEN)):
                self.notes.append(f"{name} has a class that no sample has at {unseen:,} of {len(each):,} {where}.")
        return {name: self._filled(name, each, xy) for name, each in values.items()}

    def _filled(self, name: str, values: np.ndarray, xy: np.ndarray) -> np.ndarray:
        """A gap is interpolated from the samples that have the covariate."""
        here, _, is_nominal = self._kept[name]
        if (gaps := np.isnan(values)).any():
            known, values = ~np.isnan(here), values.copy()
            having = Samples(self._samples.xy[known], values=here[known])
            values[gaps] = nearby_mean(having, xy[gaps], nearest=1 if is_nominal else 8, power=2)
        return values.astype(np.int64) if is_nominal else values


def _read(candidate: Candidate, locations: Locations, is_nominal: bool | None, *, named: bool) -> _Covariate | None:
    """None for an identifier or a coordinate, unless it was `named`."""
    here, there = candidate.read()
    if is_nominal is None and here.dtype == there.dtype:
        kind = kind_of(candidate, here[locations.rows])
        if kind not in (Kind.NOMINAL, Kind.INTENSIVE) and not named:
            return None
        is_nominal = kind is Kind.NOMINAL
    if is_nominal or object in (here.dtype, there.dtype):
        return _Covariate(*_numbered(locations.merged(_texts(here)), _texts(there)), is_nominal=True)
    return _Covariate(locations.merged(here), there, is_nominal=False)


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


def _fault(covariate: _Covariate, *, named: bool, is_shared: bool) -> str | None:
    """A map is judged at the samples alone, so that the target has no say in the choice of predictor.

    A column of the target is also judged on whether it holds what the samples' column of that name does.
    """
    here, there, is_nominal = covariate
    known, at = here[~np.isnan(here)], there[~np.isnan(there)]
    if len(known) < (2 if named else _LEAST_AT_SAMPLES * len(here)):
        return f"is missing at {len(here) - len(known):,} of {len(here):,} samples"
    if named:
        return None
    if not (span := np.ptp(known)):
        return "is the same at every sample"
    if not is_shared:
        return None
    if len(at) < _LEAST_AT_TARGET * len(there):
        return f"is missing on {1 - len(at) / len(there):.0%} of the target"
    unlike = at == UNSEEN if is_nominal else (at < known.min() - span) | (at > known.max() + span)
    return "has other values on the target than at the samples" if unlike.mean() > _MOST_UNLIKE else None
