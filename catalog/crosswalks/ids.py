"""Which of a crosswalk's columns name the sources, and which the targets."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..data.layers import Layer
from ..files import Join, join_rows, key_text
from ..refusal import Refusal, listed

NAME_THEM = "Name the crosswalk's two id columns: --via-ids SOURCE_COLUMN,TARGET_COLUMN"


@dataclass(frozen=True, eq=False)
class Ids:
    """One column seen as ids. `name` is what the layer it stands for would call it."""

    column: pd.Series
    name: str

    @cached_property
    def codes(self) -> np.ndarray:
        """For each row the number of its id, or −1 where it is blank."""
        return pd.factorize(key_text(self.column))[0]

    @cached_property
    def firsts(self) -> np.ndarray:
        codes, firsts = np.unique(self.codes, return_index=True)
        return firsts[codes >= 0]

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def distinct(self) -> pd.DataFrame:
        return self.column.iloc[self.firsts].reset_index(drop=True).to_frame(self.name)

    def rows_in(self, join: Join) -> np.ndarray:
        """For each of the crosswalk's rows the row of the joined layer, or −1."""
        return np.append(join.rows, -1)[self.codes]

    def shown(self, numbers: np.ndarray) -> str:
        return listed([*self.column.iloc[self.firsts[numbers[:6]]], *numbers[6:]])


def matching(layer: Layer, candidates: list[Ids], key: str | None, crosswalk: str) -> tuple[Ids, Join]:
    """The column that holds most of a layer's ids. Codes outlive a boundary change, so a tie is never guessed at."""
    table, joins, refusals = layer.table(), [], []
    for ids in candidates:
        try:
            if join := join_rows(table, ids.distinct, key or (None if candidates[1:] else ids.name)):
                joins.append((ids, join))
        except Refusal as refusal:
            refusals.append(refusal)
    if not joins:
        if telling := [refusal for refusal in refusals if key or refusal.code != "no-match"]:
            raise min(telling, key=lambda refusal: refusal.code != "duplicate-keys")
        cause = f"No column of {layer.name} matches {listed(ids.name for ids in candidates)} of {crosswalk}."
        keys = "Name a source's key: --key ITS_COLUMN=SOURCE_COLUMN; or a target's: --via-ids SOURCE,TARGET=ITS_COLUMN"
        raise Refusal("no-key", cause, [NAME_THEM, keys])
    best, join = min(joins, key=lambda pair: len(pair[1].unmatched_table))
    for rival, other in joins:
        as_many = len(other.unmatched_table) == len(join.unmatched_table)
        if as_many and not np.array_equal(rival.rows_in(other), best.rows_in(join)):
            cause = f"In {crosswalk}, both {best.name} and {rival.name} match {layer.name}, in different rows."
            raise Refusal("rival-keys", cause, [NAME_THEM])
    return best, join


def names_beside(ids: Ids, others: list[Ids]) -> list[Ids]:
    """The other columns that tell the same regions apart, such as their names."""
    return [other for other in others if other is not ids and np.array_equal(other.codes, ids.codes)]
