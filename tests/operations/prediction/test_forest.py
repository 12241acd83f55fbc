import numpy as np
from sklearn.ensemble import RandomForestRegressor

from tensity.operations.prediction.forest import RandomForest
from tensity.operations.prediction.samples import Samples
from tensity.operations.prediction.selection import Selection


def survey(count):
    random = np.random.default_rng(count)
    wet, soil = random.random(count), random.integers(3, size=count)
    values = np.sin(5 * wet) + np.array([0, 2, 1])[soil] + random.normal(0, 0.1, count)
    return Samples(random.random((count, 2)) * 1000, {"wet": wet, "soil": soil}, values=values)


def test_a_forest_learns_a_curve_and_classes():
    known, tested = survey(300), survey(100)
    errors = RandomForest().tuned(known).predict(known, tested).value - tested.values
    assert errors.std() < 0.35 * tested.values.std()


def test_cross_validation_grows_small_forests_and_the_prediction_a_full_one(monkeypatch):
    grown, fit = [], RandomForestRegressor.fit
    monkeypatch.setattr(
        RandomForestRegressor, "fit", lambda own, *data: grown.append(own.n_estimators) or fit(own, *data)
    )
    selection = Selection(known := survey(40), [RandomForest()])
    selection.held_out("randomForest")
    selection.tuned("randomForest").predict(known, known)
    assert (set(grown[:-1]), grown[-1]) == ({16}, 100)
