"""Making the spreads of tied columns agree, so that sums hold and no part passes its whole in any cell."""

from __future__ import annotations

import numpy as np

from .cells import divided
from .ties import limits, sums

_BATCH = 8192


def reconciled(source: np.ndarray, values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """`shares` (cells × columns), moved as little as is needed. The first column leads, and stays as it is.

    Spreading all columns like the first keeps every tie. The departures from that are projected on those that keep
    the sums, and then scaled down in each source where a cell would break a limit.
    """
    lead, amounts = shares[:, :1], np.nan_to_num(values)
    departures = (divided(shares, lead, 1) - 1) * amounts[source]
    if len(relations := sums(values)):
        freedom = np.maximum(amounts, 0) * (np.arange(amounts.shape[1]) > 0)
        root = np.sqrt(freedom)[:, :, None]
        correction = root * np.linalg.pinv(relations * root.transpose(0, 2, 1), rcond=1e-7) @ relations
        by_column = [np.einsum("ck,ck->c", row[source], departures) for row in correction.transpose(1, 0, 2)]
        departures -= np.column_stack(by_column)

    bounds, kept = limits(values).T, np.ones(len(values))
    slack, noise = amounts @ bounds, 1e-12 * np.abs(amounts) @ np.abs(bounds)
    slack = np.where(slack < -noise, np.inf, np.maximum(slack, 0))
    for rows in np.array_split(np.arange(len(source)), len(source) // _BATCH + 1):
        used, room = -departures[rows] @ bounds, slack[source[rows]]
        cell, bound = np.nonzero(used > room + noise[source[rows]])
        np.minimum.at(kept, source[rows[cell]], room[cell, bound] / used[cell, bound])
    return lead * np.maximum(1 + divided(departures * kept[source, None], amounts[source]), 0)
