"""The tables that the SQL reads, one for each layer, and the script that fills them from the user's files.

What only Tensity's readers can make out, such as numbers written as text, is loaded as an extra column.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
import shapely

from ....catalog.data.datasets import Dataset
from ....catalog.data.layers import Layer
from ....catalog.quantities import Column, Count
from ..naming import Names
from .script import Script, identifier, text

_ROWS_AT_ONCE = 1000
_TYPES = {"b": "boolean", "i": "bigint", "u": "numeric", "f": "float8"}


def srid(layer: Layer) -> int:
    return (layer.crs and layer.crs.to_epsg()) or 0


class Table:
    """Rows are told apart by `fid`. Of a source's columns, only those that the SQL names are loaded."""

    def __init__(self, layer: Layer, answers: list[str]) -> None:
        self.layer, self.name = layer, identifier(layer.name)
        self._names = Names([*layer.columns, *answers])
        self._columns: dict[str, pd.Series] = {}
        self._shapes: dict[str, np.ndarray] = {}
        self.id = self.extra("fid", pd.Series(np.arange(1, len(layer) + 1)))
        self._geometry: str | None = None

    @property
    def geometry(self) -> str:
        if self._geometry is None:
            self._geometry = self.shapes("geom", shapely.set_srid(self.layer.geometry.to_numpy(), srid(self.layer)))
        return self._geometry

    def column(self, name: str) -> str:
        self._columns[identifier(name)] = self.layer.column(name)
        return identifier(name)

    def extra(self, wish: str, values: pd.Series) -> str:
        self._columns[name := identifier(self._names.new(wish))] = values
        return name

    def shapes(self, wish: str, shapes: np.ndarray) -> str:
        self._shapes[name := identifier(self._names.new(wish))] = shapes
        return name

    def loading(self) -> Iterator[str]:
        fields = [f"{name} {_type(values)}" for name, values in self._columns.items()]
        fields += [f"{name} geometry" for name in self._shapes]
        yield f"\nCREATE TABLE {self.name} ({', '.join(fields)}, PRIMARY KEY ({self.id}));\n"
        wkb = [pd.Series(shapely.to_wkb(each, hex=True, include_srid=True)) for each in self._shapes.values()]
        rows = (f"({', '.join(row)})" for row in zip(*map(_constants, [*self._columns.values(), *wkb]), strict=True))
        while batch := ",\n".join(islice(rows, _ROWS_AT_ONCE)):
            yield f"INSERT INTO {self.name} VALUES\n{batch};\n"
        yield f"ANALYZE {self.name};\n"


def _type(values: pd.Series) -> str:
    if values.dtype.kind == "M":
        return "timestamptz" if values.dt.tz else "timestamp"
    return _TYPES.get(values.dtype.kind, "text")


def _constants(values: pd.Series) -> Iterator[str]:
    cells = values.astype("Float64") if values.dtype.kind == "f" else values
    return ("NULL" if blank else text(str(cell)) for cell, blank in zip(cells, values.isna(), strict=True))


class Tables:
    def __init__(self, script: Script, answers: list[str]) -> None:
        self.script, self._answers = script, answers
        self.all: dict[Layer, Table] = {}
        self._read: dict[Column, str] = {}

    def __getitem__(self, layer: Layer) -> Table:
        if layer not in self.all:
            self.all[layer] = Table(layer, self._answers)
        return self.all[layer]

    def values(self, column: Column, dataset: Dataset, *, numeric: bool) -> str:
        """(id, value) for each region of the column's layer, with NULL for missing."""
        if column not in self._read:
            regions, rows = self[dataset.layer], self[dataset.rows]
            query = f"SELECT {regions.id} AS id, 1::float8 AS value FROM {regions.name}"
            if not isinstance(column, Count):
                query = f"SELECT {rows.id} AS id, {self._cell(dataset, column.name, numeric)} AS value FROM {rows.name}"
                if join := dataset.join:
                    link = self.link(dataset.layer, join.layer_key, dataset.rows, join.table_key, join.rows)
                    query = f"SELECT link.id, value FROM {link} link\nLEFT JOIN ({query}) own ON own.id = link.parent"
            note = f"{column}, with publishers' codes for missing values as NULL."
            self._read[column] = self.script.add(f"values of {column.name or 'count'}", note, query)
        return self._read[column]

    def _cell(self, dataset: Dataset, name: str, numeric: bool) -> str:
        table, given = self[dataset.rows], dataset.rows.column(name)
        if given.dtype.kind not in _TYPES:
            return (
                table.extra(f"{name} number", pd.Series(dataset.numbers(name).values))
                if numeric
                else table.column(name)
            )
        raw, cell = given.to_numpy(float, na_value=np.nan), table.column(name)
        codes = np.unique(raw[np.isnan(dataset.numbers(name).values) & np.isfinite(raw)])
        value = f"{cell}::int::float8" if given.dtype.kind == "b" else f"{cell}::float8"
        found = "{" + ", ".join(repr(code) for code in codes.tolist()) + "}"
        return f"CASE WHEN pg_temp.is_value({value}, '{found}') THEN {value if numeric else cell} END"

    def link(self, own: Layer, key: str | None, other: Layer, other_key: str | None, parents: np.ndarray) -> str:
        """(id, parent): the row of `other` for each row of `own`. `parents` has it from 0, or −1 for none."""
        mine, theirs = self[own], self[other]
        if key is None and len(other) == 1 and not parents.any():
            condition = "true"
        elif (
            key in own.columns and other_key in other.columns and (forms := _forms(own, key, other, other_key, parents))
        ):
            condition = (
                f"{forms[0].format(f'own.{mine.column(key)}')} = {forms[1].format(f'other.{theirs.column(other_key)}')}"
            )
        else:
            rows = pd.Series(parents + 1, dtype="Int64").where(parents >= 0)
            condition = f"own.{mine.extra(f'{other.name} fid', rows)} = other.{theirs.id}"
        query = f"""
            SELECT own.{mine.id} AS id, other.{theirs.id} AS parent
            FROM {mine.name} own LEFT JOIN {theirs.name} other ON {condition}"""
        name = self.script.add(f"{own.name} to {other.name}", f"Rows of {own.name} matched to {other.name}.", query)
        self.script.require(f"SELECT count(*) = count(DISTINCT id) FROM {name}", f"A key of {other.name} is repeated.")
        return name


def _forms(own: Layer, key: str, other: Layer, other_key: str, parents: np.ndarray) -> tuple[str, str] | None:
    """How to spell two keys in SQL so that they match as they did in the plan, if some plain way does."""
    mine, theirs = _as_text(own.column(key)), _as_text(other.column(other_key))
    if mine is None or theirs is None or theirs.isna().all():
        return None
    plain, length = "btrim({}::text)", int(theirs.str.len().max())
    bare = f"ltrim({plain}, '0')"
    tries = {
        (plain, plain): (mine, theirs),
        (bare, bare): (mine.str.lstrip("0"), theirs.str.lstrip("0")),
        (f"left({plain}, {length})", plain): (mine.str[:length], theirs),
    }
    for forms, (left, right) in tries.items():
        rows = pd.Series(np.arange(len(right)), index=right).loc[right.notna().to_numpy()]
        if rows.index.is_unique and np.array_equal(rows.reindex(left, fill_value=-1), parents):
            return forms
    return None


def _as_text(column: pd.Series) -> pd.Series | None:
    """What `btrim(column::text)` gives."""
    if column.dtype.kind == "f" and ((column.dropna() % 1 == 0) & (column.dropna().abs() < 1e15)).all():
        column = column.astype("Int64")
    return column.astype("string").str.strip(" ") if column.dtype.kind in "iuOU" else None
