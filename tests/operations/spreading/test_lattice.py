import numpy as np
import shapely

from tensity.catalog.geometry.atlas import Atlas
from tensity.operations.spreading import lattice
from tensity.operations.spreading.lattice import SIDE, box_areas


def test_box_areas_agree_with_geos():
    ring = shapely.Point(4, 4).buffer(3.7).difference(shapely.Point(5, 4).buffer(1.2))
    islands = shapely.MultiPolygon([shapely.box(0, 0, 2, 3), shapely.Polygon([(3, 8), (8, 8), (8, 0.5)])])
    mixed = shapely.GeometryCollection([shapely.box(1, 1, 2.5, 2), shapely.LineString([(0, 0), (5, 5)])])
    shapes = np.array([ring, shapely.reverse(ring), islands, mixed, None])
    x, y = np.mgrid[:SIDE, :SIDE].reshape(2, -1) * 8 / SIDE
    boxes = shapely.box(x, y, x + 8 / SIDE, y + 8 / SIDE)
    expected = np.nan_to_num(shapely.area(shapely.intersection(shapes[:, None], boxes))) / shapely.area(boxes)
    np.testing.assert_allclose(box_areas(shapes, np.zeros((5, 2)), np.full((5, 2), 8 / SIDE)), expected, atol=1e-12)


def test_the_kernel_and_geos_place_cells_alike(town, monkeypatch):
    atlas, found = Atlas(), []
    pieces = atlas.pieces(town.source, town.target)
    for by_kernel in False, True:
        monkeypatch.setattr(lattice, "kernel_pays", lambda _, answer=by_kernel: answer)
        cell, piece, share = lattice.Lattice(town.source).in_pieces(atlas, town.target, pieces)
        found.append(np.bincount(piece, share * np.sin(cell), len(pieces)))
    np.testing.assert_allclose(*found, atol=1e-9)
