"""How far each region lies from every class, and the memberships that follow from that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import Quantity, quoted
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ..classes import text_of
from ..transfer.operands import CLASSES
from .declaring import Given
from .mining.classes import coded
from .mining.data_space import standardised
from .parameters import RATES
from .study import Study
from .terms import Statistic

Scale = Literal["possibilistic", "fuzzy", "absolute", "proportional"]
_MOST_CLASSES = 100
_NEAREST = 0.01
"""Of the mean distance. A region at a class's very centre is taken to lie this far off, so that 1 / d is finite."""
_USAGE = (
    "Give a clustering: typicality(cluster(a, b, c, k=7))",
    "Or classes and what they were made from: typicality(group, a, b, c)",
    "Or a column of distances for each class: typicality(d1, d2, d3)",
)


def classes_or_distances(given: Given) -> None:
    """Check the `inputs` of a call. A clustering that stands alone brings its own variables."""
    inputs: Sequence[Quantity] = given.get("inputs", ())
    first, rest = next(iter(inputs), None), inputs[1:]
    if isinstance(first, Statistic) and first.kind in CLASSES and not rest:
        rest = [each for each in first.arguments if each.kind in RATES]
    if first is None or not rest or any(each.kind in CLASSES for each in rest):
        raise Refusal("bad-question", "This needs the distance from each region to every class.", _USAGE)
    if first.kind not in CLASSES and (amounts := [each for each in [first, *rest] if each.kind is Kind.EXTENSIVE]):
        flags = [f"If it is one: {declare_flag(quoted(each.name), 'intensive')}" for each in amounts[0].columns()[:1]]
        raise Refusal(
            "meaningless", f"{spoken(amounts[0])} is an amount, not a distance to a class.", [*flags, *_USAGE]
        )
    if "m" in given and given.get("scale") in ("absolute", "proportional"):
        raise Refusal("bad-question", f"{given['scale'].capitalize()} memberships have no fuzziness m.")
    given["inputs"] = (first, *rest)


@dataclass(frozen=True, eq=False)
class ClassSpace:
    names: list[str]
    distances: np.ndarray
    """A row for each region and a column for each class."""
    own: np.ndarray
    """The column of each region's class: the one it was given, or else the nearest."""

    @classmethod
    def of(cls, at: Study, inputs: Sequence[np.ndarray]) -> ClassSpace:
        """Distances as given, or from the regions' z-scores to each class's mean."""
        names = at.names("inputs")
        if inputs[0].dtype != object:
            distances = np.column_stack(inputs)
            if (distances < 0).any():
                cause = f"{names[(distances < 0).any(axis=0).argmax()]} has negative values, so it is no distance."
                raise Refusal("meaningless", cause, _USAGE)
            if len(set(names)) < len(names):
                raise Refusal("bad-question", "Each column of distances stands for one class, and one is given twice.")
            at.require_spread(distances, "The distance to every class")
            return cls(names, distances, distances.argmin(axis=1))
        own, labels = coded(inputs[0])
        if not 2 <= len(labels) <= _MOST_CLASSES:
            cause = f"{at.call.function} takes 2 to {_MOST_CLASSES} classes, and {names[0]} has {len(labels):,}."
            raise Refusal("too-large" if labels[1:].size else "no-variation", cause)
        for values, name in zip(inputs[1:], names[1:], strict=True):
            at.require_spread(values, name)
        points = standardised(np.column_stack(inputs[1:]))
        distances = [np.linalg.norm(points - points[own == code].mean(axis=0), axis=1) for code in range(len(labels))]
        return cls([text_of(label) for label in labels], np.column_stack(distances), own)

    def named(self, codes: np.ndarray) -> np.ndarray:
        return np.array(self.names, object)[codes]

    @cached_property
    def to_own(self) -> np.ndarray:
        return self.distances[np.arange(len(self.own)), self.own]

    @cached_property
    def rival(self) -> np.ndarray:
        """The nearest class besides a region's own."""
        return np.where(self.own[:, None] == np.arange(len(self.names)), np.inf, self.distances).argmin(axis=1)

    @cached_property
    def typicality(self) -> np.ndarray:
        to_rival = self.distances[np.arange(len(self.own)), self.rival]
        return 1 - np.divide(self.to_own, to_rival, out=np.ones(len(to_rival)), where=to_rival > self.to_own)

    @cached_property
    def _kept_off(self) -> np.ndarray:
        return np.maximum(self.distances, _NEAREST * self.distances.mean())

    @cached_property
    def _breadths(self) -> np.ndarray:
        """η: the mean squared distance of a class's members. One with fewer than two takes that of all regions."""
        squares = np.maximum(self.to_own, self._kept_off.min()) ** 2
        sums, members = (np.bincount(self.own, each, len(self.names)) for each in (squares, None))
        return np.where(members > 1, sums / np.maximum(members, 1), squares.mean())

    def memberships(self, scale: Scale, m: float) -> np.ndarray:
        return np.exp(self._logarithms(scale, m))

    def chances(self, scale: Scale, m: float) -> np.ndarray:
        """Memberships that sum to 1 in each region."""
        return np.exp(_normalised(self._logarithms(scale, m)))

    def _logarithms(self, scale: Scale, m: float) -> np.ndarray:
        """With m near 1, the memberships themselves are too small to be compared."""
        inverse = 1 / self._kept_off
        if scale == "possibilistic":
            return -np.logaddexp(0, np.log(self._kept_off**2 / self._breadths) / (m - 1))
        if scale == "fuzzy":
            return _normalised(np.log(inverse) * 2 / (m - 1))
        with np.errstate(divide="ignore"):
            return np.log(inverse if scale == "absolute" else between_extremes(inverse))


def _normalised(logarithms: np.ndarray) -> np.ndarray:
    return logarithms - np.logaddexp.reduce(logarithms, axis=1, keepdims=True)


def between_extremes(grades: np.ndarray) -> np.ndarray:
    """Each row from 0 for its lowest to 1 for its highest. Where all are equal, all are 1."""
    span = np.ptp(grades, axis=1, keepdims=True)
    return np.divide(grades - grades.min(axis=1, keepdims=True), span, out=np.ones(grades.shape), where=span > 0)
