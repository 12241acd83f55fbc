"""Ground that an ancillary does not reach. It may be empty, as the sea is, or the file may just end there."""

from __future__ import annotations

from dataclasses import replace

import geopandas as gpd
import numpy as np
import shapely

from ...catalog.geometry.atlas import Atlas, remembered
from ...catalog.geometry.pieces import SLIVER, PieceTable
from ...catalog.layers import Layer
from .cells import Cells, Falls, Joined, Spots, divided, wholes_of
from .features import Features, Patches
from .raster import Pixels
from .spread import Spread, evenly

_FEWEST = 8
"""Sources within the ancillary, from which to learn how much one unit of weight stands for."""
_SURENESS = 2.5


class Gaps(Cells):
    """What some polygons leave uncovered of each source, if that is more than a sliver."""

    def __init__(self, patches: Patches) -> None:
        self.layer, self._patches = patches.layer, patches
        left = self.layer.area - patches.per_source(patches.size)
        self.source = np.flatnonzero(left > SLIVER * self.layer.area)
        self.size = left[self.source]

    def _locate(self) -> Spots:
        return wholes_of(self.layer).spots.take(self.source)

    def falls(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> Falls:
        patch, piece, share = self._patches.falls(atlas, target, pieces)
        covered = np.bincount(piece, self._patches.size[patch] * share, len(pieces))
        rows = np.flatnonzero(np.isin(pieces.source, self.source))
        cell = np.searchsorted(self.source, pieces.source[rows])
        left = (pieces.share * self.layer.area[pieces.source] - covered)[rows]
        return cell, rows, np.clip(left / self.size[cell], 0, 1)


def is_tiling(cells: Cells) -> bool:
    """Whether these are polygons that fill most of the sources they meet, and hardly overlap each other."""
    if not isinstance(cells, Patches):
        return False
    cover = divided(cells.per_source(cells.size), cells.layer.area)
    return bool((cover > SLIVER).any() and abs(np.median(cover[cover > SLIVER]) - 1) < 0.02 and cover.max() < 1.02)


@remembered
def ground_beyond(atlas: Atlas, cells: Features | Pixels, has_amounts: bool) -> Cells | None:
    """Any gap in a tiling of amounts. Other features are sparse by nature, and only their outline bounds them."""
    if has_amounts and isinstance(cells, Patches) and is_tiling(cells):
        return Gaps(cells)
    if not len(cells.source):
        return None
    (outline, crs), layer = cells.outline(), cells.layer
    polygons = layer.polygons_in(crs)
    shapely.prepare(outline)
    rows = np.unique(cells.source)
    rows = rows[~shapely.contains(outline, shapely.box(*polygons.bounds[rows].T))]
    outside = shapely.difference(polygons.shapes[rows], outline)
    outside = outside[shapely.area(outside) > SLIVER * polygons.areas[rows]]
    return Patches(atlas, layer, Layer("beyond", gpd.GeoDataFrame(geometry=outside, crs=crs))) if len(outside) else None


def reaching(spread: Spread, beyond: Cells | None, amounts: np.ndarray, *, is_edge: bool) -> Spread:
    """The spread, with what its weights leave unexplained of a source's amount put on the ground beyond them.

    Where there are too few sources to tell, that ground is as dense as the rest if it `is_edge`, and else empty.
    """
    if beyond is None or spread.weight is None:
        return spread
    outside = divided(beyond.per_source(beyond.size), beyond.layer.area)
    outside[outside < SLIVER] = outside[spread.fell_back] = 0
    part = _unexplained(amounts, spread.weight, outside)
    if not (part := outside * is_edge if part is None else part).any():
        return spread
    share = np.r_[spread.share * (1 - part[spread.cells.source]), evenly(beyond).share * part[beyond.source]]
    guessed = np.union1d(spread.guessed, np.flatnonzero(part > SLIVER))
    return replace(spread, cells=Joined([spread.cells, beyond]), share=share, guessed=guessed)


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
