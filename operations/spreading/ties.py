"""Columns tied by a share or a sum, found from their values alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .cells import divided

_SAMPLE = 200
_EXCEPTIONS = 0.03
"""Rounding and suppression may put a part above its whole in this share of the rows."""
_NEARLY_EXACT = 0.005


@dataclass(frozen=True)
class Family:
    """Columns that must be spread consistently. The others follow the `lead`."""

    lead: str
    others: tuple[str, ...]


def families(amounts: Mapping[str, np.ndarray], area: np.ndarray) -> dict[str, Family]:
    """Each column's family: all that it is linked to as a part, a whole or a term of a sum."""
    names = sorted(amounts)
    rows = _sample([amounts[name] for name in names], area)
    signed = np.column_stack([amounts[name][rows] for name in names])
    within, values = part_of(np.abs(signed)), np.nan_to_num(np.abs(signed))
    totals = values.sum(axis=0)
    is_area, summed = _more_like_area(values, area[rows]), _in_one_sum(signed)
    # People are fewer than square metres, and square kilometres fewer than people, yet neither is a part.
    within &= ~(is_area.T & (totals[:, None] < 0.2 * totals)) & ~(is_area & (totals[:, None] < 0.05 * totals))
    large_parts = (within & (totals[:, None] > 0.01 * totals)).sum(axis=0)

    most_of = within & (totals[:, None] > totals / 2)
    firm = summed | most_of | most_of.T

    found, free = {}, np.ones(len(names), bool)
    for lead in np.lexsort([-totals, -large_parts]):
        if free[lead]:
            itself = np.arange(len(names)) == lead
            # Areas stay out of a family of people, though some small column may lie below both.
            areas = _linked(firm, is_area[lead]) & ~_linked(firm, itself)
            members = _linked((within | within.T | summed) & free & ~areas, itself)
            family = Family(names[lead], tuple(names[at] for at in np.flatnonzero(members & ~itself)))
            found |= dict.fromkeys((family.lead, *family.others), family)
            free &= ~members
    return found


def _linked(links: np.ndarray, members: np.ndarray) -> np.ndarray:
    while (wider := members | links[members].any(axis=0)).sum() > members.sum():
        members = wider
    return members


def _sample(columns: list[np.ndarray], area: np.ndarray) -> np.ndarray:
    """Rows from the smallest to the largest, whatever their order, and the row where each column is largest."""
    if len(area) <= _SAMPLE:
        return np.arange(len(area))
    size, peaks = np.zeros(len(area)), []
    for column in columns:
        column = np.fmax(np.abs(column), 0)
        size += column * divided(1, column.max())
        peak = np.flatnonzero(column == column.max())
        peaks.append(peak[area[peak].argmax()])
    return np.union1d(np.lexsort([area, size])[np.linspace(0, len(area) - 1, _SAMPLE).astype(int)], peaks)


def part_of(values: np.ndarray) -> np.ndarray:
    """Whether column `i` is no larger than column `j` in nearly all the rows where it is positive and `j` is known."""
    columns = np.ascontiguousarray(values.T, np.float32)
    above = np.array([np.count_nonzero(column > columns, axis=1) for column in columns])
    compared = (columns > 0).astype(np.float32) @ ~np.isnan(columns.T)
    return (above <= _EXCEPTIONS * compared) & (compared > 0) & ~np.eye(len(columns), dtype=bool)


def _more_like_area(values: np.ndarray, area: np.ndarray) -> np.ndarray:
    """Whether column `j` is nearly proportional to area, and far less so to column `i`, by Hellinger distance."""
    profiles = np.sqrt(divided(values, values.sum(axis=0)))
    apart = np.sqrt(np.maximum(1 - profiles.T @ profiles, 0))
    from_area = np.sqrt(np.maximum(1 - np.sqrt(divided(area, area.sum())) @ profiles, 0))
    return (from_area < 0.1) & (from_area < apart / 3)


def _in_one_sum(values: np.ndarray) -> np.ndarray:
    """Which columns share a linear relation. Most are parts and wholes too, but a balance, say, is neither."""
    values = values[~np.isnan(values).any(axis=1)]
    if np.count_nonzero(values.any(axis=1)) < 2 * values.shape[1]:
        return np.zeros((values.shape[1],) * 2, bool)
    exact, rounded = (sums(values, tolerance) * np.linalg.norm(values, axis=0) for tolerance in (1e-6, _NEARLY_EXACT))
    return (np.abs(exact.T @ exact) > 1e-5) | (np.abs(rounded.T @ rounded) > 0.02)


def sums(values: np.ndarray, tolerance: float = _NEARLY_EXACT) -> np.ndarray:
    """Rows `r` that span the relations `values @ r = 0` which hold, to within rounding, in the complete rows."""
    values = values[~np.isnan(values).any(axis=1)]
    length = np.linalg.norm(values, axis=0)
    length[length == 0] = 1
    squares, directions = np.linalg.eigh((values / length).T @ (values / length))
    return directions.T[squares < tolerance**2] / length


def limits(values: np.ndarray) -> np.ndarray:
    """Rows `c` with `values @ c ≥ 0`: amounts, wholes less a part, and wholes less the most parts that fit together."""
    unit, within = np.eye(values.shape[1]), part_of(values)
    found = [*unit, *(unit[whole] - unit[part] for part, whole in np.argwhere(within))]
    values = np.nan_to_num(values)
    largest_first = np.argsort(-values.sum(axis=0), kind="stable")
    for whole in range(len(unit)):
        parts = largest_first[within[largest_first, whole]]
        for first in range(len(parts) - 1):
            rest = unit[whole]
            for part in parts[first:]:
                if (values @ (rest - unit[part]) < 0).mean() <= _EXCEPTIONS:
                    rest = rest - unit[part]
            found.append(rest)
    return np.unique(found, axis=0)
