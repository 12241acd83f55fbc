"""Finding the table in a grid of cells: its header and rows among titles, descriptions, gaps and footnotes."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..refusal import Refusal, listed
from ..values.number_text import is_number_or_mark
from .header import EVIDENCE_COLUMNS, REMARK, Head, Row

_HEAD, _TAIL = 120, 100
"""How many rows are searched for the header, and for footnotes."""


def find_table(grid: pd.DataFrame, where: str, short: dict[int, int]) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The table, its columns' descriptions, and notes on what was left out.

    Empty cells of `grid` are missing, and `short` holds the lengths of the rows that were padded to fit it.
    """
    filled = grid.notna().to_numpy()
    lines = np.flatnonzero(filled.any(axis=1))
    if not len(lines):
        raise Refusal("empty-file", f"{where} is empty.", ["Download or export it again."])
    head = Head(_rows(grid, lines[:_HEAD]), lines[:_HEAD])
    header, start = head.header(where)
    names, about = head.titles(header, start)
    body = lines[start:]
    end = len(body) - _footnotes(_rows(grid, body[-_TAIL:]), body[-_TAIL:], head)
    repeats = _repeats(grid, filled, body[:end], lines[header:start])
    kept = body[:end][~repeats]
    if not len(kept):
        raise Refusal("empty-file", f"{where} has a header but no rows.", ["Export it again, with its data."])
    left_out = {"above the header": lines[:header], "below the table": body[end:]}
    left_out["as comments or repeated headers"] = body[:end][repeats]
    notes = [f"Skipped {_numbered(rows)} {why}." for why, rows in left_out.items() if len(rows)]

    used = np.flatnonzero(filled[kept].any(axis=0) | np.array([bool(name) for name in names]))
    if used[-1] >= short.get(lines[header], len(names)):
        line = kept[filled[kept, used[-1]]][0]
        cause = f"Row {line + 1} of {where} has more cells than the header has names, so they may be shifted."
        raise Refusal("ragged-row", cause, ["Name every column, and quote any value that holds the separator."])
    rows = slice(kept[0], kept[-1] + 1) if kept[-1] - kept[0] + 1 == len(kept) else kept
    table = grid.iloc[rows, used].reset_index(drop=True)
    table.columns = _distinct([names[at] or f"column_{at + 1}" for at in used], notes)
    if start > header + 1:
        notes.append(f"Read {_numbered(lines[header:start])} as the columns' names and descriptions.")
    if len(early := np.intersect1d(kept, [line for line, length in short.items() if length <= used[-1]])):
        notes.append(f"Took the cells absent from the end of {_numbered(early)} as missing.")
    descriptions = {name: about[at] for name, at in zip(table.columns, used, strict=True) if about[at]}
    return _split_dimensions(table), descriptions, notes


def _numbered(lines: NDArray[np.intp]) -> str:
    """`row 1` or `rows 2, 5–9`."""
    runs = np.split(lines + 1, np.flatnonzero(np.diff(lines) > 1) + 1)
    spans = (f"{run[0]}–{run[-1]}" if len(run) > 2 else listed(run) for run in runs)
    return f"row{'s' * (len(lines) > 1)} {listed(spans)}"


def _rows(grid: pd.DataFrame, lines: NDArray[np.intp]) -> list[Row]:
    cells = grid.iloc[lines].to_numpy(object)
    return [[str(cell) for cell in row] for row in np.where(pd.isna(cells), "", cells)]


def _footnotes(rows: list[Row], lines: NDArray[np.intp], head: Head) -> int:
    """How many of the last rows are remarks. A region with no values is told from one by how it looks."""
    count = 0
    longest = max(len(row[head.used[0]]) for row in head.sample)
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        cells = [cell for cell in row if cell]
        is_remark = REMARK.match(cells[0]) is not None
        has_values = any(row[column] and is_number_or_mark(row[column]) for column in head.numeric if column)
        if len(head.used) == 1 or len(cells) > max(2, len(head.used) // 3) or (has_values and ":" not in cells[0]):
            break
        if len(cells) > 1 and head.has_code(row):
            break
        set_off = lines[at] - lines[at - 1] > 1 and len(cells) < len(head.used)
        odd = len(cells) == 1 and (len(cells[0]) > longest + 10 or head.used[0] in head.numeric or ":" in cells[0])
        if not head.has_code(row) and (is_remark or set_off or odd):
            count = len(rows) - at
    return count


def _repeats(
    grid: pd.DataFrame, filled: NDArray[np.bool_], body: NDArray[np.intp], headers: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Which rows of the body repeat a header row, as in files pasted together, or are `#` comments."""
    found = np.zeros(len(grid), bool)
    for line in headers:
        named = np.flatnonzero(filled[line])
        same = body
        for at in named[:EVIDENCE_COLUMNS]:
            same = same[(grid.iloc[same, at] == grid.iat[line, at]).to_numpy(bool)] if len(same) else same
        found[same] = True
    lone = np.flatnonzero(filled[:, 0] & ~filled[:, 1:].any(axis=1))
    found[lone] |= grid.iloc[lone, 0].astype(str).str.startswith("#").to_numpy(bool)
    return found[body]


def _distinct(names: Row, notes: list[str]) -> Row:
    """Number every column of a repeated name, so that asking for the bare name picks none by accident."""
    counts, taken, distinct = Counter(names), set(names), []
    numbers: Counter[str] = Counter()
    for name in names:
        new = name
        while counts[name] > 1 and new in taken:
            numbers[name] += 1
            new = f"{name}_{numbers[name]}"
        taken.add(new)
        distinct.append(new)
    notes += [f"{count} columns are named `{name}`; they were numbered." for name, count in counts.items() if count > 1]
    return distinct


def _split_dimensions(table: pd.DataFrame) -> pd.DataFrame:
    r"""Eurostat packs a row's dimensions into one cell, under a name such as `unit,sex,geo\TIME_PERIOD`."""
    packed = re.fullmatch(r"(\w+(?:,\w+)*)\\\w+", str(table.columns[0]))
    if not packed or not pd.api.types.is_string_dtype(table.iloc[:, 0].dropna()):
        return table
    names = packed[1].split(",")
    parts = table.iloc[:, 0].str.split(",", expand=True)
    if parts.shape[1] != len(names):
        return table
    return pd.concat([parts.set_axis(names, axis=1), table.iloc[:, 1:]], axis=1)
