"""Ground that an ancillary does not reach. It may be empty, as the sea is, or the file may just end there."""

from __future__ import annotations

from dataclasses import replace

import geopandas as gpd
import numpy as np
import shapely

from ...catalog.geometry.atlas import Atlas, remembered
from ...catalog.geometry.pieces import SLIVER
from ...catalog.layers import Layer, common_plane
from .cells import Cells, Joined, divided
from .features import Features, Patches
from .raster import Pixels
from .spread import Spread, evenly

_FEWEST = 8
"""Sources within the ancillary, from which to learn how much one unit of weight stands for."""
_SURENESS = 2.5


def is_tiling(cells: Cells) -> bool:
    """Whether these are polygons that fill most of the sources they meet, and hardly overlap each other."""
    if not isinstance(cells, Patches):
        return False
    cover = divided(cells.per_source(cells.size), cells.layer.area)
    return bool((cover > SLIVER).any() and abs(np.median(cover[cover > SLIVER]) - 1) < 0.02 and cover.max() < 1.02)


def reaching(atlas: Atlas, spread: Spread, cells: Features | Pixels, amounts: np.ndarray, *, by_amount: bool) -> Spread:
    """The spread, with what its weights leave unexplained of a source's amount put on the ground beyond them.

    That is any gap in a tiling of amounts. Other features are sparse by nature, and only their outline bounds them.
    Where there are too few sources to tell, the ground beyond a raster is as dense as the rest, and other is empty.
    """
    if spread.weight is None or not len(cells.source):
        return spread
    layer, tiles = (
        cells.layer,
        cells.polygons if isinstance(cells, Patches) and by_amount and is_tiling(cells) else None,
    )
    outside = 1 - divided(cells.per_source(cells.size), layer.area, 1) if tiles else _past_outline(cells)[0].copy()
    outside[outside < SLIVER] = outside[spread.fell_back] = 0
    part = _unexplained(amounts, spread.weight, outside)
    part = outside * isinstance(cells, Pixels) if part is None else part
    if not len(rows := np.flatnonzero(part)):
        return spread
    ground = _uncovered(layer, rows, tiles) if tiles else _past_outline(cells)[1].iloc[rows]
    beyond = Patches(atlas, layer, Layer("beyond", gpd.GeoDataFrame(geometry=ground)))
    part *= beyond.per_source(beyond.size) > 0
    share = np.r_[spread.share * (1 - part[spread.cells.source]), evenly(beyond).share * part[beyond.source]]
    guessed = np.union1d(spread.guessed, np.flatnonzero(part > SLIVER))
    return replace(spread, cells=Joined([spread.cells, beyond]), share=share, guessed=guessed)


@remembered
def _past_outline(cells: Features | Pixels) -> tuple[np.ndarray, gpd.GeoSeries]:
    """What lies outside of each source that has a cell: its share, and its shape."""
    outline, crs = cells.outline()
    polygons, rows = cells.layer.polygons_in(crs), np.unique(cells.source)
    shapely.prepare(outline)
    rows = rows[~shapely.contains(outline, shapely.box(*polygons.bounds[rows].T))]
    shapes = np.full(len(polygons), None)
    shapes[rows] = shapely.difference(polygons.shapes[rows], outline)
    return divided(np.nan_to_num(shapely.area(shapes)), polygons.areas), gpd.GeoSeries(shapes, crs=crs)


def _uncovered(layer: Layer, rows: np.ndarray, tiles: Layer) -> gpd.GeoSeries:
    plane = common_plane(tiles, layer)
    shapes, under = layer.polygons_in(plane).shapes[rows], tiles.polygons_in(plane)
    row, tile = under.tree.query(shapes, predicate="intersects")
    groups = np.split(under.shapes[tile], np.searchsorted(row, np.arange(1, len(rows))))
    return gpd.GeoSeries(shapely.difference(shapes, [shapely.union_all(group) for group in groups]), crs=plane)


def _unexplained(amounts: np.ndarray, weight: np.ndarray, outside: np.ndarray) -> np.ndarray | None:
    """The share of each source's amount that lies outside, judged by the sources that lie wholly inside.

    The sources at the edge together say how dense that ground is. Each one's own amount then sets limits.
    """
    usable = (amounts > 0) & (weight > 0)
    inside, edge = usable & (outside == 0), usable & (outside > 0)
    if inside.sum() < _FEWEST:
        return None
    logs = np.log(amounts[inside] / weight[inside])
    usual = np.median(logs)
    noise = _SURENESS * max(1.25 * np.abs(logs - usual).mean(), 0.01)
    held, explained, outside = amounts[edge], np.exp(usual) * weight[edge], outside[edge]
    excess = outside * (held - np.mean(np.exp(logs - usual)) * explained)
    is_clear = excess.sum() > noise * np.linalg.norm(outside * explained)
    density = min(excess.sum() / (outside**2 * held).sum(), 1) if is_clear else 0
    least, most = (np.maximum(1 - explained * np.exp(by) / held, 0) for by in (noise, -noise))
    part = np.zeros(len(amounts))
    part[edge] = np.clip(density * outside, least, most)
    return part
