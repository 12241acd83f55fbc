"""Telling a table's header from the titles above it and the descriptions and data below."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..refusal import Refusal
from ..values.number_text import is_number_or_mark

EVIDENCE_COLUMNS = 40
REMARK = re.compile(r"#\s|#.*\s|.*:$|[-_=]{3,}$|(sources?|notes?|quelle|bron|fuente|fonte)\s*:|©|\*", re.IGNORECASE)
_EUROSTAT_ROWS = re.compile(r"GEO \(.+\)")  # names the columns of regions, in a row of its own under the years

Row = list[str]


def _shape(cell: str) -> str:
    """`E09000001` and `W06000015` have one shape."""
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", cell))


class Head:
    """The first rows that are not empty, and what they show of the table's columns."""

    def __init__(self, rows: list[Row], lines: NDArray[np.intp]) -> None:
        self.rows, self.lines = rows, lines
        widest = max(sum(map(bool, row)) for row in rows)
        wide = [row for row in rows if sum(map(bool, row)) > min(widest - 1, max(1, widest // 3))]
        self.sample = wide[len(wide) // 2 :]
        columns = [[cell for cell in column if cell] for column in zip(*self.sample, strict=True)]
        self.used = [at for at, cells in enumerate(columns) if 2 * len(cells) >= len(self.sample)]
        self.used = self.used or [at for at, cells in enumerate(columns) if cells]
        evidence = self.used[:EVIDENCE_COLUMNS]
        self.numeric = [at for at in evidence if 2 * sum(map(is_number_or_mark, columns[at])) >= len(columns[at])]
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
        while start < len(self.rows) - 1 and self._is_heading(self.rows[start], self.rows[first]):
            start += 1
        # Of several rows of words, those set off by an empty row are a preamble, not the header.
        after_gap = [at for at in spanning if first < at < start and self.lines[at] - self.lines[at - 1] > 1]
        wide_apart = after_gap and (len(self.used) <= 2 or not all(self.rows[first][at] for at in self.used))
        return (after_gap[-1] if wide_apart else first), start

    def titles(self, header: int, start: int) -> tuple[Row, Row]:
        """Each column's name and description. Of labels over codes, as INSEE prints them, the codes are the names."""
        names, below = self._names(header), self.rows[header + 1 : start]
        if below and " " in "".join(names) and all(re.fullmatch(r"[A-Z][A-Z\d_]+", below[-1][at]) for at in self.used):
            names, below = below[-1], [names, *below[:-1]]
        first_named = next((at for at, name in enumerate(names) if name), 0)
        for row in below:
            variants = Counter(name for name, _ in set(zip(names, row, strict=True)) if name)
            for at, (name, cell) in enumerate(zip(names, row, strict=True)):
                if _EUROSTAT_ROWS.fullmatch(cell) or (not name and (at not in self.numeric or at < first_named)):
                    names[at] = cell
                elif variants[name] > 1:
                    names[at] = f"{name} {cell}".strip()
        return names, [
            "; ".join(row[at] for row in below if row[at] not in ("", name)) for at, name in enumerate(names)
        ]

    def _names(self, header: int) -> Row:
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
        if not named[-1] or (sum(named) <= 2 and len(self.used) > 1 and REMARK.match(first)):
            return False
        return sum(named) > 0.6 * (len(named) - min(named.index(True), 2))

    def _is_data(self, row: Row) -> bool:
        cells = [row[at] for at in self.numeric if row[at]]
        return all(map(is_number_or_mark, cells)) and any(letter.isdigit() for cell in cells for letter in cell)

    def _counts_up(self, row: Row) -> bool:
        """Numbers can be names too: years, dates, or ages in order."""
        cells = [row[at] for at in self.numeric if row[at]]
        if all(re.fullmatch(r"(\d\d?[./]){0,2}(1[89]|20)\d\d\D*", cell) for cell in cells):
            return True
        ages = [int(cell.rstrip("+")) for cell in cells if re.fullmatch(r"[0-9]{1,3}\+?", cell)]
        return len(ages) == len(cells) > 2 and len({b - a for a, b in pairwise(ages)}) == 1 and ages[0] < 20

    def _is_heading(self, row: Row, header: Row) -> bool:
        """Words or units over the columns of numbers, and nothing that looks like a region's code."""
        cells = {at: row[at] for at in self.numeric if row[at]}
        keys = self.used[0]
        if _EUROSTAT_ROWS.fullmatch(row[keys]):
            return True
        has_no_key = not row[keys] or (row[keys] == header[keys] and row != header)
        if cells and has_no_key and (not self._is_data(row) or self._counts_up(row)):
            return True
        words = [at for at, cell in cells.items() if not is_number_or_mark(cell)]
        if 2 * len(words) <= len(cells) or self.has_code(row):
            return False
        return not any(other[at] == row[at] for other in self.sample if other != row for at in words)

    def has_code(self, row: Row) -> bool:
        if self.numeric[:1] == self.used[:1] and row[self.used[0]].isdigit():
            return True
        return any("9" in (shape := _shape(row[at])) and shape in shapes for at, shapes in self.codes.items())
