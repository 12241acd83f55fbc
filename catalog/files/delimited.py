"""Delimited text as a grid of cells, whatever its separator and however ragged its rows."""

from __future__ import annotations

import csv
import gzip
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..refusal import Refusal
from ..values.number_text import pc
from .datafile import LARGEST_UNPACKED, Stored, damaged, too_large_to_unpack

_HEAD_CHARACTERS, _HEAD_LINES = 2**20, 300
_MOST_COLUMNS = 20_000
_LARGEST_ROW = 2**24


def read_grid(file: Stored) -> tuple[pd.DataFrame, str, dict[int, int]]:
    """Trimmed cells (missing where empty), a row per record; the separator; and the lengths of the short records."""
    text = _decoded(file)
    if declared := re.match(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text[:_HEAD_CHARACTERS])
    padded_quote = re.compile(rf'{re.escape(separator)} +"(?!")')
    if padded_quote.search(text, 0, _HEAD_CHARACTERS):
        text = padded_quote.sub(f'{separator}"', text)
    csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_ROW))  # exports often carry a column of WKT
    head = csv.reader(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), delimiter=separator)
    rows = list(islice(head, _HEAD_LINES))
    width = _width([len(row) for row in rows if not _is_prose(row)] or [len(row) for row in rows])
    if width > _MOST_COLUMNS:
        raise Refusal("too-large", f"{file} has over {_MOST_COLUMNS:,} columns.", ["Save only the columns you need."])
    table, ragged = _parse(text, separator, width)
    cells = {number: _ragged_cells(file, number, line, separator) for number, line in ragged.items()}
    _check_ends(file, text, table, cells, width)
    _check_widths(file, cells, table.num_rows, width, separator)
    short = {number - 1: len(row) for number, row in cells.items() if len(row) < width}
    table = _with_rows(table, cells, width)
    return pa.table([_trimmed(column) for column in table.columns], table.column_names).to_pandas(), separator, short


def _content(file: Stored) -> bytes | bytearray:
    if file.suffix.lower() != ".gz":
        return file.read_bytes()
    content = bytearray()
    with file.open("rb") as packed, gzip.open(packed) as stream:
        while block := stream.read(2**24):
            content += block
            if len(content) > LARGEST_UNPACKED:
                raise too_large_to_unpack(file)
    return content


def _decoded(file: Stored) -> str:
    try:
        text = _content(file).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        fixes = ['Save it as "CSV UTF-8" or as a workbook, or convert it: iconv -f WINDOWS-1252 -t UTF-8']
        raise Refusal("not-utf8", f"{file} is not UTF-8 text (line {line}).", fixes) from error
    if "\0" in text or re.match(r"\s*(<[!?a-zA-Z]+[ >]|[\[{]\s*[\[{\"])", text):
        raise damaged(file, "it holds a web page, JSON or binary data, not a table in UTF-8")
    return text.removesuffix("\x1a")


def _separator(head: str) -> str:
    """The sign that splits most lines alike. Commas between digits do not count against a rival."""
    lines = re.sub(r'"[^"]*"', "", head).splitlines()[:_HEAD_LINES]

    def alike(sign: str) -> int:
        counts = Counter(len(re.findall(sign, line)) for line in lines)
        return max((times for count, times in counts.items() if count), default=0)

    rival = max("\t;|", key=lambda sign: alike(re.escape(sign)))
    score = alike(re.escape(rival))
    return rival if score and 2 * score >= alike(",") and score >= alike(r"(?<!\d),|,(?!\d)") else ","


def _is_prose(row: list[str]) -> bool:
    """A sentence that its commas have split."""
    return len(row) > 1 and " " in row[0].strip() and all(cell.startswith(" ") for cell in row[1:])


def _width(widths: list[int]) -> int:
    """The header's number of cells: that of the first row at least as wide as most rows."""
    counts = Counter(width for width in widths if width > 1)
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    first = next((at for at, width in enumerate(widths) if width == usual), 0)
    return max(usual, widths[first - 1] if first else 0, next((width for width in widths if width >= usual), 1))


def _parse(text: str, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows of this width, parsed by Arrow, and the text of the others by row number."""
    ragged = {}

    def keep(row: Any) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    content = (text if text.endswith(("\n", "\r")) else text + "\n").encode()
    arrow_csv: Any = pyarrow.csv
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        # With threads, Arrow does not number the rows that it hands to `keep`.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_LARGEST_ROW),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=keep
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    return table, ragged


def _ragged_cells(file: Stored, number: int, line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict="\n" in line))
    except csv.Error as error:
        raise damaged(file, f"a quotation mark in row {number} is never closed") from error


def _check_ends(file: Stored, text: str, table: pa.Table, cells: dict[int, list[str]], width: int) -> None:
    """Refuse a file that stops inside a quotation or, among complete rows, inside a row."""
    last = table.num_rows + len(cells)
    if last not in cells and table.columns[-1][-1].as_py().endswith(("\n", "\r")) and text.rstrip()[-1:] != '"':
        raise damaged(file, f"a quotation mark in row {last} is never closed")
    short = [number for number, row in cells.items() if 1 < len(row) < width and number > last - 20]
    if short == [last] and last - 1 not in cells and not text.endswith(("\n", "\r")):
        above = table.columns[0][-1].as_py()
        if above and len(cells[last][0]) <= 2 * len(above) and ":" not in cells[last][0]:
            raise damaged(file, f"it stops in the middle of row {last}")


def _check_widths(file: Stored, cells: dict[int, list[str]], regular: int, width: int, separator: str) -> None:
    """A row with too many cells has shifted its values. Titles and footnotes, outside the table, may have any."""
    inside = {number for at, number in enumerate(cells) if 0 < number - 1 - at < regular}
    for number, row in cells.items():
        if (number not in inside and _is_prose(row)) or row[0].startswith("#"):
            cells[number] = [separator.join(row)]
        elif any(cell.strip() for cell in row[width:]):
            cause = f"Row {number} of {file} has {len(row)} cells, but the table has {width} columns."
            raise Refusal("ragged-row", cause, [f"Put quotation marks around any value that holds `{separator}`."])


def _with_rows(table: pa.Table, cells: dict[int, list[str]], width: int) -> pa.Table:
    """Put the ragged rows back in their places."""
    if not cells:
        return table
    columns = [[row[at] if at < len(row) else "" for row in cells.values()] for at in range(width)]
    is_ragged = np.zeros(table.num_rows + len(cells), bool)
    is_ragged[np.array(list(cells)) - 1] = True
    order = np.where(is_ragged, table.num_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    return pa.concat_tables([table, pa.table(columns, schema=table.schema)]).take(order)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim(column, " \t\r\n\xa0\u202f\u2009\u200b\u3000\ufeff")
    if pc.any(pc.starts_with(column, '="')).as_py():  # how exports make Excel keep leading zeros
        column = pc.replace_substring_regex(column, r'^="([^"]*)"$', r"\1")
    return pc.if_else(pc.equal(pc.binary_length(column), 0), None, column)
