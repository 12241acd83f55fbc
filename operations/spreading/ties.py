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
    """Each column's family. A sum's terms are parts of it, so following parts finds the sums too."""
    names = sorted(amounts)
    rows = _sample([amounts[name] for name in names], area)
    values = np.abs(np.column_stack([amounts[name][rows] for name in names]))
    within = part_of(values)
    values = np.nan_to_num(values)
    totals = values.sum(axis=0)
    within &= ~_only_smaller(values, area[rows])
    large_parts = (within & (totals[:, None] > 0.01 * totals)).sum(axis=0)

    tied, found = within | within.T | np.eye(len(names), dtype=bool), {}
    for lead in np.lexsort([-totals, -large_parts]):
        if names[lead] not in found:
            members = tied[lead]
            while (wider := tied[members].any(axis=0)).sum() > members.sum():
                members = wider
            family = Family(names[lead], tuple(names[at] for at in np.flatnonzero(members) if at != lead))
            found |= dict.fromkeys((family.lead, *family.others), family)
    return found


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


def _only_smaller(values: np.ndarray, area: np.ndarray) -> np.ndarray:
    """People are fewer than square metres, and square kilometres fewer than people, yet neither is a part."""
    totals = values.sum(axis=0)
    profiles = np.sqrt(divided(values, totals))
    apart = np.sqrt(np.maximum(1 - profiles.T @ profiles, 0))
    from_area = np.sqrt(np.maximum(1 - np.sqrt(divided(area, area.sum())) @ profiles, 0))
    is_area = (from_area < 0.1) & (from_area < apart / 3)
    return (is_area.T & (totals[:, None] < 0.2 * totals)) | (is_area & (totals[:, None] < 0.02 * totals))


def sums(values: np.ndarray) -> np.ndarray:
    """Rows `r` that span the relations `values @ r = 0` which hold, to within rounding, in the complete rows."""
    values = values[~np.isnan(values).any(axis=1)]
    length = np.linalg.norm(values, axis=0)
    length[length == 0] = 1
    squares, directions = np.linalg.eigh((values / length).T @ (values / length))
    return directions.T[squares < _NEARLY_EXACT**2] / length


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
