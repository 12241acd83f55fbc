"""Finding the table in a grid of cells: its header and rows among titles, descriptions, gaps and footnotes."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..numbers import is_number_or_mark
from ..refusal import Refusal, listed

_HEAD, _TAIL = 120, 100
_EVIDENCE_COLUMNS = 40
_LABEL = re.compile(r"#\s|#.*\s|.*:$|(sources?|notes?|quelle|bron|fuente|fonte)\s*:|©|\*", re.IGNORECASE)

Row = list[str]


def find_table(grid: pd.DataFrame, where: str) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The table, its columns' descriptions, and notes on what was left out. Empty cells of `grid` are missing."""
    filled = grid.notna().to_numpy()
    lines = np.flatnonzero(filled.any(axis=1))
    if not len(lines):
        raise Refusal("empty-file", f"{where} is empty.", ["Download or export it again."])
    head = _Head(_rows(grid, lines[:_HEAD]), lines[:_HEAD])
    header, start = head.header(where)
    names = head.names(header)
    body = lines[start:]
    end = len(body) - _footnotes(_rows(grid, body[-_TAIL:]), body[-_TAIL:], head)
    repeats = _repeats(grid, filled, body[:end], lines[header:start])
    kept = body[:end][~repeats]
    if not len(kept):
        raise Refusal("empty-file", f"{where} has a header but no rows.", ["Export it again, with its data."])
    left_out = {"above the header": lines[:header], "below the table": body[end:]}
    left_out["as comments or repeated headers"] = body[:end][repeats]
    notes = [
        f"Skipped row{'s' * (len(rows) > 1)} {listed(rows + 1)} {why}." for why, rows in left_out.items() if len(rows)
    ]

    used = np.flatnonzero(filled[kept].any(axis=0) | np.array([bool(name) for name in names]))
    rows = slice(kept[0], kept[-1] + 1) if kept[-1] - kept[0] + 1 == len(kept) else kept
    table = grid.iloc[rows, used].reset_index(drop=True)
    table.columns = _distinct([names[at] or f"column_{at + 1}" for at in used], notes)
    about = ["; ".join(row[at] for row in head.rows[header + 1 : start] if row[at]) for at in used]
    if start > header + 1:
        notes.append(f"Read row {listed(lines[header + 1 : start] + 1)} as descriptions of the columns.")
    return _unpack(table), {name: text for name, text in zip(table.columns, about, strict=True) if text}, notes


def _rows(grid: pd.DataFrame, lines: NDArray[Any]) -> list[Row]:
    cells = grid.iloc[lines].to_numpy(object)
    return [[str(cell) for cell in row] for row in np.where(pd.isna(cells), "", cells)]


def _shape(cell: str) -> str:
    """`E09000001` and `W06000015` have one shape."""
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", cell))


class _Head:
    """The first rows that are not empty, and what they show of the table's columns."""

    def __init__(self, rows: list[Row], lines: NDArray[Any]) -> None:
        self.rows, self.lines = rows, lines
        widest = max(sum(map(bool, row)) for row in rows)
        wide = [row for row in rows if sum(map(bool, row)) > min(widest - 1, max(1, widest // 3))]
        self.sample = wide[len(wide) // 2 :]
        columns = [[cell for cell in column if cell] for column in zip(*self.sample, strict=True)]
        self.used = [at for at, cells in enumerate(columns) if 2 * len(cells) >= len(self.sample)]
        self.used = self.used or [at for at, cells in enumerate(columns) if cells]
        evidence = self.used[:_EVIDENCE_COLUMNS]
        self.numeric = [at for at in evidence if 2 * sum(map(is_number_or_mark, columns[at])) > len(columns[at])]
        self.codes = {at: set(map(_shape, columns[at])) for at in evidence if at not in self.numeric}

    def header(self, where: str) -> tuple[int, int]:
        """The positions of the header and of the first row of data."""
        spanning = [at for at, row in enumerate(self.rows) if self._spans(row)] or [0]
        first = spanning[0]
        if self._is_data(self.rows[first]) and not self._counts_up(self.rows[first]):
            if first and 2 * sum(map(bool, self.rows[first - 1])) >= len(self.used):
                return first - 1, first
            cause = f"{where} has no header: row {self.lines[first] + 1} already holds values."
            raise Refusal("no-header", cause, ["Add a first row that names the columns."])
        start = first + 1
        while start < len(self.rows) - 1 and self._is_heading(self.rows[start]):
            start += 1
        # Of several rows of words, those set off by an empty row are a preamble, not the header.
        after_gap = [at for at in spanning if first < at < start and self.lines[at] - self.lines[at - 1] > 1]
        wide_apart = after_gap and (len(self.used) <= 2 or not all(self.rows[first][at] for at in self.used))
        return (after_gap[-1] if wide_apart else first), start

    def names(self, header: int) -> Row:
        """The header's cells. Blank or repeated ones are completed from merged cells in the row above."""
        names = [" ".join(cell.split()) for cell in self.rows[header]]
        adjacent = header and self.lines[header] - self.lines[header - 1] == 1
        if not adjacent or sum(map(bool, self.rows[header - 1])) < 2:
            return names
        counts, group = Counter(names), ""
        for at, above in enumerate(self.rows[header - 1]):
            group = " ".join(above.split()) or group
            if not names[at] or counts[names[at]] > 1:
                names[at] = f"{group} {names[at]}".strip() if names[at] else above
        return names

    def _spans(self, row: Row) -> bool:
        """A header reaches the last column and names most; the columns of keys are often left unnamed."""
        named = [bool(row[at]) for at in self.used]
        first = next(cell for cell in row if cell)
        if not named[-1] or (sum(named) <= 2 and len(self.used) > 1 and _LABEL.match(first)):
            return False
        return sum(named) > 0.6 * (len(named) - min(named.index(True), 2))

    def _is_data(self, row: Row) -> bool:
        cells = [row[at] for at in self.numeric if row[at]]
        return all(map(is_number_or_mark, cells)) and any(letter.isdigit() for cell in cells for letter in cell)

    def _counts_up(self, row: Row) -> bool:
        """Numbers can be names too: years, or ages in order."""
        cells = [row[at] for at in self.numeric if row[at]]
        if all(re.fullmatch(r"(1[89]|20)\d\d\D*", cell) for cell in cells):
            return True
        ages = [int(cell.rstrip("+")) for cell in cells if re.fullmatch(r"[0-9]{1,3}\+?", cell)]
        return len(ages) == len(cells) > 2 and len({b - a for a, b in pairwise(ages)}) == 1 and ages[0] < 20

    def _is_heading(self, row: Row) -> bool:
        """Words or units over the columns of numbers, and nothing that looks like a region's code."""
        cells = {at: row[at] for at in self.numeric if row[at]}
        if cells and not row[self.used[0]] and not any(letter.isdigit() for letter in "".join(row)):
            return True  # no key and no figure: units, or dashes for none
        words = [at for at, cell in cells.items() if not is_number_or_mark(cell)]
        if 2 * len(words) <= len(cells) or self.has_code(row):
            return False
        return not any(other[at] == row[at] for other in self.sample if other != row for at in words)

    def has_code(self, row: Row) -> bool:
        if self.numeric[:1] == self.used[:1] and row[self.used[0]].isdigit():
            return True
        return any("9" in (shape := _shape(row[at])) and shape in shapes for at, shapes in self.codes.items())


def _footnotes(rows: list[Row], lines: NDArray[Any], head: _Head) -> int:
    """How many of the last rows are remarks. A region with no values is told from one by how it looks."""
    count = 0
    longest = max(len(row[head.used[0]]) for row in head.sample)
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        cells = [cell for cell in row if cell]
        labelled = _LABEL.match(cells[0]) is not None
        has_values = any(row[column] and is_number_or_mark(row[column]) for column in head.numeric if column)
        if len(head.used) == 1 or len(cells) > max(2, len(head.used) // 3) or (has_values and not labelled):
            break
        if len(cells) > 1 and head.has_code(row):
            break
        set_off = lines[at] - lines[at - 1] > 1 and len(cells) < len(head.used)
        odd = len(cells) == 1 and (len(cells[0]) > longest + 10 or head.used[0] in head.numeric or ":" in cells[0])
        if not head.has_code(row) and (labelled or set_off or odd):
            count = len(rows) - at
    return count


def _repeats(grid: pd.DataFrame, filled: NDArray[Any], body: NDArray[Any], headers: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows of the body repeat a header row, as in files pasted together, or are `#` comments."""
    found = np.zeros(len(grid), bool)
    for line in headers:
        named = np.flatnonzero(filled[line])
        same = body
        for at in named[:_EVIDENCE_COLUMNS]:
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


def _unpack(table: pd.DataFrame) -> pd.DataFrame:
    r"""Eurostat packs a row's dimensions into one cell, under a name such as `unit,sex,geo\TIME_PERIOD`."""
    packed = re.fullmatch(r"(\w+(?:,\w+)+)\\\w+", str(table.columns[0]))
    if not packed:
        return table
    names = packed[1].split(",")
    parts = table.iloc[:, 0].str.split(",", expand=True)
    return (
        pd.concat([parts.set_axis(names, axis=1), table.iloc[:, 1:]], axis=1) if parts.shape[1] == len(names) else table
    )
