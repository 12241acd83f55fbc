import numpy as np
import pytest

from tensity.operations.prediction.drainage import catchments
from tensity.operations.prediction.terrain import DERIVATIVES, Terrain

X, Y = np.meshgrid(np.arange(-20, 21) * 10.0, np.arange(20, -21, -1) * 20.0)


def test_a_plane_has_one_slope_and_aspect_up_to_its_edges_and_holes():
    heights = 0.3 * X + 0.4 * Y
    heights[7, 7] = np.nan
    terrain, known = Terrain(heights, 10, -20), ~np.isnan(heights)
    assert terrain.slope()[known] == pytest.approx(np.degrees(np.arctan(0.5)))
    assert terrain.aspect()[known] == pytest.approx(180 + np.degrees(np.arctan2(3, 4)))
    assert terrain.plan_curvature()[known] == pytest.approx(0, abs=1e-12)
    assert all((np.isnan(derive(terrain)) == ~known).all() for derive in DERIVATIVES.values())


def test_a_spur_bends_along_its_contours():
    terrain = Terrain(0.5 * Y - 0.002 * X**2 + 0.0001 * Y**2, 10, -20)
    assert terrain.plan_curvature()[20, 20] == pytest.approx(0.004)
    assert terrain.profile_curvature()[20, 20] == pytest.approx(-0.0002)


def test_a_valley_floor_is_low_and_wet():
    terrain = Terrain(0.2 * np.abs(X) + 0.001 * Y, 10, -20)
    position, wetness = terrain.relative_position()[20], terrain.wetness()
    assert position[[0, 10, 20]] == pytest.approx([1, 0.5, 0], abs=0.02)
    assert wetness[20].argmax() == 20
    assert wetness[35, 20] > wetness[5, 20]


def test_all_ground_drains_through_pits_to_the_one_outlet():
    heights = np.pad(np.random.default_rng(0).random((20, 20)), 1, constant_values=5)
    heights[-1, 10] = -1
    area = catchments(np.pad(heights, 1, constant_values=np.nan), np.full(22, 10.0), np.full(22, 10.0))
    assert area[-2, 11] == pytest.approx(22 * 22 * 100)
