import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import CRS

from tensity.catalog.data.layers import Layer
from tensity.catalog.data.points import coordinates, holds_points, located
from tensity.catalog.data.rasters import Raster, write_geotiff
from tensity.catalog.files import write_result
from tensity.planner import Refusal, ask
from toys import CORNER, NA, answer, close, layer

WARDS = layer([(0, 1), (1, 2), (2, 3)], code=["W01", "W02", "W03"])


def table(**columns):
    return located(Layer("table", pd.DataFrame(columns)))


@pytest.mark.parametrize(
    "names",
    ["x y", "POINT_X POINT_Y", "Easting Northing", "X_coord Y_coord", "lng lat", "decimalLongitude decimalLatitude"],
)
def test_coordinate_columns_make_points(names):
    x, y = names.split()
    found = table(**{y: ["52,5", "53,25"], x: ["4,5", "6,75"]})
    assert coordinates(found).tolist() == [[4.5, 52.5], [6.75, 53.25]]
    assert (found.crs == CRS(4326)) == ("lat" in y.lower())


def test_the_suffixes_of_a_merge_are_no_coordinates():
    assert not holds_points(table(pop_x=[1], pop_y=[2]))


def test_x_and_y_serve_once_they_have_a_crs():
    both = table(x=[155_000], y=[463_000], lon=[5.4], lat=[52.2])
    assert coordinates(both).tolist() == [[5.4, 52.2]]
    both.assume_crs(28992, override=True)
    assert (coordinates(both).tolist(), both.crs) == ([[155_000, 463_000]], CRS(28992))


def test_a_stray_zero_is_no_place():
    assert np.isnan(coordinates(table(lon=[5.1, 5.2, 5.3, 0], lat=[52.0, 52.1, 52.2, 0]))[3]).all()
    assert np.isfinite(coordinates(table(x=[0, 1, 2, 3], y=[0, 1, 2, 3]))).all()


def test_a_table_of_centroids_is_joined_but_not_one_whose_key_only_happens_to_match():
    rows = pd.DataFrame({"code": WARDS.code, "pop": [10, 20, 40], "y": CORNER[1] + 500})
    centroids, elsewhere = (rows.assign(x=CORNER[0] + np.array(x)) for x in ([500, 1500, 2500], [2500, 2700, 300]))
    options = {"on": layer([(0, 0.75)]), "crs": 3035, "method": "area"}
    assert answer("pop", [centroids, WARDS], **options) == close([7.5])
    assert answer("pop", [elsewhere, WARDS], **options) == [40]


def test_a_raster_is_a_source_whose_empty_cells_cover_nothing(tmp_path):
    place = (1000, 0, CORNER[0], 0, -1000, CORNER[1] + 1000)
    write_geotiff(tmp_path / "people.tif", {"pop": np.array([[10, 30, NA]])}, place, CRS(3035))
    result = ask("pop", tmp_path / "people.tif", layer([(0.5, 3)]), declare={"pop": "extensive"}, method="area")
    assert [result["pop"][0], result.coverage[0]] == close([35, 0.6])


def test_squares_and_lattices_of_points_are_written_as_geotiffs_and_nothing_else(tmp_path):
    squares = layer([shapely.box(0, 0, 1, 1), shapely.box(1, 0, 2, 1), shapely.box(2, 1, 3, 2)], v=[1, 2, 3])
    for name, frame in {"a.tif": squares, "b.tif": squares.set_geometry(squares.centroid)}.items():
        write_result(frame, tmp_path / name, overwrite=False)
        raster = Raster(tmp_path / name)
        assert raster.read("v") == close(np.array([[NA, NA, 3], [1, 2, NA]]))
        assert raster.bounds == close(squares.total_bounds)
    with pytest.raises(Refusal, match="not on a grid"):
        write_result(layer([(0, 1), (1, 3)], v=[1, 2]), tmp_path / "c.tif", overwrite=False)
    assert not (tmp_path / "c.tif").exists()
