import numpy as np
import pytest
import shapely

from tensity.catalog.overlap import Polygons, shared_areas
from tensity.catalog.overlap.boxes import shared_by_boxes


@pytest.mark.parametrize(
    "kinds", [("blobs", "cells"), ("squares", "squares"), ("cells", "rings"), ("scribbles", "slivers")], ids="-".join
)
def test_each_box_has_what_geos_finds(kernel, draw, kinds):
    a, b = (Polygons(getattr(draw, kind)()) for kind in kinds)
    i, j, _ = (column[::2] for column in shared_areas(a, b))
    corner, step = a.bounds[i, None, :2], (a.bounds[i, None, 2:] - a.bounds[i, None, :2]) / 4
    low = corner + step * np.column_stack(np.divmod(np.arange(16), 4))
    boxes = shapely.box(*np.moveaxis(np.concatenate([low, low + step], axis=2), 2, 0))
    expected = shapely.area(shapely.intersection(shapely.intersection(a.shapes[i], b.shapes[j])[:, None], boxes))
    assert expected.any()
    np.testing.assert_allclose(shared_by_boxes(a, b, i, j, 4), expected, atol=1e-9)
