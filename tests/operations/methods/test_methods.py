"""Spreads as a user meets them: named, chosen, and saved."""

import json

import numpy as np
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

from tensity.catalog.data.layers import Layer
from tensity.operations.spreading.backtest import Backtest
from tensity.planner import Refusal, ask, load, plan
from toys import POP, answer, close, layer, mosaic, refusal

TOWN = layer([(0, 4), (4, 8)], pop=[100, 40])
HALVES = layer([(0, 2), (2, 6), (6, 8)])
COUNTS = dict.fromkeys(["pop", "men", "women", "poor"], "extensive") | {"rate": "intensive per 100 pop"}


def census():
    """Blocks whose people thin out from a centre, while poverty grows eastward."""
    random = np.random.default_rng(1)
    x, y = (axis.ravel() / 4 for axis in np.meshgrid(np.arange(40), np.arange(40)))
    homes = random.poisson(300 * np.exp(-np.hypot(x - 3, y - 6) / 2) * random.lognormal(0, 0.6, len(x))) + 1
    men, women = random.poisson(1.1 * homes), random.poisson(1.2 * homes)
    poor = random.binomial(men + women, 0.02 + 0.095 * x)
    columns = {"homes": homes, "men": men, "women": women, "pop": men + women, "poor": poor}
    return layer(shapely.box(x, y, x + 0.25, y + 0.25), **columns, noise=random.lognormal(0, 2, len(x)))


def zones(regions, seed):
    made = ask(
        ["pop", "men", "women", "poor"],
        BLOCKS,
        mosaic(regions, seed)[["geometry"]],
        declare=BLOCK_COUNTS,
        method="area",
    )
    made.attrs = {}
    return made.assign(rate=100 * made["poor"] / made["pop"]).drop(columns="coverage")


BLOCKS = census()
BLOCK_COUNTS = {name: kind for name, kind in COUNTS.items() if name != "rate"}
TRACTS, WARDS = zones(40, 1), zones(55, 2)
ON = WARDS[["geometry"]]
WITH_HOMES = {"tracts": TRACTS, "blocks": BLOCKS[["homes", "geometry"]]}


def error(result):
    return (result["pop"] - WARDS["pop"]).abs().sum() / WARDS["pop"].sum()


@pytest.mark.parametrize(
    ("weights", "name", "expected"),
    [
        (layer([(0, 1), (1, 3), (3, 4)], homes=[6, 4, 0]), "w.homes", [80, 40, 20]),
        (layer([shapely.Point(x, 0.5) for x in (1, 1.5, 1.7, 3, 7)]), "w", [75, 25, 40]),
        (layer([shapely.LineString([(1, 0.5), (6, 0.5)])]), "w", [100 / 3, 200 / 3 + 40, 0]),
        (layer([(1.5, 2.5), (5, 8)]), "w", [50, 50 + 40 / 3, 80 / 3]),
    ],
    ids=["amounts", "points", "lines", "polygons"],
)
def test_named_weights(weights, name, expected):
    assert answer("pop", {"town": TOWN, "w": weights}, HALVES, weights=name) == pytest.approx(expected, abs=1e-4)


def test_a_source_with_no_weight_under_it_goes_by_area_and_is_named():
    result = ask("pop", TOWN, HALVES, declare=POP, weights=layer([(0, 1)]))
    assert result["pop"].tolist() == close([100, 20, 20])
    assert "spread by area: row 2" in result.attrs["tensity"]["notes"][0]


def test_a_density_follows_named_weights_and_a_mean_over_land_does_not():
    homes, town = layer([(0, 2), (2, 4)], homes=[3, 1]), layer([(0, 4)], x=[12.0])
    for base, expected in {"area": [12, 12], "km2": [18, 6]}.items():
        got = answer("x", {"t": town, "w": homes}, homes, {"x": f"intensive per {base}"}, weights="w.homes")
        assert got == close(expected)


def test_weights_may_share_the_amounts_name_or_be_a_file(tmp_path):
    layer([(0, 2), (2, 4)], pop=[1, 3]).to_file(path := tmp_path / "old.gpkg")
    assert answer("pop", {"town": TOWN, "old": path}, HALVES, weights="old.pop") == close([25, 95, 20])
    assert answer("pop", TOWN, layer([(0, 1)]), weights=path)[0] <= 25


def test_the_account_follows_the_weights_where_targets_overlap():
    result = ask("pop", TOWN[:1], layer([(0, 2), (1, 3)]), declare=POP, weights=layer([(1, 2), (3, 4)]))
    assert result["pop"].tolist() == close([50, 50])
    assert [result.attrs["tensity"]["account"][0][key] for key in ("allocated", "outside")] == close([50, 50])


def test_same_extent_loses_nothing_where_all_weight_lies_outside():
    assert answer("pop", TOWN[:1], layer([(0, 1), (1, 2)]), weights=layer([(3, 4)]), same_extent=True) == close(
        [50, 50]
    )


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"method": "aera"}, "unknown-method"),
        ({"method": "dasymetric"}, "no-weights"),
        ({"weights": "homes"}, "unknown-weights"),
        ({"weights": "source", "method": "smooth"}, "bad-option"),
    ],
)
def test_what_cannot_be_followed_is_refused(options, code):
    assert refusal("pop", TOWN, HALVES, **options).code == code


def test_a_useful_layer_is_found_and_a_useless_one_refused():
    by_area = error(ask("pop", TRACTS, ON, declare=COUNTS, method="area"))
    best = plan("pop", WITH_HOMES, ON, declare=COUNTS)
    assert error(best.run()) < by_area / 3
    assert "blocks.homes" in best.assumptions[0] and "%, chosen" in best.routes[0].evidence[0]
    assert [error(other.run()) for other in best.alternatives] == close([by_area])
    noisy = {"tracts": TRACTS, "blocks": BLOCKS[["noise", "geometry"]]}
    assert "noise" not in plan("pop", noisy, ON, declare=COUNTS | {"noise": "extensive"}).assumptions[0]


@pytest.mark.parametrize("method", ["auto", "dasymetric", "fitted", "smooth", "pycnophylactic", "kriging", "blend"])
def test_every_method_keeps_totals_sums_and_shares_and_can_be_saved(method, tmp_path):
    best = plan(list(COUNTS), WITH_HOMES, ON, declare=COUNTS, method=method)
    result = best.run()
    assert result["pop"].sum() == close(TRACTS["pop"].sum())
    assert (result["men"] + result["women"]).tolist() == close(result["pop"].tolist())
    assert result["rate"].tolist() == close((100 * result["poor"] / result["pop"]).tolist())
    assert result["rate"].between(0, 100).all() and (result["poor"] >= 0).all()
    assert result["pop"].tolist() != close(answer("pop", TRACTS, ON, method="area"))
    best.save(tmp_path / "w.json")
    assert_geodataframe_equal(load(tmp_path / "w.json").run(), result)


def test_the_choice_depends_on_neither_targets_nor_other_questions():
    everything = ask(list(COUNTS), WITH_HOMES, ON, declare=COUNTS)
    assert answer("rate", WITH_HOMES, ON[5:8], COUNTS) == close(everything["rate"][5:8].tolist())


@pytest.mark.parametrize("want", ["pop", "rate", "poor / pop", "pop per km2"])
def test_equivalent_chains_agree_and_classes_differ(want):
    best = plan(f"x = {want}", WITH_HOMES, ON, declare=COUNTS)
    expected = best.run()["x"].tolist()
    assert all(best.by(route).run()["x"].tolist() == close(expected) for route in best.routes[0].equivalents)
    assert [other.run()["x"].tolist() == close(expected) for other in best.alternatives] == [False]


def test_a_mean_over_area_is_kriged_with_its_standard_error():
    tracts, east = TRACTS[["geometry"]], lambda regions: (regions.centroid.x - 4_305_000) / 1000
    tracts = tracts.assign(celsius=east(tracts))
    kriged, plain = (
        ask("celsius", tracts, ON, declare={"celsius": "intensive per area"}, method=m) for m in ("kriging", "area")
    )
    assert (kriged["celsius"] - east(ON)).abs().mean() < (plain["celsius"] - east(ON)).abs().mean() / 2
    assert (kriged["celsius_se"] > 0).all() and "celsius_se" not in plain


def test_intervals_mostly_hold_the_truth_and_are_empty_where_exact():
    result = ask(["pop", "rate", "pop per km2"], TRACTS, ON, declare=COUNTS, interval=True)
    truth = WARDS.assign(**{"pop per km2": WARDS["pop"] / WARDS.area * 1e6})
    for name in ("pop", "rate", "pop per km2"):
        assert truth[name].between(result[f"{name}_low"], result[f"{name}_high"]).mean() > 0.8
        assert (result[f"{name}_high"] - result[f"{name}_low"]).median() < 2 * result[name].median()
    exact = ask("rate", TRACTS, "whole", declare=COUNTS, interval=0.9)
    assert exact["rate_low"][0] == exact["rate"][0] == exact["rate_high"][0]


@pytest.mark.parametrize(
    "want", ["pop / homes", "1 - rate / 100", "men - women", "-pop", "mean(pop)", "r", "r * homes"]
)
def test_any_expression_has_an_interval_round_its_value(want):
    sources = WITH_HOMES | {"tracts": TRACTS.assign(r=TRACTS["rate"] / 7)}
    declare = COUNTS | {"homes": "extensive", "r": "intensive per homes"}
    result = ask(f"x = {want}", sources, ON, declare=declare, interval=90, method="area")
    assert ((result["x_low"] <= result["x"]) & (result["x"] <= result["x_high"])).all()
    assert (result["x_low"] < result["x_high"]).mean() > 0.9


def test_land_area_beside_the_people_changes_nothing():
    beside = TRACTS.assign(ALAND=TRACTS.area * np.where(np.arange(40) % 5, 1, 0.3))
    assert answer("pop", WITH_HOMES | {"tracts": beside}, ON, COUNTS) == close(answer("pop", WITH_HOMES, ON, COUNTS))


def test_two_files_with_the_same_regions_keep_their_ties():
    files = {"a": TRACTS[["men", "poor", "geometry"]], "b": TRACTS[["pop", "women", "geometry"]][::-1]}
    apart, together = (ask(list(BLOCK_COUNTS), each, ON, declare=BLOCK_COUNTS) for each in (files, TRACTS))
    assert_geodataframe_equal(apart, together)


@pytest.mark.parametrize("method", ["auto", "smooth", "pycnophylactic", "kriging"])
def test_smoothing_keeps_means_in_range_and_areas_within_the_ground(method):
    forest, cells = 100 / (1 + np.exp((np.arange(30) - 15) / 1.5)), layer([(at / 2, at / 2 + 0.5) for at in range(120)])
    land = layer([(2 * at, 2 * at + 2) for at in range(30)], forest=forest, rain=800 + forest, wood=2 * forest[::-1])
    declare = {"forest": "intensive per 100 area", "rain": "intensive per area", "wood": "extensive in ha"}
    result = ask(list(declare), land, cells, declare=declare, method=method)
    for name in "forest", "rain":
        assert result[name].between(land[name].min() - 1e-9, land[name].max() + 1e-9).all()
    assert result["wood"].max() <= 50 + 1e-9
    assert result["forest"].round(6).nunique() > 60


def test_kriging_names_the_column_that_it_cannot_take():
    tracts = TRACTS[["geometry"]].assign(net=TRACTS["men"] - TRACTS["men"].mean())
    assert "source.net" in str(refusal("net", tracts, ON, {"net": "extensive"}, method="kriging"))


def test_the_interval_of_a_percentage_ends_at_100_without_its_base():
    rates = layer([(0, 1), (1, 2), (2, 4)], r=[10, 30, 90])
    result = ask("r", rates, layer([(2, 3)]), declare={"r": "intensive per 100 pop"}, interval=True)
    assert result["r_low"][0] < 90 < result["r_high"][0] <= 100


def test_a_base_cut_from_another_layer_widens_the_interval():
    sources = {"a": layer([(0, 1), (1, 4)], r=[10.0, 50]), "b": layer([(0, 2), (2, 4)], pop=[200, 100])}
    result = ask("r", sources, layer([(0, 4)]), declare=POP | {"r": "intensive per 100 pop"}, interval=True)
    assert 10 <= result["r_low"][0] < result["r"][0] - 1 < result["r_high"][0] - 2 <= 48


@pytest.mark.parametrize(
    "edit",
    [
        {"tied": None},
        {"weights": []},
        {"weights": [{"layer": "blocks", "factor": -1}]},
        {"floor": 2},
        {"method": "blend"},
        {"leans": {"tracts.rate": {"strength": 1}}},
    ],
    ids=str,
)
def test_edited_parameters_are_refused(edit, tmp_path):
    plan("pop", WITH_HOMES, ON, declare=COUNTS).save(path := tmp_path / "w.json")
    path.write_text(
        json.dumps(json.loads(path.read_text(), object_hook=lambda each: each | edit if "doubt" in each else each))
    )
    with pytest.raises(Refusal, match="pinned spread of tracts"):
        load(path).run()


@pytest.mark.parametrize("method", ["auto", "smooth", "kriging"])
@pytest.mark.parametrize("want", ["pop", "pop - poor"])
def test_a_mean_within_one_source_is_that_sources_value(want, method):
    cells = TRACTS.representative_point().buffer(20).to_frame("geometry")
    assert answer(f"mean({want})", WITH_HOMES, cells, COUNTS, method=method) == close(TRACTS.eval(want).tolist())


def rerun(tmp_path, want, revised):
    """The result of a workflow, before and after its source is revised."""
    TRACTS.to_parquet(path := tmp_path / "tracts.parquet")
    best = plan(want, path, ON, declare=COUNTS)
    best.save(tmp_path / "w.json")
    before = best.run()[want]
    revised.to_parquet(path)
    return before, load(tmp_path / "w.json").run()[want]


@pytest.mark.parametrize("revised", [TRACTS.assign(pop=TRACTS["pop"] * 1.02), TRACTS.drop(columns=["men", "poor"])])
def test_a_workflow_keeps_its_method_when_the_source_is_revised(tmp_path, revised):
    before, after = rerun(tmp_path, "rate", revised)
    assert after.tolist() == close(before.tolist(), rel=0.01)
    assert after.tolist() != close(answer("rate", TRACTS, ON, COUNTS, method="area"), rel=0.01)


def test_a_workflow_whose_whole_is_gone_says_so(tmp_path):
    with pytest.raises(Refusal, match=r"(?s)tracts\.pop, which is no longer.*Plan again"):
        rerun(tmp_path, "poor", TRACTS.drop(columns="pop"))


def test_a_whole_that_goes_by_area_has_the_area_plan_though_its_parts_vary():
    tracts = TRACTS[["geometry"]].assign(pop=TRACTS.area / 100, poor=TRACTS.area / 100 * TRACTS["rate"] / 100)
    declare = {"pop": "extensive", "poor": "extensive"}
    assert "smooth(" in plan("poor", tracts, ON, declare=declare).explain()
    assert "smooth(" not in plan("pop", tracts, ON, declare=declare).explain()


def test_the_back_test_is_the_same_in_any_crs():
    tracts = mosaic(300, 3)[["geometry"]]
    here, there = (Backtest(Layer("t", each), np.arange(300.0)) for each in (tracts, tracts.to_crs(4326)))
    assert here.misses_by_area == pytest.approx(there.misses_by_area, abs=1e-6)


def test_a_blend_is_named_by_what_it_follows_and_is_one_choice():
    random = np.random.default_rng(0)
    cells = layer([(at, at + 1) for at in range(400)], homes=random.gamma(1, 100, 400))
    roughly = cells["homes"].to_numpy().reshape(-1, 2).sum(axis=1) * random.lognormal(0, 0.7, 200)
    given = {"tracts": layer([(2 * at, 2 * at + 2) for at in range(200)], pop=roughly), "b": cells}
    text = plan("pop", given, cells, declare=POP | {"homes": "extensive"}).explain()
    assert "blend(tracts, tracts.pop like b.homes)" in text
    assert text.count("chosen") == text.count("chosen as a blend") == 1
