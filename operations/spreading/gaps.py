"""Ground for which an ancillary has no weight: past its outline, between its polygons, or under no-data pixels.

Such a gap may be empty, as the sea is, or merely unknown, as the ground under a cloud is. The source values tell which:
where gaps hold something, the sources with gaps hold more than their weights explain.
"""

from __future__ import annotations

from dataclasses import replace

import geopandas as gpd
import numpy as np
import shapely

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer, common_plane
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import SLIVER
from .cells import Cells, JoinedCells, divided, source_cells
from .features import FeatureCells, PolygonCells
from .gap_density import shares_in_gaps
from .raster import RasterCells
from .spread import Spread, evenly

_EMPTY, _UNKNOWN = 0.0, 1.0
"""A gap's density beside that of the rest of its source, to presume where the source values do not tell."""
_PROBED, _BLOCK_KM2 = 500, 0.1


def with_gaps_filled(
    atlas: Atlas, spread: Spread, cells: FeatureCells | RasterCells, amounts: np.ndarray, *, by_amount: bool
) -> Spread:
    """The spread, with what its weights leave unexplained of each source's amount moved into the gaps."""
    if spread.weight is None or not len(cells.source):
        return spread
    weight, outside = spread.weight.copy(), _past_outline(cells)[0]
    weight[spread.without_weight] = 0
    area = cells.layer.area * (weight > 0)
    ends_early = outside @ area > area.sum() / 3

    if isinstance(cells, RasterCells):
        # No-data is most often water, so only the source values can have it filled.
        presumed = [_EMPTY, _presumed(is_sparse=cells.is_sparse, ends_early=ends_early)[1]]
        no_data, past = shares_in_gaps(amounts, weight, [cells.no_data_share, outside], presumed)
        spread = _moved(spread, cells, cells.is_no_data, divided(no_data, 1 - past))
        return _moved_onto(atlas, spread, _past_outline(cells)[1].loc[past > 0], past)

    if isinstance(cells, PolygonCells) and by_amount and is_tiling(cells):
        [part] = shares_in_gaps(amounts, weight, [1 - cells.cover], [_EMPTY])
        return _moved_onto(atlas, spread, _uncovered(cells, np.flatnonzero(part)), part)

    if isinstance(cells, PolygonCells) and _is_scattered(cells.polygons):
        presumed = _presumed(is_sparse=omits_empty_ground(cells.polygons), ends_early=ends_early)
        between, past = shares_in_gaps(amounts, weight, [1 - divided(cells.cover, 1 - outside, 1), outside], presumed)
        # Spreading enough by area over the whole source fills the gaps, and their many polygons need not be made.
        by_area = np.minimum(divided(between + past, 1 - cells.cover), 1)
        return _moved(spread, source_cells(cells.layer), np.ones(len(area)), by_area)

    [past] = shares_in_gaps(amounts, weight, [outside], [_EMPTY])
    return _moved_onto(atlas, spread, _past_outline(cells)[1].loc[past > 0], past)


def mapped_sources(cells: FeatureCells | RasterCells) -> np.ndarray:
    """The sources on which an ancillary can be judged: those within its outline, and not under the odd cloud."""
    mapped = _past_outline(cells)[0] < 0.25
    if isinstance(cells, RasterCells):
        mapped &= cells.no_data_share < 1
        clear = mapped & (cells.no_data_share < 0.1)
        return clear if 2 * clear.sum() > mapped.sum() else mapped
    return mapped


def is_tiling(cells: Cells) -> bool:
    """Whether these are polygons that fill most of the sources they meet, and hardly overlap each other."""
    if not isinstance(cells, PolygonCells) or not len(cover := cells.cover[cells.cover > SLIVER]):
        return False
    return bool(abs(np.median(cover) - 1) < 0.02 and cover.max() < 1.02)


def omits_empty_ground(layer: Layer) -> bool:
    """Whether a layer looks like a grid without its empty cells, or like buildings or inhabited blocks.

    Larger polygons of uneven size are more likely a selection of districts.
    """
    if not _is_scattered(layer):
        return False
    small, usual, large = np.quantile(layer.area[layer.has_area], [0.25, 0.5, 0.75])
    return bool(large < 1.2 * small or usual < _BLOCK_KM2)


@remembered
def _is_scattered(layer: Layer) -> bool:
    """Whether far more of the polygons border on open ground than the rim of a compact layer explains."""
    polygons = layer.polygons_in(layer.plane)
    boxes = polygons.bounds[layer.has_area]
    probed = boxes[np.lexsort(boxes.T)][:: len(boxes) // _PROBED + 1]
    middle, reach = (probed[:, :2] + probed[:, 2:]) / 2, 0.6 * (probed[:, 2:] - probed[:, :2])
    probes = np.concatenate([middle + reach * way for way in ([1, 0], [-1, 0], [0, 1], [0, -1])])
    covered = np.unique(polygons.tree.query(shapely.points(probes), predicate="intersects")[0])
    return bool(len(boxes) and 1 - len(covered) / len(probes) > 0.05 + 2.5 / np.sqrt(len(boxes)))


def _presumed(*, is_sparse: bool, ends_early: bool) -> list[float]:
    """The densities of gaps within an outline and past it. A sparse layer ends where the amounts do, unless early."""
    return [_EMPTY, _UNKNOWN if ends_early else _EMPTY] if is_sparse else [_UNKNOWN, _UNKNOWN]


def _moved(spread: Spread, gaps: Cells, share: np.ndarray, part: np.ndarray) -> Spread:
    """With `part` of each source's amount taken from its cells, and divided among the gaps by `share`."""
    if not part.any():
        return spread
    shares = np.r_[spread.share * (1 - part[spread.cells.source]), share * part[gaps.source]]
    with_gaps = np.union1d(spread.with_gaps, np.flatnonzero(part > SLIVER))
    return replace(spread, cells=JoinedCells([spread.cells, gaps]), share=shares, with_gaps=with_gaps)


def _moved_onto(atlas: Atlas, spread: Spread, ground: gpd.GeoSeries, part: np.ndarray) -> Spread:
    if not part.any():
        return spread
    gaps = PolygonCells(atlas, spread.cells.layer, Layer("gaps", gpd.GeoDataFrame(geometry=ground)))
    return _moved(spread, gaps, evenly(gaps).share, part * (gaps.cover > 0))


@remembered
def _past_outline(cells: FeatureCells | RasterCells) -> tuple[np.ndarray, gpd.GeoSeries]:
    """The share of each source that lies outside the ancillary's outline, and that shape where the outline cuts it."""
    outline, crs = cells.outline()
    polygons = cells.layer.polygons_in(crs)
    shapely.prepare(outline)
    boxes = shapely.box(*polygons.bounds.T)
    meets = shapely.intersects(outline, boxes)
    cut, shapes = np.flatnonzero(meets & ~shapely.contains(outline, boxes)), np.full(len(polygons), None)
    shapes[cut] = shapely.difference(polygons.shapes[cut], outline)
    share = divided(np.nan_to_num(shapely.area(shapes)), polygons.areas)
    return np.where(meets, share, 1), gpd.GeoSeries(shapes, crs=crs)


def _uncovered(cells: PolygonCells, rows: np.ndarray) -> gpd.GeoSeries:
    """What the polygons leave of these sources."""
    plane = common_plane(cells.polygons, cells.layer)
    if not len(rows):
        return gpd.GeoSeries(crs=plane)
    shapes, under = cells.layer.polygons_in(plane).shapes[rows], cells.polygons.polygons_in(plane)
    row, tile = under.tree.query(shapes, predicate="intersects")
    groups = np.split(under.shapes[tile], np.searchsorted(row, np.arange(1, len(rows))))
    return gpd.GeoSeries(shapely.difference(shapes, [shapely.union_all(group) for group in groups]), crs=plane)
