import numpy as np
import pytest
import shapely

from tensity.catalog.overlap.rings import rings_of
from tensity.catalog.overlap.screen import surely_valid


def screened(shapes):
    """Check that nothing invalid passes, and give the share of the valid shapes that do."""
    passed, valid = surely_valid(rings_of(shapes), len(shapes)), shapely.is_valid(shapes)
    assert not shapes[passed & ~valid].tolist()
    assert 0 < valid.sum() < len(shapes)
    return passed.sum() / valid.sum()


@pytest.mark.parametrize("corners", [3, 4, 5, 6, 9])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.1, 0), (0.1, 1e7), (1e-170, 0), (1e170, 0)])
def test_lattice_rings_with_every_kind_of_touch(draw, corners, scale, shift):
    share = screened(shapely.polygons(draw.rng.integers(0, 5, (5000, corners, 2)) * scale + shift))
    assert share > 0.95 or scale != 1


def test_a_corner_within_rounding_of_an_edge(draw):
    start, end = draw.rng.uniform(0, 1, (2, 5000, 2))
    on_edge = start + (end - start) * draw.rng.uniform(0.1, 0.9, (5000, 1))
    aside = (end - start)[:, ::-1] * [-1, 1]
    screened(shapely.polygons(np.stack([start, end, end + aside, on_edge, start + aside], axis=1)))


def test_long_rings_with_one_point_moved_onto_another(draw):
    shapes = []
    for points in draw.rng.integers(10, 600, 300):
        ring = shapely.get_coordinates(draw.blob(points))[:-1]
        shapes.append(shapely.Polygon(ring))
        ring[draw.rng.integers(points)] = ring[draw.rng.integers(points)]
        shapes.append(shapely.Polygon(ring))
    assert screened(np.array(shapes)) > 0.99


def test_smooth_rings_that_loop_or_double_back(draw):
    """Long runs with one heading are skipped, and the faults here lie between such runs."""
    turn = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    loops = zip(draw.rng.integers(2, 9, 400), draw.rng.uniform(0, 2, 400), strict=True)
    rings = [np.exp(1j * turn) + depth / count * np.exp(1j * count * turn) for count, depth in loops]
    rings += [np.insert(np.exp(1j * turn), at + 2, np.exp(1j * turn[at])) for at in range(0, 298, 7)]
    assert screened(np.array([shapely.Polygon(np.column_stack([z.real, z.imag])) for z in rings])) > 0.99


@pytest.mark.filterwarnings("ignore:invalid value")
def test_faults_between_rings_and_in_numbers():
    square = "(0 0, 4 0, 4 4, 0 4, 0 0)"
    texts = [
        f"MULTIPOLYGON ({f'({square})'})",
        f"POLYGON ({square}, (5 5, 6 5, 6 6, 5 5))",
        f"POLYGON ({square}, {square})",
        f"MULTIPOLYGON (({square}), ((1 1, 2 1, 2 2, 1 1)))",
        f"MULTIPOLYGON (({square}), ((0 0, 2 1, 2 2, 0 0)))",
        "POLYGON ((0 0, 4 0, NaN 4, 0 4, 0 0))",
        "POLYGON ((0 0, 4 0, Inf 4, 0 0))",
        "POLYGON ((0 0, 0 0, 0 0, 0 0))",
        "POLYGON ((0 0, 1 1, 0 0))",
    ]
    assert screened(shapely.from_wkt(texts)) == 1
