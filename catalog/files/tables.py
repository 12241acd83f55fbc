"""Tables that people make by hand or export: delimited text and workbooks."""

from __future__ import annotations

import fnmatch
import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..refusal import Refusal, optional
from .datafile import DataFile, Stored, reading
from .delimited import read_grid
from .layout import find_table

_MOST_CELLS = 50_000_000


class _Table(DataFile):
    """The header cannot be told from titles and notes without the rows, so these are read once and kept."""

    def __init__(self, path: Path, grid: pd.DataFrame, where: str, short: dict[int, int]) -> None:
        super().__init__(path, path.stem)
        table, self.descriptions, self.notes = find_table(grid, where, short)
        self._by_name = {str(name): column for name, column in table.items()}
        self.columns, self.rows = list(self._by_name), len(table)

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        return pd.DataFrame({name: self._by_name[name] for name in columns}, pd.RangeIndex(self.rows), copy=True)


class TextTable(_Table):
    """Cells stay text, so that keys keep their leading zeros."""

    def __init__(self, path: Path, file: Stored) -> None:
        grid, separator, short = read_grid(file)
        super().__init__(path, grid, str(file), short)
        self.separator = separator


def sheets(path: Path) -> dict[str, Callable[[], DataFile]]:
    calamine = optional("python_calamine", "excel")
    _check_span(path)
    with reading(path, calamine.CalamineError):
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    return {name: partial(Sheet, path, book, name) for name in names}


def _check_span(path: Path) -> None:
    """calamine fills the rectangle around a sheet's cells, so one stray cell far away would take all memory."""

    def span(corners: list[tuple[bytes, bytes]]) -> int:
        columns = (sum((letter - 64) * 26**at for at, letter in enumerate(name[::-1])) for name in dict(corners))
        return max(columns, default=0) * max((int(row) for _, row in corners), default=0)

    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as stream:
                declared = re.findall(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"', stream.read(4096))
            if span(declared) <= _MOST_CELLS:
                continue
            if span(re.findall(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>', archive.read(name))) > _MOST_CELLS:
                fixes = ["Delete stray cells far outside the table, or save it as CSV."]
                raise Refusal("too-large", f"A sheet of {path} spans over {_MOST_CELLS:,} cells.", fixes)


class Sheet(_Table):
    """Cells keep the type the workbook gives them, so a real 1.234 is never ambiguous."""

    def __init__(self, path: Path, book: Any, name: str) -> None:
        with reading(path, optional("python_calamine", "excel").CalamineError):
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        rows = [[_cell(value) for value in row] for row in cells]
        super().__init__(path, pd.DataFrame(rows, dtype=object), f"{path}:{name}", {})
        if len(self.columns) < 2:
            raise Refusal("no-table", f"{path}:{name} holds text, but no table.", ["Name another sheet."])
        self._by_name = {name: _typed(column) for name, column in self._by_name.items()}


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip() or None
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _typed(column: pd.Series) -> pd.Series:
    kind = pd.api.types.infer_dtype(column)
    if kind == "integer" and column.hasnans:
        return column.astype("Int64")
    return column.astype(float) if kind in ("floating", "mixed-integer-float") else column.infer_objects()
