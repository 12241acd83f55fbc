"""A layer's attribute table: columns read from a file or a frame as they are needed, and as numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from ..files import DataFile
from ..files.keys import Key, sample_rows
from ..refusal import Refusal, listed
from ..values.numbers import Censored, Numbers, censored, decimal_mark, may_group_with_points, not_numeric, numbers

_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_NAMING_WORDS = [
    re.compile(words) for words in (r".*(name|naam)|namelsad|nom|nombre|nome|nm", r".*(code|fips)|(geo)?id|cd|key")
]
_MOSTLY = 0.9
_ROWS_NAMED = 6


class AttributeTable:
    """One file's or frame's rows. Nothing here modifies the input."""

    def __init__(self, name: str, origin: DataFile | pd.DataFrame) -> None:
        self.name, self.origin = name, origin
        self.stated_decimal: str | None = None
        """The decimal mark that the user gave for this very table."""
        self._loaded: dict[str, pd.Series] = {}
        self._parsed: dict[tuple[str, bool], Numbers] = {}

    def __len__(self) -> int:
        return len(self.origin) if isinstance(self.origin, pd.DataFrame) else self.origin.rows

    @property
    def file(self) -> DataFile | None:
        return None if isinstance(self.origin, pd.DataFrame) else self.origin

    @cached_property
    def columns(self) -> list[str]:
        if not isinstance(self.origin, pd.DataFrame):
            return list(self.origin.columns)
        return [str(name) for name, dtype in self.origin.dtypes.items() if dtype.name != "geometry"]

    def load(self, names: Iterable[str]) -> None:
        """Read these columns in one pass."""
        if not (wanted := [name for name in dict.fromkeys(names) if name not in self._loaded]):
            return
        if isinstance(self.origin, pd.DataFrame):
            own = [str(name) for name in self.origin.columns]
            if twice := [name for name in wanted if own.count(name) > 1]:
                raise Refusal("repeated-column", f"{self.name} has several columns named {twice[0]}.", ["Rename one."])
            frame = pd.DataFrame(self.origin).iloc[:, [own.index(name) for name in wanted]]
        else:
            frame = self.origin.read(wanted, geometry=False)
        columns = (column for _, column in frame.reset_index(drop=True).items())
        self._loaded.update(zip(wanted, columns, strict=True))

    def column(self, name: str) -> pd.Series:
        self.load([name])
        return self._loaded[name]

    def table(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        names = self.columns if names is None else list(names)
        self.load(names)
        return pd.DataFrame({name: self._loaded[name] for name in names}, index=pd.RangeIndex(len(self)), copy=False)

    def read_all(self) -> pd.DataFrame:
        """A copy of the origin, with its index and any geometry."""
        return self.origin.copy() if isinstance(self.origin, pd.DataFrame) else self.origin.read()

    def numbers(self, name: str, *, margin: bool = False) -> Numbers:
        """A column in the file's own row order, with publishers' codes decoded. Some mean 0 in a `margin`."""
        if (name, margin) not in self._parsed:
            column = self.column(name)
            if (parsed := numbers(column, self._decimal, table=self.name, margin=margin)) is None:
                raise not_numeric(column)
            self._parsed[name, margin] = parsed
        return self._parsed[name, margin]

    def censored(self, name: str) -> Censored | None:
        """A column's cells such as `<0.5`, which are missing among its `numbers`."""
        return censored(self.column(name), self._decimal, table=self.name)

    @property
    def is_comma_separated(self) -> bool:
        return self.file is not None and self.file.separator == ","

    @cached_property
    def default_decimal(self) -> str | None:
        """The decimal mark where no cell shows one. Commas between cells imply a point, unless a column casts doubt."""
        implies_point = self.is_comma_separated and not any(map(may_group_with_points, map(self.column, self.columns)))
        return "." if implies_point else None

    @cached_property
    def _decimal_in_cells(self) -> str | None:
        return decimal_mark(self.table())

    def _decimal(self) -> str | None:
        return self.stated_decimal or self._decimal_in_cells or self.default_decimal

    @cached_property
    def identifiers(self) -> list[str]:
        """The columns that are called names, those called codes, and any text among the first three."""
        words = {name: [word.lower() for word in _WORD.findall(name)] for name in self.columns}
        called = [name for kind in _NAMING_WORDS for name in self.columns if any(map(kind.fullmatch, words[name]))]
        self.load([*called, *self.columns[:3]])
        return list(dict.fromkeys([*called, *filter(self._is_text, self.columns[:3])]))

    def _is_text(self, name: str) -> bool:
        return pd.api.types.infer_dtype(self.column(name)) in ("string", "categorical")

    @cached_property
    def naming_column(self) -> str | None:
        """The column by which a person would know a row: if possible, text that tells every row apart."""

        def distinct(name: str) -> int:
            return self.column(name).nunique() if self._is_text(name) or self.column(name).dtype != object else 0

        unique = (name for name in self.identifiers if self._is_text(name) and distinct(name) == len(self))
        nearly = (name for name in self.identifiers if distinct(name) >= _MOSTLY * len(self))
        return next(chain(unique, nearly, self.identifiers), None)

    def name_rows(self, rows: Iterable[int] | np.ndarray) -> str:
        """Rows as a person would find them: by a name or code where there is one, and by number from 1."""
        naming, rows = self.naming_column, list(rows)
        shown = [
            f"{self.column(naming).iloc[row]} (row {row + 1})" if naming else f"row {row + 1}"
            for row in rows[:_ROWS_NAMED]
        ]
        return listed([*shown, *rows[_ROWS_NAMED:]], _ROWS_NAMED)

    @cached_property
    def key(self) -> pd.Series | None:
        """A column, or a frame's named index, that tells every row apart. Codes go before names."""
        sample = sample_rows(len(self), 500, seed=0)
        keys = (Key(column, sample) for column in self._possible_keys())
        usable = (key for key in keys if (key.is_code or key.is_words) and key.is_unique)
        best = min(usable, key=lambda key: (not key.is_code, key.counts_rows), default=None)
        return None if best is None else best.series

    def _possible_keys(self) -> Iterator[pd.Series]:
        if isinstance(self.origin, pd.DataFrame) and self.origin.index.name is not None:
            yield self.origin.index.to_series().reset_index(drop=True)
        yield from (column for _, column in self.table().items() if column.dtype.kind in "iufOU")
