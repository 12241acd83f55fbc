import numpy as np
import pytest

from tensity.catalog.labelling.paper import FEATURES, PaperFeatures, classifiers

LINE = np.column_stack([np.arange(200.0), np.zeros(200)])


def features(area, values):
    return dict(zip(FEATURES, PaperFeatures(area, LINE).of(values), strict=True))


def test_the_regression_is_not_centred(regions):
    values = 5 + 2 * regions.area + regions.random.normal(0, 0.001, 200)
    found = features(regions.area, values)
    assert [found["Intercept"], found["Slope"]] == pytest.approx([5 / values.std(), 1], rel=1e-3)


def test_alternating_values_repel_and_equal_cells_have_no_slope():
    found = features(np.ones(200), np.arange(200.0) % 2 + 1)
    assert found["Moran's I"] == pytest.approx(-1)
    assert np.isnan(found["Slope"])


def test_the_svm_tells_what_follows_area_from_what_does_not(regions):
    measure = PaperFeatures(regions.area, LINE)
    rows = np.array([measure.of(regions.level(9) * regions.area ** (at % 2)) for at in range(30)])
    svm = classifiers()["RBF SVM"].fit(rows[:20], np.arange(20) % 2)
    assert svm.predict(rows[20:]).tolist() == [0, 1] * 5
