"""Regions stored as one row for each part, with the whole region's amounts copied onto every one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..refusal import Refusal
from .grids import RasterLayer
from .layers import Layer

_OF_THE_PART = re.compile(
    r"area|leng|perim|km2|sq_?(km|mi)|hectare|acres|part|^(level_\d|index|(ogc_)?fid|object_?id.*|[og]?id)$",
    re.IGNORECASE,
)
_LEAST_SINGLE = 1 / 3
_LEAST_COPIED = 0.9
_MOST_CHANCE = 0.05
_FEWEST_CELLS = 10


class Repeats(NamedTuple):
    """An identifier that tells most regions apart, but not all. `ids` numbers its values."""

    name: str
    ids: np.ndarray
    firsts: np.ndarray
    """The first row of each value."""
    later: np.ndarray
    """The other rows that have a value."""


def repeats_in(layer: Layer) -> Iterator[Repeats]:
    for name in layer.identifiers if layer.has_geometry and not isinstance(layer, RasterLayer) else ():
        ids = _numbered(layer.column(name))
        rows = np.flatnonzero(ids >= 0)
        sizes = np.bincount(ids[rows])
        if max(2, _LEAST_SINGLE * len(sizes)) <= (sizes == 1).sum() < len(sizes) and layer.is_regions:
            is_later = pd.Series(ids[rows]).duplicated().to_numpy()
            yield Repeats(name, ids, rows[~is_later], rows[is_later])


def refuse_if_exploded(layer: Layer, repeats: Iterable[Repeats], amount: str) -> None:
    """Refuse an amount that would count once for each part of its region."""
    for each in repeats:
        if each.name != amount and len(copies := _copies(layer, each, layer.numbers(amount).values)):
            rows = layer.name_rows(np.flatnonzero(each.ids == each.ids[copies[0]]))
            cause = (
                f"In {layer.name}, {rows} have the same `{each.name}` and the same values, "
                f"as the parts of one region do. Its {amount} would count once for each."
            )
            fixes = [
                f"Dissolve the parts into one row. In geopandas: layer.dissolve({each.name!r}, as_index=False)",
                "If each row holds an amount of its own: --overlap add",
            ]
            raise Refusal("repeated-regions", cause, fixes)


def _copies(layer: Layer, repeats: Repeats, values: np.ndarray) -> np.ndarray:
    """The rows that are further parts of an earlier row's region, if the layer shows that some are."""
    none, holds_some = np.empty(0, int), np.abs(values) > 0
    later = repeats.later[holds_some[repeats.later]]
    first = repeats.firsts[repeats.ids[later]]
    same = values[later] == values[first]
    if not same.any() or same.mean() < _LEAST_COPIED:
        return none
    attributes = layer.table().drop(columns=[name for name in layer.columns if _is_of_the_part(layer, name)])
    for _, column in attributes.items():
        cells = _numbered(column.iloc[np.r_[later, first]])
        same &= cells[: len(later)] == cells[len(later) :]
    figures = attributes.drop(columns=layer.identifiers, errors="ignore").select_dtypes("number").assign(_=values)
    regions = figures.iloc[repeats.firsts[holds_some[repeats.firsts]]]
    if same.mean() < _LEAST_COPIED or _chance_of_equal(regions) > _MOST_CHANCE or _is_grid(layer):
        return none
    bounds = layer.polygons.bounds  # A row that repeats its shape too is an overlap, and is refused as one.
    return later[same & (bounds[later] != bounds[first]).any(axis=1) & layer.has_area[later]]


def _is_of_the_part(layer: Layer, name: str) -> bool:
    """A row number or a size, which a program may have given each part after splitting."""
    return bool(_OF_THE_PART.search(name)) and layer.column(name).dtype.kind in "iuf"


def _numbered(column: pd.Series) -> np.ndarray:
    """Equal cells get one number, and empty ones −1. Lists are compared as text."""
    return pd.factorize(column.map(str, na_action="ignore") if column.dtype == object else column)[0]


def _chance_of_equal(figures: pd.DataFrame) -> float:
    """That two regions have the same figures, as when every building counts 1."""
    counts = figures.value_counts(dropna=False).to_numpy(float)
    return float((counts * (counts - 1)).sum() / max(1, counts.sum() * (counts.sum() - 1)))


def _is_grid(layer: Layer) -> bool:
    """Cells of one size, which may well share a zone's code and an even part of its amount."""
    areas = layer.polygons.areas
    return len(areas) >= _FEWEST_CELLS and bool(np.isclose(areas, np.median(areas), rtol=0.02, atol=0).mean() > 0.75)
