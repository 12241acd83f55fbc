import geopandas as gpd
import numpy as np
import pytest
import shapely

from tensity.catalog.data.layers import Layer


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("crs", [4326, 28992])
@pytest.mark.parametrize("corner", [(np.inf, 1), (2, np.inf), (-np.inf, np.inf)])
def test_an_infinite_coordinate_is_repaired_and_named(crs, corner):
    shapes = [shapely.box(0, 2, 2, 4), shapely.Polygon([(0, 0), (2, 0), corner, (2, 2), (0, 2)])]
    layer = Layer("odd", gpd.GeoDataFrame(geometry=shapes, crs=crs))
    assert list(layer.polygons.areas) == [4, 4]
    assert list(layer.repaired) == [1]
