"""Columns that add up to another column, or to 100%: any two, or a run of neighbours, as classes are listed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..refusal import listed
from .ratios import PROOF
from .sample import Sample

_CHECKED_ROWS, _PROBE_ROWS, _LONGEST_RUN, _CANDIDATES = 200, 8, 40, 300
_SLACK = 0.002


@dataclass(frozen=True)
class Sum:
    """`parts` add up to the column `total` or, where that is None, to all of something: 1 or 100."""

    total: int | None
    parts: tuple[int, ...]

    @property
    def members(self) -> tuple[int, ...]:
        return self.parts if self.total is None else (self.total, *self.parts)

    def sentence(self, sample: Sample) -> str:
        total = "100%" if self.total is None else sample.quoted(self.total)
        return f"{listed(map(sample.quoted, self.parts), 4)} add up to {total}"


def find_sums(sample: Sample) -> list[Sum]:
    values, width = sample.values[:_CHECKED_ROWS, :-1], sample.area
    if width < 2 or len(values) < 3:
        return []
    fullest = np.argsort(-(np.abs(values) > 0).sum(axis=1), kind="stable")[:_PROBE_ROWS]
    probe = np.nan_to_num(values[fullest]).T
    live = np.flatnonzero(probe.any(axis=1))
    pairs = live[np.column_stack(np.triu_indices(len(live), 1))]
    runs = [
        tuple(range(start, stop + 1, stride))
        for stride in (1, 2)  # estimates often alternate with their margins or percentages
        for start in range(width)
        for stop in range(start + 2 * stride, min(start + _LONGEST_RUN * stride, width), stride)
    ]
    sums = np.concatenate([probe[pairs].sum(axis=1), _run_sums(probe, runs)])
    order = np.argsort(sums.sum(axis=1), kind="stable")
    keys = sums.sum(axis=1)[order]

    found = []
    targets = [(int(total), values[:, total]) for total in live] + [
        (None, np.full(len(values), k)) for k in (1.0, 100.0)
    ]
    for total, column in targets:
        wanted = np.nan_to_num(column[fullest])
        middle = np.searchsorted(keys, wanted.sum())
        reach = _CANDIDATES * (10 if total is None else 1)
        near = order[max(middle - reach, 0) : middle + reach]
        misfit = (np.abs(sums[near] - wanted) / (np.abs(wanted) + 1e-12)).mean(axis=1)
        best = np.argsort(misfit, kind="stable")[: 200 if total is None else 12]
        for at in near[best[misfit[best] < 0.03]]:
            parts = tuple(pairs[at].tolist()) if at < len(pairs) else runs[at - len(pairs)]
            if total not in parts and _adds_up(sample, column, parts):
                found.append(Sum(total, parts))
    return found


def _run_sums(probe: np.ndarray, runs: list[tuple[int, ...]]) -> np.ndarray:
    sums = np.empty((len(runs), probe.shape[1]))
    for at, run in enumerate(runs):  # a longer run follows the one that it extends
        sums[at] = sums[at - 1] + probe[run[-1]] if len(run) > 3 else probe[list(run)].sum(axis=0)
    return sums


def _adds_up(sample: Sample, total: np.ndarray, parts: tuple[int, ...]) -> bool:
    """Within rounding in nine rows of ten, with parts large enough to matter, and in enough rows to rule out chance."""
    block = sample.values[: len(total), parts]
    known = ~np.isnan(block).any(axis=1) & (np.abs(total) > 0)
    block, total = block[known], total[known]
    if len(total) < 3:
        return False
    misfit = np.abs(block.sum(axis=1) - total)
    allowed = sample.steps[list(parts)].max() * np.sqrt(len(parts)) * 0.75 + _SLACK * np.abs(total)
    if (misfit <= 1e-9 * np.abs(total)).all():
        allowed = np.full(len(total), sample.steps[list(parts)].min() / 2)
    fits = misfit <= allowed
    ends_matter = (block[:, [0, -1]].std(axis=0) > np.median(allowed) / 2).all()
    told = np.log(max(np.sort(block.std(axis=0))[-2] / np.median(allowed), 1))
    return bool(
        fits.mean() >= 0.9 and ends_matter and told > 0.7 and told * fits.sum() > PROOF + 2 * np.log(sample.area)
    )
