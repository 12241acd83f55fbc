"""Nesting that a key column states, such as a tract's county code, once the geometry agrees with it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from ..data.layers import Layer
from ..files import key_text
from . import planes
from .batches import centres, holding, inner_points, per_row
from .pieces import ROUNDING

_KEY_LIKE = re.compile(r"id|code|key|fips|name|naam|nom|nuts|insee|ags|(cd|nm|fp)\d*$", re.IGNORECASE)
TOLERANCE = 0.1
"""How far a region and its members may differ in area and place. Boundaries drawn at two scales differ a little."""
ONE_TO_ONE = 0.02
"""The same where no region has several members. There a key that outlives a boundary change is the usual case."""


def keyed_parents(fine: Layer, coarse: Layer) -> tuple[np.ndarray, str] | None:
    """For each fine region the row of its coarse one or −1, and the key that says so."""
    for parent, key in _candidates(fine, coarse):
        if (parent >= 0).any() and _agrees_with_map(fine, coarse, parent):
            return parent, key
    return None


def _candidates(fine: Layer, coarse: Layer) -> Iterator[tuple[np.ndarray, str]]:
    """Same-named columns first; then any two columns of codes, where the fine code may extend the coarse one."""
    by_lower = {name.lower(): name for name in fine.columns}
    pairs = [(by_lower[name.lower()], name) for name in coarse.columns if name.lower() in by_lower]
    mine, theirs = ([name for name in layer.columns if _KEY_LIKE.search(name)][:12] for layer in (fine, coarse))
    pairs = list(dict.fromkeys([*pairs[:24], *((a, b) for b in theirs for a in mine)]))
    fine.load(a for a, _ in pairs)
    coarse.load(b for _, b in pairs)
    keys = {b: pd.Index(key_text(coarse.column(b))) for b in {b for _, b in pairs}}
    codes_in = cache(lambda name: key_text(fine.column(name)))
    for a, b in pairs:
        if not len(keys[b]) or not keys[b].is_unique or keys[b].hasnans:
            continue
        codes = codes_in(a)
        parent = keys[b].get_indexer(pd.Index(codes))
        if (parent < 0).all() and (lengths := keys[b].str.len()).nunique() == 1:
            parent = keys[b].get_indexer(pd.Index(codes.str[: lengths[0]]))
        yield parent, a if a == b else f"{a} = {b}"


def _agrees_with_map(fine: Layer, coarse: Layer, parent: np.ndarray) -> bool:
    """Whether each coarse region has its members' area and centre, and what the keys leave out lies apart.

    Two `id` columns can match by chance, and wards keep their names when their boundaries are redrawn.
    """
    members, regions = fine.polygons, coarse.polygons
    has_parent = parent >= 0
    area, own_area = members.areas, regions.areas
    if fine.crs and coarse.crs and fine.crs != coarse.crs:
        area, own_area = fine.area, coarse.area
    summed = np.bincount(parent[has_parent], area[has_parent], len(regions))
    has_members = np.bincount(parent[has_parent], minlength=len(regions)) > 0
    tolerance = TOLERANCE if has_parent.sum() > has_members.sum() else ONE_TO_ONE
    misfit = np.abs(summed - own_area)[has_members]
    if (misfit > tolerance * own_area[has_members]).any() or misfit.sum() >= tolerance / 2 * summed.sum():
        return False

    placed, filled = has_parent & (area > 0), summed > 0
    places = _in_crs_of(coarse, fine, per_row(members, centres, np.flatnonzero(placed)))
    joint = np.column_stack([np.bincount(parent[placed], xs * area[placed], len(regions)) for xs in places.T])
    shift = joint[filled] / summed[filled, None] - per_row(regions, centres, np.flatnonzero(filled))
    off = np.hypot(*shift.T) / np.sqrt(regions.areas[filled])
    if (off > tolerance).any():
        return False
    differs = np.abs(summed - own_area) > ROUNDING * own_area
    differs[filled] |= off > ROUNDING
    if _members_moved(fine, coarse, np.flatnonzero(placed & differs[parent]), parent, area, summed - own_area):
        return False
    return not _lie_in(coarse, fine, ~has_parent) and not _lie_in(fine, coarse, ~has_members)


def _members_moved(
    fine: Layer, coarse: Layer, rows: np.ndarray, parent: np.ndarray, area: np.ndarray, excess: np.ndarray
) -> bool:
    """Whether some members lie in another region, and that, unlike rough outlines, explains the regions' areas."""
    if not len(rows):
        return False
    region, point = holding(coarse.polygons, _in_crs_of(coarse, fine, per_row(fine.polygons, inner_points, rows)))
    away = ~np.isin(point, point[region == parent[rows[point]]])
    new, old, moved = region[away], parent[rows[point[away]]], area[rows[point[away]]]
    after = excess + np.bincount(new, moved, len(excess)) - np.bincount(old, moved, len(excess))
    return bool(away.any() and np.abs(after[np.union1d(new, old)]).sum() < moved.sum())


def _lie_in(layer: Layer, other: Layer, rows: np.ndarray) -> bool:
    points = per_row(other.polygons, inner_points, np.flatnonzero(rows & other.has_area))
    return bool(len(points) and len(holding(layer.polygons, _in_crs_of(layer, other, points))[0]))


def _in_crs_of(layer: Layer, other: Layer, xy: np.ndarray) -> np.ndarray:
    if not (layer.crs and other.crs) or layer.crs == other.crs:
        return xy
    return np.column_stack(planes.transformer(other.crs, layer.crs).transform(*xy.T))
