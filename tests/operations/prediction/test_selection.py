import numpy as np
import pytest

from tensity.operations.prediction.registry import PREDICTORS
from tensity.operations.prediction.samples import Samples, possible_range
from tensity.operations.prediction.selection import Selection
from tensity.operations.prediction.trend import stepwise
from tensity.operations.prediction.validation import Trials


def best_of(samples, *names):
    return Selection(samples, [PREDICTORS[name]() for name in names]).ranking(names)[0]


@pytest.fixture(scope="module")
def clusters():
    """Five samples within metres of each other at 40 sites, whose values have nothing to do with each other."""
    random = np.random.default_rng(0)
    xy = random.normal((random.random((40, 2)) * 5000).repeat(5, 0), 2)
    return Samples(xy, values=random.normal(random.normal(size=40).repeat(5), 0.05))


def test_samples_are_held_out_both_beside_others_and_far_from_all(clusters):
    near, *_, far = Trials(clusters).bands
    assert near < 5
    assert far > 500


def test_the_winner_depends_on_the_distance(clusters):
    blend = best_of(clusters, "nearestNeighbour", "sampleMean")
    assert blend["nearestNeighbour"][0] == 1
    assert blend["sampleMean"][-1] > 0.8


def test_predictors_that_know_different_things_are_blended(survey):
    blend = best_of(survey, "linearRegression", "inverseDistance", "sampleMean")
    assert blend.keys() == {"linearRegression", "inverseDistance"}
    assert np.sum(list(blend.values()), axis=0) == pytest.approx(1)


def test_stepwise_regression_leaves_out_noise(survey):
    assert stepwise(survey) == ("wet", "soil")


@pytest.mark.parametrize(
    ("values", "bounds"),
    [
        ([2, 12], (0, 22)),
        ([40, 95], (0, 100)),
        ([0.5, 0.9], (0.1, 1)),
        ([-9, -1], (-17, 0)),
        ([-200, 300], (-700, 800)),
    ],
)
def test_the_possible_range(values, bounds):
    assert possible_range(np.array(values)) == pytest.approx(bounds)
