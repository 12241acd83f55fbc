"""Small layers whose answers can be worked out by hand."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

from tensity.planner import Refusal, ask

CRS = 3035
CORNER = (4_300_000, 3_200_000)
NA = float("nan")


def layer(shapes, **columns):
    """Shapes in km on an equal-area plane. A pair (a, b) is the strip from x=a to x=b, 1 km high."""
    km = [shapely.box(shape[0], 0, shape[1], 1) if isinstance(shape, tuple) else shape for shape in shapes]
    metres = shapely.transform(np.array(km, dtype=object), lambda xy: xy * 1000 + CORNER)
    return gpd.GeoDataFrame(columns, geometry=gpd.GeoSeries(metres, crs=CRS))


def mosaic(regions, seed, side=10):
    """Random regions that tile a square of `side` km, with people, poor people and the poverty rate."""
    random, square = np.random.default_rng(seed), shapely.box(0, 0, side, side)
    seeds = shapely.multipoints(random.random((regions, 2)) * side)
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=square)), square)
    pop = random.integers(50, 5000, regions).astype(float)
    poor = np.round(pop * random.random(regions))
    return layer(cells, pop=pop, poor=poor, rate=100 * poor / pop)


MOSAIC = {"pop": "extensive", "poor": "extensive", "rate": "intensive per 100 pop"}
POP = {"pop": "extensive"}


def lonlat(boxes, **columns):
    return gpd.GeoDataFrame(columns, geometry=[shapely.box(*box) for box in boxes], crs=4326)


def answer(want, sources, on=None, declare=POP, **options):
    """One question's values, as a list that compares with `pytest.approx`."""
    return ask(f"answer = {want}", sources, on=on, declare=declare, **options)["answer"].tolist()


def close(values, rel=1e-7):
    return pytest.approx(values, rel=rel, nan_ok=True)


def refusal(*question, **options):
    with pytest.raises(Refusal) as raised:
        answer(*question, **options)
    return raised.value
