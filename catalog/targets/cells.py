"""Targets that tile the ground: `grid:5km`, `hex:5km` and `h3:8`."""

from __future__ import annotations

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from ..data.layers import Layer
from ..data.points import coordinates, holds_points, moved
from ..geometry import planes
from ..geometry.batches import in_batches
from ..refusal import Refusal, optional

MOST_CELLS = 10_000_000
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_HEXAGON = np.array([(1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1), (0, -2)])


class Tiling(Layer):
    """Cells laid over the sources. Those that meet no source are left out of the result."""


def lattice(name: str, metres: float, sources: list[Layer], *, hexagons: bool) -> Tiling:
    """Squares with this side, or hexagons with centres this far apart, anchored at the origin of the CRS."""
    crs = _true_plane(sources[0])
    bounds = np.vstack([_bounds_in(layer, crs) for layer in sources])
    size = metres / planes.metres_per_unit(crs)
    step = np.array([size, size * np.sqrt(3) / 2 if hexagons else size])
    low, high = np.floor(bounds[:, :2] / step) - hexagons, np.floor(bounds[:, 2:] / step) + 2 * hexagons
    column, row = _cells_under(name, low, high)
    # Corners are whole multiples of one unit, so that neighbours share them to the last bit.
    if hexagons:
        corners = (np.column_stack([2 * column + row % 2, 3 * row])[:, None] + _HEXAGON) * (step / [2, 3])
    else:
        corners = (np.column_stack([column, row])[:, None] + _SQUARE) * step
    cell = np.strings.add(np.strings.add(column.astype(str), "_"), row.astype(str))
    shapes = shapely.polygons(corners)
    if crs == planes.WORLD:  # Past the edge of the map, a cell would come round again or leave the earth.
        east, north = planes.transformer(planes.LONLAT, crs).transform(180, 90)
        shapes = shapely.clip_by_rect(shapes, -east, -north, east, north)
    return Tiling(name, gpd.GeoDataFrame({"cell": cell}, geometry=gpd.GeoSeries(shapes, crs=crs)))


def h3_cells(name: str, resolution: int, sources: list[Layer]) -> Tiling:
    h3 = optional("h3", "h3")
    cell_km2 = h3.average_hexagon_area(resolution)
    _refuse_too_many(name, max(layer.area.sum() for layer in sources) / cell_km2)
    bounds = np.vstack([_bounds_in(layer, planes.LONLAT) for layer in sources])
    step = min(10 * np.sqrt(cell_km2) / 111, 10)
    cells: set[str] = set()
    for x, y in np.column_stack(_cells_under(name, np.floor(bounds[:, :2] / step), np.floor(bounds[:, 2:] / step))):
        (west, east), (south, north) = step * np.array([x, x + 1]), np.clip(step * np.array([y, y + 1]), -90, 90)
        tile = h3.LatLngPoly([(south, west), (south, east), (north, east), (north, west)])
        cells.update(h3.h3shape_to_cells_experimental(tile, resolution, "overlap"))
        _refuse_too_many(name, len(cells))
    ids = sorted(cells)
    rings = [h3.cell_to_boundary(cell) for cell in ids]
    owners = np.repeat(np.arange(len(ids)), [len(ring) for ring in rings])
    shapes = shapely.polygons(shapely.linearrings(np.concatenate(rings)[:, ::-1], indices=owners))
    frame = gpd.GeoDataFrame({"h3": ids}, geometry=gpd.GeoSeries(shapes, crs=planes.LONLAT))
    if all(map(holds_points, sources)):  # Points cover no ground by which cells could be left out later.
        frame = frame.iloc[np.unique(frame.sindex.query(shapely.box(*bounds.T))[1])].reset_index(drop=True)
    return Tiling(name, frame)


def _true_plane(layer: Layer) -> CRS:
    """The layer's CRS if a kilometre is a kilometre there; else an equal-area one centred on it."""
    crs = layer.require_crs()
    if planes.keeps_distances(crs, layer.total_bounds):
        return crs
    present = _bounds_in(layer, crs) if holds_points(layer) else layer.polygons.bounds[layer.polygons.areas > 0]
    lon, lat = np.concatenate([planes.lonlat_centres(crs, present[:, at]) for at in ([0, 1, 0, 1], [2, 3, 2, 3])], 1)
    around = np.exp(1j * np.radians(lon))
    middle = around.mean()
    if np.abs(np.angle(around * middle.conjugate())).max() > np.pi / 2 and not (lat.min() > 30 or lat.max() < -30):
        return planes.WORLD
    return CRS(f"+proj=laea +lon_0={np.angle(middle, deg=True):.0f} +lat_0={lat.mean():.0f} +datum=WGS84 +units=m")


def _bounds_in(layer: Layer, crs: CRS) -> np.ndarray:
    """The bounds of each polygon, with multipolygons taken apart; or one box round all points."""
    if holds_points(layer):
        xy = moved(coordinates(layer), layer.require_crs(), crs)
        xy = xy[np.isfinite(xy).all(axis=1)]
        return np.r_[xy.min(axis=0), xy.max(axis=0)][None] if len(xy) else np.empty((0, 4))
    polygons = layer.polygons_in(crs)
    bounds = np.vstack([found for _, found in in_batches(polygons, _bounds_of_parts, [np.arange(len(layer))])])
    return bounds[np.isfinite(bounds).all(axis=1)]


def _bounds_of_parts(shapes: np.ndarray) -> np.ndarray:
    several = shapely.get_num_geometries(shapes) > 1
    return shapely.bounds(np.concatenate([shapes[~several], shapely.get_parts(shapes[several])]))


def _cells_under(name: str, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns and rows of the cells in any of these inclusive ranges, row by row."""
    if not len(low):
        raise Refusal("no-area", f"The sources have no area to lay {name} over.")
    corner, shape = low.min(axis=0), high.max(axis=0) - low.min(axis=0) + 1
    spans = high - low + 1
    _refuse_too_many(name, min(shape.prod(), spans.prod(axis=1).sum()))
    low, spans, width = (low - corner).astype(np.int64), spans.astype(np.int64), int(shape[0])
    if shape.prod() <= MOST_CELLS:
        under = np.zeros(shape[::-1].astype(int), bool)
        for (x, y), (across, up) in zip(low.tolist(), spans.tolist(), strict=True):
            under[y : y + up, x : x + across] = True
        places = np.flatnonzero(under)
    else:
        ranges = zip(low, low + spans, strict=True)
        blocks = [np.add.outer(np.arange(y, top) * width, np.arange(x, end)) for (x, y), (end, top) in ranges]
        places = np.unique(np.concatenate(blocks, axis=None))
    return places % width + int(corner[0]), places // width + int(corner[1])


def _refuse_too_many(name: str, cells: float) -> None:
    if cells > MOST_CELLS:
        cause = f"{name} would have about {cells:,.0f} cells, and the limit is {MOST_CELLS:,}."
        wider = 1.1 * np.sqrt(cells / MOST_CELLS)
        raise Refusal("too-large", cause, [f"Use cells at least {wider:,.1f} times as wide."])
