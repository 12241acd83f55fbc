import itertools
import threading
import time

import geopandas as gpd
import numpy as np
import pytest
import shapely

from tensity.catalog.overlap import Polygons, polygons, shared_areas

KINDS = ["blobs", "cells", "squares", "scribbles", "slivers", "rings"]


def assert_as_geos(a, b, shift=0.0):
    """Both layers are moved by `shift`, and GEOS is given them moved back, where it is precise."""
    a, b = (Polygons(shapely.transform(shapes, lambda xy: xy + shift)) for shapes in (a, b))
    i, j, area = shared_areas(a, b)
    near_a, near_b = (shapely.transform(layer.shapes, lambda xy: xy - shift) for layer in (a, b))
    p, q = shapely.STRtree(near_b).query(near_a)
    expected = shapely.area(shapely.intersection(near_a[p], near_b[q]))
    found = dict(zip(zip(i, j, strict=True), area, strict=True))
    got = np.array([found.pop(pair, 0) for pair in zip(p, q, strict=True)])
    assert not found
    assert (area > 0).all()
    assert (np.diff(i * len(b) + j) > 0).all()
    slack = 1e-12  # a unit in the last place, along a sliver 100 long
    assert (abs(got - expected) <= 1e-11 * np.minimum(a.areas[p], b.areas[q]) + slack).all()
    assert not got[expected == 0].any()


@pytest.mark.parametrize("kinds", list(itertools.combinations_with_replacement(KINDS, 2)), ids="-".join)
@pytest.mark.parametrize("shift", [0.0, 1e9])
def test_random_layers(kernel, draw, kinds, shift):
    assert_as_geos(*(getattr(draw, kind)() for kind in kinds), shift)


@pytest.mark.parametrize("kind", ["cells", "squares"])
def test_a_tiling_meets_itself_only_on_the_diagonal(kernel, draw, kind):
    shapes = shapely.transform(getattr(draw, kind)(), lambda xy: xy * np.pi + 7e6)
    layer = Polygons(shapes)
    i, j, area = shared_areas(layer, Polygons(shapely.reverse(shapes)))
    assert list(i) == list(j) == list(range(len(layer)))
    assert area == pytest.approx(layer.areas, rel=1e-12)


def test_one_detailed_polygon_against_many_small_ones(kernel, draw):
    detailed = np.array([draw.blob(20_000).difference(draw.blob(2_000, radius=20))])
    x, y = np.mgrid[0:100:9, 0:100:9].reshape(2, -1)
    small = shapely.box(x, y, x + 9, y + 9)
    assert_as_geos(detailed, small)
    assert_as_geos(small, detailed, shift=5e6)
    assert_as_geos(detailed, np.array([draw.blob(20_000)]))


def test_a_ring_that_no_cut_simplifies(kernel, draw):
    angle = np.linspace(0, 2 * np.pi, 600, endpoint=False)
    reach = np.tile([5, 60], 300)
    star = shapely.Polygon(np.column_stack([reach * np.cos(angle), reach * np.sin(angle)]) + 50)
    stutter = shapely.Polygon([(0, 0)] * 300 + [(90, 0)] * 300 + [(50, 70)] * 300)
    assert_as_geos(np.array([star, stutter]), draw.cells())


def test_a_speck_keeps_its_area_in_a_continent_and_has_none_in_its_hole(kernel):
    continent = shapely.Point(0, 0).buffer(5e6).difference(shapely.Point(0, 0).buffer(1e3))
    specks = Polygons(shapely.buffer(shapely.points([[1e6, 1e6], [5, 5]]), 0.01))
    i, _, area = shared_areas(specks, Polygons(np.array([continent])))
    assert list(i) == [0]
    assert area == pytest.approx(specks.areas[:1], rel=1e-12)


@pytest.mark.parametrize("nothing", [[], [None], [shapely.Polygon(), shapely.MultiPolygon()]])
def test_layers_without_area(either_way, draw, nothing):
    empty, cells = Polygons(np.array(nothing, object)), Polygons(draw.cells())
    for a, b in [(empty, cells), (cells, empty), (empty, empty)]:
        assert [len(column) for column in shared_areas(a, b)] == [0, 0, 0]


def test_worked_example(either_way):
    a = np.array([None, shapely.force_3d(shapely.box(0, 0, 2, 2), 9), shapely.Polygon(), shapely.box(2, 0, 4, 2)])
    b = np.array([shapely.box(4, 0, 5, 2), shapely.Polygon([(0, 0), (4, 0), (0, 2)])])
    i, j, area = shared_areas(Polygons(a), Polygons(b))
    assert (list(i), list(j), list(area)) == ([1, 3], [1, 1], pytest.approx([3, 1]))


def test_many_jobs_give_the_same_table_and_report_progress(kernel, draw, monkeypatch):
    a, b = draw.blobs(), draw.cells()
    whole = shared_areas(Polygons(a), Polygons(b))
    monkeypatch.setattr(polygons, "BLOCK_POINTS", 500)
    monkeypatch.setattr(polygons, "JOB_TILES", 3)
    calls = []
    parts = shared_areas(Polygons(a), Polygons(b), lambda *call: calls.append(call))
    np.testing.assert_array_equal(parts, whole)
    assert len(calls) > 5
    assert calls == [(done + 1, len(calls)) for done in range(len(calls))]


def test_an_interrupt_stops_the_work(kernel, draw, monkeypatch):
    a, b = Polygons(draw.blobs()), Polygons(draw.cells())
    monkeypatch.setattr(polygons, "JOB_TILES", 1)
    tree, begun = b.index[1], []
    query = tree.query
    monkeypatch.setattr(tree, "query", lambda boxes: begun.append(time.sleep(0.01)) or query(boxes))

    def interrupt(done, total):
        raise KeyboardInterrupt(total)

    with pytest.raises(KeyboardInterrupt) as caught:
        shared_areas(a, b, interrupt)
    assert len(begun) < caught.value.args[0]
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("tensity")]


def test_real_layers(kernel, shared):
    lsoas, wards = (gpd.read_parquet(shared / "large" / f"england_{name}.parquet") for name in ("lsoa", "wards"))
    assert_as_geos(lsoas.geometry.to_numpy()[::25], wards.geometry.to_numpy())
