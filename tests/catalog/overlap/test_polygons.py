import numpy as np
import pytest
import shapely

from tensity.catalog.overlap import Polygons, polygons, shared_areas

BOWTIE = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])


def test_invalid_shapes_are_repaired_in_a_copy(either_way, monkeypatch):
    monkeypatch.setattr(polygons, "BLOCK_POINTS", 4)
    flat = shapely.Polygon([(0, 0), (1, 1), (2, 2)])
    given = np.array([shapely.box(0, 0, 1, 3), None, BOWTIE, shapely.Polygon(), flat])
    layer = Polygons(given)
    assert given[2] is BOWTIE
    assert len(layer) == 5
    assert list(layer.repaired) == [2, 4]
    assert list(layer.areas) == [3, 0, 2, 0, 0]
    assert list(np.isnan(layer.bounds).all(axis=1)) == [False, True, False, True, True]
    assert list(layer.tree.query(shapely.Point(1.9, 1))) == [2]
    assert list(shared_areas(layer, Polygons(shapely.box([0], 0, [9], 9)))[2]) == pytest.approx([3, 2])


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    "text",
    [
        "POLYGON ((0 0, 2 0, NaN 1, 2 2, 0 2, 0 0))",
        "POLYGON ((0 0, 2 0, Inf 1, 2 2, 0 2, 0 0))",
        "POLYGON ((0 0, 0 0, 2 0, 2 2, 0 2, 0 0, 0 0))",
        "POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0), EMPTY)",
        "POLYGON ((0 0, 3 0, 3 2, 0 2, 0 0), (0 0, 2 0.5, 2 1.5, 1 1.25, 0 0))",
        "MULTIPOLYGON (EMPTY, ((0 0, 2 0, 2 2, 0 2, 0 0)))",
        "MULTIPOLYGON (((0 0, 2 0, 2 2, 0 0)), ((0 0, 0 2, -2 2, 0 0)))",
        "POLYGON M ((0 0 1, 2 0 1, 2 2 1, 0 2 1, 0 0 1))",
    ],
)
def test_odd_rings_keep_their_area(either_way, text):
    layer = Polygons(shapely.from_wkt([text, "POLYGON ((0 0, 1 0, 1 1, 0 0))"]))
    _, _, area = shared_areas(layer, Polygons(shapely.buffer(shapely.points([[0, 0]]), 9)))
    assert layer.areas[0] >= 4
    assert area == pytest.approx(layer.areas)


@pytest.mark.filterwarnings("error")
def test_an_infinite_first_point_is_repaired_without_a_warning(either_way):
    layer = Polygons(np.array([shapely.Polygon([(np.inf, 2), (2, 0), (2, 2), (0, 2)])]))
    assert list(layer.repaired) == [0]
