import numpy as np
import pytest

from tensity.operations.prediction.contest import PREDICTORS, Contest
from tensity.operations.prediction.samples import Samples, possible_range
from tensity.operations.prediction.trend import stepwise
from tensity.operations.prediction.validation import trials


def contest(samples, needed, *names):
    return Contest(samples, np.full(10, float(needed)), [PREDICTORS[name]() for name in names])


@pytest.fixture(scope="module")
def clusters():
    """Five samples within metres of each other at 40 sites, whose values have nothing to do with each other."""
    random = np.random.default_rng(0)
    xy = random.normal((random.random((40, 2)) * 5000).repeat(5, 0), 2)
    return Samples(xy, values=random.normal(random.normal(size=40).repeat(5), 0.05))


@pytest.mark.parametrize("needed", [2, 400, 1200])
def test_samples_are_held_out_as_far_as_the_target_lies(clusters, needed):
    assert trials(clusters, np.full(10, needed)).median_distance == pytest.approx(needed, rel=0.4)


def test_the_winner_depends_on_the_distance_needed(clusters):
    names = "nearestNeighbour", "sampleMean"
    near, far = (contest(clusters, needed, *names).ranking(names, blended=False)[0] for needed in (2, 400))
    assert (list(near), list(far)) == (["nearestNeighbour"], ["sampleMean"])


def test_predictors_that_know_different_things_are_blended(survey):
    names = "linearRegression", "inverseDistance", "sampleMean"
    best = contest(survey, 40, *names).ranking(names)[0]
    assert best.keys() == {"linearRegression", "inverseDistance"}
    assert sum(best.values()) == pytest.approx(1)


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
