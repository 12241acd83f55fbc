"""Proximity: how far each region's centre is from a class, from another layer's features or from the map's edge."""

from __future__ import annotations

from typing import Annotated

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ....catalog.geometry import planes
from ....catalog.refusal import Refusal
from ....catalog.targets.groups import Grouping
from ...classes import text_of
from ...transfer.operands import CLASSES
from ..declaring import statistic
from ..parameters import NUMBERS, Takes
from ..places import GEOCENTRIC, Places, shapes_of, to_globe
from ..study import Study
from .classes import Label, is_class, unknown_class

AnyMap = Annotated[np.ndarray, Takes((*CLASSES, *NUMBERS), "classes, rates or amounts")]
_EDGE = "edge"


@statistic("proximity", formula="km to the nearest")
def proximity(at: Study, x: AnyMap, to: Label) -> np.ndarray:
    """The distance in km from each region's centre to a class of `x`, to the features of a layer, or to the `edge`.

    A class is reached at its regions' centres. The edge is the outer outline of the regions where `x` is known.
    """
    classes = x if at.call.given("x")[0].kind in CLASSES else x[:0]
    if len(classes) and (members := is_class(classes, to)).any():
        return to_nearest(at, members, np.ones(len(at), bool))
    if (name := text_of(to)) in at.catalog.datasets:
        layer = at.catalog.datasets[name].rows
        return _to_shapes(at, shapes_of(layer), layer.require_crs(), name)
    if name == _EDGE:
        return _to_shapes(at, _outline(at), at.layer.require_crs(), "the edge")
    unknown = unknown_class(at.name("x"), to, classes, _EDGE, *at.catalog.datasets)
    raise Refusal(unknown.code, f"{name} is no class of {at.name('x')}, no layer and not `edge`.", unknown.fixes)


def to_nearest(at: Study, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For the chosen rows, the km from their centre to the nearest centre of a member."""
    places, km, outside = at.measured_places, np.zeros(len(at)), rows & ~members
    straight = Places(places.points[members]).tree.query(places.points[outside], workers=-1)[0]
    km[outside] = places.over_ground(straight)
    return km[rows]


def _outline(at: Study) -> np.ndarray:
    """Holes are left out: most are gaps in the data, or slivers between carelessly drawn borders."""
    if not at.layer.is_regions:
        raise Refusal("not-regions", f"{at.layer.name} holds points or lines, which have no edge.")
    merged = Grouping("outline", at.layer, pd.Series(at.on_layer(1.0), name="known")).geometry.to_numpy()
    filled = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(merged)))
    return shapely.get_exterior_ring(shapely.get_parts(shapely.union_all(filled)))


def _to_shapes(at: Study, shapes: np.ndarray, crs: CRS, name: str) -> np.ndarray:
    """The nearest spot on the shapes is found on a plane, and then the distance to it is measured truly."""
    if not len(shapes := shapes[~pd.isna(shapes)]):
        raise Refusal("no-geometry", f"{name} has no shapes to measure to.")
    plane, centres = _flattened(at)
    parts = shapely.get_parts(shapely.get_parts(planes.reproject(shapes, crs, plane)))
    areas, outside = parts[shapely.get_dimensions(parts) == 2], np.ones(len(at), bool)
    outside[shapely.STRtree(centres).query(areas, "intersects")[1] if len(areas) else []] = False
    pieces, km = _short_pieces(parts), np.zeros(len(at))
    if outside.any():
        lines = shapely.shortest_line(centres[outside], pieces[shapely.STRtree(pieces).nearest(centres[outside])])
        xy = shapely.get_coordinates(lines)
        is_true = planes.keeps_distances(plane, shapely.total_bounds(lines))
        ends = Places(xy * planes.metres_per_unit(plane) / 1000 if is_true else to_globe(xy, plane))
        km[outside] = ends.over_ground(np.linalg.norm(ends.points[::2] - ends.points[1::2], axis=1))
    return km


def _flattened(at: Study) -> tuple[CRS, np.ndarray]:
    """A plane on which near is near, and the centres on it."""
    points, crs = at.measured_places.points, at.layer.require_crs()
    if points.shape[1] == 2:
        return crs, np.asarray(shapely.points(points * 1000 / planes.metres_per_unit(crs)))
    to_lonlat = planes.transformer(CRS(GEOCENTRIC), planes.LONLAT).transform
    lon, lat, _ = to_lonlat(*(1000 * points.mean(axis=0)))
    plane = CRS(f"+proj=stere +lon_0={lon:.2f} +lat_0={lat:.2f} +datum=WGS84 +units=m")
    xy = planes.transformer(planes.LONLAT, plane).transform(*to_lonlat(*(1000 * points.T))[:2])
    return plane, np.asarray(shapely.points(*xy))


def _short_pieces(parts: np.ndarray) -> np.ndarray:
    """The points, and each segment of the lines and outlines: an index cannot see into a long line."""
    dimensions = shapely.get_dimensions(parts)
    lines = np.concatenate([parts[dimensions == 1], shapely.get_rings(parts[dimensions == 2])])
    xy, line = shapely.get_coordinates(lines, return_index=True)
    segments = np.stack([xy[:-1], xy[1:]], axis=1)[line[:-1] == line[1:]]
    return np.concatenate([parts[dimensions == 0], np.asarray(shapely.linestrings(segments))])
