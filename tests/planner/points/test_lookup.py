import numpy as np
import pytest
import shapely
from pyproj import CRS

from tensity.catalog.data.rasters import write_geotiff
from tensity.planner import ask, load, plan
from toys import CORNER, NA, answer, close, layer, refusal

TRACTS = layer(
    [(0, 2), (2, 3), (3, 4)], pop=[100, 0, 40], poor=[10, 0, NA], rate=[10, 0, 5], use=["farm", None, "town"]
)
LABELS = {"pop": "extensive", "poor": "extensive", "rate": "intensive per 100 pop", "use": "nominal"}
HOMES = layer(shapely.points([3.5, 1.5, 2.5, 9], 0.5)).to_crs(4326)


@pytest.mark.parametrize(
    ("want", "expected"),
    [
        ("rate", [5, 10, NA, NA]),
        ("rate / 100", [0.05, 0.1, NA, NA]),
        ("pop per km2", [40, 50, 0, NA]),
        ("100 * (pop - poor) per pop", [NA, 90, NA, NA]),
    ],
)
def test_a_point_takes_the_rate_of_its_region(want, expected):
    assert answer(want, TRACTS, HOMES, LABELS) == close(expected)


def test_a_point_takes_the_class_of_its_region_also_from_a_saved_workflow(tmp_path):
    plan("use", {"tracts": TRACTS}, HOMES, declare=LABELS).save(tmp_path / "use.json")
    result = load(tmp_path / "use.json").run()
    assert (result.use.fillna("").tolist(), result.coverage.tolist()) == (["town", "farm", "", ""], [1, 1, 1, 0])


def test_a_point_holds_no_part_of_an_amount():
    assert "'pop per km2'" in str(refusal("pop", TRACTS, HOMES, LABELS))


def test_regions_laid_over_each_other_are_refused():
    stacked, labels = layer([(0, 4), (0, 2), (2, 4)], rate=[2, 1, 3]), {"rate": "intensive"}
    assert "--overlap" in str(refusal("rate", stacked, HOMES, labels))


def test_a_code_for_no_data_that_a_raster_does_not_declare_is_no_height(tmp_path):
    heights = np.tile([0.0, 10, 20, 30], (4, 1))
    heights[3, 3] = -9999
    write_geotiff(
        path := tmp_path / "dem.tif", {"dem": heights}, (1000, 0, CORNER[0], 0, -1000, CORNER[1] + 4000), CRS(3035)
    )
    result = ask(["dem", "steep = slope(dem)"], path, HOMES, declare={"dem": "intensive"})
    assert result.dem.tolist() == close([NA, 10, 20, NA])
    assert result.steep.max() < 1
    assert "dem.dem: read as missing: -9999." in result.attrs["tensity"]["notes"]


def test_a_call_for_terrain_says_that_its_band_holds_heights(tmp_path):
    heights, corner = np.tile([0, 1000, 2000, 3000], (4, 1)), (1000, 0, CORNER[0], 0, -1000, CORNER[1] + 4000)
    write_geotiff(path := tmp_path / "n52.tif", {"count": heights}, corner, CRS(3035))
    plan("steep = slope(count)", path, HOMES).save(tmp_path / "steep.json")
    assert load(tmp_path / "steep.json").run().steep[1] == close(45, rel=1e-3)


@pytest.mark.parametrize(
    ("crs", "label", "gradient"),
    [("2264", "intensive", 1), ("2264", "intensive in m", 1 / 0.3048), ("2264+5703", "intensive", 1 / 0.3048)],
)
def test_heights_have_the_unit_of_the_crs_unless_another_is_stated(tmp_path, crs, label, gradient):
    heights, corner = np.tile([0, 10, 20, 30], (4, 1)), (10, 0, 2_000_000, 0, -10, 700_000)
    write_geotiff(path := tmp_path / "dem.tif", {"dem": heights}, corner, CRS(f"EPSG:{crs}"))
    assert answer("slope(dem)", path, None, {"dem": label})[5] == close(np.degrees(np.arctan(gradient)), rel=1e-4)


def test_terrain_as_a_covariate_takes_the_declared_unit_of_heights(tmp_path, cores, sites):
    x, y = np.meshgrid(np.arange(0.1, 10, 0.2), np.arange(9.9, 0, -0.2))
    heights, corner = 900 * np.sin(2 * x) * np.cos(1.5 * y), (200, 0, CORNER[0], 0, -200, CORNER[1] + 10_000)
    write_geotiff(true := tmp_path / "true.tif", {"dem": heights}, corner, CRS(3035))
    cores = cores.assign(zinc=answer("slope(dem)", true, cores[["geometry"]], {"dem": "intensive in m"})).dropna()

    def predicted(unit, metres):
        write_geotiff(path := tmp_path / f"{unit}.tif", {"dem": heights / metres}, corner, CRS(3035))
        declare = {"zinc": "intensive per area", "dem": f"intensive in {unit}"}
        return answer("zinc", [cores, path], sites[0], declare, method="linearRegression", covariates="slope(dem)")

    assert predicted("ft", 0.3048) == close(predicted("m", 1), rel=1e-5)
