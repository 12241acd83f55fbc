"""Samples that give a limit in place of a value, such as `<0.5` or `>100`.

Leaving them out biases every mean, since they are the lowest or the highest. So a distribution is fitted to all samples
by maximum likelihood, with each limit counting as the chance of lying beyond it, and a censored sample takes the mean
of that distribution beyond its limit.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..caching import remembered
from ..data.grids import RasterLayer
from ..data.points import holds_points
from ..refusal import Refusal

if TYPE_CHECKING:
    from ..data.datasets import Dataset
    from .numbers import Censored

ASSUMPTION = "beyond a detection limit, follows the distribution fitted to all samples"
_NOT_DETECTED = re.compile(r"n\.? ?d\.?", re.IGNORECASE)
_POWERS = (0, 0.25, 0.5, 0.75, 1)
"""The Box–Cox transforms that are tried, from the lognormal to the normal distribution."""
_LEAST_MEASURED = 3
_SHARES = (np.arange(200) + 0.5) / 200


class Imputation(NamedTuple):
    values: np.ndarray
    """One for each point, with NaN only where the sample is missing."""
    marks: frozenset[str]
    """The texts of the censored cells."""
    note: str


@remembered
def imputation(dataset: Dataset, name: str) -> Imputation | None:
    """For an intensive column, if it lies at points and has censored cells."""
    table = dataset.rows
    if isinstance(table, RasterLayer) or not table.numbers(name).decoded or not holds_points(dataset.layer):
        return None
    column, numbers = f"{dataset.name}.{name}", table.numbers(name)
    for mark in filter(_NOT_DETECTED.fullmatch, numbers.decoded):
        fixes = [
            "If it was not detected, write the detection limit, as in <0.5",
            "If it was not measured, empty the cell.",
        ]
        raise Refusal("no-limit", f"{column} holds `{mark}`, which may mean not detected or no data.", fixes)
    if not (cells := table.censored(name)):
        return None
    texts = table.column(name).iloc[cells.rows].astype(str).str.strip()
    if (unstated := np.isnan(cells.limits)).any():
        where = f"`{texts[unstated].iloc[0]}` in {table.name_rows(cells.rows[unstated])}"
        cause = f"{column} holds {where}, with no limit. Leaving those samples out would bias the answer."
        raise Refusal("no-limit", cause, ["Write the limit in each such cell, as in <0.5"])
    values = numbers.values.copy()
    measured = values[~np.isnan(values)]
    _require_enough(column, measured, len(cells.rows))
    values[cells.rows] = expected_values(measured, cells)
    low, high = (f"{each:.3g}" for each in (values[cells.rows].min(), values[cells.rows].max()))
    note = (
        f"{column}: {len(cells.rows):,} of {len(cells.rows) + len(measured):,} samples give only a limit, and take "
        f"their expected value beyond it ({low if low == high else f'{low} to {high}'}): {table.name_rows(cells.rows)}."
    )
    return Imputation(dataset.by_region(values), frozenset(texts), note)


def _require_enough(column: str, measured: np.ndarray, censored: int) -> None:
    fixes = [
        "If the laboratory has the readings beyond the limit, use those.",
        "Or ask for a column with fewer limits.",
    ]
    if censored > len(measured):
        cause = f"{censored:,} of the {censored + len(measured):,} samples of {column} give only a limit."
        raise Refusal("mostly-censored", f"{cause} Past a half, the rest cannot tell what those hold.", fixes)
    if len(np.unique(measured)) < _LEAST_MEASURED:
        cause = (
            f"Some samples of {column} give only a limit, and estimating them takes {_LEAST_MEASURED} distinct values."
        )
        raise Refusal("mostly-censored", cause, fixes)


def expected_values(measured: np.ndarray, cells: Censored) -> np.ndarray:
    """For each censored cell, the mean beyond its limit. Where no sample is negative, neither is that mean."""
    from scipy.special import inv_boxcox
    from scipy.stats import truncnorm

    unit = np.abs(measured).mean()
    measured, limits = measured / unit, cells.limits / unit
    least = min(measured.min(), limits.min())
    powers = _POWERS if least > 0 else (1,)
    _, power, mean, spread = max(_fit(measured, limits, cells.is_below, power) for power in powers)
    can_be_negative = least < 0 or (limits[cells.is_below] == 0).any()
    floor = -np.inf if can_be_negative else _box_cox(np.zeros(1), power)
    distinct, which = np.unique(np.c_[_box_cox(limits, power), cells.is_below], axis=0, return_inverse=True)
    limit, is_below = distinct.T
    ends = (np.array([np.where(is_below, floor, limit), np.where(is_below, limit, np.inf)]) - mean) / spread
    quantiles = truncnorm.ppf(_SHARES[:, None], *ends, mean, spread)
    return unit * (quantiles + 1 if power == 1 else inv_boxcox(quantiles, power)).mean(axis=0)[which]


def _box_cox(values: np.ndarray, power: float) -> np.ndarray:
    from scipy.special import boxcox

    return values - 1 if power == 1 else boxcox(values, power)


def _fit(measured: np.ndarray, limits: np.ndarray, is_below: np.ndarray, power: float) -> tuple[float, ...]:
    """The log-likelihood, power, mean and standard deviation of the likeliest normal distribution after a transform."""
    from scipy.stats import CensoredData, norm

    exact, below, above = (_box_cox(each, power) for each in (measured, limits[is_below], limits[~is_below]))
    mean, spread = norm.fit(CensoredData(exact, left=below, right=above))
    stretch = 0 if power == 1 else (power - 1) * np.log(measured).sum()
    chances = norm.logpdf(exact, mean, spread), norm.logcdf(below, mean, spread), norm.logsf(above, mean, spread)
    return np.concatenate(chances).sum() + stretch, power, mean, spread
