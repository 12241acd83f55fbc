import geopandas as gpd
import pytest
from shapely import MultiPolygon, box


@pytest.fixture
def wards():
    """Four regions, in an order that any spatial index would change."""
    shapes = [box(9, 9, 10, 10), box(0, 0, 1, 1), MultiPolygon([box(5, 0, 6, 1), box(7, 0, 8, 1)]), box(0, 8, 1, 9)]
    columns = {
        "code": ["01003", "01001", "10005", "02010"],
        "name": ["Zoë", "Ash", "Łódź", None],
        "pop": [30, 10, 50, 20],
        "rate": [0.125, None, 1 / 3, 1e9 / 7],
    }
    return gpd.GeoDataFrame(columns, geometry=shapes, crs=28992)
