import geopandas as gpd
import pandas as pd
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

from tensity.planner import Refusal, ask, plan
from toys import MOSAIC, POP, answer, close, layer, lonlat, mosaic, refusal

TOWNS = layer([(0, 2), (2, 4), (4, 8)], pop=[10, 20, 40], county=["b", "b", "a"])


def test_the_result_is_the_target_with_more_columns():
    wards = layer([(4, 8), (0, 4)], coverage=[7, 7], name=["e", "w"]).set_axis(["x", "x"]).to_crs(4326)
    before = wards.copy(), TOWNS.copy()
    result = ask(["pop", "dense = pop per km2"], TOWNS, wards, declare=POP)
    assert list(result.columns) == ["name", "geometry", "pop", "dense", "coverage"]
    assert_geodataframe_equal(result[["name", "geometry"]], wards[["name", "geometry"]])
    assert result["pop"].tolist() == close([40, 30], 1e-3)
    assert_geodataframe_equal(wards, before[0])
    assert_geodataframe_equal(TOWNS, before[1])


def test_a_name_replaces_a_column_only_on_the_sources_own_regions():
    assert list(ask("pop = 2 * pop", TOWNS, declare=POP)["pop"]) == [20, 40, 80]
    with pytest.raises(Refusal, match="new_name = pop"):
        ask("pop", TOWNS, layer([(0, 8)], pop=[1]), declare=POP)


@pytest.mark.parametrize("wants", [["a = pop", "a = 2 * pop"], ["coverage = pop"], ["geometry = pop"]])
def test_answers_cannot_share_a_column(wants):
    with pytest.raises(Refusal, match="two columns"):
        ask(wants, TOWNS, declare=POP)


def test_groups_and_the_whole():
    counties = ask("pop", TOWNS, "by:county", declare=POP)
    assert counties[["county", "pop"]].to_dict("list") == {"county": ["a", "b"], "pop": [40, 30]}
    assert counties.area.tolist() == close([4e6, 4e6])
    assert answer("pop", TOWNS, "whole") == [70]


@pytest.mark.parametrize("on", ["grid:2km", "hex:1500m", "h3:7"])
def test_cells_hold_the_whole_amount(on):
    regions = mosaic(12, seed=1)
    cells = ask("pop", regions, on, declare=POP)
    assert cells["pop"].sum() == close(regions["pop"].sum(), 1e-5)
    assert (cells["coverage"] > 0).all()


def test_buffers(tmp_path):
    layer([shapely.Point(5, 5)], stop=["Mill"]).to_crs(4326).to_file(tmp_path / "stops.gpkg")
    town = layer([shapely.box(0, 0, 10, 10)], pop=[10_000])
    assert answer("pop", town, f"buffer:{tmp_path / 'stops.gpkg'}:1km") == close([314.16], 3e-3)


@pytest.mark.parametrize(
    ("on", "code"), [("grid:0.01m", "too-large"), ("grid:5", "bad-target"), ("h3:16", "bad-target")]
)
def test_targets_that_cannot_be(on, code):
    assert refusal("pop", TOWNS, on).code == code


def test_keys_make_nesting_exact_where_outlines_differ_a_little():
    counties = layer([(0, 4.02), (4.02, 8)], county=["b", "a"])
    result = ask("pop", TOWNS, counties, declare=POP)
    assert result["pop"].tolist() == [30, 40]
    assert result.attrs["tensity"]["answers"]["pop"]["exact"]


def test_keys_that_match_by_chance_are_not_believed():
    assert answer("pop", TOWNS, layer([(0, 6), (6, 8)], county=["a", "b"])) == close([50, 20])


def test_keys_do_not_hide_a_boundary_change():
    old, new = layer([(0, 1), (1, 2)], id=[1, 2], pop=[1000, 10]), layer([(0, 0.93), (0.93, 2)], id=[1, 2])
    assert answer("pop", old, new) == close([930, 80])
    towns = layer([(0, 1), (1, 1.9), (1.9, 1.99), (1.99, 4)], county=list("aaab"), pop=[10, 10, 5000, 10])
    assert answer("pop", towns, layer([(0, 1.9), (1.9, 4)], county=["a", "b"])) == close([20, 5010])


@pytest.mark.parametrize("wants", [["pop", "cars"], ["cars", "pop"]])
def test_each_layer_is_grouped_by_its_own_column(wants):
    sources = {"towns": TOWNS, "zones": layer([(0, 1), (1, 8)], cars=[6, 60], county=["b", "a"])}
    result = ask(wants, sources, "by:county", declare=POP | {"cars": "extensive"})
    assert result[["pop", "cars"]].to_dict("list") == {"pop": [40, 30], "cars": [60, 6]}


@pytest.mark.parametrize("on", ["grid:1500km", "hex:1500km"])
def test_cells_over_the_whole_world(on):
    world = lonlat([(west, -60, west + 30, 85) for west in range(-180, 180, 30)], pop=[1] * 12)
    assert sum(answer("pop", world, on)) == close(12, 1e-4)


def test_an_earlier_estimate_is_never_exact_and_yields_to_its_source():
    wards = layer([(0, 1), (1, 8)])
    earlier = ask("pop", TOWNS, wards, declare=POP)
    assert not plan("pop", earlier, "whole").exact
    again = plan("pop", {"out": earlier, "towns": TOWNS}, wards, declare=POP)
    assert again.chain == ["mereoDiv", "mereoSum"]


def test_a_table_is_joined_to_its_boundaries(tmp_path):
    (tmp_path / "census.csv").write_text("code;pop\n007;1.234,5\n001;10\n999;3\n")
    layer([(0, 2), (2, 4)], code=["001", "007"]).to_file(tmp_path / "tracts.gpkg")
    result = ask("pop", tmp_path, "whole", declare=POP)
    assert result["pop"].tolist() == [1244.5]
    assert result.attrs["tensity"]["account"][0]["unmatched"] == 3


def test_a_result_carries_its_types():
    first = ask(["people = pop", "x = rate"], mosaic(20, seed=2), mosaic(6, seed=3)[["geometry"]], declare=MOSAIC)
    assert first.attrs["tensity"]["labels"]["x"]["is"] == "intensive per 100 people"
    assert answer("x * people", first, "whole", {}) == close([mosaic(20, seed=2)["poor"].sum()])


def test_a_targets_own_column_is_not_taken_for_the_base():
    first = ask("x = rate", mosaic(5, seed=2), mosaic(3, seed=3)[["pop", "geometry"]], declare=MOSAIC)
    assert refusal("x", first, "whole", {}).code == "no-base"


def test_layers_without_rows_or_polygons():
    assert refusal("pop", TOWNS.iloc[:0], TOWNS[["geometry"]]).code == "empty-layer"
    assert refusal("pop", TOWNS, gpd.GeoDataFrame(geometry=[], crs=3035)).code == "empty-layer"
    assert refusal("pop", pd.DataFrame({"pop": [1]})).code == "no-boundaries"


def test_an_estimate_without_an_interval_says_so():
    source = layer([(0, 2), (2, 4)], low=[30, 10], high=[10, 40])
    declare = {"low": "extensive", "high": "extensive"}
    result = ask("m = median(low, high, edges=[0, 1, 2])", source, layer([(1, 3)]), declare=declare, interval=0.9)
    assert "m_low" not in result and "No interval can be given" in " ".join(result.attrs["tensity"]["notes"])
