"""Planes on which shares of area are true.

A layer's own CRS serves wherever its scale hardly varies within a region. The rest are flattened onto `WORLD`,
a cylindrical equal-area plane.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import shapely
from pyproj import CRS, Geod, Transformer

from ..refusal import Refusal
from .antimeridian import cut_at_antimeridian

LONLAT = CRS.from_epsg(4326)
WORLD = CRS.from_epsg(6933)
METRES_PER_DEGREE = 111_320.0
STEADY = 0.002
"""The most that the scale of area may vary within one region."""
TRUE_ENOUGH = 0.003
"""The most that the scale of area may differ from 1 before areas are corrected."""
LONGEST_EDGE = 5_000.0
"""Metres. A longer edge is divided before it is reprojected, since it bends."""
_LATTICE = 32


@lru_cache(maxsize=64)
def transformer(start: CRS, end: CRS) -> Transformer:
    return Transformer.from_crs(start, end, always_xy=True)


def metres_per_unit(crs: CRS) -> float:
    factor = crs.axis_info[0].unit_conversion_factor
    return float(np.degrees(factor)) * METRES_PER_DEGREE if crs.is_geographic else factor


def on_earth(crs: CRS) -> bool:
    """False for a local engineering plane, which has a unit but no place."""
    return crs.geodetic_crs is not None


@lru_cache(maxsize=64)
def period(crs: CRS) -> float | None:
    """How far x runs once round the earth, for lon/lat and for the cylindrical projections."""
    if crs.is_geographic:
        return round(2 * np.pi / crs.axis_info[0].unit_conversion_factor, 6)
    if crs.geodetic_crs is None:
        return None
    x, _ = transformer(crs.geodetic_crs, crs).transform([-90, 90, 90, 0], [0, 0, 60, 0])
    centred = np.isfinite(x).all() and np.allclose(x, [-x[1], x[1], x[1], 0], atol=1e-3)
    return 4 * x[1] if centred else None


def area_scale(crs: CRS, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """True km² per square unit at these places. A small triangle is measured, which works for any CRS."""
    if not on_earth(crs):
        return np.full(len(x), (metres_per_unit(crs) / 1000) ** 2)
    step = 10 / metres_per_unit(crs)
    lon, lat = np.radians(rough_lonlat(crs, np.stack([x, x + step, x]), np.stack([y, y, y + step])))
    earth = own if (own := crs.get_geod()) and own.es else Geod(ellps="WGS84")  # A sphere only stands for the earth.
    with np.errstate(invalid="ignore"):
        radius = earth.a / 1000 / np.sqrt(1 - earth.es * np.sin(lat) ** 2)
        ring, height = radius * np.cos(lat), radius * (1 - earth.es) * np.sin(lat)
        corners = np.stack([ring * np.cos(lon), ring * np.sin(lon), height], axis=-1)
        return np.linalg.norm(np.cross(*(corners[1:] - corners[0])), axis=-1) / step**2


def rough_lonlat(crs: CRS, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Degrees on the CRS's own datum. Choosing a datum shift takes a tenth of a second, to move them by metres."""
    return _to_own_degrees(crs).transform(x, y)


@lru_cache(maxsize=64)
def _to_own_degrees(crs: CRS) -> Transformer:
    own = crs.geodetic_crs
    is_plain = own and own.is_geographic and not own.is_derived and period(own) == 360
    from_greenwich = own and own.prime_meridian and own.prime_meridian.longitude == 0
    return transformer(crs, own if is_plain and from_greenwich else LONLAT)


def km2_per_square_unit(crs: CRS, bounds: np.ndarray) -> np.ndarray | float | None:
    """What turns each region's planar area into km², or None if the scale varies too much within some region."""
    nominal = (metres_per_unit(crs) / 1000) ** 2
    present = bounds[np.isfinite(bounds[:, 0])]
    if not len(present):
        return nominal
    low, high = present[:, :2].min(axis=0), present[:, 2:].max(axis=0)
    lattice = area_scale(crs, *(axis.ravel() for axis in np.meshgrid(*np.linspace(low, high, 9).T)))
    if np.ptp(lattice / nominal) < STEADY and np.abs(lattice / nominal - 1).max() < TRUE_ENOUGH:
        return nominal

    widest = np.argsort(-(present[:, 2:] - present[:, :2]).sum(axis=1))[:500]
    outermost = np.concatenate([present.argmin(axis=0), present.argmax(axis=0)])
    left, bottom, right, top = present[np.concatenate([widest, outermost])].T
    xs, ys = np.linspace(left, right, 3), np.linspace(bottom, top, 3)
    within = area_scale(crs, xs.repeat(3, axis=0).ravel(), np.tile(ys, (3, 1)).ravel()).reshape(9, -1)
    if not (np.ptp(within, axis=0) < STEADY * within.min(axis=0)).all():
        return None
    at_centre = _scale_at(crs, (bounds[:, :2] + bounds[:, 2:]) / 2, low, high)
    return nominal if np.nanmax(np.abs(at_centre / nominal - 1)) < TRUE_ENOUGH else np.nan_to_num(at_centre)


def _scale_at(crs: CRS, xy: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """`area_scale` at many places between two corners: read off a lattice, if spot checks bear that out."""
    if len(xy) > 4 * _LATTICE**2 and (high > low).all():
        nodes = np.meshgrid(*np.linspace(low, high, _LATTICE + 1).T, indexing="ij")
        known = area_scale(crs, *(axis.ravel() for axis in nodes)).reshape(_LATTICE + 1, -1)
        place = ((xy - low) / (high - low) * _LATTICE).T
        i, j = cell = np.minimum(np.nan_to_num(place).astype(int), _LATTICE - 1)
        u, v = place - cell
        with np.errstate(invalid="ignore"):
            below, above = (known[i, row] * (1 - u) + known[i + 1, row] * u for row in (j, j + 1))
            scale, spots = below * (1 - v) + above * v, np.flatnonzero(np.isfinite(u))[:: len(xy) // 200]
        if np.isfinite(known).all() and np.allclose(scale[spots], area_scale(crs, *xy[spots].T), rtol=2e-5, atol=0):
            return scale
    return area_scale(crs, *xy.T)


def keeps_distances(crs: CRS, bounds: np.ndarray) -> bool:
    """Whether a unit of this CRS is its nominal length, in every direction, all over a bounding box."""
    if crs.is_geographic or not on_earth(crs):
        return not crs.is_geographic
    x, y = (axis.ravel() for axis in np.meshgrid(*np.linspace(bounds[:2], bounds[2:], 5).T))
    geod, step = LONLAT.get_geod(), 100 / metres_per_unit(crs)
    assert geod is not None
    lengths = [
        geod.inv(*rough_lonlat(crs, x, y), *rough_lonlat(crs, x + step * np.cos(turn), y + step * np.sin(turn)))[2]
        for turn in np.linspace(0, np.pi, 4, endpoint=False)
    ]
    return bool((np.abs(np.array(lengths) / 100 - 1) < 0.004).all())


def reproject(shapes: np.ndarray, start: CRS, end: CRS) -> np.ndarray:
    """Valid shapes in another CRS, with long edges bent and nothing smeared across the antimeridian."""
    if start == end:
        return shapes
    shapes = shapely.force_2d(shapes)
    step = LONGEST_EDGE / metres_per_unit(start)
    bounds = shapely.bounds(shapes)
    large = np.hypot(*(bounds[:, 2:] - bounds[:, :2]).T) > step
    shapes[large] = shapely.segmentize(shapes[large], step)
    if period(end) is None:
        return _transform(shapes, start, end)
    lonlat = _transform(shapes, start, LONLAT)
    return _transform(lonlat if start == LONLAT else cut_at_antimeridian(lonlat, 360, dense=True), LONLAT, end)


def _transform(shapes: np.ndarray, start: CRS, end: CRS) -> np.ndarray:
    if start == end:
        return shapes

    def moved(xy: np.ndarray) -> np.ndarray:
        there = np.column_stack(transformer(start, end).transform(*xy.T))
        if (lost := np.isinf(there).any(axis=1) & np.isfinite(xy).all(axis=1)).any():
            cause = (
                f"The point ({xy[lost][0, 0]:.6g}, {xy[lost][0, 1]:.6g}) of {start.name} has no place in {end.name}."
            )
            raise Refusal("bad-crs", cause, ["If a layer's CRS is wrong, name the right one: --crs LAYER=EPSG:CODE"])
        return there

    return shapely.transform(shapes, moved)


def lonlat_centres(crs: CRS, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return rough_lonlat(crs, bounds[:, [0, 2]].mean(axis=1), bounds[:, [1, 3]].mean(axis=1))


def contradiction(crs: CRS, bounds: np.ndarray) -> str | None:
    """Why coordinates with these total bounds cannot be in this CRS, if they cannot."""
    left, bottom, right, top = bounds
    if not np.isfinite(bounds).all() or not on_earth(crs):
        return None
    if crs.is_geographic:
        turn = period(crs) or 360
        beyond = max(abs(bottom), abs(top)) > turn / 4 + 1e-3 or max(abs(left), abs(right)) > turn + 1e-3
        return f"its coordinates reach ({right:,.0f}, {top:,.0f}), which cannot be degrees" if beyond else None
    if (use := crs.area_of_use) is None:
        return None
    home = shapely.box(*use.bounds).buffer(0.5)
    as_stated = shapely.Point(np.concatenate(lonlat_centres(crs, bounds[None])))
    drawn_by_hand = np.allclose(bounds * 100, np.round(bounds * 100), rtol=0) or min(abs(bottom), abs(left)) < 1e-3
    if home.contains(shapely.box(*bounds)) and not home.contains(as_stated) and not drawn_by_hand:
        return f"its coordinates lie around ({left:.2f}, {bottom:.2f}), which look like degrees"
    return None
