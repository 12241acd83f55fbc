"""Columns tied by a share or a sum, found from their values alone."""

from __future__ import annotations

import numpy as np

_EXCEPTIONS = 0.03
"""Rounding and suppression may put a part above its whole in this share of the rows."""
_NEARLY_EXACT = 0.005


def part_of(values: np.ndarray) -> np.ndarray:
    """Whether column `i` is no larger than column `j` in nearly all the rows where it is positive and `j` is known."""
    columns = np.ascontiguousarray(values.T, np.float32)
    above = np.array([np.count_nonzero(column > columns, axis=1) for column in columns])
    compared = (columns > 0).astype(np.float32) @ ~np.isnan(columns.T)
    return (above <= _EXCEPTIONS * compared) & (compared > 0) & ~np.eye(len(columns), dtype=bool)


def in_one_sum(values: np.ndarray) -> np.ndarray:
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
