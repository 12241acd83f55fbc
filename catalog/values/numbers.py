"""A column as numbers: its values, what was read as missing, and the limits of censored cells."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..refusal import Refusal
from .missing_codes import blank_codes
from .number_text import NumberText, is_always_stray, matches

_NO_SAMPLING_ERROR_CODE, _NO_SAMPLING_ERROR_MARK = -555_555_555, "*****"
_SAMPLE = 20
"""So many cells are tried first, which spares parsing a whole column of names."""

DecimalMark = str | Callable[[], str | None] | None
"""The mark of cells such as `1,234` that their own column does not settle, or a function to ask only then."""


@dataclass(frozen=True)
class Numbers:
    """A column's values, with NaN for missing, and how often each code or mark was turned into missing."""

    values: NDArray[np.float64]
    decoded: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Censored:
    """The cells of a column that give a limit in place of a value. Each array has one entry for each such cell."""

    rows: NDArray[np.intp]
    is_below: NDArray[np.bool_]
    """True for `<0.5`, and False for `>100`."""
    limits: NDArray[np.float64]
    """NaN where the cell does not state it, as in `<LOD`."""


def numbers(series: pd.Series, decimal: DecimalMark = None, *, table: str = "", margin: bool = False) -> Numbers | None:
    """The column as numbers, or None if it holds names, dates or codes.

    `table` names the column's table in a refusal. In a `margin` of error, the ACS marks for "no sampling error" are 0.

    >>> numbers(pd.Series(["1,204.5", "(X)", "-666666666"]))
    Numbers(values=array([1204.5,    nan,    nan]), decoded={'(X)': 1, '-666666666': 1})
    """
    marks: Counter[str] = Counter()
    if series.dtype.kind in "biuf":
        values = series.to_numpy(np.float64, copy=True, na_value=np.nan)
    elif text := _number_text(series):
        values, marks = _parse(series, text, text.side == 0, decimal, table), text.marks
        values[text.side != 0] = np.nan
        _refuse_mixed_scales(series, text, values)
        if margin and marks.pop(_NO_SAMPLING_ERROR_MARK, 0):
            values[matches(text.cells, r"^\s*\*{5}\s*$")] = 0
    else:
        return None
    was_float32 = str(series.dtype).lower() in ("float32", "float[pyarrow]")
    if margin:
        values[values == float(np.float32(_NO_SAMPLING_ERROR_CODE) if was_float32 else _NO_SAMPLING_ERROR_CODE)] = 0
    return Numbers(values, dict(marks + blank_codes(values, was_float32=was_float32)))


def censored(series: pd.Series, decimal: DecimalMark = None, *, table: str = "") -> Censored | None:
    """The censored cells of a column of numbers, if it has any. To `numbers` they are missing.

    >>> censored(pd.Series(["1,2", "< 0,5", ">100", "<LOD"]))
    Censored(rows=array([1, 2, 3]), is_below=array([ True, False,  True]), limits=array([  0.5, 100. ,   nan]))
    """
    if not (text := _number_text(series)) or not len(rows := np.flatnonzero(text.side)):
        return None
    return Censored(rows, text.side[rows] < 0, _parse(series, text, text.side != 0, decimal, table)[rows])


def decimal_mark(table: pd.DataFrame) -> str | None:
    """The decimal mark that the table's numbers in text agree on, so that one column settles another."""
    texts = (_number_text(column) for _, column in table.items())
    marks = {mark for text in texts if text for mark in text.decimal_marks}
    return marks.pop() if len(marks) == 1 else None


def may_group_with_points(column: pd.Series) -> bool:
    """Whether a column of text has numbers with commas, with two points, or such as 12.500 beside 987."""

    def holds(pattern: str) -> bool:
        return bool(column.str.contains(pattern, na=False).any())

    if not holds(r"\d,\d|\.\d\d0\b|\.\d{3}\."):
        return False
    return holds(r"^\W*[\d.\s]+,\d|^\W*\d+\.\d{3}\.\d{3}") or (holds(r"^-?[1-9]\d{0,2}$") and holds(r"\.\d\d0\b"))


def not_numeric(series: pd.Series) -> Refusal:
    """Why `numbers` gave None, for a user who asked for this column as a number."""
    text, name = NumberText(series), f"`{series.name}`"
    strays = np.flatnonzero(text.stray)
    if not len(strays):
        return Refusal("not-numeric", f"{name} holds no numbers.", ["Ask for another column."])
    cell = str(series.iloc[strays[0]])
    where = f"row {strays[0] + 1} holds `{cell[:60]}`"
    if re.fullmatch(r"0\d+|\d{17,}", cell.strip()):
        fixes = ["If they are amounts, save them as plain numbers, without leading zeros."]
        return Refusal("not-numeric", f"{name} holds codes, not amounts: {where}.", fixes)
    if len(strays) > text.is_number.sum():
        return Refusal("not-numeric", f"{name} does not hold numbers: {where}.", ["Ask for another column."])
    others = f" ({len(strays):,} such rows)" if len(strays) > 1 else ""
    fixes = ["Write it as the other numbers are written, or empty the cell if the value is missing."]
    return Refusal("stray-text", f"{name} is mostly numbers, but {where}{others}.", fixes)


def _refuse_mixed_scales(series: pd.Series, text: NumberText, values: NDArray[np.float64]) -> None:
    """Beside `10%`, a bare 20 is 20%, but a bare 0.2 may be 0.2% or 20%. The signs are dropped, so one must serve."""
    if text.digits is text.cells:
        return
    sized = np.abs(values) > 0
    percent, permille = (matches(text.cells, sign) & sized for sign in ("[%％]", "‰"))
    signed = percent if percent.any() else permille
    odd = sized & ~signed & (permille | (np.abs(values) <= 1))
    if signed.any() and odd.any():
        one, other = (f"`{series.iloc[rows.argmax()]}` in row {rows.argmax() + 1}" for rows in (signed, odd))
        cause = f"`{series.name}` holds {one} and {other}, which may not be on one scale."
        raise Refusal("ambiguous-number", cause, ["Write every cell with the same sign, or every cell without one."])


def _number_text(series: pd.Series) -> NumberText | None:
    """The parsed column, if it is text that holds only numbers and marks."""
    if series.dtype.kind in "biufmMc" or series.dtype.name == "geometry":
        return None
    sample = series.array[:: len(series) // _SAMPLE + 1]
    if any(is_always_stray(cell) for cell in sample if isinstance(cell, str)):
        return None
    text = NumberText(series)
    only_letters = not text.is_number.any() and any(len(mark) == 1 and mark.isalpha() for mark in text.marks)
    return None if text.stray.any() or only_letters else text


def _parse(
    series: pd.Series, text: NumberText, wanted: NDArray[np.bool_], decimal: DecimalMark, table: str
) -> NDArray[np.float64]:
    if not (ambiguous := text.is_ambiguous & wanted).any():
        return text.parse(None)
    if mark := decimal() if callable(decimal) else decimal:
        return text.parse(mark)
    row = int(ambiguous.argmax())
    digits = text.digits[row].as_py()
    small, large = digits.replace(",", "."), re.sub("[.,]", "", digits)
    readings = {".": large, ",": small} if "," in digits else {".": small, ",": large}
    cause = f"`{series.name}` holds `{series.iloc[row]}` in row {row + 1}, which may be {large} or {small}."
    scope = f"{shlex.quote(table)}=" if table else ""
    fixes = [f"Add --decimal {scope}{mark} to read it as {reading}" for mark, reading in readings.items()]
    raise Refusal("ambiguous-number", cause, fixes)
