"""A data set: named columns with their labels, lined up with the regions they describe."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ..files import Join
from ..labelling.saved_labels import SavedLabels
from ..labels import Kind, Label
from ..refusal import Refusal
from ..values.numbers import Numbers
from .exploded import Repeats, repeats_in
from .layers import Layer
from .points import PointTable

Host = Callable[[Layer], tuple[Layer, Join | None]]


class Dataset:
    """The attributes of a layer or of a table. A table asks `host` for its regions when they are first needed."""

    def __init__(self, rows: Layer, host: Host, model: Path | None = None) -> None:
        self.name, self.rows = rows.name, rows
        self.declared: dict[str, Label] = {}
        self.pinned: set[str] = set()
        """Declared columns to which nothing is added by inference, not even a base."""
        self._host, self._model = host, model
        self._follows = False

    @property
    def columns(self) -> list[str]:
        return self.rows.columns

    def follow(self, host: Host) -> None:
        """Take the regions from a crosswalk, whatever geometry the rows have."""
        self._host, self._follows = host, True

    @cached_property
    def _joined(self) -> tuple[Layer, Join | None]:
        return (self.rows, None) if self._has_shapes and not self._follows else self._host(self.rows)

    @property
    def _has_shapes(self) -> bool:
        return self.rows.has_geometry and not isinstance(self.rows, PointTable)

    @property
    def layer(self) -> Layer:
        """The regions that the rows describe."""
        return self._joined[0]

    @property
    def join(self) -> Join | None:
        return self._joined[1]

    def numbers(self, name: str, *, margin: bool = False) -> Numbers:
        """A column in the file's own row order, with publishers' codes decoded. Some mean 0 in a `margin`."""
        return self.rows.numbers(name, margin=margin)

    def values(self, name: str, *, margin: bool = False) -> np.ndarray:
        """A column as numbers, one for each region, with NaN for missing."""
        return self.by_region(self.numbers(name, margin=margin).values)

    def by_region(self, values: np.ndarray) -> np.ndarray:
        """Numbers in the file's own row order, lined up with the regions. One that has no row gets NaN."""
        return values if self.join is None else np.append(values, np.nan)[self.join.rows]

    def classes(self, name: str) -> np.ndarray:
        """A column as it stands, one object for each region, with None for missing."""
        column = self.rows.column(name)
        missing = column.isna().to_numpy()
        if pd.api.types.is_numeric_dtype(column):
            missing = np.isnan(self.numbers(name).values)
        values = column.to_numpy(dtype=object, copy=True)
        values[missing] = None
        return values if self.join is None else np.append(values, np.array([None]))[self.join.rows]

    @cached_property
    def repeats(self) -> list[Repeats]:
        return list(repeats_in(self.rows))

    @cached_property
    def saved(self) -> SavedLabels:
        return SavedLabels(self.rows)

    def stated(self, name: str) -> Label | None:
        """The label that a declaration, a sidecar file or an earlier run gave this column."""
        return self.declared.get(name) or self.saved.label(name)

    @cached_property
    def margins(self) -> list[Label]:
        """The columns that are stated to be margins of error."""
        names = dict.fromkeys([*self.declared, *self.saved.margins])
        return [label for name in names if (label := self.stated(name)) and label.margin_of]

    @cached_property
    def names_margins(self) -> bool:
        words = ("moe", "margin")
        return any(word in name.lower() and name not in self.declared for name in self.columns for word in words)

    def label(self, name: str) -> Label:
        stated = self.stated(name)
        lacks_base = stated and stated.kind is Kind.INTENSIVE and stated.per is None and name not in self.pinned
        return stated if stated and not lacks_base else self.inferred[name]

    @cached_property
    def inferred(self) -> dict[str, Label]:
        """Every column's label as its name and values suggest."""
        from ..labelling.labeller import label_columns

        stated = {name: label for name in self.columns if (label := self.stated(name))}
        descriptions = self.rows.file.descriptions if self.rows.file else {}
        area, in_km2 = self._row_areas()
        table = self.decoded(self.columns)
        if area is not None and self.join is not None:  # Rows that match no region are often totals.
            matched = np.flatnonzero(~np.isnan(area))
            table, area = table.iloc[matched].reset_index(drop=True), area[matched]
        return label_columns(
            table, area, area_is_km2=in_km2, descriptions=descriptions, declared=stated, model=self._model
        )

    def decoded(self, names: Iterable[str]) -> pd.DataFrame:
        """The file's rows, with whatever reads as numbers turned into floats."""
        columns: dict[str, object] = {}
        for name, column in self.rows.table(names).items():
            try:
                columns[str(name)] = column if column.dtype == bool else self.numbers(str(name)).values
            except Refusal:
                columns[str(name)] = column
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.rows)), copy=False)

    def _row_areas(self) -> tuple[np.ndarray | None, bool]:
        try:
            layer = self.rows if self._has_shapes else self.layer
        except Refusal:  # A table with no boundaries beside it is labelled by its names and values alone.
            return None, False
        if not (layer.is_regions and (layer.has_geometry or layer.is_measurable)):
            return None, False
        area = layer.extent
        if layer is not self.rows and self.join is not None:
            area, matched = np.full(len(self.rows), np.nan), self.join.rows >= 0
            area[self.join.rows[matched]] = layer.extent[matched]
        return area, layer.is_measurable
