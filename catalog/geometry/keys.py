"""Nesting that a key column states, such as a tract's county code, once the map bears it out."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..files import key_text
from ..layers import Layer
from . import planes
from .batches import centres, holding, inner_points, per_row

_KEY_LIKE = re.compile(r"id|code|key|fips|name|naam|nom|nuts|insee|ags|(cd|nm|fp)\d*$", re.IGNORECASE)
TOLERANCE = 0.1
"""How far a region and its members may differ in area and place. Boundaries drawn at two scales differ a little."""


def keyed_parents(fine: Layer, coarse: Layer) -> tuple[np.ndarray, str] | None:
    """For each fine region the row of its coarse one or −1, and the key that says so."""
    for parent, key in _candidates(fine, coarse):
        if (parent >= 0).any() and _borne_out(fine, coarse, parent):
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
    for a, b in pairs:
        if not len(keys[b]) or not keys[b].is_unique or keys[b].hasnans:
            continue
        codes = key_text(fine.column(a))
        parent = keys[b].get_indexer(pd.Index(codes))
        if (parent < 0).all() and (lengths := keys[b].str.len()).nunique() == 1:
            parent = keys[b].get_indexer(pd.Index(codes.str[: lengths[0]]))
        yield parent, a if a == b else f"{a} = {b}"


def _borne_out(fine: Layer, coarse: Layer, parent: np.ndarray) -> bool:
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
    misfit = np.abs(summed - own_area)[has_members]
    if (misfit > TOLERANCE * own_area[has_members]).any() or misfit.sum() >= TOLERANCE / 2 * summed.sum():
        return False

    placed, filled = has_parent & (area > 0), summed > 0
    places = _in_crs_of(coarse, fine, per_row(members, centres, np.flatnonzero(placed)))
    joint = np.column_stack([np.bincount(parent[placed], xs * area[placed], len(regions)) for xs in places.T])
    shift = joint[filled] / summed[filled, None] - per_row(regions, centres, np.flatnonzero(filled))
    if (np.hypot(*shift.T) > TOLERANCE * np.sqrt(regions.areas[filled])).any():
        return False
    return not _lie_in(coarse, fine, ~has_parent) and not _lie_in(fine, coarse, ~has_members)


def _lie_in(layer: Layer, other: Layer, rows: np.ndarray) -> bool:
    points = per_row(other.polygons, inner_points, np.flatnonzero(rows & other.has_area))
    return bool(len(points) and len(holding(layer.polygons, _in_crs_of(layer, other, points))[0]))


def _in_crs_of(layer: Layer, other: Layer, xy: np.ndarray) -> np.ndarray:
    if not (layer.crs and other.crs) or layer.crs == other.crs:
        return xy
    return np.column_stack(planes.transformer(other.crs, layer.crs).transform(*xy.T))
