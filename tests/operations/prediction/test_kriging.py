import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist

from tensity.operations.prediction import boxcox
from tensity.operations.prediction.cokriging import CoKriging
from tensity.operations.prediction.kriging import ClassKriging, DirectionalKriging
from tensity.operations.prediction.nodes import nodes_of
from tensity.operations.prediction.samples import Places, Samples
from tensity.operations.prediction.systems import krige
from tensity.operations.prediction.trend import design
from tensity.operations.prediction.variogram import MODELS, Lags, Variogram, fit, rise

AT = np.array([(100.0, 200), (512, 480), (1200, 900)])


def textbook(variogram, xy, values, trend, at, trend_at):
    """The bordered system, in semivariances."""
    system = np.block([[variogram(cdist(xy, xy)), trend], [trend.T, np.zeros((trend.shape[1],) * 2)]])
    side = np.r_[variogram(cdist(xy, [at]))[:, 0], trend_at]
    solved = np.linalg.solve(system, side)
    return solved[: len(xy)] @ values, solved @ side


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("nearest", [12, 150])
def test_universal_kriging_solves_the_textbook_system(survey, model, nearest):
    variogram, here, there = Variogram(model, 5, 80, 300), survey.matrix(["wet"]), np.array([[0.5], [-1], [2]])
    found = krige(survey, variogram, AT, drift=(here, there), nearest=nearest)
    for place, rows in enumerate(survey.index.nearest(AT, nearest)[1]):
        known = survey.xy[rows], survey.values[rows], np.c_[np.ones(nearest), here[rows]]
        assert found[:, place] == pytest.approx(textbook(variogram, *known, AT[place], [1, *there[place]]), rel=1e-6)


@pytest.mark.parametrize("nearest", [12, None])
def test_a_sample_is_its_own_prediction(survey, nearest):
    value, variance = krige(survey, Variogram("spherical", 5, 80, 300), survey.xy, nearest=nearest)
    assert value == pytest.approx(survey.values)
    assert variance == pytest.approx(0, abs=1e-6)


def test_a_block_is_the_mean_of_its_nodes_and_surer_than_they_are(survey):
    variogram = Variogram("exponential", 5, 80, 200)
    xy, blocks = nodes_of(np.array([shapely.box(0, 0, 1000, 1000), shapely.Point(500, 500).buffer(30)]), 40)
    points, whole = krige(survey, variogram, xy), krige(survey, variogram, xy, blocks=blocks)
    assert whole[0] == pytest.approx(blocks.mean(points[0]))
    assert (whole[1] < blocks.mean(points[1]) - 5).all()
    assert krige(survey, variogram, xy, blocks=blocks, nearest=32) == pytest.approx(whole, rel=0.02)


def test_nodes_weigh_parts_by_area_and_reach_thin_shapes():
    sliver = shapely.LineString([(0, 0), (500, 700), (1000, 0)]).buffer(0.001)
    shapes = np.array([shapely.MultiPolygon([shapely.box(0, 0, 30, 10), shapely.box(9000, 0, 9010, 10)]), sliver])
    xy, blocks = nodes_of(shapes, 100)
    assert blocks.mean(xy)[0] == pytest.approx(shapely.get_coordinates(shapes[0].centroid)[0])
    assert shapely.intersects_xy(shapes.repeat(np.diff(blocks.starts)), *xy.T).all()


@pytest.mark.parametrize("model", MODELS)
def test_a_fit_recovers_its_model(model):
    true, distance = Variogram(model, 2, 10, 400), np.linspace(30, 900, 15)
    assert fit(Lags(np.full(15, 50), distance, true(distance), 0 * distance))[1:] == pytest.approx(true[1:], rel=1e-3)


def test_direction_is_found():
    random, true = np.random.default_rng(0), Variogram("spherical", 0, 1, 500, angle=60, ratio=0.25)
    plane = true.in_ranges(xy := random.random((500, 2)) * 1000)
    values = np.linalg.cholesky(1 - rise("spherical", cdist(plane, plane))) @ random.normal(size=500)
    found = DirectionalKriging().tuned(Samples(xy, values=values))
    assert abs(found.angle - 60) <= 15
    assert found.ratio <= 0.5


def test_kriging_within_classes_draws_on_no_other_class(survey):
    predictor, at = ClassKriging().tuned(survey), Places(AT, {"soil": np.zeros(3, int)})
    changed = survey.of(survey.values + 1000 * survey.covariates["soil"])
    assert predictor.predict(changed, at).value == pytest.approx(predictor.predict(survey, at).value)


def test_co_kriging_solves_the_full_system(survey):
    predictor, at = CoKriging(covariates=("wet",), range=300), Places(AT[:1], {"wet": np.array([0.7])})
    mean, spread, count = survey.values.mean(), survey.values.std(), len(survey)
    columns = np.c_[(survey.values - mean) / spread, design(survey, survey, ["wet"])]
    nugget, structure = predictor.sills(survey, columns)
    distance = cdist(*[np.r_[survey.xy, at.xy]] * 2)
    joint = np.kron(nugget, distance == 0) + np.kron(structure, 1 - rise("spherical", distance / 300))
    known = np.delete(np.arange(2 * count + 2), count)
    ones = np.kron(np.eye(2), np.ones((count + 1, 1)))[known]
    side = np.r_[joint[known, count], 1, 0]
    solved = np.linalg.solve(np.block([[joint[np.ix_(known, known)], ones], [ones.T, np.zeros((2, 2))]]), side)
    found = predictor.predict(survey, at)
    assert found.value == pytest.approx(mean + spread * solved[:-2] @ np.r_[*columns.T, design(survey, at, ["wet"])[0]])
    assert found.variance == pytest.approx(spread**2 * (joint[count, count] - solved @ side))


def test_back_from_logarithms_is_the_lognormal_mean():
    mean, variance = boxcox.back(np.array([2.0]), np.array([0.5]), 0, np.array([1.0]))
    assert (mean, variance) == pytest.approx((np.exp(2.25), np.expm1(0.5) * np.exp(4.5)))
    assert boxcox.likeliest_power(np.exp(np.random.default_rng(0).normal(size=200))) == 0
