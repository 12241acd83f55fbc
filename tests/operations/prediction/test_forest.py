import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from tensity.operations.prediction.forest import forest_mean, grow_forest
from tensity.operations.prediction.trees import grow


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    features = np.c_[random.random((500, 5)), random.integers(3, size=500)]
    return features, np.sin(5 * features[:, 0]) + features[:, 1] * features[:, 5] + random.normal(0, 0.1, 500)


def test_a_tree_that_tries_every_feature_is_scikit_learn_s(table):
    (features, values), counts = table, np.random.default_rng(1).integers(1, 4, 500)
    columns = features.T.copy()
    tree = grow(columns, values, np.argsort(columns), counts, np.zeros((200, 6)), 8)
    theirs = DecisionTreeRegressor(min_samples_leaf=8).fit(features, values, counts)
    assert forest_mean([tree], features) == pytest.approx(theirs.predict(features))


def test_a_forest_is_as_accurate_as_scikit_learn_s(table):
    features, values = table
    ours = forest_mean(grow_forest(features[:300], values[:300], 100, 3), features[300:])
    theirs = RandomForestRegressor(min_samples_leaf=3, max_features=1 / 3, random_state=0)
    theirs = theirs.fit(features[:300], values[:300]).predict(features[300:])
    assert np.std(ours - values[300:]) == pytest.approx(np.std(theirs - values[300:]), rel=0.05)
