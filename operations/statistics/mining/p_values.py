"""The p-values of a t, an F or a correlation between maps."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....catalog.quantities import Quantity
from ..places import centres_of
from ..study import Study
from .dependence import design_effect

if TYPE_CHECKING:
    from ..origins import Origin


class Outcome(NamedTuple):
    """A test over some cases, with its F or t squared and their degrees of freedom."""

    value: float
    f: float
    between: int
    within: float
    terms: np.ndarray
    """What the test averages. Their autocorrelation decides how many cases are independent."""


Test = Callable[..., Outcome | None]
"""It takes an array for each map, and gives nothing if the cases do not allow the test."""


def _p(found: Outcome, centres: np.ndarray | None) -> tuple[float, float]:
    """The p that allows for spatial dependence, and the effective number of cases. It needs no CRS."""
    from scipy import stats

    if centres is None or not (placed := ~np.isnan(centres[:, 0])).any():
        return np.nan, np.nan
    effect = design_effect(centres[placed], found.terms[placed])
    within = max((found.within + found.between + 1) / effect - found.between - 1, 1)
    return float(stats.f.sf(found.f / effect, found.between, within)), len(centres) / effect


def _numeric(at: Study, maps: dict[str, np.ndarray]) -> dict[str, Quantity]:
    return {name: at.call.given(name)[0] for name, values in maps.items() if values.dtype != object}


def _p_at_samples(
    at: Study, origin: Origin, test: Test, maps: dict[str, np.ndarray], lean: float
) -> tuple[float, float]:
    """A smoothed field has too few patches to show its own dependence, so the test is made again at the samples.

    Classes and other layers are read there. Samples that lean the other way are no evidence.
    """
    own = {name: quantity for name, quantity in _numeric(at, maps).items() if origin.holds_part_of(quantity)}
    values = {name: origin.values(quantity) for name, quantity in own.items()}
    first = next((name for name in own if values[name] is None), next(iter(own)))
    if not (sources := at.sources(origin, first)):
        return np.nan, np.nan
    there = [
        sources.means(each) if (known := values.get(name)) is None else known[sources.rows]
        for name, each in maps.items()
    ]
    kept = np.logical_and.reduce([np.isfinite(each) for each in there if each.dtype != object])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = test(*(each[kept] for each in there)) if kept.sum() > 3 else None
    if found is None or not (found.f >= 0 and found.within > 0) or sources.centres is None:
        at.untested(origin, "too few of its values can be compared")
        return np.nan, np.nan
    p, cases = _p(found, sources.centres[kept])
    return p if found.value * lean >= 0 else 1.0, cases


def tested(at: Study, test: Test, **maps: np.ndarray) -> tuple[float, dict[str, float]]:
    """The test's value and its p-values: allowing for spatial dependence, and as if there were none."""
    from scipy import stats

    found = test(*maps.values())
    assert found is not None
    arguments = _numeric(at, maps).values()
    fields = [each for each in at.origins if each.is_smoothed and any(map(each.holds_part_of, arguments))]
    if fields:
        p, cases = _p_at_samples(at, min(fields, key=lambda each: len(each.layer)), test, maps, found.value)
    else:
        p, cases = _p(found, centres_of(at.layer)[at.rows] if at.layer.has_geometry else None)
    independent = float(stats.f.sf(found.f, found.between, found.within))
    return found.value, {"p": p, "p_independent": independent, "effective_regions": cases}
