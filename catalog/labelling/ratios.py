"""Columns that equal k·a/b, and columns that become whole numbers when multiplied by a base.

Trying every triple on every row is too slow for hundreds of columns. In logarithms a ratio is a difference, so for each
column one small matrix product over a few rows ranks all pairs, and only the best pairs are checked on many rows.
A fit's `strength` is the logarithm of the odds against finding it by chance among all that were tried.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .sample import Sample

PROOF = 9.0
_CHECKED_ROWS, _PROBES, _PROBE_ROWS, _PAIRS = 240, 3, 6, 8
_NEAREST, _LEADING = 400, 100
_FITTING_SHARE = 0.9
_SLACK, _AREA_SLACK = 0.01, 0.03  # beyond rounding; mapped areas are generalised, so they differ from official ones
_SCALES = 10.0 ** np.arange(5, -1, -1)


@dataclass(frozen=True)
class Ratio:
    """`result = scale × amount / base`, by place in a sample. `amount` is None for a whole number not in the layer."""

    result: int
    amount: int | None
    base: int
    scale: float
    strength: float
    error: float
    fitting: int
    rows: int

    @property
    def proven(self) -> bool:
        return self.strength >= PROOF

    def sentence(self, sample: Sample) -> str:
        amount = "a whole number" if self.amount is None else sample.quoted(self.amount)
        factor = "" if self.scale == 1 else f"{self.scale:,.6g} × "
        formula = f"{factor}{amount} / {sample.quoted(self.base)}"
        return f"{sample.quoted(self.result)} equals {formula} in {self.fitting} of {self.rows} rows checked"


def find_ratios(sample: Sample) -> list[Ratio]:
    """Every fit, proven or not. Each appears both ways round, as r = a/b and b = a/r: arithmetic cannot tell which."""
    with np.errstate(all="ignore"):
        logs = np.log(np.abs(sample.values))
        logs[~np.isfinite(logs)] = np.nan
        found = []
        for result in range(sample.area):
            rows = np.flatnonzero(~np.isnan(logs[:, result]))[:_CHECKED_ROWS]
            if len(rows) >= 2 and np.ptp(logs[rows, result]) > 0:
                found += _checked(sample, result, rows, _likely_pairs(sample, logs, result, rows))
                found += _whole_amounts(sample, result, rows)
    return found


def _partners(sample: Sample, result: int) -> np.ndarray:
    """Where to look. In a very wide table, only among the nearest columns, the first, which hold totals, and area."""
    others = np.arange(sample.area + 1)
    distances = np.where((others < _LEADING) | (others == sample.area), 0, np.abs(others - result))
    near = np.sort(np.argsort(distances, kind="stable")[: _NEAREST + _LEADING + 1])
    return near[near != result]


def _likely_pairs(sample: Sample, logs: np.ndarray, result: int, rows: np.ndarray) -> np.ndarray:
    """Pairs (a, b) for which log r − log a + log b hardly varies. Several probes, since any one may hold a bad row."""
    wanted, partners = _PROBES * _PROBE_ROWS, _partners(sample, result)
    if len(rows) > 2 * wanted:  # large values lose least to rounding, and full rows rule out fewest columns
        rows = rows[logs[rows, result] >= np.median(logs[rows, result])]
        rows = rows[np.argsort(np.isnan(sample.values[np.ix_(rows, partners)]).sum(axis=1), kind="stable")]
    pairs = [np.empty((0, 2), dtype=int)]
    for probe in np.array_split(rows[:wanted], np.clip(len(rows) // _PROBE_ROWS, 1, _PROBES)):
        usable = partners[~np.isnan(logs[np.ix_(probe, partners)]).any(axis=0)]
        if len(usable) < 2:
            continue
        centred = logs[probe] - logs[probe].mean(axis=0)
        bases = centred[:, usable]
        wanted_bases = bases - centred[:, [result]]
        # The last row adds each base's squared length, which spares a second pass over the large matrix.
        misfit = np.vstack([-2 * wanted_bases, np.ones(len(usable))]).T @ np.vstack([bases, (bases**2).sum(axis=0)])
        np.fill_diagonal(misfit, np.inf)
        best = misfit.argmin(axis=1)
        least = misfit[np.arange(len(usable)), best] + (wanted_bases**2).sum(axis=0)
        rounding = sample.steps[result] / np.abs(sample.values[probe, result])
        amounts = np.argsort(least, kind="stable")[:_PAIRS]
        amounts = amounts[least[amounts] < ((rounding + 2 * _AREA_SLACK) ** 2).sum()]
        rivals = np.argsort(misfit[amounts], axis=1, kind="stable")[:, : min(3, len(usable) - 1)]
        pairs.append(np.column_stack([np.repeat(usable[amounts], rivals.shape[1]), usable[rivals.ravel()]]))
    return np.unique(np.concatenate(pairs), axis=0)


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each column, skipping NaN; several times quicker than numpy's on small arrays."""
    middle = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0) // 2
    return np.sort(values, axis=0)[middle, np.arange(values.shape[1])]


def _spreads(values: np.ndarray) -> np.ndarray:
    logs = np.log(np.abs(values))
    deviations = np.abs(logs - _medians(logs))
    return 3 * _medians(np.where(deviations > 0, deviations, np.nan)) * (deviations > 0).mean(axis=0)


def _checked(sample: Sample, result: int, rows: np.ndarray, pairs: np.ndarray) -> list[Ratio]:
    if not len(pairs):
        return []
    amounts, bases = pairs.T
    r, a, b = (sample.values[np.ix_(rows, columns)] for columns in (np.array([result]), amounts, bases))
    known = ~np.isnan(a) & (np.abs(b) > 0)
    factors = np.where(known, r * b / a, np.nan)
    blur = sample.blurs
    slack = np.where((amounts == sample.area) | (bases == sample.area), _AREA_SLACK, _SLACK)
    allowed = sample.steps[result] / 2 / np.abs(r) + blur[amounts] / np.abs(a) + blur[bases] / np.abs(b) + slack
    fitted = _medians(np.where(np.abs(r) >= np.median(np.abs(r)), factors, np.nan))
    tens = 10.0 ** np.round(np.log10(fitted))
    counts = known.sum(axis=0)
    is_round = (np.abs(tens / factors - 1) <= allowed).sum(axis=0) >= _FITTING_SHARE * counts
    scales = np.where(is_round, tens, fitted)
    errors = np.where(known, np.abs(scales / factors - 1), np.nan)
    fits = errors <= allowed
    keep = np.flatnonzero(
        (fits.sum(axis=0) >= _FITTING_SHARE * counts) & (counts >= max(2, len(rows) / 2)) & (scales > 0)
    )
    if not len(keep):
        return []
    # A row tells only as much as the steadiest of the three varies: beside a constant, any copy would pass as a ratio.
    spread = np.nan_to_num(np.minimum(_spreads(r), np.minimum(_spreads(a[:, keep]), _spreads(b[:, keep]))))
    told = np.where(fits[:, keep], np.log(np.maximum(spread / (2 * allowed[:, keep]), 1)), 0)
    distinct = np.unique(r, return_index=True)[1]
    strengths = told[distinct].sum(axis=0) - np.where(is_round[keep], 0, 2 * told.max(axis=0))
    strengths = np.where(told.mean(axis=0) > 0.4, strengths, 0) - 2 * np.log(sample.area + 1)
    return [
        Ratio(
            result, int(amounts[at]), int(bases[at]), float(f"{scales[at]:.4g}"), float(strength),
            float(np.nanmean(np.minimum(errors[:, at], 2 * allowed[:, at]))), int(fits[:, at].sum()), int(counts[at]),
        )
        for at, strength in zip(keep, strengths, strict=True)
        if strength >= PROOF or (is_round[at] and fits[:, at].sum() == len(rows) <= 12)
    ]  # fmt: skip


def _whole_amounts(sample: Sample, result: int, rows: np.ndarray) -> list[Ratio]:
    """A rate with enough digits betrays its base even where the count above the line was not published."""
    if sample.whole[result]:
        return []
    rows = rows[np.sort(np.unique(sample.values[rows, result], return_index=True)[1])][:80]
    bases = np.intersect1d(np.flatnonzero(sample.whole[:-1]), _partners(sample, result))
    r, b = np.abs(sample.values[rows, result, None]), sample.values[np.ix_(rows, bases)]
    found: dict[int, Ratio] = {}
    for scale in _SCALES:  # a fit at one scale implies one at every smaller scale, so the largest is the true one
        amounts = r * b / scale
        allowed = (sample.steps[result] * 0.51 + 1.2e-7 * r) * b / scale
        telling = (b > 0) & (allowed < 0.25) & (np.abs(r - np.round(r)) > 0)
        fits = telling & (np.abs(amounts - np.round(amounts)) <= allowed) & (amounts > 0.5)
        counts, fitting = telling.sum(axis=0), fits.sum(axis=0)
        strengths = np.where(fits, -np.log(2 * allowed), 0).sum(axis=0) - 4 * (counts - fitting)
        strengths -= np.log(len(_SCALES) * sample.area) + 5
        for at in np.flatnonzero((strengths >= PROOF) & (fitting >= 0.95 * counts) & (fitting >= 4)):
            if len(np.unique(b[fits[:, at], at])) >= 4:
                ratio = Ratio(result, None, int(bases[at]), scale, strengths[at], 0, int(fitting[at]), int(counts[at]))
                found.setdefault(ratio.base, ratio)
    return list(found.values())
