import json

import numpy as np
import pandas as pd
import pytest
import shapely
from click.testing import CliRunner

from tensity.catalog.data.rasters import Raster
from tensity.interfaces.cli import main
from tensity.operations.prediction.registry import PREDICTORS
from tensity.planner import Refusal, ask, load, plan
from toys import NA, answer, close, layer, refusal

ZINC = {"zinc": "intensive"}
PARCELS = layer([shapely.box(1, 1, 3, 2), shapely.box(4, 4, 9, 9), shapely.box(500, 0, 501, 1)])


def points(*xy, **columns):
    return layer(shapely.points(xy), **columns)


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def notes(result):
    return "\n".join(result.attrs["tensity"]["notes"])


@pytest.fixture(scope="module")
def planned(cores, dem):
    return plan("zinc", {"cores": cores.drop(columns="height"), "terrain": dem}, PARCELS, declare=ZINC)


def test_regions_get_the_mean_of_the_field_and_far_ones_nothing(planned, zinc):
    result, inside = planned.run(), np.linspace(0.005, 0.995, 100)
    truth = [zinc(*np.meshgrid(1 + 2 * inside, 1 + inside)).mean(), zinc(*np.meshgrid(*[4 + 5 * inside] * 2)).mean()]
    assert result.zinc.tolist() == close([*truth, NA], rel=0.01)
    assert result.coverage.tolist() == [1, 1, 0]
    assert 0 < result.zinc_se[1] < result.zinc_se[0]


def test_plans_are_ranked_by_cross_validation(planned):
    [table] = planned.run().attrs["tensity"]["tables"]
    assert table["columns"] == ["predictor", "RMSE", "MAE", "RMSE at target"]
    assert [row[1] for row in table["rows"]] == sorted(row[1] for row in table["rows"])
    chains = [each.chain for each in [planned, *planned.alternatives]]
    errors = {row[0]: row[1] for row in table["rows"]}
    assert [errors[chain[-2]] for chain in chains] == close(list(errors.values()))
    assert chains.index(["universalKriging", "blockKriging"]) < chains.index(["ordinaryKriging", "blockKriging"])
    assert ["ipsm", "zonalMean"] in chains
    assert not planned.exact


def test_a_workflow_repeats_the_plan_and_chooses_nothing(planned, tmp_path, monkeypatch):
    planned.save(tmp_path / "zinc.json")
    monkeypatch.setattr("tensity.operations.points.sampled_field.Selection", None)
    pd.testing.assert_frame_equal(load(tmp_path / "zinc.json").run(), planned.run())


def test_a_target_s_answer_does_not_depend_on_the_others(planned, cores, dem):
    sources, columns = {"cores": cores.drop(columns="height"), "terrain": dem}, ["zinc", "zinc_se"]
    alone = ask("zinc", sources, PARCELS[:1], declare=ZINC)
    assert alone[columns].to_numpy() == close(planned.run()[columns][:1].to_numpy())

    near, beyond_the_raster = (5.1, 5.1), [(12, y) for y in range(10)]
    together = ask("zinc", sources, points(near, *beyond_the_raster), declare=ZINC)
    alone = ask("zinc", sources, points(near), declare=ZINC)
    assert alone[columns].to_numpy() == close(together[columns][:1].to_numpy())


@pytest.mark.parametrize("method", sorted(PREDICTORS.keys() - {"sampleMean"}))
def test_each_predictor_does_better_than_the_mean(method):
    random = np.random.default_rng(0)
    x, y, wet = random.random((3, 130)) * 10
    values, soil = 150 + 6 * x + 3 * wet + 20 * (y > 5), np.where(y > 5, "clay", "sand")
    table = layer(shapely.points(x, y), zinc=values, wet=wet, soil=soil)
    found = ask("zinc", table[:90], table[90:].drop(columns="zinc"), declare=ZINC, method=method)
    assert found.attrs["tensity"]["answers"]["zinc"]["chain"] == [method, "pointValue"]
    assert rmse(found.zinc - values[90:]) < 0.9 * values[90:].std()
    assert (found.zinc_se > 0).all()
    assert ("zinc_uncertainty" in found) == (method in ("ipsm", "optimalSimilarity"))


def test_ten_samples_on_a_line_get_no_kriging_and_stay_in_range():
    along = np.arange(10.0)
    line = layer(shapely.points(along, along), om=2 + along, wet=along / 2)
    target = points((0, 9), (9, 0), (4, 5), wet=[-50.0, 2, 90])
    planned = plan("om", line, target, declare={"om": "intensive"})
    assert not [each for each in [planned, *planned.alternatives] if "riging" in "".join(each.chain)]
    assert "30 samples and samples that do not lie along one line: ordinaryKriging" in repr(planned)
    assert planned.run().om.tolist() == close([0, 6, 20], rel=0.01)
    assert "held to the possible range" in notes(planned.run())
    assert refusal("om", line, target, declare={"om": "intensive"}, method="kriging").code == "unsupported-method"


def test_one_sample_in_the_wrong_place_does_not_spoil_kriging(cores, sites):
    strayed = pd.concat([cores, points((400, 300), zinc=[450.0], height=[100.0])], ignore_index=True)
    clean, found = (ask("zinc", each, sites[0], declare=ZINC, method="kriging") for each in (cores, strayed))
    assert rmse(found.zinc - clean.zinc) < 0.5 * clean.zinc_se.mean()


def test_repeats_and_gaps_are_handled_and_reported():
    samples = points((0, 0), (0, 0), (4, 0), (0, 4), (4, 4), (2, 2), zinc=[10, 30, 5, 7, 9, NA])
    samples.loc[4, "geometry"] = None
    result = ask("zinc", samples, points((0, 1), (4, 1)), declare=ZINC, method="nearest")
    assert result.zinc.tolist() == [20, 5]
    for said in (
        "count as one, with their mean: row 1, row 2",
        "no place are left out: row 5",
        "value are left out: row 6",
    ):
        assert said in notes(result)


def test_a_missing_covariate_is_interpolated_and_reported(cores, sites, zinc):
    target, x, y = sites[0].copy(), *sites[1:]
    target.loc[:1, "height"] = NA
    result = ask("zinc", cores, target, declare=ZINC, method="regressionKriging")
    assert result.zinc.notna().all()
    assert rmse((result.zinc - zinc(x, y))[2:]) < 5
    assert result.zinc_se[:2].min() > 2 * result.zinc_se[2:].max()
    assert "height is missing at 2 of 40 places" in notes(result)


def test_classes_come_from_polygons_however_they_are_spelled(cores):
    soils = layer(
        [shapely.box(0, 0, 10, 3), shapely.box(0, 3, 10, 6), shapely.box(0, 6, 10, 10)], soil=["Clay", "sand", "clay "]
    )
    on_sand = cores.intersects(soils.geometry[1])
    samples = cores.assign(zinc=np.where(on_sand, 150.0, 400.0))
    target = points((5, 2.99), (5, 3.01), (5, 6.01))
    assert answer("zinc", [samples, soils], target, ZINC, method="ipsm") == close([400, 150, 400])


def test_row_numbers_are_no_covariate_though_both_layers_have_them(cores, sites):
    samples = cores.sort_values("zinc").assign(number=range(60))
    planned = plan("zinc", samples, sites[0].assign(number=range(40)), declare=ZINC, method="regression")
    assert "covariates on offer: height" in planned.routes[0].evidence


def test_covariates_can_be_named_or_ruled_out(cores, sites):
    assert refusal("zinc", cores, sites[0], ZINC, covariates="none", method="ipsm").code == "unsupported-method"
    assert "Did you mean height?" in str(refusal("zinc", cores, sites[0], ZINC, covariates="heigth"))


@pytest.mark.parametrize(
    ("method", "said"),
    [
        ("krigging", "no method"),
        ("idw(powr=2)", "Did you mean power?"),
        ("idw(power=-1)", "cannot be"),
        ("idw(2)", "NAME="),
    ],
)
def test_a_mistyped_method_is_refused(cores, sites, method, said):
    assert said in str(refusal("zinc", cores, sites[0], ZINC, method=method))


@pytest.mark.parametrize("crs", [4326, 3857])
def test_the_crs_does_not_change_the_answer(cores, crs):
    options = {"declare": ZINC, "method": "kriging(model=spherical, nugget=10, sill=900, range=4000)"}
    expected = answer("zinc", cores, PARCELS, **options)
    assert answer("zinc", cores.to_crs(crs), PARCELS.to_crs(32632), **options) == close(expected, 2e-3)


def test_samples_are_never_summed_and_groups_take_their_mean(cores):
    assert refusal("sum(zinc)", cores, PARCELS, ZINC).code == "sum-of-intensive"
    samples = points((0, 0), (1, 0), (2, 0), zinc=[1.0, 3, 8], farm=["a", "a", "b"])
    assert answer("zinc", samples, "by:farm", ZINC) == [2, 8]
    assert answer("zinc", samples, layer([(-1, 1.5), (5, 6)]), ZINC, method="sampleAverage") == close([2, NA])


def test_a_target_far_from_all_samples_is_refused(cores):
    assert refusal("zinc", cores, PARCELS[2:], ZINC).code == "no-overlap"


def test_a_table_of_samples_goes_to_a_geotiff_on_the_covariates_grid(cores, dem, zinc, tmp_path):
    table = pd.DataFrame({"x": cores.geometry.x, "y": cores.geometry.y, "zinc": cores.zinc})
    table.to_csv(tmp_path / "cores.csv", index=False)
    words = ["run", "zinc", "--from", f"{tmp_path}/cores.csv", "--on", str(dem), "-o", f"{tmp_path}/zinc.tif"]
    words += ["--declare", "zinc=intensive", "--method", "universalKriging"]
    refused = CliRunner().invoke(main, words)
    assert (refused.exit_code, "--crs EPSG:3035" in refused.output) == (3, True)
    assert CliRunner().invoke(main, [*words, "--crs", "EPSG:3035"]).exit_code == 0
    raster = Raster(tmp_path / "zinc.tif")
    assert (raster.bands, raster.transform) == (["zinc", "zinc_se", "coverage"], Raster(dem).transform)
    assert rmse(raster.read("zinc") - zinc(*np.meshgrid(np.arange(0.1, 10, 0.2), np.arange(9.9, 0, -0.2)))) < 8


def test_an_earlier_prediction_is_no_covariate(cores, dem, sites):
    earlier = ask("guess = zinc", cores, dem, declare=ZINC, method="nearest").drop(columns="elevation")
    planned = plan("zinc", [cores, earlier], sites[0], declare=ZINC, method="regression")
    assert "covariates on offer: height" in planned.routes[0].evidence


def test_the_next_sample_goes_to_ground_unlike_any(cores):
    target = points((1, 1), (2, 2), (3, 3), height=[cores.height[0], 150, cores.height[1]])
    assert answer("sample_next(zinc, 2)", cores, target, ZINC) == close([NA, 1, NA])


def test_terrain_is_read_at_points(dem):
    gradient = np.hypot(60 * np.cos(2 * 3.1) * np.cos(1.5 * 4.1), 45 * np.sin(2 * 3.1) * np.sin(1.5 * 4.1)) / 1000
    target, heights = points((3.1, 4.1), (30, 30)), {"elevation": "intensive"}
    assert answer("slope(elevation)", dem, target, heights) == close([np.degrees(np.arctan(gradient)), NA], rel=0.06)
    assert refusal("aspect(elevation)", dem, PARCELS, heights).code == "meaningless"


def test_meuse_gives_gstat_s_variogram_and_grid(shared):
    folder = shared / "reference/meuse"
    samples, expected = pd.read_csv(folder / "samples.csv"), pd.read_csv(folder / "expected_grid.csv")
    samples["z"], options = np.log(samples.zinc), {"declare": {"z": "intensive"}, "crs": 28992}
    fitted = ask("v = variogram(z)", samples, "whole", **options)
    assert [fitted.v_nugget[0], fitted.v_sill[0], fitted.v[0]] == close([0.05066, 0.5906, 897.0], rel=1e-3)
    assert [series["as"] for series in fitted.attrs["tensity"]["figures"][0]["series"]] == ["points", "line"]
    grid = ask("z", samples, folder / "grid.csv", method="ordinaryKriging", **options)
    assert np.c_[grid.z, grid.z_se**2] == pytest.approx(expected[["ok_prediction", "ok_variance"]].to_numpy(), abs=1e-3)


@pytest.mark.parametrize("method", ["idw", "sampleAverage"])
def test_errors_follow_a_change_of_unit(cores, method):
    wants = ["zinc", "big = 100 * zinc", "rest = 1000 - 2 * zinc", "square = zinc * zinc"]
    result = ask(wants, cores, PARCELS[1:2], declare=ZINC, method=method, interval=0.9)
    assert [result.big_se[1], result.rest_se[1]] == close([100 * result.zinc_se[1], 2 * result.zinc_se[1]])
    assert "square_se" not in result
    if method == "idw":
        assert result.rest_low[1] == close(1000 - 2 * result.zinc_high[1])


def test_a_statistic_of_regions_and_samples_on_whole(cores):
    wards = layer([shapely.box(x, 0, x + 2, 10) for x in range(0, 10, 2)], pop=[1, 2, 3, 5, 4])
    question = {"sources": {"cores": cores, "wards": wards}, "declare": ZINC | {"pop": "extensive"}, "method": "idw"}
    expected = np.corrcoef(wards["pop"], answer("zinc", on=wards, **question))[0, 1]
    assert answer("correlation(pop, zinc)", on="whole", **question) == close([expected])


def test_a_statistic_of_a_predicted_field_doubts_its_p_value(cores):
    result = ask("moran(zinc)", cores, "grid:2km", declare=ZINC, method="idw")
    assert any("estimated from" in note for note in result.attrs["tensity"]["notes"])


def test_a_constant_has_no_variogram(cores):
    assert refusal("variogram(zinc)", cores.assign(zinc=1.0), "whole", ZINC).code == "constant"


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ({"parameters": {"ordinaryKriging": {"range": -1}}}, "range of ordinaryKriging cannot be -1"),
        ({"kriging": {"range": [0]}}, "range of ordinaryKriging cannot be"),
        ({"scales": [1]}, "one entry for each band"),
    ],
)
def test_damaged_parameters_in_a_workflow_are_refused(cores, tmp_path, damage, said):
    plan("zinc", cores, PARCELS, declare=ZINC, method="kriging").save(path := tmp_path / "zinc.json")
    workflow = json.loads(path.read_text())
    next(iter(workflow["pinned"].values())).update(damage)
    path.write_text(json.dumps(workflow))
    with pytest.raises(Refusal, match=f"damaged.*{said}"):
        load(path)


def test_a_covariate_is_found_among_hundreds_of_columns(cores):
    strips = [shapely.box(x, 0, x + 2, 10) for x in range(0, 10, 2)]
    zones = layer(strips, **{f"c{number}": [1.5] * 5 for number in range(205)}, east=np.arange(5) + 0.5)
    planned = plan("zinc", [cores, zones], points((5, 5)), declare=ZINC, method="regression", covariates="east")
    assert "covariates on offer: east" in planned.routes[0].evidence


def test_a_saved_workflow_notices_that_its_samples_have_changed(cores, tmp_path):
    cores.to_parquet(file := tmp_path / "cores.parquet")
    plan("zinc", file, PARCELS, declare=ZINC, method="boxCoxKriging").save(path := tmp_path / "zinc.json")
    cores.assign(zinc=1000 * cores.zinc).to_parquet(file)
    result = load(path).run()
    assert (result.zinc[0] > 100_000, result.zinc_se.isna().all()) == (True, True)
    cores.assign(zinc=-cores.zinc).to_parquet(file)
    with pytest.raises(Refusal, match="no negative value"):
        load(path).run()
