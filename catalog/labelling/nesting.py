"""Evidence from two nested layers: an amount's parts add up to their parent's value, and a rate's average to it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..labels import Kind, Label
from .bases import AREA
from .labeller import SUREST
from .ratios import PROOF
from .sample import floats, is_number, rounding_step

_SLACK = 0.002
_MOST_WEIGHTS = 40

Labels = dict[str, Label]


def label_nested(
    fine: pd.DataFrame,
    fine_labels: Mapping[str, Label],
    coarse: pd.DataFrame,
    coarse_labels: Mapping[str, Label],
    parents: np.ndarray,
    fine_area: np.ndarray | None = None,
) -> tuple[Labels, Labels]:
    """Both layers' labels, with same-named columns settled where the two levels agree.

    `parents` gives each fine row's row in `coarse`, or -1. Declarations and settled kinds are never overturned.
    """
    ours, theirs = dict(fine_labels), dict(coarse_labels)
    shared = [
        name for name in ours if name in theirs and is_number(fine.loc[:, name]) and is_number(coarse.loc[:, name])
    ]
    nest = _Nest(np.asarray(parents), len(coarse))

    def settle(name: str, kind: Kind, evidence: str, per: str | None = None) -> None:
        for labels in (ours, theirs):
            labels[name] = _settled(labels[name], kind, evidence, per)

    def may_be(name: str, kind: Kind) -> bool:
        return all(label.kind is kind or not label.settled for label in (ours[name], theirs[name]))

    for name in shared:
        if may_be(name, Kind.EXTENSIVE) and nest.adds_up(floats(fine[name]), floats(coarse[name])):
            settle(name, Kind.EXTENSIVE, "the finer layer's values add up to the coarser layer's")

    amounts = [
        n for n, label in ours.items() if label.kind is Kind.EXTENSIVE and label.settled and is_number(fine.loc[:, n])
    ]
    amounts.sort(key=lambda name: -np.count_nonzero(floats(fine[name]) > 0))
    weights = {name: floats(fine[name]) for name in amounts[:_MOST_WEIGHTS]}
    if fine_area is not None:
        weights = {AREA: fine_area} | weights
    for name in shared:
        if may_be(name, Kind.INTENSIVE) and not (ours[name].per_settled and theirs[name].per_settled):
            fits, singled_out = nest.fitting_weights(floats(fine[name]), floats(coarse[name]), weights)
            if fits:
                evidence = f"its mean over the finer layer, weighted by `{fits[0]}`, is the coarser layer's value"
                settle(name, Kind.INTENSIVE, evidence, fits[0] if singled_out else None)
    return ours, theirs


def _settled(label: Label, kind: Kind, evidence: str, per: str | None) -> Label:
    if label.kind is not kind:
        label = replace(label, kind=kind, per=None, scale=None, margin_of=None, unit=None, is_density=False)
    if per and not label.per_settled:
        label = replace(label, per=per, per_settled=True)
    return replace(label, settled=True, confidence=max(label.confidence, SUREST), evidence=(evidence, *label.evidence))


class _Nest:
    """Fine rows grouped by parent. Only parents of several rows tell a sum from a mean."""

    def __init__(self, parents: np.ndarray, size: int) -> None:
        self.inside = parents >= 0
        self.parents, self.size = parents[self.inside], size
        self.counts = np.bincount(self.parents, minlength=size)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.counts > 1, np.bincount(self.parents, values[self.inside], self.size), np.nan)

    def means(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        totals = self.sums(weights)
        return self.sums(np.where(weights == 0, 0, values * weights)) / np.where(totals > 0, totals, np.nan)

    def adds_up(self, values: np.ndarray, totals: np.ndarray) -> bool:
        sums = self.sums(values)
        allowed = (rounding_step(values) * np.sqrt(self.counts) + rounding_step(totals)) / 2 + _SLACK * np.abs(totals)
        largest = np.zeros(self.size)
        np.fmax.at(largest, self.parents, np.abs(values[self.inside]))
        return _proves(np.abs(sums - totals), allowed, np.abs(np.abs(sums) - largest), PROOF)

    def fitting_weights(
        self, values: np.ndarray, means: np.ndarray, weights: Mapping[str, np.ndarray]
    ) -> tuple[list[str], bool]:
        """The weights whose mean agrees, closest first, and whether the first is clearly closer than any other."""
        allowed = np.full(self.size, (rounding_step(values) + rounding_step(means)) / 2) + 1e-6 * np.abs(means)
        plain = self.means(values, np.ones(len(values)))
        spread = np.sqrt(np.maximum(self.means(values**2, np.ones(len(values))) - plain**2, 0))
        misfits = {name: np.abs(self.means(values, weight) - means) for name, weight in weights.items()}
        needed = PROOF + np.log(len(weights) + 1)
        fits = [name for name, misfit in misfits.items() if _proves(misfit, allowed, spread, needed)]
        if not fits:
            return [], False
        fits.sort(key=lambda name: np.nanmean(misfits[name]))
        # The true base may be missing from the layer, and a stand-in then fits about as well as no weights at all.
        best = misfits[fits[0]]
        rivals = [np.abs(plain - means)]
        rivals += [misfit for name, misfit in misfits.items() if not _proportional(weights[name], weights[fits[0]])]
        return fits, all(not np.nansum(rival + 0 * best) < 2 * np.nansum(best + 0 * rival) + 1e-12 for rival in rivals)


def _proportional(one: np.ndarray, other: np.ndarray) -> bool:
    both = (one > 0) & (other > 0)
    return bool(both.any() and np.log(one[both] / other[both]).std() < 0.02)


def _proves(misfit: np.ndarray, allowed: np.ndarray, room: np.ndarray, needed: float) -> bool:
    """Whether nine parents in ten agree, too closely for chance given the `room` that they had to disagree."""
    known = ~np.isnan(misfit) & (room > allowed)
    fits = known & (misfit <= allowed)
    return bool(fits.sum() >= max(0.9 * known.sum(), 2) and np.log(room[fits] / allowed[fits]).sum() >= needed)
