"""Weights as they really come: with gaps, as masks and rasters, too sparse, or cut by another layer's edge."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from geopandas.testing import assert_geodataframe_equal

import toys
from tensity.planner import ask, load, plan
from toys import CORNER, CRS, NA, POP, answer, close, layer, mosaic, refusal

CELLS = layer([(at / 2, at / 2 + 0.5) for at in range(120)])
HOMES = np.random.default_rng(0).gamma(1, 100, 120).round()
STRIPS = layer([(2 * at, 2 * at + 2) for at in range(30)], pop=2 * HOMES.reshape(30, 4).sum(axis=1))
COUNTS = dict.fromkeys(["pop", "homes"], "extensive")
ONE, UNEVEN = layer([(0, 4)], pop=[100]), layer([(0, 1), (1, 4)])


def following(grid, **options):
    result = ask("pop", {"s": STRIPS, "g": grid}, CELLS, declare=COUNTS, **options)
    assert result["pop"].sum() == close(STRIPS["pop"].sum())
    return result["pop"].to_numpy(), " ".join(result.attrs["tensity"]["notes"])


def saved(path, *bands, side=500, shear=0):
    """Rows from the north, in a strip that ends 1 km above the toys' corner."""
    bands = np.array([np.atleast_2d(band) for band in bands])
    count, height, width = bands.shape
    transform = rasterio.Affine(side, shear, CORNER[0], 0, -1000 / height, CORNER[1] + 1000)
    with rasterio.open(path, "w", "GTiff", width, height, count, f"EPSG:{CRS}", transform, bands.dtype) as raster:
        raster.write(bands)
    return path


@pytest.mark.parametrize("blank", [HOMES.max() == HOMES, HOMES < 15], ids=["the largest", "the small"])
def test_a_missing_weight_is_estimated(blank):
    pop, notes = following(CELLS.assign(homes=np.where(blank, NA, HOMES)))
    assert pop[blank].sum() == pytest.approx(2 * HOMES[blank].sum(), rel=0.3)
    assert "Weights are missing" in notes


def test_a_missing_weight_in_few_sources_is_as_dense_as_the_rest():
    weights = layer([(0, 2), (2, 4)], homes=[NA, 10])
    assert answer("pop", {"s": ONE, "w": weights}, UNEVEN, COUNTS, weights="w.homes") == close([25, 75])


@pytest.mark.parametrize("options", [{}, {"weights": "g.homes"}], ids=["found", "named"])
@pytest.mark.parametrize("absent", [[117, 118, 119], [41, 42]], ids=["end", "hole"])
def test_ground_without_rows_gets_what_the_others_leave_unexplained(absent, options):
    pop, notes = following(CELLS.assign(homes=HOMES).drop(absent), **options)
    assert pop[absent].sum() == pytest.approx(2 * HOMES[absent].sum(), rel=0.05)
    assert "Weights are missing" in notes


def test_ground_without_rows_stays_empty_where_the_rest_explains_all():
    shore = CELLS.assign(homes=HOMES).set_geometry([*CELLS.geometry[:-1], *layer([(59.5, 59.6)]).geometry])
    assert answer("pop", {"s": STRIPS, "g": shore}, layer([(59.6, 60)]), COUNTS)[0] < 0.1


def test_points_that_end_do_not_empty_the_ground_beyond():
    random = np.random.default_rng(0)
    x = (np.repeat(np.arange(120), HOMES.astype(int)) + random.random(int(HOMES.sum()))) / 2
    points = layer(shapely.points(x[x < 58.5], random.random((x < 58.5).sum())))
    got = answer("pop", {"s": STRIPS, "p": points}, layer([(58.5, 60)]))
    assert got == pytest.approx([2 * HOMES[-3:].sum()], rel=0.1)


@pytest.mark.parametrize("built", [[1, 1, 0], [True, True, False]])
@pytest.mark.parametrize("name", ["w", "w.built"])
def test_a_mask_weighs_by_area(built, name):
    mask = layer([(0, 0.5), (0.5, 2), (2, 4)], built=built)
    assert answer("pop", {"s": ONE, "w": mask}, UNEVEN, weights=name) == close([50, 50])


def test_classes_that_cannot_be_fitted_are_refused():
    use = UNEVEN.assign(use=["urban", "water"])
    assert "each class" in str(refusal("pop", {"s": ONE, "w": use}, UNEVEN, weights="w.use"))


@pytest.mark.parametrize("kind", ["uint8", "float32"])
@pytest.mark.parametrize(("values", "first"), [([5, 1, 2, 2], 50), ([1, 0, 1, 0], 50), ([3, 1], 37.5)])
def test_a_named_raster_is_followed_and_its_edge_is_no_zero(tmp_path, values, first, kind):
    path = saved(tmp_path / "w.tif", np.array(values, kind), side=1000)
    assert answer("pop", ONE, UNEVEN, weights=path) == close([first, 100 - first])


@pytest.mark.parametrize("named", [False, True], ids=["found", "named"])
def test_no_data_is_filled_under_a_cloud_and_left_empty_on_a_lake(tmp_path, named):
    cloud, lake = [9, 10, 50], [21, 22, 70, 101]
    homes = np.where(np.isin(np.arange(120), lake), 0, HOMES + 50)
    path = saved(tmp_path / "g.tif", np.where(np.isin(np.arange(120), cloud + lake), NA, homes))
    sources = {"s": STRIPS.assign(pop=2 * homes.reshape(30, 4).sum(axis=1)), "g": path}
    result = ask("pop", sources, CELLS, declare=POP, weights="g" if named else None)
    assert result["pop"][cloud].sum() == pytest.approx(2 * homes[cloud].sum(), rel=0.1)
    assert result["pop"][lake].sum() < 0.05 * result["pop"].mean() * len(lake)
    assert result["pop"].sum() == close(2 * homes.sum())


def test_no_data_in_every_source_is_empty_land_if_the_rest_explains_the_amounts(tmp_path):
    homes = HOMES * (np.arange(120) % 4 > np.arange(120) // 4 % 3)
    path = saved(tmp_path / "g.tif", np.where(homes > 0, homes, NA))
    sources = STRIPS.assign(pop=2 * homes.reshape(30, 4).sum(axis=1))
    assert answer("pop", sources, CELLS, weights=path) == pytest.approx(2 * homes, abs=1e-4)


@pytest.mark.parametrize("values", [[NA, 0, 1.5, 3], [NA, 0.5, 1.5, 3]])
def test_without_evidence_no_data_is_empty_even_if_the_raster_has_zeros(tmp_path, values):
    path = saved(tmp_path / "w.tif", values, side=1000)
    assert answer("pop", ONE, UNEVEN, weights=path) == close([0, 100])


def test_a_raster_cropped_to_its_inhabited_cells_leaves_the_rim_empty(tmp_path):
    path = saved(tmp_path / "w.tif", [1.5, NA, 4.5], side=1000)
    assert answer("pop", ONE, UNEVEN, weights=path) == close([25, 75])


def test_a_raster_without_any_data_leaves_area(tmp_path):
    assert answer("pop", ONE, UNEVEN, weights=saved(tmp_path / "w.tif", [NA] * 4, side=1000)) == close([25, 75])


def test_a_raster_of_classes_may_mark_no_data_as_nan(tmp_path):
    use = np.random.default_rng(0).integers(3, size=120)
    truth = np.array([200.0, 0, 30])[use]
    path = saved(tmp_path / "use.tif", np.r_[10.0 * use + 10, NA])
    sources = {"s": STRIPS.assign(pop=truth.reshape(30, 4).sum(axis=1)), "use": path}
    assert answer("pop", sources, CELLS) == pytest.approx(truth, abs=2)


def test_a_rotated_raster_is_refused(tmp_path):
    path = saved(tmp_path / "w.tif", [1.5, 0, 1, 2], side=1000, shear=100)
    assert "north at the top" in str(refusal("pop", ONE, UNEVEN, weights=path))


def test_a_layer_that_maps_only_some_sources_is_followed_there():
    cells = layer([(at / 2, at / 2 + 0.5) for at in range(480)])
    homes = np.random.default_rng(1).gamma(1, 100, 480).round()
    strips = layer([(2 * at, 2 * at + 2) for at in range(120)], pop=2 * homes.reshape(120, 4).sum(axis=1))
    got = answer("pop", {"s": strips, "g": cells.assign(homes=homes)[:120]}, cells[:120], COUNTS)
    assert got == pytest.approx(2 * homes[:120], abs=2)


def test_a_named_band_is_the_one_followed(tmp_path):
    path = saved(tmp_path / "w.tif", [1.5, 0, 0, 0], [1.5, 1.5, 0, 4.5], side=1000)
    assert answer("pop", {"s": ONE, "w": path}, UNEVEN, weights="w.w_2") == close([20, 80])


@pytest.mark.parametrize("as_classes", [False, True])
def test_a_raster_is_found_unasked_and_saved_with_the_workflow(tmp_path, monkeypatch, as_classes):
    monkeypatch.setattr("tensity.catalog.data.grids.MOST_CELLS", 10)
    use = np.random.default_rng(0).integers(3, size=120)
    truth = np.array([200.0, 0, 30])[use] if as_classes else 2 * HOMES
    path = saved(tmp_path / "grid.tif", (10 * use + 10).astype("uint8") if as_classes else HOMES)
    best = plan("pop", {"s": STRIPS.assign(pop=truth.reshape(30, 4).sum(axis=1)), "grid": path}, CELLS, declare=POP)
    result = best.run()
    assert result["pop"].tolist() == pytest.approx(truth, abs=2)
    best.save(tmp_path / "w.json")
    assert_geodataframe_equal(load(tmp_path / "w.json").run(), result)


def test_a_few_points_that_show_no_pattern_within_sources_do_no_harm():
    sources, cells, random = mosaic(150, 1)[["geometry"]], mosaic(600, 2)[["geometry"]], np.random.default_rng(0)
    sources["pop"] = sources.area / 1e3 * random.lognormal(0, 1.2, 150)
    points = sources.sample_points(random.poisson(5 * sources["pop"] / sources["pop"].mean()), rng=0).explode()
    truth = np.array(answer("pop", sources, cells, method="area"))
    best = plan("pop", {"s": sources, "p": points.to_frame("geometry").set_geometry("geometry")}, cells, declare=POP)
    assert "like p" in best.assumptions[0]
    assert np.abs(best.run()["pop"] - truth).sum() < 0.08 * truth.sum()


@pytest.mark.parametrize("end", [2, 3, 4])
def test_weights_hold_where_another_operand_cuts_the_ground(end):
    sources = {"a": layer([(0, 4)], kwh=[400]), "b": layer([(0, 2)], homes=[10])}
    sources["w"] = layer([(0, 2), (2, 4)], h=[9, 1])
    declare = dict.fromkeys(["kwh", "homes", "h"], "extensive")
    result = ask("x = kwh / homes", sources, layer([(0, end)]), declare=declare, weights="w.h", interval=True)
    assert result["x"].tolist() == close([36])
    assert result.attrs["tensity"]["account"][0]["allocated"] == close(360)


def test_an_earlier_estimate_is_not_followed():
    earlier = ask("homes = pop", {"s": STRIPS, "g": CELLS.assign(h=HOMES)}, CELLS, declare=POP, weights="g.h")
    assert "like" not in plan("pop", {"s": STRIPS, "out": earlier}, CELLS, declare=POP).assumptions[0]


def test_a_default_run_on_small_layers_does_not_start_the_kernel():
    code = (
        "import sys; from toys import *; s = mosaic(60, 1); s['pop'] = s.area * np.exp(s.bounds.minx / 2e3 - 2150);"
        "print(ask('pop', s[['pop', 'geometry']], 'grid:1km', declare=POP).attrs['tensity'], 'numba' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=Path(toys.__file__).parent)
    assert "smoothly" in said and said.endswith("False\n")


def with_a_sliver(homes_in_sliver, **columns):
    """The first target takes 0.5% of the second source, and the others lie within one source."""
    weights = layer([(0, 4), (4, 4.02), (4.02, 8)], homes=[50, homes_in_sliver, 100 - homes_in_sliver])
    return {"s": layer([(0, 4), (4, 8)], **columns), "w": weights}, layer([(0, 4.02), (0, 2), (4.02, 8)])


@pytest.mark.parametrize(("homes", "first"), [(100, NA), (20, NA), (0.5, 100)])
def test_a_sliver_that_holds_a_missing_sources_weight_makes_its_target_missing(homes, first):
    sources, on = with_a_sliver(homes, pop=[100, NA])
    result = ask("pop", sources, on, declare=COUNTS, weights="w.homes")
    assert result["pop"].tolist() == close([first, 50, NA])
    assert (result.attrs["tensity"]["account"][0]["missing"] > 0) == np.isnan(first)
    assert answer("pop", sources, on, COUNTS, weights="w.homes", missing="skip") == close([100, 50, NA])
    assert answer("pop", sources, on, COUNTS, method="area") == close([100, 50, NA])


def test_a_rate_is_not_copied_past_such_a_sliver():
    sources, on = with_a_sliver(100, pop=[100, 40], rate=[10, NA])
    declare = COUNTS | {"rate": "intensive per 100 pop"}
    assert answer("rate", sources, on, declare, weights="w.homes") == close([NA, 10, NA])


def test_a_sliver_that_holds_the_weight_passes_on_a_missing_margin():
    sources, on = with_a_sliver(100, pop=[100, 40], moe=[10, NA])
    result = ask("pop", sources, on, declare=COUNTS | {"moe": "margin of pop"}, weights="w.homes")
    assert result["pop_moe"][:2].tolist() == close([NA, 5])
