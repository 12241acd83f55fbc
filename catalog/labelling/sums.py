"""Columns that add up to another column, or to 100%: any two, or a run of neighbours, as classes are listed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..refusal import listed
from .ratios import PROOF
from .sample import Sample

_CHECKED_ROWS, _PROBE_ROWS, _LONGEST_RUN, _CANDIDATES = 200, 8, 40, 300
_SLACK = 0.002

Candidates = tuple[np.ndarray, np.ndarray]
"""Sets of columns, each as its first, its last and the stride, and their sums in the probed rows."""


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
    """Candidates are ranked on a few full rows, and the best are checked on many."""
    values, width = sample.values[:_CHECKED_ROWS, :-1], sample.area
    if width < 2 or len(values) < 3:
        return []
    fullest = np.argsort(-(np.abs(values) > 0).sum(axis=1), kind="stable")[:_PROBE_ROWS]
    probe = np.nan_to_num(values[fullest]).T
    is_live = np.count_nonzero(probe, axis=1) > 0
    if not is_live.any():
        return []
    spans, sums = map(np.concatenate, zip(_pairs(sample, probe, is_live), *_runs(probe), strict=True))
    keys = sums.sum(axis=1)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]

    found = []
    targets: list[tuple[int | None, np.ndarray]] = [(int(at), values[:, at]) for at in np.flatnonzero(is_live)]
    targets += [(None, np.full(len(values), everything)) for everything in (1.0, 100.0)]
    for total, column in targets:
        wanted = np.nan_to_num(column[fullest])
        middle = np.searchsorted(keys, wanted.sum())
        reach, most = (10 * _CANDIDATES, 200) if total is None else (_CANDIDATES, 12)
        near = order[max(middle - reach, 0) : middle + reach]
        misfit = (np.abs(sums[near] - wanted) / (np.abs(wanted) + 1e-12)).mean(axis=1)
        best = np.argsort(misfit, kind="stable")[:most]
        for first, last, stride in spans[near[best[misfit[best] < 0.03]]].tolist():
            parts = tuple(range(first, last + 1, stride))
            if total not in parts and _adds_up(sample, column, parts):
                found.append(Sum(total, parts))
    return found


def _pairs(sample: Sample, probe: np.ndarray, is_live: np.ndarray) -> Candidates:
    spans = []
    for last in np.flatnonzero(is_live).tolist():
        partners = sample.partners(last)
        first = partners[(partners < last) & is_live[partners]]
        spans.append(np.column_stack([first, np.full(len(first), last), last - first]))
    spans = np.concatenate(spans)
    return spans, probe[spans[:, 0]] + probe[spans[:, 1]]


def _runs(probe: np.ndarray) -> Iterator[Candidates]:
    """Three or more neighbours, or every other one: estimates often alternate with their margins or percentages."""
    for stride in (1, 2):
        sums = probe[:-stride] + probe[stride:]
        for reach in range(2 * stride, min(_LONGEST_RUN * stride, len(probe)), stride):
            sums = sums[:-stride] + probe[reach:]
            first = np.arange(len(sums))
            yield np.column_stack([first, first + reach, np.full(len(first), stride)]), sums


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
    # Beside a copy of the total, any small column would pass as a part.
    one_is_enough = (np.abs(block - total[:, None]) <= allowed[:, None]).sum(axis=0).max() >= fits.sum()
    if fits.mean() < 0.9 or one_is_enough:
        return False
    ends_matter = (block[:, [0, -1]].std(axis=0) > np.median(allowed) / 2).all()
    told = np.log(max(np.sort(block.std(axis=0))[-2] / np.median(allowed), 1))
    return bool(ends_matter and told > 0.7 and told * fits.sum() > PROOF + 2 * np.log(sample.area))
