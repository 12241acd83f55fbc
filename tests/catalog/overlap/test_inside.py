import numpy as np
import shapely

from tensity.catalog.overlap import Polygons
from tensity.catalog.overlap.inside import holders


def test_points_fall_where_geos_says():
    random = np.random.default_rng(0)
    discs = shapely.buffer(shapely.points(random.random((30, 2)) * 100 + 1e7), 15, quad_segs=200)
    shapes = np.array(
        [None, *shapely.difference(discs[:10], discs[10:20]), shapely.union_all(discs[20:]).boundary.buffer(2)]
    )
    xy = np.vstack([[np.nan, np.nan], random.random((3000, 2)) * 100 + 1e7])
    expected = np.nonzero(shapely.contains_xy(shapes[:, None], *xy.T))
    assert len(expected[0]) > 1000
    np.testing.assert_array_equal(holders(Polygons(shapes), xy), expected)
    assert len(holders(Polygons(shapes), xy[:0])[0]) == 0
