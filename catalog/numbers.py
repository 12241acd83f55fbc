"""Columns as numbers: text is parsed, and publishers' codes and marks for missing values are decoded and counted."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as _compute
from numpy.typing import NDArray

from .refusal import Refusal

pc: Any = _compute  # its functions are generated at import, out of a type checker's sight

# Codes too long to be met by chance: the US Census Bureau's, nines as CBS and INSEE write them, and int32's floor.
CERTAIN_CODES = [-111_111_111 * digit for digit in range(1, 10)] + [-(2**31), 1 - 2**31]
CERTAIN_CODES += [last - 10**digits for digits in range(7, 13) for last in (1, 2, 3, 5)]
# Codes that could be real, each with how far other negative values must reach for that to be believed.
_DOUBTFUL = {last - 10**digits: 10**digits / 2 for digits in (5, 6) for last in (1, 2, 3, 4, 5, 9)}
_DOUBTFUL |= {-32768: 16384, -9999: 500, -9998: 500, -9997: 500, -9999.9: 500, -9999.99: 500}
_DOUBTFUL |= {-8888: 500, -7777: 500, -88888: 5000, -77777: 5000, -888: 10, -777: 10, -99.9: 0}
_DOUBTFUL |= {-999: 10, -999.9: 100, -999.99: 100, -99: 0}
_IN_FLOAT32 = {float(np.float32(code)): code for code in (*_DOUBTFUL, -99_999_999, *CERTAIN_CODES[:9])}
_NO_DATA = 1e30  # rasters mark gaps with the ends of the float range
_NO_SAMPLING_ERROR = ("-555555555", "*****")

_MARK = re.compile(
    r"[-–—−.…*!/?_#†‡~·•]+|:\s*[a-z@]{0,4}|[nxcs]|\((?:[a-z]|na|-)\)|\[(?:[a-z]{1,3}|-)\]|[+-]?inf(?:inity)?"
    r"|n[./]? ?[ad]\.?|k\. ?a\.|<na>|\\n|nan|null|none|missing|unknown|suppressed|no data|not (?:avail\w*|applicable)"
    r"|confidential|withheld|geheim|secret|#(?:n/a|nv|div/0!|value!|ref!|num!|null!|name\?)"
    r"|[<>≤≥]=?\s*[$€£]?-?[\d.,]+\s*%?|[$€£]?\d[\d.,]*[-+]",  # a bound is not a value
    re.IGNORECASE,
)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₱฿]|EUR|USD|GBP|CHF|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+±−–]?)\s*(?P<before>{_CURRENCY})?\s*(?P<late_sign>[-−–]?)"
    r"(?P<digits>(?:[0-9]{1,3}(?:[\s'’][0-9]{3})+(?:[.,][0-9]+)?|[.,]?[0-9][0-9.,]*)(?:[eE][-+]?[0-9]{1,3})?)"
    rf"\s*(?:[%‰]|(?P<after>{_CURRENCY}))?(?(open)\))"
    r"(?:\s+b?c?d?e?f?i?n?p?r?s?u?z?|\s*(?:[*†‡]+|\[[a-z\d ]{1,8}\]|\((?:[a-z]|r\d+)\)))?"  # Eurostat sorts its flags
)
_FULL_WIDTH = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_LONGEST_NUMBER = 64
_SAMPLE = 200


def _spelling(decimal: str, thousands: str) -> str:
    """Numbers with these marks. A leading zero, or more digits than a float holds, makes a code instead."""
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if thousands == "," else ""
    whole = rf"0|[1-9]\d{{0,15}}|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+{lakhs}"
    return rf"^-?(({whole})([{decimal}]\d+)?|[{decimal}]\d+)([eE][-+]?\d{{1,3}})?$"


_WITH_POINT, _WITH_COMMA = _spelling(".", ","), _spelling(",", ".")


@dataclass(frozen=True)
class Numbers:
    """A column's values, with NaN for missing, and how often each code or mark was turned into missing."""

    values: NDArray[np.float64]
    decoded: dict[str, int] = field(default_factory=dict)


def numbers(series: pd.Series, decimal: str | None = None, *, margin: bool = False) -> Numbers | None:
    """The column as numbers, or None if it holds names, dates or codes.

    `decimal` settles text such as `1,234` where the column itself does not; without it that is refused.
    In a `margin` of error, the ACS marks for "no sampling error" are 0.

    >>> numbers(pd.Series(["1,204.5", "(X)", "-666666666"]))
    Numbers(values=array([1204.5,    nan,    nan]), decoded={'(X)': 1, '-666666666': 1})
    """
    if decimal not in (None, ".", ","):
        raise Refusal("bad-decimal", f"`{decimal}` is not a decimal mark.", ["Use --decimal . or --decimal ,"])
    if series.dtype.kind in "biuf":
        values = series.to_numpy(np.float64, copy=True, na_value=np.nan)
        return Numbers(values, _decode(values, margin, single=getattr(series.dtype, "itemsize", 8) == 4))
    text = _numeric_text(series)
    if text is None:
        return None
    values = text.values(decimal, margin)
    marks = {mark: count for mark, count in text.marks.items() if not (margin and mark in _NO_SAMPLING_ERROR)}
    return Numbers(values, dict(Counter(marks) + Counter(_decode(values, margin, single=False))))


def decimal_mark(table: pd.DataFrame) -> str | None:
    """The decimal mark that the table's numbers in text agree on, so that one column settles another."""
    texts = (_numeric_text(column) for _, column in table.items() if column.dtype.kind not in "biuf")
    shown = {mark for text in texts if text for mark in text.shown}
    return shown.pop() if len(shown) == 1 else None


def not_numeric(series: pd.Series) -> Refusal:
    """Why `numbers` gave None, for a user who asked for this column as a number."""
    text, name = _Text(series), f"`{series.name}`"
    strays = np.flatnonzero(text.stray)
    if not len(strays):
        return Refusal("not-numeric", f"{name} holds no numbers.", ["Ask for another column."])
    where = f"row {strays[0] + 1} holds `{str(series.iloc[strays[0]])[:60]}`"
    if re.fullmatch(r"0\d+|\d{17,}", str(series.iloc[strays[0]]).strip()):
        fixes = ["If they are amounts, save them as plain numbers, without leading zeros."]
        return Refusal("not-numeric", f"{name} holds codes, not amounts: {where}.", fixes)
    if len(strays) > text.readable.sum():
        return Refusal("not-numeric", f"{name} does not hold numbers: {where}.", ["Ask for another column."])
    others = f" ({len(strays):,} such rows)" if len(strays) > 1 else ""
    fixes = ["Write it as the other numbers are written, or empty the cell if the value is missing."]
    return Refusal("stray-text", f"{name} is mostly numbers, but {where}{others}.", fixes)


def is_number_or_mark(cell: str) -> bool:
    """Whether one cell could stand in a column of numbers."""
    return len(cell) <= _LONGEST_NUMBER and bool(_DRESSED.fullmatch(cell) or _MARK.fullmatch(cell))


def _decode(values: NDArray[np.float64], margin: bool, single: bool) -> dict[str, int]:
    """Turn numeric codes into NaN, in place. A clean column costs two passes."""
    if np.fmin.reduce(values, initial=0) > -99 and np.fmax.reduce(values, initial=0) < _NO_DATA:
        return {}
    suspects = values[(values <= -99) | (values >= _NO_DATA)]
    suspects = suspects[np.isin(suspects, [*CERTAIN_CODES, *_DOUBTFUL, *_IN_FLOAT32]) | (np.abs(suspects) >= _NO_DATA)]
    found, counts = np.unique(suspects, return_counts=True)
    if not len(found):
        return {}
    negatives = values[(values < 0) & ~np.isin(values, found)]
    decoded = {}
    for value, count in zip(found.tolist(), counts.tolist(), strict=True):
        code: Any = _IN_FLOAT32.get(value, value)
        rounded = value in (-1e8, -1e9)  # all that float32 keeps of eight or nine nines, but also a likely amount
        if (code in _DOUBTFUL or rounded) and _is_real(value, count, negatives, _DOUBTFUL.get(code, 1e6)):
            continue
        if count == 1 and ((rounded and not single) or (code == -99 and len(values) < 30)):
            continue
        mark = f"{code:.15g}"
        zero = margin and mark in _NO_SAMPLING_ERROR
        values[values == value] = 0 if zero else np.nan
        if not zero:
            decoded[mark] = decoded.get(mark, 0) + count
    return decoded


def _is_real(value: float, count: int, negatives: NDArray[np.float64], reach: float) -> bool:
    """A value is believed among other negatives of its size, unless it recurs as no neighbour of it does."""
    spike = count >= 3 and count > np.count_nonzero(np.abs(negatives / value - 1) < 0.03)
    return bool((negatives <= -reach).any()) and not spike


def _numeric_text(series: pd.Series) -> _Text | None:
    if series.dtype.kind in "mMc" or series.dtype.name == "geometry":
        return None
    if len(series) > 10 * _SAMPLE and _Text(series.iloc[:_SAMPLE], whole=False).stray.any():
        return None
    text = _Text(series)
    only_letters = not text.readable.any() and any(len(mark) == 1 and mark.isalpha() for mark in text.marks)
    return None if text.stray.any() or only_letters else text


class _Text:
    """A column's cells, sorted into numbers, marks and strays. Only unusual cells pass through Python."""

    def __init__(self, series: pd.Series, whole: bool = True) -> None:
        self.series = series
        self.typed, self.cells = _split_typed(series)
        self.marks: Counter[str] = Counter()
        self.stray = np.zeros(len(series), bool)
        self.bare = self.cells
        self.point = _matches(self.bare, _WITH_POINT)
        self.comma = self.point & ~_matches(self.bare, "[.,]")
        filled = self.cells.is_valid().to_numpy(zero_copy_only=False)
        if (filled & ~self.comma).any():
            self.comma = _matches(self.bare, _WITH_COMMA)
        if (unusual := filled & ~self.point & ~self.comma).any():
            self._undress(unusual, whole)
        self.readable = self.point | self.comma | ~np.isnan(self.typed)
        only = {".": self.point & ~self.comma, ",": self.comma & ~self.point}
        self.shown = [mark for mark, rows in only.items() if rows.any()]
        if len(self.shown) == 2 and _matches(self.bare, r"[.,]\d{3}([.,]|$)").any():
            self.stray |= min(only.values(), key=np.count_nonzero)  # 1,23 beside 1,234.5 is a slip, not 1.23

    def _undress(self, unusual: NDArray[np.bool_], whole: bool) -> None:
        """Take signs, units and flags off the cells that are not bare numbers, and count the marks among them."""
        encoded = self.cells.filter(unusual).dictionary_encode()
        texts, which = [_tidied(text) for text in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()
        minus_last = {text for text in texts if text.endswith("-") and text[0].isdigit()}
        if len(minus_last) > 1:  # a column has one lower bound, so these are a ledger's negatives
            texts = [f"-{text[:-1]}" if text in minus_last else text for text in texts]
        unsure = {text for text in minus_last if whole and len(minus_last) == 1 and self._has_less_than(text[:-1])}
        bare: list[str | None] = []
        currencies, bracketed = [], np.zeros(len(texts), bool)
        for position, (text, count) in enumerate(zip(texts, np.bincount(which).tolist(), strict=True)):
            short = len(text) <= _LONGEST_NUMBER
            if not text or (short and _MARK.fullmatch(text) and text not in unsure):
                self.marks[text] += count
                bare.append(None)
            elif short and (parts := _DRESSED.fullmatch(text)):
                currency = parts["before"] or parts["after"]
                currencies = currencies or ([currency] if currency else [])
                bracketed[position] = bool(parts["open"]) and not currency and "." not in text
                sign = "-" if parts["open"] or parts["late_sign"] or parts["sign"] not in "+±" else ""
                bare.append(sign + re.sub(r"[\s'’]", "", parts["digits"]) if currency in (None, *currencies) else text)
            else:
                bare.append(text)
        del self.marks[""]
        for position in np.flatnonzero(bracketed) if whole and not currencies else ():
            bare[position] = texts[position]  # (12) is a loss to an accountant, an unreliable 12 to a census
        self.bare = pc.replace_with_mask(self.cells, pa.array(unusual), pa.array(bare, pa.large_string()).take(which))
        self.point, self.comma = _matches(self.bare, _WITH_POINT), _matches(self.bare, _WITH_COMMA)
        self.stray = self.bare.is_valid().to_numpy(zero_copy_only=False) & ~self.point & ~self.comma

    def _has_less_than(self, bound: str) -> bool:
        """Whether an ordinary value lies under `bound`. Then `3.1-` is not "3.1 or less"."""
        cells = pa.concat_arrays([pa.array([bound], pa.large_string()), self.cells.filter(self.point | self.comma)])
        wholes = pc.replace_substring_regex(pc.replace_substring_regex(cells, r"[.,](\d{3})\b", r"\1"), r"[.,]\d*$", "")
        sizes = pc.if_else(pc.ascii_is_decimal(wholes), wholes, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return bool((np.append(sizes, self.typed[self.typed >= 0]) < sizes[0]).any())

    def values(self, decimal: str | None, margin: bool) -> NDArray[np.float64]:
        decimal = self.shown[0] if len(self.shown) == 1 else decimal
        if decimal is None and (unsure := self.point & self.comma & _matches(self.bare, "[.,]")).any():
            raise self._ambiguous(int(unsure.argmax()))
        by_comma = self.comma if decimal == "," else self.comma & ~self.point
        plain = pc.replace_substring(self.bare, ",", "")
        if by_comma.any():
            swapped = pc.replace_substring(pc.replace_substring(self.bare, ".", ""), ",", ".")
            plain = pc.if_else(by_comma, swapped, plain)
        values = np.fmax(self.typed, plain.cast(pa.float64()).to_numpy(zero_copy_only=False))
        if margin:
            values[_matches(self.cells, r"^\s*\*{5}\s*$")] = 0
        return values

    def _ambiguous(self, row: int) -> Refusal:
        bare = self.bare[row].as_py()
        small, large = bare.replace(",", "."), re.sub("[.,]", "", bare)
        by_point, by_comma = (large, small) if "," in bare else (small, large)
        cause = (
            f"`{self.series.name}` holds `{self.series.iloc[row]}` in row {row + 1}, which may be {large} or {small}."
        )
        fixes = [f"Add --decimal . to read it as {by_point}", f"Add --decimal , to read it as {by_comma}"]
        return Refusal("ambiguous-number", cause, fixes)


def _split_typed(series: pd.Series) -> tuple[NDArray[np.float64], Any]:
    """The cells that already are numbers (NaN elsewhere), and the others as Arrow text (null elsewhere)."""
    typed = np.full(len(series), np.nan)
    if pd.api.types.infer_dtype(series) == "string":
        cells = pa.array(series, pa.large_string(), from_pandas=True)
        return typed, cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    objects = series.astype(object).to_numpy()
    is_number = np.array([isinstance(cell, int | float | Decimal | np.number | np.bool_) for cell in objects], bool)
    typed[is_number] = objects[is_number].astype(np.float64)
    texts = [None if skip else str(cell) for cell, skip in zip(objects, is_number | pd.isna(objects), strict=True)]
    return typed, pa.array(texts, pa.large_string())


def _tidied(text: str) -> str:
    return (text if text.isascii() else text.translate(_FULL_WIDTH)).strip()


def _matches(cells: Any, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)
