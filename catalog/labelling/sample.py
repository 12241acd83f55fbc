"""The rows that the labeller looks at: a bounded number, chosen by their content so that their order cannot matter."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

MOST_ROWS = 1500
_FEWEST_VALUES = 30
_LEADING, _NEAREST = 100, 400


@dataclass(frozen=True)
class Sample:
    """Rows of a table in a shuffled but repeatable order.

    `values` holds the numeric columns, `names`, and then the area, which is all NaN where there is none.
    `steps` is the place to which each was rounded, and `spans` its range in the whole table over the number of values.
    """

    table: pd.DataFrame
    names: list[str]
    values: np.ndarray
    steps: np.ndarray
    whole: np.ndarray
    spans: np.ndarray

    @property
    def area(self) -> int:
        """The area's place in `values`."""
        return len(self.names)

    @cached_property
    def blurs(self) -> np.ndarray:
        """How far each column may be from the truth. Counts are exact, unless rounded to fives or tens for privacy."""
        known = np.nan_to_num(self.values)
        blurs = np.where(self.whole, 0, self.steps / 2)
        for step in (5, 10, 100):
            blurs[(known % step == 0).all(axis=0) & ((known != 0).sum(axis=0) > 12)] = step / 2
        return blurs

    @cached_property
    def equal_cells(self) -> bool:
        """Whether all regions have one area, as a grid's cells do."""
        areas = self.values[self.values[:, -1] > 0, -1]
        return len(areas) > 0 and bool(np.log(areas).std() < 0.02)

    @cached_property
    def gaps(self) -> np.ndarray:
        """How many values each row lacks."""
        return np.isnan(self.values).sum(axis=1)

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names)}

    def partners(self, at: int) -> np.ndarray:
        """The columns to compare one with. In a very wide table: the first, which hold totals, and the nearest."""
        start = max(min(at - _NEAREST // 2, self.area - _NEAREST), _LEADING)
        near = np.concatenate([np.arange(_LEADING), np.arange(start, start + _NEAREST)])
        return near[(near != at) & (near < self.area)]

    def column(self, name: str) -> pd.Series:
        return self.table.loc[:, name]

    def quoted(self, column: int) -> str:
        return "area" if column == self.area else f"`{self.names[column]}`"


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu"


def floats(column: pd.Series | pd.DataFrame) -> np.ndarray:
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.abs(values) < 1e100, values, np.nan)


def take_sample(table: pd.DataFrame, area: np.ndarray | None) -> Sample:
    area = np.full(len(table), np.nan) if area is None else np.where(area > 0, area, np.nan)
    names = [name for name, column in table.items() if is_number(column)]
    order = _shuffled(table, area)
    chosen = np.arange(len(table)) < MOST_ROWS
    spans = np.zeros(len(names) + 1)
    for at, name in enumerate(names):
        column = floats(table[name])
        if known := np.count_nonzero(~np.isnan(column)):
            spans[at] = (np.nanmax(column) - np.nanmin(column) + 1) / known
        sparse = np.count_nonzero(np.abs(column[order[:MOST_ROWS]]) > 0) < _FEWEST_VALUES
        if sparse:  # it needs rows of its own
            chosen[np.flatnonzero(np.abs(column[order]) > 0)[:_FEWEST_VALUES]] = True
    rows = table.iloc[order[chosen]]
    values = np.column_stack([*(floats(rows[name]) for name in names), area[order[chosen]]])
    whole = np.count_nonzero(np.abs(values - np.round(values)) > 1e-9, axis=0) == 0
    steps = np.array([rounding_step(column) for column in values.T])
    return Sample(rows, [str(name) for name in names], values, steps, whole, spans)


def _shuffled(table: pd.DataFrame, area: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(table), dtype=np.uint64)
    for _, column in table.items():
        cells = floats(column) if is_number(column) else column.astype(str).to_numpy(dtype=object, na_value="")
        keys = keys * np.uint64(1_000_003) + _hashes(cells)
    # Equal rows are numbered, so that they are drawn one by one and not as a block.
    order = np.lexsort((area, keys))
    keys = keys[order]
    repeat = (np.arange(len(keys)) - np.searchsorted(keys, keys)).astype(np.uint64)
    return order[np.argsort(_hashes(keys + repeat), kind="stable")]


def _hashes(cells: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(cells, categorize=False)  # pyright: ignore[reportAttributeAccessIssue]


def rounding_step(column: np.ndarray) -> float:
    """The last decimal place in use. Digits beyond single precision are not trusted, since many files keep no more."""
    column = np.abs(column[np.abs(column) > 0][:300])
    for decimals in range(16):
        scaled = column * 10.0**decimals
        if (np.abs(scaled - np.round(scaled)) <= 1.2e-7 * scaled).all():
            return 10.0**-decimals
    return 1e-16
