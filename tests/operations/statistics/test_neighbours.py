"""Each rule for neighbours, against counts made by hand and against libpysal."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from libpysal import examples, weights

from tensity.planner import ask
from toys import NA, answer, close, layer, lonlat, mosaic, refusal

X = {"x": "intensive"}
NINE = layer(
    [shapely.box(x, y, x + 1, y + 1) for y in range(3) for x in range(3)],
    x=np.arange(9.0),
    row=list("aaabbbccc"),
    code=np.arange(11, 20),
)


def counted(regions, rule):
    return answer(f"neighbour_count(x, neighbours='{rule}')", regions, declare=X)


@pytest.mark.parametrize(
    ("rule", "corner", "side", "middle"),
    [
        ("queen", 3, 5, 8),
        ("rook", 2, 3, 4),
        ("bishop", 1, 2, 4),
        ("distance:1km", 2, 3, 4),
        ("distance:1500m", 3, 5, 8),
        ("distance", 2, 3, 4),
        ("nearest:3", 3, 3, 3),
        ("block:row", 2, 2, 2),
    ],
)
def test_on_a_chessboard(rule, corner, side, middle):
    assert counted(NINE, rule) == [corner, side, corner, side, middle, side, corner, side, corner]


@pytest.mark.parametrize("rule", ["queen", "rook"])
def test_contiguity_is_libpysals(rule):
    columbus = gpd.read_file(examples.get_path("columbus.shp")).rename(columns={"CRIME": "x"})
    theirs = getattr(weights, rule.title()).from_dataframe(columbus, use_index=False)
    theirs.transform = "r"
    assert answer(f"lag(x, neighbours={rule})", columbus, declare=X) == close(theirs.sparse @ columbus["x"].to_numpy())


def test_nearest_is_libpysals_and_ignores_the_order_of_rows():
    regions = mosaic(30, seed=1).rename(columns={"rate": "x"})
    theirs = weights.KNN.from_dataframe(regions, k=4).sparse @ regions["x"].to_numpy() / 4
    assert answer("lag(x, neighbours='nearest:4')", regions, declare=X) == close(theirs)
    tied = "lag(x, neighbours='nearest:2')"
    assert answer(tied, NINE[::-1], declare=X)[::-1] == answer(tied, NINE, declare=X)


def test_rounding_neither_parts_neighbours_nor_turns_corners_into_borders():
    random = np.random.default_rng(0)
    shaken = NINE.set_geometry(
        [shapely.affinity.translate(each, *random.normal(0, 1e-5, 2)) for each in NINE.geometry], crs=NINE.crs
    )
    for rule in ("queen", "rook"):
        assert counted(shaken, rule) == counted(NINE, rule)


def test_a_border_needs_no_shared_vertex():
    bricks = layer([shapely.box(0, 0, 3, 1), shapely.box(1, 1, 2, 2)], x=[1, 2])
    assert counted(bricks, "rook") == [1, 1]


@pytest.mark.parametrize("crs", [4326, 3857])
def test_distances_are_true_across_the_antimeridian(crs):
    """At 60° north a degree of longitude is 55.8 km."""
    boxes = [(178, 59.5, 179, 60.5), (179, 59.5, 180, 60.5), (-180, 59.5, -179, 60.5), (-178, 59.5, -177, 60.5)]
    regions = lonlat(boxes, x=[1, 2, 3, 4]).to_crs(crs)
    assert counted(regions, "distance:57km") == [1, 2, 1, 0]
    assert refusal("lag(x, neighbours='distance:55km')", regions, declare=X).code == "no-neighbours"


def test_islands_and_rows_without_shapes_are_named():
    regions = layer([(0, 1), (1, 2), (5, 6), None], x=[1, 2, 3, 4], name=["Mull", "Iona", "Tiree", "Nowhere"])
    result = ask("near = lag(x)", regions, declare=X)
    assert result["near"].tolist() == close([2, 1, NA, NA])
    notes = result.attrs["tensity"]["notes"]
    assert any("Islands" in note and "Tiree" in note for note in notes)
    assert any("leaves out Nowhere" in note for note in notes)


def test_a_missing_region_is_nobodys_neighbour():
    assert answer("lag(x)", layer([(0, 1), (1, 2), (2, 3), (3, 4)], x=[NA, 2, 4, 8]), declare=X) == close([NA, 4, 5, 4])


def test_a_table_of_pairs_is_taken_as_it_is_or_else_both_ways():
    def lagged(*pairs):
        sources = {"nine": NINE, "roads": pd.DataFrame(pairs, columns=["code", "to"])}
        return answer("lag(x, neighbours='table:roads')", sources, declare=X)[:3]

    assert lagged((11, 12), (12, 13)) == close([1, 1, 1])
    assert lagged((11, 12), (12, 11), (13, 19), (13, 19)) == close([1, 0, 8])


@pytest.mark.parametrize(
    ("rule", "sources", "code"),
    [
        ("quen", NINE, "bad-question"),
        ("nearest:0", NINE, "bad-question"),
        ("nearest:9", NINE, "too-few-regions"),
        ("nearest:2", NINE.set_crs(None, allow_override=True), "no-crs"),
        ("queen", NINE.set_geometry(NINE.centroid), "not-regions"),
        ("block:rows", NINE, "unknown-column"),
        ("table:roads", NINE, "bad-neighbours"),
        ("table:roads", {"nine": NINE, "roads": pd.DataFrame({"code": [11], "to": [99]})}, "bad-neighbours"),
        ("table:roads", {"nine": NINE, "roads": pd.DataFrame({"code": [11], "to": [12], "w": [2]})}, "bad-neighbours"),
    ],
)
def test_refusals(rule, sources, code):
    assert refusal(f"lag(x, neighbours='{rule}')", sources, declare=X).code == code


def test_a_table_that_could_mean_other_pairs_is_refused(tmp_path):
    want, pairs = "lag(x, neighbours='table:roads')", pd.DataFrame({"from": [11, 12], "to": [12, 13]})
    assert answer(want, {"nine": NINE, "roads": pairs}, declare=X)[:3] == close([1, 1, 1])
    two_ids = NINE.assign(old_code=np.arange(19, 10, -1))
    assert "code, old_code" in refusal(want, {"nine": two_ids, "roads": pairs}, declare=X).cause
    (tmp_path / "roads.csv").write_text("11,12\n12,13\n13,14\n")
    assert "header" in str(refusal(want, {"nine": NINE, "roads": tmp_path / "roads.csv"}, declare=X))


def test_too_many_links_are_refused_before_they_are_made():
    points = layer(shapely.points(np.random.default_rng(0).random((4000, 2))), x=np.arange(4000.0), all="one")
    for rule in ("distance:5km", "block:all", "nearest:3000"):
        assert refusal(f"lag(x, neighbours='{rule}')", points, declare=X).code == "too-large"
