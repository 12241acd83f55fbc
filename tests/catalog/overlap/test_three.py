import numpy as np
import pytest
import shapely

from tensity.catalog.overlap import Polygons, effort, shared_areas, shared_by_three


def three(*layers):
    a, b, c = map(Polygons, layers)
    return shared_by_three(a, b, c, shared_areas(a, b), shared_areas(a, c))


def dense(table, layers):
    areas = np.zeros([len(layer) for layer in layers])
    areas[table[:-1]] = table[-1]
    return areas


def test_worked_example(either_way):
    a = shapely.box([0, 0], [0, 3], [4, 1], [2, 4])  # both borders cut the first, and neither the second
    i, j, k, area = three(a, shapely.box([0, 1], 0, [1, 4], 4), shapely.box([0, 3], 0, [3, 4], 4))
    assert list(zip(i, j, k, strict=True)) == [(0, 0, 0), (0, 1, 0), (0, 1, 1), (1, 0, 0)]
    assert area == pytest.approx([2, 4, 2, 1])


@pytest.mark.parametrize(
    "kinds",
    [
        ("blobs", "cells", "squares"),
        ("squares", "squares", "squares"),
        ("cells", "rings", "blobs"),
        ("scribbles", "squares", "slivers"),
    ],
    ids="-".join,
)
def test_the_kernel_agrees_with_geos(kernel, draw, monkeypatch, kinds):
    layers = [getattr(draw, kind)() for kind in kinds]
    found = dense(three(*layers), layers)
    monkeypatch.setattr(effort, "IF_RUNNING", np.inf)
    expected = dense(three(*layers), layers)
    assert expected.any()
    np.testing.assert_allclose(found, expected, atol=1e-10)
    assert not found[expected == 0].any()


def test_a_third_layer_that_tiles_the_plane_splits_each_pair(either_way, draw):
    layers = [draw.blobs()[:4], draw.rings(), draw.cells()]
    layers[2] = shapely.transform(layers[2], lambda xy: 2 * xy - 50)
    pairs = shared_areas(Polygons(layers[0]), Polygons(layers[1]))
    assert len(pairs[0])
    np.testing.assert_allclose(dense(three(*layers), layers).sum(axis=2), dense(pairs, layers[:2]), atol=1e-9)


def test_only_listed_pairs_are_used_in_whatever_order(kernel, draw):
    layers = [draw.blobs(), draw.cells(), draw.cells()]
    a, b, c = map(Polygons, layers)
    ab, ac = (tuple(column[::-2] for column in shared_areas(a, other)) for other in (b, c))
    listed = (dense(ab, [a, b]) > 0)[:, :, None] & (dense(ac, [a, c]) > 0)[:, None, :]
    np.testing.assert_allclose(dense(shared_by_three(a, b, c, ab, ac), layers), dense(three(*layers), layers) * listed)


def test_layers_apart(either_way):
    near, far = shapely.box([0], 0, [1], 1), shapely.box([5], 0, [6], 1)
    assert [len(column) for column in three(near, near, far)] == [0, 0, 0, 0]


@pytest.mark.parametrize("kinds", [("blobs", "cells", "cells"), ("rings", "cells", "blobs")], ids="-".join)
def test_areas_found_by_subtraction_are_those_measured(either_way, draw, kinds):
    layers = [getattr(draw, kind)()[: 6 if at == 0 else None] for at, kind in enumerate(kinds)]
    a, b, c = (Polygons(layer).shapes for layer in layers)
    expected = shapely.area(shapely.intersection(shapely.intersection(a[:, None], b)[:, :, None], c))
    np.testing.assert_allclose(dense(three(*layers), layers), expected, atol=1e-8)
