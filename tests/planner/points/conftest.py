import numpy as np
import pytest
import shapely
from pyproj import CRS

from tensity.catalog.data.rasters import write_geotiff
from toys import CORNER, layer


def height(x, y):
    return 100 + 30 * np.sin(2 * x) * np.cos(1.5 * y)


@pytest.fixture(scope="session")
def zinc():
    """The true field over a square of 10 km: a slow trend, and a quick pattern that the elevation gives away."""
    return lambda x, y: 200 + 8 * x + 2 * height(x, y)


@pytest.fixture(scope="session")
def cores(zinc):
    x, y = np.random.default_rng(0).random((2, 60)) * 10
    return layer(shapely.points(x, y), zinc=zinc(x, y), height=height(x, y))


@pytest.fixture(scope="session")
def sites():
    x, y = np.random.default_rng(1).random((2, 40)) * 10
    return layer(shapely.points(x, y), height=height(x, y)), x, y


@pytest.fixture(scope="session")
def dem(tmp_path_factory):
    path = tmp_path_factory.mktemp("rasters") / "terrain.tif"
    x, y = np.meshgrid(np.arange(0.1, 10, 0.2), np.arange(9.9, 0, -0.2))
    write_geotiff(path, {"elevation": height(x, y)}, (200, 0, CORNER[0], 0, -200, CORNER[1] + 10_000), CRS(3035))
    return path
