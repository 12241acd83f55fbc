"""What is covered, what is missing, and what lies outside."""

import pandas as pd
import pytest
import shapely

from tensity.planner import ask, plan
from toys import NA, POP, answer, close, layer, lonlat, refusal

ONE = layer([(0, 10)], pop=[200])
GAPPED = layer([(0, 2), (2, 10)], pop=[NA, 80])
TWO_COUNTS = {"kwh": "extensive", "homes": "extensive"}


def account(result):
    [line] = result.attrs["tensity"]["account"]
    return {key: value for key, value in line.items() if value and key not in ("column", "wants")}


def test_what_falls_outside_is_reported_and_not_forced_in():
    result = ask("pop", ONE, layer([(0, 1), (9, 11), (10, 12)]), declare=POP)
    assert result["pop"].tolist() == close([20, 20, NA])
    assert result["coverage"].tolist() == close([1, 0.5, 0])
    assert account(result) == close({"total": 200, "allocated": 40, "outside": 160})


def test_overlapping_targets_get_full_answers_and_count_once_in_the_account():
    result = ask("pop", ONE, layer([(0, 6), (2, 8)]), declare=POP)
    assert result["pop"].tolist() == close([120, 120])
    assert account(result) == close({"total": 200, "allocated": 160, "outside": 40})


def test_same_extent_conserves_totals():
    sources = layer([(0, 10), (10.5, 11)], pop=[200, 7])
    result = ask("pop", sources, layer([(0, 2), (2, 8)]), declare=POP, same_extent=True)
    assert result["pop"].tolist() == close([50, 157])
    assert account(result) == close({"total": 207, "allocated": 207})


def test_layers_that_never_meet():
    assert refusal("pop", ONE, layer([(20, 30)])).code == "no-overlap"
    apart = {"a": layer([(0, 1)], kwh=[1]), "b": layer([(2, 3)], homes=[1])}
    assert refusal("kwh per homes", apart, layer([(0, 3)]), TWO_COUNTS).code == "no-overlap"


@pytest.mark.parametrize("blank", [NA, -666666666, -99999999, -99997, None])
def test_missing_stays_missing(blank):
    sources = GAPPED.assign(pop=pd.array([None, 80], "Int64") if blank is None else [blank, 80])
    result = ask("pop", sources, layer([(0, 4), (4, 10)]), declare=POP)
    assert result["pop"].tolist() == close([NA, 60])
    assert account(result) == close({"total": 80, "allocated": 60, "missing": 20, "missing_values": 1})


def test_codes_are_counted():
    [note] = ask("pop", GAPPED.assign(pop=[-666666666, 80]), declare=POP).attrs["tensity"]["notes"]
    assert "-666666666 (1×)" in note


def test_a_sliver_spreads_no_missingness():
    assert answer("pop", GAPPED, layer([(1.99, 10), (1.9, 10)])) == close([80, NA])


def test_skipping_gives_the_known_part_and_its_share():
    result = ask("pop", GAPPED, layer([(0, 4), (0, 1)]), declare=POP, missing="skip")
    assert result["pop"].tolist() == close([20, NA])
    assert result["pop_known"].tolist() == close([0.5, 0])
    assert result["coverage"].tolist() == close([1, 1])


def test_operands_use_only_the_ground_where_all_are_known():
    sources = {"a": layer([(0, 4)], kwh=[800]), "b": layer([(2, 10)], homes=[80])}
    assert answer("kwh per homes", sources, layer([(0, 10)]), TWO_COUNTS) == close([20])
    assert answer("kwh - homes", sources, "whole", TWO_COUNTS) == close([380])
    assert answer("kwh per homes", sources, sources["a"], TWO_COUNTS) == close([20])
    one_layer = layer([(0, 2), (2, 4)], kwh=[NA, 60], homes=[5, 3])
    assert answer("kwh per homes", one_layer, "whole", TWO_COUNTS, missing="skip") == close([20])


def test_a_density_is_of_the_covered_part():
    assert answer("pop per km2", ONE, layer([(8, 20)])) == close([20])


@pytest.mark.parametrize("crs", [4326, 3857, 3413])
def test_areas_are_true_in_any_crs(crs):
    north = lonlat([(10, 0, 11, 60)], pop=[1000]).segmentize(0.1).to_frame("geometry").assign(pop=1000).to_crs(crs)
    halves = lonlat([(10, 0, 11, 30), (10, 30, 11, 60)])
    assert answer("pop", north, halves) == close([576, 424], 5e-3)
    assert answer("pop per km2", north) == close([1000 / 612_200], 5e-3)


def test_feet_and_mixed_systems():
    town = lonlat([(-105, 39.7, -104.9, 39.8)], pop=[9510]).to_crs(2232)
    assert answer("pop per km2", town) == close([100], 5e-3)
    assert answer("pop", town, lonlat([(-105.1, 39.6, -104.95, 39.9)]).to_crs(3857)) == close([4755], 5e-3)


def test_across_the_antimeridian():
    fiji = lonlat([(178, -18, -178, -16)], pop=[400])
    assert answer("pop", fiji, lonlat([(177, -19, 179, -15), (-180, -19, -170, -15)])) == close([100, 200], 1e-3)


def test_no_crs_is_refused_only_where_something_is_measured():
    bare = layer([(0, 1), (1, 3)], pop=[5, 6], kind=["a", "a"]).set_crs(None, allow_override=True)
    assert "--crs" in str(refusal("pop per km2", bare))
    assert answer("pop", bare, "by:kind") == close([11])
    assert answer("pop per km2", bare, crs=3035) == close([5, 3])


def test_metres_declared_as_degrees():
    wrong = ONE.set_crs(4326, allow_override=True)
    assert "cannot be degrees" in str(refusal("pop per km2", wrong))
    assert answer("pop per km2", wrong, crs="source=EPSG:3035") == close([20])


def test_invalid_polygons_are_repaired_and_named():
    knot = layer([shapely.Polygon([(0, 0), (4, 2), (4, 0), (0, 2)])], name=["Knot"], pop=[60])
    result = ask("pop", knot, layer([shapely.box(0, 0, 2, 2)]), declare=POP)
    assert result["pop"].tolist() == close([30])
    assert "Knot (row 1)" in result.attrs["tensity"]["notes"][0]


def test_an_amount_without_area_is_reported():
    result = ask("pop", layer([(0, 2), None], pop=[10, 4]), layer([(0, 1)]), declare=POP)
    assert account(result) == close({"total": 14, "allocated": 5, "outside": 5, "no_area": 4})
    assert "row 2, holding 4" in result.attrs["tensity"]["notes"][0]


def test_a_row_without_area_counts_in_a_sum_by_key_but_not_in_a_density():
    towns = layer([(0, 2), None], pop=[10, 4])
    assert answer("pop", towns, "whole") == [14]
    result = ask("pop per km2", towns, "whole", declare=POP)
    assert result["pop per km2"].tolist() == close([5])
    assert account(result) == close({"total": 14, "allocated": 10, "no_area": 4})


@pytest.mark.parametrize("shapes", [[(0, 4), (0, 4)], [(0, 2), (2, 4), (0, 4)], [(0, 3), (1, 4)]])
def test_stacked_sources_are_refused(shapes):
    assert refusal("pop", layer(shapes, pop=[10] * len(shapes)), "whole").code == "overlapping-sources"


def test_overlap_says_what_stacked_sources_mean():
    stacked = layer([(0, 3), (1, 4)], pop=[30, 60])
    added = ask("pop", stacked, layer([(0, 4)]), declare=POP, overlap="add")
    assert (added["pop"][0], added["coverage"][0]) == close((90, 1))
    first = ask("pop", stacked, layer([(0, 4)]), declare=POP, overlap="first")
    assert account(first) == close({"total": 90, "allocated": 50, "overlapped": 40})


def test_ground_under_sources_that_add_up_counts_once():
    twice = layer([(0, 2), (0, 2)], pop=[30, 10])
    best = plan("pop per km2", twice, layer([(0, 4), (1, 2)]), declare=POP, overlap="add")
    for route in [best.routes[0], *best.routes[0].equivalents]:
        assert best.by(route).run()["pop per km2"].tolist() == close([20, 20])
    assert best.run()["coverage"].tolist() == close([0.5, 1])


def test_a_little_overlap_is_accepted():
    assert answer("pop", layer([(0, 2.05), (2, 4)], pop=[10, 10]), layer([(0, 4)])) == close([20])
