import numpy as np
import pytest
import shapely

from tensity.catalog.geometry import stacking
from tensity.catalog.geometry.batches import holding, near
from tensity.catalog.overlap import Polygons


@pytest.fixture(params=["GEOS", "kernel"])
def strips(request):
    """No shape, three strips, and a total's row over the last two."""
    polygons = Polygons(np.array([None, *shapely.box([0, 1, 2, 1], 0, [1, 2, 3, 3], 1)]))
    if request.param == "kernel":
        assert polygons.blocks
    return polygons


def pairs(columns):
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def test_rows_are_found_by_box_and_by_point(strips):
    assert pairs(near(strips, np.array([[0.2, 0, 1.2, 1], [np.nan] * 4, [8, 8, 9, 9]]))) == [(0, 1), (0, 2), (0, 4)]
    assert pairs(holding(strips, np.array([[2.5, 0.5], [0.5, 0.5], [9, 9]]))) == [(1, 1), (3, 0), (4, 0)]


def test_a_total_is_found_over_its_parts_in_any_batch(strips, monkeypatch):
    monkeypatch.setattr(stacking, "_ROWS_AT_ONCE", 1)
    assert pairs(stacking.covering_pairs(strips)) == [(4, 2), (4, 3)]
