"""Regions stored as one row for each part, with the whole region's amounts copied onto every one."""

from __future__ import annotations

import re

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


def refuse_if_exploded(layer: Layer, amount: str) -> None:
    """Refuse an amount that would count once for each part of its region."""
    if isinstance(layer, RasterLayer) or not layer.has_geometry or not layer.is_regions:
        return
    values = layer.numbers(amount).values
    if pd.Series(values[np.abs(values) > 0]).is_unique:
        return
    for name in layer.identifiers:
        if name != amount and len(rows := _copies(layer, name, values)):
            cause = (
                f"In {layer.name}, {layer.name_rows(rows)} have the same `{name}` and the same values, "
                f"as the parts of one region do. Its {amount} would count once for each."
            )
            fixes = [
                f"Dissolve the parts into one row. In geopandas: layer.dissolve({name!r}, as_index=False)",
                "If each row holds an amount of its own: --overlap add",
            ]
            raise Refusal("repeated-regions", cause, fixes)


def _copies(layer: Layer, identifier: str, values: np.ndarray) -> np.ndarray:
    """The rows of the first region that is stored in parts, if the layer shows that some are."""
    none = np.empty(0, int)
    ids = _numbered(layer.column(identifier))
    sizes = np.bincount(ids[ids >= 0])
    if (sizes == 1).all() or (sizes == 1).sum() < max(2, _LEAST_SINGLE * len(sizes)):
        return none
    rows = np.flatnonzero(ids >= 0)
    firsts = rows[np.unique(ids[rows], return_index=True)[1]]
    later = np.setdiff1d(rows, firsts)
    later = later[np.abs(values[later]) > 0]
    first = firsts[ids[later]]
    same = values[later] == values[first]
    if not same.any() or same.mean() < _LEAST_COPIED or _chance_of_equal(values[firsts]) > _MOST_CHANCE:
        return none
    for _, column in layer.table(name for name in layer.columns if not _is_of_the_part(layer, name)).items():
        cells = _numbered(column.iloc[np.r_[later, first]])
        same &= cells[: len(later)] == cells[len(later) :]
    if same.mean() < _LEAST_COPIED or _is_grid(layer):
        return none
    bounds = layer.polygons.bounds  # A row that repeats its shape too is an overlap, and is refused as one.
    same &= (bounds[later] != bounds[first]).any(axis=1) & layer.has_area[later]
    return np.flatnonzero(ids == ids[later[same][0]]) if same.any() else none


def _is_of_the_part(layer: Layer, name: str) -> bool:
    """A row number or a size, which a program may have given each part after splitting."""
    return bool(_OF_THE_PART.search(name)) and layer.column(name).dtype.kind in "iuf"


def _numbered(column: pd.Series) -> np.ndarray:
    """Equal cells get one number, and empty ones −1. Lists are compared as text."""
    return pd.factorize(column.map(str, na_action="ignore") if column.dtype == object else column)[0]


def _chance_of_equal(values: np.ndarray) -> float:
    """That two regions have one amount, as when every building counts 1."""
    counts = np.unique(values[np.abs(values) > 0], return_counts=True)[1].astype(float)
    return float((counts * (counts - 1)).sum() / max(1, counts.sum() * (counts.sum() - 1)))


def _is_grid(layer: Layer) -> bool:
    """Cells of one size, which may well share a zone's code and an even part of its amount."""
    areas = layer.polygons.areas
    return len(areas) >= _FEWEST_CELLS and bool(np.isclose(areas, np.median(areas), rtol=0.02, atol=0).mean() > 0.75)
