"""The third law: places that are alike in their covariates have like values (iPSM: Zhu et al., 2018).

On one covariate, similarity is a Gaussian of the difference. Its width is SD² / D, where SD is the covariate's
standard deviation and D the root mean square difference between the place and the samples, so it narrows for an
unusual place. Two classes are alike or not at all. The least similar covariate decides.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from ...catalog.caching import remembered
from .neighbours import some_rows
from .parallel import in_chunks
from .predictor import COVARIATE, Predictor, at_least
from .samples import Places, Prediction, Samples

_LEAST_TO_TUNE = 30
_WORTH_A_COVARIATE = 0.995
_MOST_CANDIDATES = 2000


class Similarity:
    """SD is taken over the samples, unless `spreads` gives it. `width` multiplies every width."""

    def __init__(
        self, samples: Samples, names: Sequence[str], width: float = 1, spreads: Mapping[str, float] | None = None
    ) -> None:
        from .similarity_loops import OTHER_CLASS

        self.samples, self.names, self._known = samples, names, samples.matrix(names)
        self._nominal = np.array([name in samples.nominal for name in names], bool)
        self._mean, self._variance = self._known.mean(axis=0), self._known.var(axis=0)
        spread = np.array([spreads[name] for name in names]) if spreads else np.sqrt(self._variance)
        self._divisor = 2 * (width * np.where(spread > 0, spread, np.inf) ** 2) ** 2
        self._most = np.where(self._nominal, OTHER_CLASS, 1e100)

    def _steepness(self, at: np.ndarray) -> np.ndarray:
        return np.where(self._nominal, self._most, (self._variance + (at - self._mean) ** 2) / self._divisor)

    def unlike(self, places: Places, others: Places) -> np.ndarray:
        """Minus the logarithm of similarity, by covariate, place and other place."""
        at, known = places.matrix(self.names), others.matrix(self.names)
        squares = (at.T[:, :, None] - known.T[:, None]) ** 2
        return np.minimum(squares * self._steepness(at).T[:, :, None], self._most[:, None, None])

    def predict(self, places: Places, *, threshold: float = 0, share: float | None = None) -> Prediction:
        from .similarity_loops import LEAF, PADDING, similar_means

        count, scaled = len(self.samples), self._known / np.sqrt(self._variance + 1e-300)
        order = _in_leaves(scaled, np.arange(count), LEAF)
        rows = np.pad(order, (0, -count % LEAF), mode="edge").reshape(-1, LEAF)
        known, values = self._known[rows].transpose(0, 2, 1), self.samples.values[rows].astype(float)
        leaves = np.hstack([known, PADDING * (np.arange(rows.size) >= count).reshape(-1, 1, LEAF)]).copy()
        boxes = np.array([known.min(axis=2).T, known.max(axis=2).T]).copy()
        keep = 0 if share is None else kept(count, share)
        cut = 1.0 if keep else -np.log(max(threshold, 1e-300))

        def work(rows: slice) -> np.ndarray:
            at = np.ascontiguousarray(places.take(rows).matrix(self.names))
            return similar_means(leaves, values, boxes, at, self._steepness(at), self._most, cut, keep)

        value, least = in_chunks(work, len(places), 20_000_000 // count)
        return Prediction(value, uncertainty=-np.expm1(-least))


def _in_leaves(points: np.ndarray, rows: np.ndarray, leaf: int) -> np.ndarray:
    """The rows in the order of a k-d tree whose leaves are all full but the last."""
    if len(rows) <= leaf or not points.shape[1]:
        return rows
    rows = rows[np.argsort(points[rows, points[rows].var(axis=0).argmax()], kind="stable")]
    return np.concatenate(
        [_in_leaves(points, half, leaf) for half in np.split(rows, [-(-len(rows) // (2 * leaf)) * leaf])]
    )


def kept(count: int, share: float) -> int:
    """How many samples lie at or above the quantile 1 − share."""
    return count - int(np.ceil((count - 1) * (1 - share) - 1e-9))


class _Tuning:
    """Some samples, each predicted from the others. Covariates are added while they help, unless all are to be kept.

    One that does not help can only hide good samples.
    """

    def __init__(self, samples: Samples, names: tuple[str, ...], width: float, keep_all: bool) -> None:
        pool = samples.take(some_rows(len(samples), 1000))
        tested = pool.take(some_rows(len(pool), 200))
        centre = pool.values.mean()
        self._values, self._observed = (pool.values - centre).astype(np.float32), tested.values - centre
        by_name = dict(
            zip(names, Similarity(samples, names, width).unlike(tested, pool).astype(np.float32), strict=True)
        )
        distance = np.hypot(*(tested.xy.T[:, :, None] - pool.xy.T[:, None]))
        self.unlike, best = np.where(distance > samples.apart, 0, 1e30).astype(np.float32), np.inf
        while by_name:
            scores = {name: self.errors(np.maximum(self.unlike, each), [np.inf])[0] for name, each in by_name.items()}
            name = min(scores, key=scores.__getitem__)
            if scores[name] > best * _WORTH_A_COVARIATE and not keep_all:
                break
            self.unlike, best = np.maximum(self.unlike, by_name.pop(name)), scores[name]
        self.covariates = tuple(name for name in names if name not in by_name)

    def errors(self, unlike: np.ndarray, cuts: Iterable[np.ndarray | float]) -> list[float]:
        """The sum of squared errors for each cut."""
        least = unlike.min(axis=1, keepdims=True)
        similar, errors = np.exp(np.maximum(least - unlike, -40)), []
        for cut in cuts:
            weights = similar * (unlike <= np.maximum(cut, least))
            errors.append(float(np.square(weights @ self._values / weights.sum(axis=1) - self._observed).sum()))
        return errors


@remembered
def _tuning(samples: Samples, names: tuple[str, ...], width: float, keep_all: bool) -> _Tuning:
    return _Tuning(samples, names, width, keep_all)


class _BySimilarity(Predictor):
    claim = "is alike at places that are alike in its covariates"
    needs = (at_least(3), COVARIATE)

    covariates: tuple[str, ...] = ()
    width: Annotated[float, Field(ge=1e-3, le=1e3)] = 1

    def _cuts(self, unlike: np.ndarray) -> Mapping[float, np.ndarray | float]:
        """For each setting to try, the most unlikeness that counts in each row. The default comes first."""
        raise NotImplementedError

    def _tune(self, samples: Samples, setting: str) -> Self:
        names = self.covariates if self.given("covariates") else tuple(samples.covariates)
        if len(samples) < _LEAST_TO_TUNE or not names:
            return self.filled(covariates=names)
        tuning = _tuning(samples, names, self.width, self.given("covariates"))
        errors = {}
        for width in [1] if self.given("width") else (1, 0.5, 0.25, 2):
            unlike = tuning.unlike / width**2
            cuts = self._cuts(unlike)
            errors |= zip(((width, value) for value in cuts), tuning.errors(unlike, cuts.values()), strict=True)
        width, value = min(errors, key=errors.__getitem__)
        return self.filled(covariates=tuning.covariates, width=float(width), **{setting: value})


class Ipsm(_BySimilarity):
    """The mean of the samples whose similarity reaches `threshold`, weighted by it; or else the most similar one.

    Uncertainty is one minus the best similarity.
    """

    name = "ipsm"
    in_words = "individual predictive soil mapping (iPSM)"
    formula = "Σ S · z / Σ S over S ≥ threshold, S = min over covariates"

    threshold: Annotated[float, Field(ge=0, le=1)] = 0.5

    def _cuts(self, unlike: np.ndarray) -> Mapping[float, np.ndarray | float]:
        thresholds = [self.threshold] if self.given("threshold") else [0.5, 0.1, 0.001]
        return {threshold: -math.log(max(threshold, 1e-300)) for threshold in thresholds}

    def tuned(self, samples: Samples) -> Self:
        return self._tune(samples, "threshold")

    def predict(self, samples: Samples, at: Places) -> Prediction:
        return Similarity(samples, self.covariates, self.width).predict(at, threshold=self.threshold)


class OptimalSimilarity(_BySimilarity):
    """As iPSM, from only the most similar `share` of the samples (Song's geographically optimal similarity)."""

    name = "optimalSimilarity"
    in_words = "geographically optimal similarity"
    formula = "Σ S · z / Σ S over the most similar share"
    needs = (at_least(10), COVARIATE)

    share: Annotated[float, Field(gt=0, le=1)] = 0.25

    def _cuts(self, unlike: np.ndarray) -> Mapping[float, np.ndarray | float]:
        ordered, shares = np.sort(unlike), [self.share] if self.given("share") else [0.25, 0.02, 0.05, 0.1, 0.5]
        return {share: ordered[:, [kept(unlike.shape[1], share) - 1]] for share in shares}

    def tuned(self, samples: Samples) -> Self:
        return self._tune(samples, "share")

    def predict(self, samples: Samples, at: Places) -> Prediction:
        return Similarity(samples, self.covariates, self.width).predict(at, share=self.share)


def sample_next(similarity: Similarity, places: Places, count: int) -> list[tuple[int, float]]:
    """The places that would lower the mean uncertainty most, in turn, each with the mean that it would leave."""
    best = 1 - np.asarray(similarity.predict(places).uncertainty)
    rows = some_rows(len(places), _MOST_CANDIDATES)
    some, best = places.take(rows), best[rows]
    similar = in_chunks(lambda part: np.exp(-similarity.unlike(some, some.take(part)).max(axis=0)), len(some), 100)
    chosen = []
    while len(chosen) < count and (gains := np.maximum(similar - best[:, None], 0).sum(axis=0)).max() > 1e-9:
        best = np.maximum(best, similar[:, gains.argmax()])
        chosen.append((int(rows[gains.argmax()]), float(1 - best.mean())))
    return chosen
