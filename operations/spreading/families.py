"""Families: the columns that are spread consistently, because one is or may be a part of another.

That one column is below another in every row says little: people are fewer than square metres or euros. A tie by size
counts if the part comes near its whole. A column that is far below several joins only the one it is most like.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .cells import divided
from .ranges import is_an_area
from .ties import in_one_sum, part_of

_SAMPLE = 200
_FAR_BELOW = 1e-3
"""A column under this share of another is in another unit, or counts rare events."""
_MANY = 300
"""So many to a region are no rare events."""


@dataclass(frozen=True)
class Family:
    """Columns that must be spread consistently. The others follow the `lead`."""

    lead: str
    others: tuple[str, ...]


def families(amounts: Mapping[str, np.ndarray], area: np.ndarray) -> dict[str, Family]:
    """Each column's family: all that it is linked to as a part, a whole or a term of a sum."""
    names = sorted(amounts)
    rows = _sample([amounts[name] for name in names], area)
    pairs = _Pairs(np.column_stack([amounts[name][rows] for name in names]), area[rows])
    group, totals = _groups(pairs.firm | pairs.in_other_unit), pairs.totals
    for each in np.unique(group):
        members = np.flatnonzero(group == each)
        head = members[totals[members].argmax()] if len(members) else None
        if head is not None and len(wholes := np.flatnonzero(pairs.loose[head] & (group != each))):
            group[members] = group[wholes[pairs.apart[head, wholes].argmin()]]

    large_parts = (pairs.within & (pairs.ratio > 0.01) & (group[:, None] == group)).sum(axis=0)
    order, found = np.lexsort([-totals, -large_parts, pairs.in_other_unit.any(axis=0)]), {}
    for each in np.unique(group):
        lead, *others = (names[at] for at in order[group[order] == each])
        found |= dict.fromkeys([lead, *others], Family(lead, tuple(sorted(others))))
    return found


class _Pairs:
    """Tables of how column `i`, as a part, stands to column `j`, as its whole."""

    def __init__(self, signed: np.ndarray, area: np.ndarray) -> None:
        sizes = np.abs(signed)
        values = np.nan_to_num(sizes)
        self.totals = totals = values.sum(axis=0)
        self.ratio = ratio = divided(totals[:, None], totals)
        profiles = np.sqrt(divided(values, totals))
        self.apart = apart = _hellinger(profiles, profiles)
        from_area = _hellinger(np.sqrt(divided(area, area.sum())), profiles)

        reach = _reach(values, area)
        is_area = np.array([is_an_area(column, area) for column in sizes.T])
        like_area = (from_area < 0.1) & (from_area < apart / 3)
        # People are fewer than hectares, and square kilometres fewer than people, yet neither is a part.
        within, summed = part_of(sizes) & ~(is_area & (reach < 0.8)), in_one_sum(signed)
        is_ground = is_area | ((summed | within) & is_area).any(axis=1)
        within &= is_ground[:, None] == is_ground
        self.within = within = within & ~(like_area.T & (ratio < 0.2)) & ~(like_area & (ratio < 0.05))

        self.firm = summed | (within & ((ratio > 0.1) | ((ratio > 0.01) & (reach > 0.5))))
        are_many = (totals > _MANY * len(values))[:, None]
        only_noise = ~are_many & (8 * totals[:, None] * apart**2 < 4 * len(values))
        from_even = _hellinger(np.full(len(values), len(values) ** -0.5), profiles)
        stands_alone = are_many & (reach < 0.25) & (apart > np.minimum(from_area, from_even)[:, None])
        self.loose = within & (((ratio > _FAR_BELOW) & (reach > 0.01) & ~stands_alone) | only_noise)
        candidates = within & (ratio <= _FAR_BELOW) & are_many & (apart < 0.7 * from_area)
        likest = np.where(candidates, apart, np.inf).argmin(axis=0)
        self.in_other_unit = candidates & (np.arange(len(totals))[:, None] == likest)
        """Euros, say, lie more like people than like area. They follow the people, and never lead them."""


def _reach(values: np.ndarray, area: np.ndarray) -> np.ndarray:
    """The largest share that column `i` is of column `j`, in the rows where it is largest and does not exceed it."""
    inverse, reach = divided(1, values).astype(np.float32), []
    for column in values.T.astype(np.float32):
        rows = np.lexsort([area, column])[-_SAMPLE:]
        shares = column[rows, None] * inverse[rows]
        reach.append((shares * (shares < 1.001)).max(axis=0))
    return np.array(reach)


def _hellinger(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Distances between columns, given as the roots of each row's share."""
    return np.sqrt(np.maximum(1 - one.T @ other, 0))


def _groups(links: np.ndarray) -> np.ndarray:
    """For each column, the first that it is connected with."""
    links, group = links | links.T | np.eye(len(links), dtype=bool), np.arange(len(links))
    while ((wider := np.where(links, group, len(group)).min(axis=1)) < group).any():
        group = wider
    return group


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
