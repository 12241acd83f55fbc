"""Numbers stored as text: decimal and thousands marks, signs, currencies, flags, limits and marks for missing."""

from __future__ import annotations

import re
from collections import Counter
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as _compute
from numpy.typing import NDArray

pc: Any = _compute  # Its functions are generated at import, out of a type checker's sight.

BELOW, ABOVE = -1, 1

_MISSING = re.compile(
    r"[-–—−.…*!/?_#†‡~·•]+|:\s*[a-z@]{0,6}|[nxcs]|\((?:[a-z]|na|-)\)|\[(?:[a-z]{1,3}|-)\]|[+-]?inf(?:inity)?"
    r"|n[./]? ?[ad]\.?|k\. ?a\.|<na>|\\n|nan|null|none|missing|unknown|suppressed|no data|not (?:avail\w*|applicable)"
    r"|confidential|withheld|unreliable|geheim|secret|(?-i:ns|so)|n/a - .+"  # The last three are INSEE's.
    r"|#(?:n/a|nv|div/0!|value!|ref!|num!|null!|name\?)",
    re.IGNORECASE,
)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₱฿]|EUR|USD|GBP|CHF|kr\.?|zł|Kč)"
_EUROSTAT_FLAGS = r"b?c?d?e?f?i?n?p?r?s?u?z?(?:@[A-Z])?"  # They come sorted, which tells them from most words.
_FOOTNOTE = r"(?:[*†‡]+|\[[a-z\d ]{1,8}\]|\((?:[a-z]|r\d+|[Uu]nreliable)\))"
_FORMATTED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+±−–]?)\s*(?P<before>{_CURRENCY})?\s*(?P<late_sign>[-−–]?)"
    r"(?P<digits>(?:[0-9]{1,3}(?:[\s'’][0-9]{3})+(?:[.,][0-9]+)?|[.,]?[0-9][0-9.,]*)(?:[eE][-+]?[0-9]{1,3})?)"
    rf"\s*(?:[%‰]|(?P<after>{_CURRENCY}))?(?(open)\))"
    rf"(?:\s+{_EUROSTAT_FLAGS}|\s*{_FOOTNOTE})?"
)
_LIMIT_FIRST = re.compile(r"(?P<side>[<>≤≥])=?\s*(?P<limit>.+)")
_LIMIT_LAST = re.compile(r"(?P<limit>[$€£]?\d[\d.,]*)(?P<side>[-+])")  # The ACS's 2,500- and 250,000+
_LIMIT_NAME = re.compile(r"[lu]?lo[dqr]|[mp]?[dqr]l|l[dq]|[bn]g|nwg", re.IGNORECASE)  # LOD, MDL, LQ, BG and so on
_NOT_DETECTED = re.compile(r"bdl|b?lo[dq]|blq|not detected|non-?detect|below detection(?: limit)?", re.IGNORECASE)
_GROUPING_SPACE = re.compile(r"[\s'’]")
_FULL_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_LONGEST_NUMBER = 64
_MOST_DIGITS = 16


def _number_pattern(decimal: str, thousands: str) -> str:
    """Numbers with these marks. A leading zero, or more digits than a float holds, makes a code instead."""
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if thousands == "," else ""
    whole = rf"0|[1-9]\d{{0,{_MOST_DIGITS - 1}}}|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+{lakhs}"
    return rf"^-?(({whole})([{decimal}]\d+)?|[{decimal}]\d+)([eE][-+]?\d{{1,3}})?$"


_WITH_POINT, _WITH_COMMA = _number_pattern(".", ","), _number_pattern(",", ".")


class _Cell(NamedTuple):
    """One cell that is not a bare number."""

    digits: str | None = None
    """Its number, or its limit, with only a sign and marks. None if it has none."""
    side: int = 0
    currency: str | None = None
    is_bracketed: bool = False


def _parse_cell(text: str) -> _Cell | None:
    """None if the cell cannot stand in a column of numbers."""
    if len(text) > _LONGEST_NUMBER:
        return None
    if not text or _MISSING.fullmatch(text):
        return _Cell()
    if _NOT_DETECTED.fullmatch(text):
        return _Cell(side=BELOW)
    side = 0
    if censored := _LIMIT_FIRST.fullmatch(text) or _LIMIT_LAST.fullmatch(text):
        text, side = censored["limit"], BELOW if censored["side"] in "<≤-" else ABOVE
        if _LIMIT_NAME.fullmatch(text.replace(".", "")):
            return _Cell(side=side)
    if not (parts := _FORMATTED.fullmatch(text)):
        return None
    is_negative = parts["open"] or parts["late_sign"] or parts["sign"] not in "+±"
    digits = ("-" if is_negative else "") + _GROUPING_SPACE.sub("", parts["digits"])
    return _Cell(digits, side, parts["before"] or parts["after"], bool(parts["open"]))


def is_number_or_mark(cell: str) -> bool:
    """Whether one cell could stand in a column of numbers."""
    return bool(cell) and _parse_cell(cell) is not None


def is_always_stray(text: str) -> bool:
    """Whether this cell alone shows that its column holds words or codes."""
    if (cell := _parse_cell(_tidied(text))) is None:
        return True
    return cell.digits is not None and not (re.match(_WITH_POINT, cell.digits) or re.match(_WITH_COMMA, cell.digits))


class NumberText:
    """A column's cells, sorted into numbers, marks and strays. Only unusual cells pass through Python."""

    def __init__(self, series: pd.Series) -> None:
        self._typed, self.cells = _split_typed(series)
        self.marks: Counter[str] = Counter()
        """How often each mark for missing, and each censored value, occurs."""
        self.side = np.zeros(len(series), np.int8)
        """`BELOW` or `ABOVE` where a cell gives a limit in place of a value."""
        self.digits = self.cells
        self._match_digits()
        if self.stray.any():
            self._strip_formats(self.stray)
            self._match_digits()
        only = {".": self._fits_point & ~self._fits_comma, ",": self._fits_comma & ~self._fits_point}
        self.decimal_marks = [mark for mark, rows in only.items() if rows.any()]
        """The marks that some cell needs, as `0,5` and `1.234,5` need the comma."""
        if len(self.decimal_marks) == 2 and matches(self.digits, r"[.,]\d{3}([.,]|$)").any():
            self.stray |= min(only.values(), key=np.count_nonzero)  # 1,23 beside 1,234.5 is a slip, not 1.23.

    @property
    def is_number(self) -> NDArray[np.bool_]:
        return ((self._fits_point | self._fits_comma) & (self.side == 0)) | ~np.isnan(self._typed)

    @property
    def is_ambiguous(self) -> NDArray[np.bool_]:
        """The cells, such as `1,234`, whose decimal mark the column does not settle."""
        if len(self.decimal_marks) == 1 or not self._has_mark.any():
            return np.zeros(len(self.side), bool)
        return self._fits_point & self._fits_comma & self._has_mark

    def parse(self, decimal: str | None) -> NDArray[np.float64]:
        """Each cell's value or limit. `decimal` is the mark of the ambiguous cells."""
        decimal = self.decimal_marks[0] if len(self.decimal_marks) == 1 else decimal
        by_comma = self._has_mark & self._fits_comma & ((decimal == ",") | ~self._fits_point)
        plain = pc.replace_substring(self.digits, ",", "") if self._has_mark.any() else self.digits
        if by_comma.any():
            swapped = pc.replace_substring(pc.replace_substring(self.digits, ".", ""), ",", ".")
            plain = pc.if_else(by_comma, swapped, plain)
        return np.fmax(self._typed, plain.cast(pa.float64()).to_numpy(zero_copy_only=False))

    def _match_digits(self) -> None:
        """Whole numbers, the commonest cells, are told without a pattern."""
        self._has_mark = _flags(pc.match_substring(self.digits, ".")) | _flags(pc.match_substring(self.digits, ","))
        is_code = _flags(pc.starts_with(self.digits, "0")) & _flags(pc.not_equal(self.digits, "0"))
        is_short = _flags(pc.less_equal(pc.binary_length(self.digits), _MOST_DIGITS))
        is_whole = _flags(pc.ascii_is_decimal(self.digits)) & is_short & ~is_code
        self._fits_point, self._fits_comma = is_whole.copy(), is_whole.copy()
        if (others := _flags(self.digits.is_valid()) & ~is_whole).any():
            cells = self.digits.filter(others)
            self._fits_point[others], self._fits_comma[others] = (
                matches(cells, _WITH_POINT),
                matches(cells, _WITH_COMMA),
            )
        self.stray = others & ~self._fits_point & ~self._fits_comma

    def _strip_formats(self, unusual: NDArray[np.bool_]) -> None:
        """Take signs, units and flags off these cells, and count the marks among them. Strays stay as they are."""
        distinct = self.cells.filter(unusual).dictionary_encode()
        texts, which = [_tidied(text) for text in distinct.dictionary.to_pylist()], distinct.indices.to_numpy()
        minus_last = {text for text in texts if text.endswith("-") and text[0].isdigit()}
        if len(minus_last) > 1:  # A column has one lower limit, so these are a ledger's negatives.
            texts = [f"-{text[:-1]}" if text in minus_last else text for text in texts]
        cells = [_parse_cell(text) for text in texts]
        currency = next((cell.currency for cell in cells if cell and cell.currency), None)

        def is_stray(text: str, cell: _Cell) -> bool:
            if cell.currency:
                return cell.currency != currency
            if cell.is_bracketed:  # (12) is a loss to an accountant, and an unreliable 12 to a census.
                return not currency and "." not in text
            return text in minus_last and self._has_less_than(text[:-1])

        digits, sides = [], []
        for text, cell, count in zip(texts, cells, np.bincount(which).tolist(), strict=True):
            if cell is None or is_stray(text, cell):
                cell = _Cell(text)
            elif text and (cell.digits is None or cell.side):
                self.marks[text] += count
            digits.append(cell.digits)
            sides.append(cell.side)
        self.side[unusual] = np.take(sides, which)
        self.digits = pc.replace_with_mask(self.cells, unusual, pa.array(digits, pa.large_string()).take(which))

    def _has_less_than(self, limit: str) -> bool:
        """Whether an ordinary value lies under `limit`, by whole parts. Then `3.1-` is not "3.1 or less"."""
        plain = self.cells.filter(self._fits_point | self._fits_comma)
        cells = pa.concat_arrays([pa.array([limit], pa.large_string()), plain])
        ungrouped = pc.replace_substring_regex(cells, r"[.,](\d{3})\b", r"\1")
        wholes = pc.replace_substring_regex(ungrouped, r"[.,]\d*$", "")
        sizes = pc.if_else(pc.ascii_is_decimal(wholes), wholes, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return bool((np.append(sizes, self._typed[self._typed >= 0]) < sizes[0]).any())


def _split_typed(series: pd.Series) -> tuple[NDArray[np.float64], pa.Array]:
    """The cells that already are numbers (NaN elsewhere), and the others as Arrow text (null elsewhere)."""
    typed = np.full(len(series), np.nan)
    if pd.api.types.infer_dtype(series) == "string":
        cells = pa.array(series, pa.large_string(), from_pandas=True).cast(pa.large_string())
        return typed, cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    objects = series.astype(object).to_numpy()
    is_number = np.array([isinstance(cell, int | float | Decimal | np.number | np.bool_) for cell in objects], bool)
    typed[is_number] = objects[is_number].astype(np.float64)
    texts = [None if skip else str(cell) for cell, skip in zip(objects, is_number | pd.isna(objects), strict=True)]
    return typed, pa.array(texts, pa.large_string())


def _tidied(text: str) -> str:
    return (text if text.isascii() else text.translate(_FULL_WIDTH)).strip()


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return _flags(pc.match_substring_regex(cells, pattern))


def _flags(mask: pa.Array) -> NDArray[np.bool_]:
    return mask.fill_null(False).to_numpy(zero_copy_only=False)
