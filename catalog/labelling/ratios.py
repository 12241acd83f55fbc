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
_CHECKED_ROWS, _PROBES, _PROBE_ROWS = 240, 3, 6
_AMOUNTS, _BASES = 8, 3  # each probe keeps so many amounts, and so many bases for each
_WHOLE_ROWS, _FIRST_ROWS, _MOST_MISSES = 80, 12, 4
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


def _likely_pairs(sample: Sample, logs: np.ndarray, result: int, rows: np.ndarray) -> np.ndarray:
    """Pairs (a, b) for which log r − log a + log b hardly varies. Several probes, since any one may hold a bad row."""
    wanted, partners = _PROBES * _PROBE_ROWS, np.append(sample.partners(result), sample.area)
    if len(rows) > 2 * wanted:  # large values lose least to rounding, and full rows rule out fewest columns
        rows = rows[logs[rows, result] >= np.median(logs[rows, result])]
        rows = rows[np.argsort(sample.gaps[rows], kind="stable")]
    pairs = set()
    for probe in np.array_split(rows[:wanted], min(max(len(rows) // _PROBE_ROWS, 1), _PROBES)):
        block = logs[np.ix_(probe, partners)]
        usable = ~np.isnan(block).any(axis=0)
        rounding = sample.steps[result] / np.abs(sample.values[probe, result])
        most = ((rounding + 2 * _AREA_SLACK) ** 2).sum()
        pairs.update(map(tuple, partners[usable][_closest(logs[probe, result], block[:, usable], most)].tolist()))
    return np.array(sorted(pairs), dtype=int)


def _closest(result: np.ndarray, columns: np.ndarray, most: float) -> np.ndarray:
    """Pairs of columns whose difference is nearest to `result` plus a constant, within a squared error of `most`."""
    count = columns.shape[1]
    if count < 2:
        return np.empty((0, 2), dtype=int)
    bases = columns - columns.mean(axis=0)
    wanted = bases - (result - result.mean())[:, None]
    # The last row adds each base's squared length, which spares a second pass over the large matrix.
    left = np.vstack([-2 * wanted, np.ones(count)], dtype=np.float32)
    misfit = left.T @ np.vstack([bases, (bases**2).sum(axis=0)], dtype=np.float32)
    np.fill_diagonal(misfit, np.inf)
    least = misfit[np.arange(count), misfit.argmin(axis=1)] + (wanted**2).sum(axis=0)
    amounts = np.argsort(least, kind="stable")[:_AMOUNTS]
    amounts, pairs = amounts[least[amounts] < most], []
    for _ in range(min(_BASES, count - 1)):
        pairs.append(np.column_stack([amounts, best := misfit[amounts].argmin(axis=1)]))
        misfit[amounts, best] = np.inf
    return np.concatenate(pairs)


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each column, skipping NaN; several times quicker than numpy's on small arrays."""
    middle = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0) // 2
    return np.sort(values, axis=0)[middle, np.arange(values.shape[1])]


def _spreads(values: np.ndarray) -> np.ndarray:
    logs = np.log(np.abs(values))
    deviations = np.abs(logs - _medians(logs))
    return 3 * _medians(np.where(deviations > 0, deviations, np.nan)) * (deviations > 0).mean(axis=0)


def _checked(sample: Sample, result: int, rows: np.ndarray, pairs: np.ndarray) -> list[Ratio]:
    """The pairs that fit in nine rows of ten, with a power of ten as their scale if one fits."""
    if not len(pairs):
        return []
    amounts, bases = pairs.T
    r, a, b = (sample.values[np.ix_(rows, columns)] for columns in (np.array([result]), amounts, bases))
    known = ~np.isnan(a) & (np.abs(b) > 0)
    counts, factors = known.sum(axis=0), np.where(known, r * b / a, np.nan)
    slack = np.where((amounts == sample.area) | (bases == sample.area), _AREA_SLACK, _SLACK)
    rounding = sample.steps[result] / 2 / np.abs(r) + sample.blurs[amounts] / np.abs(a)
    allowed = rounding + sample.blurs[bases] / np.abs(b) + slack

    fitted = _medians(factors[np.abs(r[:, 0]) >= np.median(np.abs(r))])
    tens = 10.0 ** np.round(np.log10(fitted))
    is_round = (np.abs(tens / factors - 1) <= allowed).sum(axis=0) >= _FITTING_SHARE * counts
    scales = np.where(is_round, tens, fitted)
    errors = np.abs(scales / factors - 1)
    fits = errors <= allowed
    fitting = fits.sum(axis=0)
    keep = np.flatnonzero((fitting >= _FITTING_SHARE * counts) & (counts >= max(2, len(rows) / 2)) & (scales > 0))
    if not len(keep):
        return []

    strengths = _strengths(r, a[:, keep], b[:, keep], np.where(fits, allowed, np.inf)[:, keep], is_round[keep])
    found = []
    for at, strength in zip(keep, strengths - 2 * np.log(sample.area + 1), strict=True):
        fits_all_of_few = is_round[at] and fitting[at] == len(rows) <= 12
        if strength >= PROOF or fits_all_of_few:
            columns, scale = (result, int(amounts[at]), int(bases[at])), float(f"{scales[at]:.4g}")
            error = float(np.nanmean(np.minimum(errors[:, at], 2 * allowed[:, at])))
            found.append(Ratio(*columns, scale, float(strength), error, int(fitting[at]), int(counts[at])))
    return found


def _strengths(r: np.ndarray, a: np.ndarray, b: np.ndarray, allowed: np.ndarray, is_round: np.ndarray) -> np.ndarray:
    """A row tells only as much as the steadiest of the three varies: beside a constant, any copy would pass as a ratio.

    `allowed` is infinite in rows that do not fit. A scale that was fitted freely uses up two rows.
    """
    spread = np.nan_to_num(np.minimum(_spreads(r), np.minimum(_spreads(a), _spreads(b))))
    told = np.log(np.maximum(spread / (2 * allowed), 1))
    distinct = np.unique(r, return_index=True)[1]
    strengths = told[distinct].sum(axis=0) - np.where(is_round, 0, 2 * told.max(axis=0))
    return np.where(told.mean(axis=0) > 0.4, strengths, 0)


def _whole_amounts(sample: Sample, result: int, rows: np.ndarray) -> list[Ratio]:
    """A rate with enough digits betrays its base even where the count above the line was not published."""
    if sample.whole[result]:
        return []
    rows = rows[np.sort(np.unique(sample.values[rows, result], return_index=True)[1])][:_WHOLE_ROWS]
    partners = sample.partners(result)
    counts = partners[sample.whole[partners]]
    rates, sizes = np.abs(sample.values[rows, result, None]), sample.values[np.ix_(rows, counts)]
    step, smallest = sample.steps[result], np.where(sizes > 0, sizes, np.inf).min(axis=0)
    found: dict[int, Ratio] = {}
    for scale in _SCALES:  # a fit at one scale implies one at every smaller scale, so the largest is the true one
        telling, fits, _ = _are_whole(rates[:_FIRST_ROWS], sizes[:_FIRST_ROWS], step, scale)
        hopeful = ((telling & ~fits).sum(axis=0) <= _MOST_MISSES) & (step * smallest / scale < 0.5)
        if not hopeful.any():
            continue
        bases, values = counts[hopeful], sizes[:, hopeful]
        telling, fits, allowed = _are_whole(rates, values, step, scale)
        tried, fitting = telling.sum(axis=0), fits.sum(axis=0)
        strengths = np.where(fits, -np.log(2 * allowed), 0).sum(axis=0) - 4 * (tried - fitting)
        strengths -= np.log(len(_SCALES) * sample.area) + 5
        for at in np.flatnonzero((strengths >= PROOF) & (fitting >= 0.95 * tried) & (fitting >= 4)):
            if len(np.unique(values[fits[:, at], at])) >= 4:
                ratio = Ratio(result, None, int(bases[at]), scale, strengths[at], 0, int(fitting[at]), int(tried[at]))
                found.setdefault(ratio.base, ratio)
    return list(found.values())


def _are_whole(rates: np.ndarray, bases: np.ndarray, step: float, scale: float) -> tuple[np.ndarray, ...]:
    """Where rounding leaves it possible to tell whether rate × base is whole, where it is, and the error allowed."""
    amounts = rates * bases / scale
    allowed = (step * 0.51 + 1.2e-7 * rates) * bases / scale
    telling = (bases > 0) & (allowed < 0.25) & (rates != np.round(rates))
    return telling, telling & (np.abs(amounts - np.round(amounts)) <= allowed) & (amounts > 0.5), allowed
