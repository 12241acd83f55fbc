"""Joining a table to a layer by a key that is named, or found from the values."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..refusal import Refusal, listed, suggestion
from ..values.number_text import pc
from .keys import Key, could_pair, exact_text, sample_rows, samples_meet

_SAMPLE = 5000
_EXPECTED_HITS = 40  # how many keys two samples should share, so that a true pair is never overlooked
_ENOUGH = 0.5  # of the side with fewer keys


@dataclass(frozen=True)
class Join:
    """`rows` holds the table's row for each of the layer's, or −1. `matched` is a share of the longer of the two."""

    rows: NDArray[np.intp]
    table_key: str
    layer_key: str
    unmatched_table: NDArray[np.intp]
    matched: float
    notes: list[str]


class RegionInParts(Refusal):
    """The layer has several rows for one of the table's."""


def join_rows(table: pd.DataFrame, layer: pd.DataFrame, key: str | None = None) -> Join | None:
    """Match rows on `key` (`COLUMN` or `TABLE_COLUMN=LAYER_COLUMN`) or, without it, on the columns that fit.

    Gives None if no key was named and none fits.
    """
    in_table, in_layer = _named(key, table, layer) if key else (None, None)
    tables = _keys(table, in_table, in_layer is not None, len(layer), seed=1)
    layers = _keys(layer, in_layer, in_table is not None, len(table), seed=2)
    if in_table is not None and in_layer is not None:
        matches = [match] if (match := _match(tables[0], layers[0])).hits else []
    else:
        layers = [each for each in layers if in_layer is not None or each.distinct > 0.5]
        matches = _search(tables, layers, named=bool(key))
    if matches:
        return _best(matches).join()
    if key:
        raise _no_match(key, tables if in_table is not None else [], layers if in_layer is not None else [])
    return None


def _search(tables: list[Key], layers: list[Key], named: bool) -> list[_Match]:
    """The pairs that fit, likeliest first: two evident keys, then one, then any partner of a named column."""
    tiers: tuple[list[tuple[Key, Key]], ...] = ([], [], [])
    for one, other in product(tables, layers):
        if could_pair(one, other):
            tiers[0 if one.is_words or (one.is_code and other.is_code) else 1].append((one, other))
        elif named:
            tiers[2].append((one, other))
    found: list[_Match] = []
    for pairs in tiers:
        matches = [_match(one, other) for one, other in pairs if samples_meet(one, other)]
        found += [match for match in matches if match.fits and (named or match.is_convincing)]
        if any(match.table.is_code or not match.repeated for match in found):
            break
    return found


def _named(key: str, table: pd.DataFrame, layer: pd.DataFrame) -> tuple[Hashable, Hashable]:
    """The columns that `key` names. One that is in a single frame leaves its partner to be found."""

    def find(name: str, frame: pd.DataFrame) -> Hashable:
        alike = (column for column in frame.columns if str(column).lower() == name.strip().lower())
        return name if name in frame.columns else next(alike, None)

    found = find(key, table), find(key, layer)
    if found != (None, None):
        return found
    left, equals, right = key.partition("=")
    if not equals:
        fixes = [suggestion(key, map(str, [*table.columns, *layer.columns]))]
        raise Refusal("unknown-key", f"Neither the table nor the layer has a column `{key}`.", fixes)
    for name, frame, side in ((left, table, "table"), (right, layer, "layer")):
        if find(name, frame) is None:
            fixes = [suggestion(name, map(str, frame.columns)), "The order is --key TABLE_COLUMN=LAYER_COLUMN"]
            raise Refusal("unknown-key", f"The {side} has no column `{name}`.", fixes)
    return find(left, table), find(right, layer)


def _keys(frame: pd.DataFrame, named: Hashable, named_elsewhere: bool, other_rows: int, seed: int) -> list[Key]:
    size = max(_SAMPLE, _EXPECTED_HITS * len(frame) // max(1, min(other_rows, _SAMPLE)))
    sample = sample_rows(len(frame), size, seed)
    if named is not None:
        return [Key(column, sample) for name, column in frame.items() if name == named]
    plain = [column for _, column in frame.items() if column.dtype.kind in "iufOU" and column.dtype.name != "geometry"]
    keys = [Key(column, sample) for column in plain]
    return [
        key
        for key in keys
        if key.is_code
        or key.is_words
        or key.could_be_code
        or (named_elsewhere and key.is_integer and not key.counts_rows and key.distinct > 0.95)
    ]


def _match(table: Key, layer: Key) -> _Match:
    """Loosely, unless that merges keys which both sides keep apart, such as 01 and 001."""
    loose = _Match(table, layer)
    if len(loose.repeated) < 2:
        return loose
    exact = _Match(table, layer, loose=False)
    return exact if not exact.repeated and exact.hits == loose.matched_rows else loose


class _Match:
    """What one pair of columns makes of the rows."""

    def __init__(self, table_key: Key, layer_key: Key, loose: bool = True) -> None:
        self.table, self.layer = table_key, layer_key
        table, layer = (key.whole if loose else exact_text(key.series) for key in (table_key, layer_key))
        encoded = table.dictionary_encode()
        of_table = encoded.indices.fill_null(-1).to_numpy()
        of_layer = pc.index_in(layer, encoded.dictionary).fill_null(-1).to_numpy()
        size = len(encoded.dictionary) + 1  # the last slot stands for no key
        in_table, in_layer = (np.bincount(codes[codes >= 0], minlength=size) for codes in (of_table, of_layer))
        row_of = np.empty(size, np.intp)
        row_of[of_table] = np.arange(len(of_table))
        row_of[-1] = -1
        self.rows = row_of[of_layer]
        self.hits, self.matched_rows = int(np.count_nonzero(in_layer)), int(in_layer.sum())
        fewer, self._more = sorted([size - 1, len(layer) - layer.null_count])
        self.fits = self.hits >= max(_ENOUGH * fewer, min(2, len(table), len(layer)), 1)
        twice = {"table": ((in_table > 1) & (in_layer > 0))[of_table], "layer": (in_layer > 1)[of_layer]}
        self.repeated = {side: np.flatnonzero(rows) for side, rows in twice.items() if rows.any()}

    @property
    def is_convincing(self) -> bool:
        """Whether to act on it unasked. A column that often repeats in the layer names larger regions than its own."""
        if self.hits < 0.75 * self.matched_rows:
            return False
        needs_more = self.layer.is_weak and (
            self.table.snake_name != self.layer.snake_name or self.layer.snake_name.endswith("id")
        )
        return not needs_more or self.hits >= 0.7 * self._more

    @property
    def option(self) -> str:
        """The flag that names this pair."""
        pair = self.table.name if self.table.name == self.layer.name else f"{self.table.name}={self.layer.name}"
        return f"--key {pair}" if pair.replace("=", "").isidentifier() else f'--key "{pair}"'

    def join(self) -> Join:
        table, layer = self.table, self.layer
        for side, key in (("table", table), ("layer", layer)):
            if side in self.repeated:
                raise _repeated(key, side, self.repeated[side])
        used = np.zeros(len(table.series), bool)
        used[self.rows[self.rows >= 0]] = True
        unmatched, lacking = np.flatnonzero(~used), np.flatnonzero(self.rows < 0)
        pair = f"`{table.name}`" if table.name == layer.name else f"`{table.name}` = `{layer.name}`"
        notes = [f"Joined by {pair}: {self.hits:,} rows match."]
        if len(unmatched):
            notes.append(f"Rows of the table that match no region ({len(unmatched):,}): {_examples(table, unmatched)}.")
        if len(lacking):
            notes.append(f"Regions with no row in the table ({len(lacking):,}): {_examples(layer, lacking)}.")
        return Join(self.rows, table.name, layer.name, unmatched, self.hits / max(len(used), len(self.rows)), notes)


def _best(matches: list[_Match]) -> _Match:
    """The pair that matches most. Names recur, so a code overrules them; a code that recurs is a fault."""
    matches = [match for match in matches if not match.layer.is_weak] or matches
    matches.sort(
        key=lambda match: (-match.hits, not match.table.is_code, match.table.snake_name != match.layer.snake_name)
    )
    leading = [match for match in matches if match.hits >= 0.9 * matches[0].hits]
    clean = [match for match in leading if not match.repeated]
    codes = [match for match in leading if match.table.is_code]
    if not clean or (codes and all(match.repeated for match in codes) and codes[0].hits >= clean[0].hits):
        return (codes or leading)[0]
    best = clean[0]
    for rival in matches:
        differ = (rival.rows != best.rows) & (rival.rows >= 0) & (best.rows >= 0)
        if not rival.repeated and differ.any():
            region = _examples(best.layer, np.flatnonzero(differ))
            cause = f"Two keys fit the table to the layer, but they pair different rows with {region}."
            raise Refusal("rival-keys", cause, [f"Add {best.option}", f"Add {rival.option}"])
    return best


def _examples(key: Key, rows: NDArray[np.intp]) -> str:
    shown = ["(empty)" if pd.isna(value) else str(value)[:60] for value in key.series.iloc[rows[:5]]]
    return listed(shown) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")


def _repeated(key: Key, side: str, rows: NDArray[np.intp]) -> Refusal:
    codes = key.whole.take(rows).dictionary_encode().indices.to_numpy()
    firsts = rows[np.unique(codes, return_index=True)[1]]
    cause = (
        f"The {side}'s key `{key.name}` repeats {_examples(key, firsts)}; "
        f"the first is in rows {listed(rows[codes == 0] + 1)}."
    )
    fix = {
        "table": "Keep one row per region: for instance one year, or one column per year.",
        "layer": "Dissolve each region's parts into one row, or its amounts would count once for each part.",
    }
    kind = RegionInParts if side == "layer" else Refusal
    return kind("duplicate-keys", cause, [fix[side], "Or name another key: --key TABLE_COLUMN=LAYER_COLUMN"])


def _no_match(key: str, tables: list[Key], layers: list[Key]) -> Refusal:
    sides = [(side, each) for side, keys in (("table", tables), ("layer", layers)) for each in keys]
    held = [f"the {side}'s `{each.name}` holds {_examples(each, np.arange(len(each.series)))}" for side, each in sides]
    fixes = ["Name two columns that hold the same codes: --key TABLE_COLUMN=LAYER_COLUMN"]
    return Refusal("no-match", f"The key `{key}` does not join the table to the layer: {'; '.join(held)}.", fixes)
