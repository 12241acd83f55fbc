import numpy as np
import pytest
import shapely
from pyproj import CRS, Geod

from tensity.catalog.geometry import planes


@pytest.mark.parametrize(
    ("code", "lon", "lat"),
    [
        (27700, -5, 57),
        (3857, 10, 60),
        (4326, 180, -17),
        (2263, -74, 40.7),
        (27572, 2, 47),
        (3031, 0, -89.99),
        (4807, 3, 45),
    ],
)
def test_the_scale_of_area_is_the_ellipsoids(code, lon, lat):
    crs = CRS(code)
    x, y = planes.transformer(planes.LONLAT, crs).transform(lon, lat)
    square = shapely.Point(x, y).buffer(200 / planes.metres_per_unit(crs), cap_style="square")
    corners = planes.transformer(crs, planes.LONLAT).transform(*shapely.get_coordinates(square).T)
    true_km2 = abs(Geod(ellps="WGS84").polygon_area_perimeter(*corners)[0]) / 1e6
    assert planes.area_scale(crs, np.array([x]), np.array([y])) * square.area == pytest.approx(true_km2, rel=2e-4)


@pytest.mark.parametrize(("code", "span"), [(2154, (1e5, 6e6, 1.2e6, 7.1e6)), (3857, (-8e6, -9e6, 8e6, 9e6))])
def test_many_regions_get_the_scale_that_each_would_alone(code, span):
    corners = np.random.default_rng(0).uniform(span[:2], span[2:], (6000, 2))
    bounds = np.vstack([np.hstack([corners, corners + 100]), np.full(4, np.nan)])
    scale = planes.km2_per_square_unit(CRS(code), bounds)
    np.testing.assert_allclose(scale[:-1], planes.area_scale(CRS(code), *(corners + 50).T), rtol=3e-5)
    assert scale[-1] == 0
