import numpy as np
import pytest
import rasterio
from pyproj import CRS, Transformer

from tensity.catalog.data.rasters import Raster, write_geotiff
from tensity.catalog.refusal import Refusal

RD = CRS(28992)
PLACE = (10, 0, 180_000, 0, -10, 330_000)
VALUES = np.arange(6.0).reshape(2, 3)


def test_bands_keep_their_names_place_and_gaps(tmp_path):
    write_geotiff(tmp_path / "a.tif", {"dem": VALUES, "wet": np.where(VALUES == 4, np.nan, 1)}, PLACE, RD)
    raster = Raster(tmp_path / "a.tif")
    assert (raster.bands, raster.crs, raster.bounds.tolist()) == (["dem", "wet"], RD, [180000, 329980, 180030, 330000])
    xy = np.array([(180_005, 329_995), (180_015, 329_985), (180_030, 329_980), (180_031, 329_985), (np.nan, 0)])
    assert raster.sample("dem", xy) == pytest.approx([0, 4, 5, np.nan, np.nan], nan_ok=True)
    assert raster.sample("wet", xy[:2]) == pytest.approx([1, np.nan], nan_ok=True)
    lonlat = np.column_stack(Transformer.from_crs(RD, 4326, always_xy=True).transform(*xy[:2].T))
    assert raster.sample("dem", lonlat, CRS(4326)).tolist() == [0, 4]


def test_stored_integers_are_scaled_and_named_by_the_file(tmp_path):
    layout = {"width": 3, "height": 2, "count": 1, "dtype": "int16", "nodata": 5}
    with rasterio.open(tmp_path / "rain.tif", "w", transform=rasterio.Affine(*PLACE), **layout) as file:
        file.write(VALUES.astype("int16"), 1)
        file.scales, file.offsets = [0.5], [10]
    assert Raster(tmp_path / "rain.tif").read("rain")[1] == pytest.approx([11.5, 12, np.nan], nan_ok=True)


def test_places_in_many_tiles_get_their_own_pixels(tmp_path):
    values = np.add.outer(np.arange(1100) * 10_000.0, np.arange(1100))
    write_geotiff(tmp_path / "a.tif", {"a": values}, PLACE, RD)
    raster = Raster(tmp_path / "a.tif")
    rows, columns = np.random.default_rng(0).integers(1000, 1100, (2, 200))
    assert (raster.sample("a", raster.places(rows + 0.5, columns + 0.5)) == values[rows, columns]).all()


def test_another_format_under_the_name_of_a_geotiff_is_refused(tmp_path):
    (tmp_path / "a.tif").write_text('<VRTDataset rasterXSize="1" rasterYSize="1"><VRTRasterBand/></VRTDataset>')
    with pytest.raises(Refusal, match="cannot be read"):
        Raster(tmp_path / "a.tif")


def test_a_pixel_like_a_code_reads_the_same_whatever_else_is_sampled(tmp_path):
    write_geotiff(tmp_path / "a.tif", {"depth": np.arange(-1010.0, -990).reshape(4, 5)}, PLACE, RD)
    raster = Raster(tmp_path / "a.tif")
    assert raster.sample("depth", raster.places(np.array([2.5]), np.array([1.5]))).tolist() == [-999]
