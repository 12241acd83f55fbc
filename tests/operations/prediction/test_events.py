import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist, pdist

from tensity.operations.prediction.density import kernel_density
from tensity.operations.prediction.ripley import _pairs_in_rings, ripley

WINDOW = shapely.box(0, 0, 1000, 1000) - shapely.box(300, 300, 1000, 1000)


def inside(xy):
    return xy[shapely.contains_xy(WINDOW, *xy.T)]


@pytest.mark.parametrize("places", [5, 3000])
def test_density_is_the_sum_of_gaussians(places):
    random = np.random.default_rng(0)
    xy, amounts, at = random.normal(0, 300, (1500, 2)), random.random(1500), random.normal(0, 200, (places, 2))
    exact = np.exp(-cdist(at, xy, "sqeuclidean") / (2 * 50**2)) @ amounts / (2 * np.pi * 50**2)
    assert kernel_density(xy, amounts, at, 50) == pytest.approx(exact, rel=0.005, abs=1e-4 * exact.max())


def test_random_events_have_the_k_of_a_circle_though_the_edge_cuts_it():
    found = ripley(inside(np.random.default_rng(0).random((1500, 2)) * 1000), WINDOW, simulations=19)
    assert found.k[5:] == pytest.approx(np.pi * found.radius[5:] ** 2, rel=0.05)
    assert found.p > 0.05


def test_clustered_and_even_events_leave_the_envelope_on_opposite_sides():
    random = np.random.default_rng(0)
    clusters = ripley(inside((random.random((30, 2)) * 1000).repeat(12, 0) + random.normal(0, 10, (360, 2))), WINDOW)
    lattice = ripley(inside(np.mgrid[25:1000:50, 25:1000:50].reshape(2, -1).T), WINDOW)
    assert (clusters.p, lattice.p) == (0.01, 0.01)
    assert clusters.k[3] > clusters.high[3] > lattice.low[3] > lattice.k[3]
    assert clusters.excess > 0 > lattice.excess


def test_pairs_are_counted_by_ring_and_those_at_one_place_first():
    xy = np.random.default_rng(0).integers(12, size=(200, 2)).astype(float)
    xy = xy[np.argsort(xy[:, 0])]
    assert _pairs_in_rings(*xy.T.copy(), 5).tolist() == np.bincount(np.ceil(pdist(xy)).astype(int))[:6].tolist()
