"""The same regions give the same answer in any order and any CRS."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from libpysal import examples

from tensity.planner import ask
from toys import answer, close, refusal

KINDS = {"a": "intensive", "b": "intensive", "pop": "extensive"}
QUESTIONS = [
    "lag(a, neighbours='nearest:6')",
    "lag(a, neighbours=distance)",
    "moran(b)",
    "local_moran(a, permutations=199)",
    "hot_spots(a, permutations=199)",
    "correlogram(a)",
    "cluster(a, b, k=7)",
    "simulated(cluster(a, b))",
    "profile(cluster(a, b), of=pop, runs=20)",
    "clumps(unusual(a))",
    "correlation(a, b)",
    "local_correlation(a, b, window=6)",
]


def grid(side):
    """Cells of 100 m with small whole numbers, so that distances and values are all ties."""
    y, x = np.indices((side, side)).reshape(2, -1) * 100.0 + [[455_000], [135_000]]
    a, b, pop = np.random.default_rng(0).poisson([[5], [3], [30]], (3, side**2)).astype(float)
    return gpd.GeoDataFrame({"a": a, "b": b, "pop": pop}, geometry=shapely.box(x, y, x + 100, y + 100), crs=28992)


def georgia():
    counties = gpd.read_file(examples.get_path("G_utm.shp")).set_crs(26916, allow_override=True)
    return counties.rename(columns={"PctPov": "a", "PctBach": "b", "TotPop90": "pop"})[[*KINDS, "geometry"]]


def answers(regions):
    wants = [f"z{number} = {question}" for number, question in enumerate(QUESTIONS)]
    return ask(wants, regions, declare=KINDS).filter(regex="^z").sort_index()


@pytest.mark.parametrize("make", [lambda: grid(15), georgia], ids=["grid", "georgia"])
def test_neither_order_nor_crs_changes_an_answer(make):
    regions = make()
    expected = answers(regions)
    for seed, crs in enumerate([regions.crs, 4326, 3857]):
        pd.testing.assert_frame_equal(answers(regions.to_crs(crs).sample(frac=1, random_state=seed)), expected)


def test_clusters_of_a_density_do_not_turn_on_rounding_in_the_areas():
    want, cells = "cluster(a, b, pop, k=7)", grid(30)
    assert answer(want, cells.to_crs(4326), declare=KINDS) == answer(want, cells, declare=KINDS)


def test_rows_without_shapes_are_clustered_alike_in_any_order():
    want, cells = "cluster(a, b, k=9)", grid(15)
    cells.loc[20:, "geometry"] = None
    assert answer(want, cells[::-1], declare=KINDS)[::-1] == answer(want, cells, declare=KINDS)


@pytest.mark.parametrize("crs", [28992, 4326, 3035])
def test_a_distance_of_one_cell_reaches_all_four_sides(crs):
    counts = answer("neighbour_count(a, neighbours='distance:100m')", grid(3).to_crs(crs), declare=KINDS)
    assert counts == [2, 3, 2, 3, 4, 3, 2, 3, 2]


def test_many_points_on_one_spot_each_get_their_number_of_neighbours():
    stacked = grid(8).set_geometry(shapely.points(135_000 + np.arange(64) // 32, 455_000), crs=28992)
    assert answer("neighbour_count(a, neighbours='nearest:3')", stacked, declare=KINDS) == [3] * 64


def test_a_map_of_mars_has_contiguity_but_no_distances():
    earth = grid(3).to_crs(4326)
    mars = earth.set_crs("IAU_2015:49900", allow_override=True)
    assert answer("lag(a)", mars, declare=KINDS) == close(answer("lag(a)", earth, declare=KINDS))
    assert refusal("lag(a, neighbours='nearest:2')", mars, declare=KINDS).code == "bad-crs"
