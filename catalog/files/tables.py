"""Tables that people make by hand or export: delimited text and workbooks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..numbers import decimal_mark
from ..refusal import Refusal, optional
from .datafile import DataFile, Stored, reading
from .delimited import read_grid
from .layout import find_table


class _Table(DataFile):
    """The header cannot be told from titles and notes without the rows, so these are read once and kept."""

    def __init__(self, path: Path, grid: pd.DataFrame, where: str) -> None:
        super().__init__(path, path.stem)
        self._frame, self.descriptions, self.notes = find_table(grid, where)
        self.columns, self.rows = list(self._frame.columns), len(self._frame)

    @cached_property
    def _decimal(self) -> str | None:
        return decimal_mark(self._frame)

    @property
    def decimal(self) -> str | None:
        return self._decimal

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        return self._frame.loc[:, columns].copy()


class TextTable(_Table):
    """Cells stay text, so that keys keep their leading zeros."""

    def __init__(self, path: Path, file: Stored) -> None:
        grid, self._separator, notes = read_grid(file)
        super().__init__(path, grid, str(file))
        self.notes += notes

    @cached_property
    def _decimal(self) -> str | None:
        """Commas between cells imply a decimal point, unless some column gives reason to doubt it."""
        if self._separator == "," and not any(_doubts_point(column) for _, column in self._frame.items()):
            return "."
        return decimal_mark(self._frame)


def _doubts_point(column: pd.Series) -> bool:
    """Numbers with commas, with two points, or such as 12.500 beside 987, which no decimal format prints."""

    def holds(pattern: str) -> bool:
        return bool(column.str.contains(pattern, na=False).any())

    if not holds(r"\d,\d|\.\d\d0\b|\.\d{3}\."):
        return False
    return holds(r"^\W*[\d.\s]+,\d|^\W*\d+\.\d{3}\.\d{3}") or (holds(r"^-?[1-9]\d{0,2}$") and holds(r"\.\d\d0\b"))


def sheets(path: Path) -> dict[str, Callable[[], DataFile]]:
    calamine = optional("python_calamine", "excel")
    with reading(path, calamine.CalamineError), calamine.CalamineWorkbook.from_path(path) as book:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    return {name: partial(Sheet, path, name) for name in names}


class Sheet(_Table):
    """Cells keep the type the workbook gives them, so a real 1.234 is never ambiguous."""

    _MOST_CELLS = 100_000_000

    def __init__(self, path: Path, name: str) -> None:
        calamine = optional("python_calamine", "excel")
        with reading(path, calamine.CalamineError), calamine.CalamineWorkbook.from_path(path) as book:
            sheet = book.get_sheet_by_name(name)
            if sheet.total_height * sheet.total_width > self._MOST_CELLS:
                fixes = ["Delete stray cells far outside the table, or save it as CSV."]
                raise Refusal("too-large", f"{path}:{name} spans over {self._MOST_CELLS:,} cells.", fixes)
            rows = [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
        super().__init__(path, pd.DataFrame(rows, dtype=object), f"{path}:{name}")
        if len(self.columns) < 2:
            raise Refusal("no-table", f"{path}:{name} holds text, but no table.", ["Name another sheet."])
        self._frame = pd.DataFrame({name: _typed(column) for name, column in self._frame.items()})


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip() or None
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _typed(column: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    if kind == "integer" and column.hasnans:
        return column.astype("Int64")
    return column.astype(float) if kind in ("floating", "mixed-integer-float") else column.infer_objects()
