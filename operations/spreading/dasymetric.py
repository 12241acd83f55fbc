"""Spreading an amount like something else that is mapped in more detail, or like a weighted sum of such things."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import SLIVER
from .cells import Cells, JoinedCells, divided, source_cells
from .features import FeatureCells, PointOrLineCells, PolygonCells
from .raster import RasterCells
from .spread import Spread

BAND = "band"
"""The name of a raster's classes, as a column."""


@dataclass(frozen=True, eq=False)
class Ancillary:
    """A layer of polygons, points or lines, or a raster's path, and the columns of it that may serve as weights."""

    name: str
    data: Layer | Path
    amounts: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Extensive columns, as floats. A missing value is estimated."""
    classes: Sequence[str] = ()
    """Nominal columns, such as land use. For a raster of classes, `[BAND]`."""
    band: int = 1
    may_be_amounts: bool = False
    """A raster's classes are only a guess, so its values may be followed as well."""


class Covariate(TypedDict):
    """One thing to follow. A layer alone means the area, length or number of its features, or a raster's values."""

    layer: str
    column: NotRequired[str]
    label: NotRequired[str]
    """Only the features with this class in `column`."""
    counted: NotRequired[bool]
    """Each polygon counts as one, whatever its size."""
    missing: NotRequired[float]
    """How dense the features without a value are, beside the rest of their source. The default is 1."""


def is_amount(covariate: Mapping[str, object]) -> bool:
    return "column" in covariate and "label" not in covariate


@remembered
def cells_of(atlas: Atlas, layer: Layer, ancillary: Ancillary) -> FeatureCells | RasterCells:
    if not isinstance(ancillary.data, Layer):
        return RasterCells(layer, Path(ancillary.data), ancillary.band, has_classes=bool(ancillary.classes))
    return (
        PolygonCells(atlas, layer, ancillary.data)
        if ancillary.data.is_regions
        else PointOrLineCells(layer, ancillary.data)
    )


@remembered
def classes_of(cells: FeatureCells | RasterCells, ancillary: Ancillary, column: str) -> pd.Categorical:
    if isinstance(cells, RasterCells):
        return pd.Categorical(pd.Series(cells.label).mask(cells.is_no_data))
    assert isinstance(ancillary.data, Layer)
    return pd.Categorical(ancillary.data.column(column).astype("string").to_numpy()[cells.row])


def weights_of(cells: FeatureCells | RasterCells, ancillary: Ancillary, covariate: Covariate) -> np.ndarray:
    """The covariate's amount in each cell."""
    column = covariate.get("column")
    if column is not None and "label" in covariate:
        return cells.size * (classes_of(cells, ancillary, column) == covariate["label"])
    if isinstance(cells, RasterCells):
        return np.where(cells.is_no_data, 0, cells.size * (cells.label.astype(float) if ancillary.classes else 1))
    if column is not None:
        return _filled(
            cells, np.maximum(ancillary.amounts[column][cells.row], 0) * cells.share, covariate.get("missing", 1)
        )
    return cells.share if covariate.get("counted") else cells.size


def _filled(cells: FeatureCells, weights: np.ndarray, factor: float) -> np.ndarray:
    """A cell without a weight is as dense as its source's others or, where those are few, as the whole layer."""
    if (known := np.isfinite(weights)).all():
        return weights
    held, size = cells.per_source(np.where(known, weights, 0)), cells.per_source(cells.size * known)
    few = 0.05 * cells.per_source(cells.size)
    density = divided(held + few * divided(held.sum(), size.sum()), size + few)
    return np.where(known, weights, factor * density[cells.source] * cells.size)


def sources_with_blanks(cells: FeatureCells | RasterCells, ancillary: Ancillary, covariate: Covariate) -> np.ndarray:
    """The sources in which a feature has no value for the covariate."""
    if isinstance(cells, RasterCells) or not is_amount(covariate):
        return np.empty(0, int)
    blank = ~np.isfinite(ancillary.amounts[covariate.get("column", "")][cells.row])
    return np.flatnonzero(cells.per_source(cells.size * blank) > SLIVER * cells.per_source(cells.size))


def dasymetric(
    layer: Layer, weighted: Mapping[Cells, np.ndarray], per_km2: float = 0, doubt: float = 0, floor: float = 0
) -> Spread:
    """Spread by the weights of some sets of cells, plus `per_km2` for bare area.

    A few points say little about where the rest lies: with `doubt`, area counts as that many points more in each
    source. At least the share `floor` is spread by area.
    """
    cells, weights = JoinedCells(list(weighted)), np.concatenate(list(weighted.values()))
    under = cells.per_source(weights)
    total = under + per_km2 * layer.area
    points = divided(under**2, cells.per_source(weights**2))
    trusted = divided(under, total) * divided(points, points + doubt) * (1 - floor)
    share = np.r_[weights * divided(trusted, under)[cells.source], 1 - trusted]
    without_weight = np.flatnonzero((under == 0) & (layer.area > 0))
    return Spread(JoinedCells([cells, source_cells(layer)]), share, total, without_weight)
