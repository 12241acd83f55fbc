import numpy as np
import pytest
import rasterio
import shapely

from tensity.catalog.geometry.atlas import Atlas
from tensity.catalog.refusal import Refusal
from tensity.operations.spreading import BAND, Ancillary, Chooser


@pytest.fixture
def spread_like(layer_of, move):
    """Two sources, of 120 and 40, onto their four halves. Gives the amounts, and the sources that fell back."""
    source = layer_of("source", shapely.box([0, 4], 0, [4, 8], 2))
    target = layer_of("target", shapely.box([0, 2, 4, 6], 0, [2, 4, 6, 8], 2))

    def spread(data, **amounts):
        data = layer_of("weights", data) if isinstance(data, list) else data
        ancillary = Ancillary("weights", data, {name: np.array(values, float) for name, values in amounts.items()})
        chooser = Chooser(Atlas(), source, {"pop": np.array([120.0, 40])}, [ancillary])
        without_weight = chooser.spread("pop", chooser.choose("pop", "dasymetric").parameters).without_weight
        return pytest.approx(move(chooser, "pop", target, "dasymetric").tolist(), abs=1e-3), without_weight.tolist()

    return spread


def saved_raster(path, values, top, **options):
    height, width = values.shape
    transform = rasterio.Affine(1000, 0, 500_000, 0, -1000, 5_000_000 + 1000 * top)
    with rasterio.open(
        path, "w", "GTiff", width, height, 1, "EPSG:32631", transform, values.dtype, **options
    ) as raster:
        raster.write(values, 1)
    return path


def test_polygons_weigh_by_area_or_by_an_amount(spread_like):
    shapes = [shapely.box(0, 0, 1, 1), shapely.box(1, 1, 3, 2)]
    assert spread_like(shapes) == ([80, 40, 20, 20], [1])
    assert spread_like(shapes, homes=[1, 4]) == ([72, 48, 20, 20], [1])
    assert spread_like(shapes, homes=[np.nan, 4]) == ([80, 40, 20, 20], [1])


def test_a_point_on_a_border_counts_once(spread_like):
    points = [shapely.Point(1, 1), shapely.Point(2, 1), shapely.MultiPoint([(3, 1), (4, 1)]), None]
    assert spread_like(points) == ([40, 80, 40, 0], [])
    assert spread_like(points, size=[3, 2, 2, 9]) == ([60, 60, 40, 0], [])


def test_lines_weigh_by_length_also_along_a_border(spread_like):
    lines = [shapely.LineString([(1, 1), (5, 1)]), shapely.LineString([(2, 0.5), (2, 1.5)])]
    assert spread_like(lines) == ([45, 75, 40, 0], [])
    assert spread_like([shapely.LineString([(1, 1), (4, 1)])]) == ([40, 80, 20, 20], [1])


def test_weights_that_lie_elsewhere_leave_area(spread_like):
    for shape in shapely.Point(50, 50), shapely.box(50, 50, 51, 51):
        assert spread_like([shape]) == ([60, 60, 20, 20], [0, 1])


def test_a_raster_weighs_by_its_values(spread_like, tmp_path):
    values = np.array([[1, 0, 2, 1, -9, 0, 0, 0]] * 2, "int16")
    assert spread_like(saved_raster(tmp_path / "lights.tif", values, 2, nodata=-9)) == ([30, 90, 20, 20], [1])
    with pytest.raises(Refusal, match="negative values"):
        spread_like(saved_raster(tmp_path / "heights.tif", values, 2))
    (tmp_path / "text.tif").write_text("no raster")
    with pytest.raises(Refusal, match="cannot be read"):
        spread_like(tmp_path / "text.tif")


@pytest.mark.parametrize("as_raster", [False, True])
def test_class_densities_are_recovered(town, layer_of, tmp_path, as_raster):
    use = np.random.default_rng(0).integers(3, size=1600).astype("uint8")
    blocks = layer_of("use", town.blocks, use=use)
    table = Atlas().overlay(blocks, town.source)
    pop = table.per_target(np.array([0, 10, 200])[use][table.source])
    if as_raster:
        ancillary = Ancillary(
            "use", saved_raster(tmp_path / "use.tif", use.reshape(40, 40).T[::-1], 40), classes=[BAND]
        )
    else:
        ancillary = Ancillary("use", blocks, classes=["use"])
    weights = Chooser(Atlas(), town.source, {"pop": pop}, [ancillary]).choose("pop").parameters["weights"]
    assert {weight["label"]: weight["factor"] for weight in weights} == pytest.approx(
        {"0": 0, "1": 10, "2": 200}, abs=2
    )


def test_two_covariates_are_fitted_together(town):
    flats, houses = np.random.default_rng(0).lognormal(0, 1.5, (2, 1600))
    table = Atlas().overlay(town.by_homes.data, town.source)
    pop = table.per_target((2 * flats + 3 * houses)[table.source])
    ancillary = Ancillary("blocks", town.by_homes.data, {"flats": flats, "houses": houses})
    for method in "auto", "fitted":
        weights = Chooser(Atlas(), town.source, {"pop": pop}, [ancillary]).choose("pop", method).parameters["weights"]
        factors = {weight["column"]: weight["factor"] for weight in weights if "column" in weight}
        assert factors == pytest.approx({"flats": 2, "houses": 3}, rel=0.03)
