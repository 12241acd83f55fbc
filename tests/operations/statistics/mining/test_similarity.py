import numpy as np
import pytest
import shapely
from scipy.stats import norm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from toys import CORNER, NA, close, layer


@pytest.fixture
def farms(field):
    return field(a=[0, 1, NA, 4], b=[0, 100, 7, 400], name=["Ash", "Elm", "Oak", "Ash "])


@pytest.mark.parametrize("place", ["Elm", "'elm'", f"[{CORNER[0] + 1500}, {CORNER[1] + 500}]"])
def test_similarity_to_a_place(farms, place):
    assert list(farms.ask(f"similarity(a, b, to={place})").z) == close([200 / 3, 100, NA, 0])
    on_grid = farms.ask(f"similarity(a, b, to={place})", on="grid:500m").z
    assert list(on_grid[:8]) == close(np.repeat([200 / 3, 100, NA, 0], 2))


@pytest.mark.parametrize(
    ("place", "says"), [("Ash", "several"), ("Oak", "with values"), ("Elk", "Elm"), ("[0, 0]", "CRS")]
)
def test_an_unclear_place_is_refused(farms, place, says):
    assert says in str(farms.refusal(f"similarity(a, b, to={place})"))


def test_likelihoods_by_hand(field):
    """5 is nearer to the mean of `tight`, but likelier in `wide`."""
    found = field(a=[-1, 0, 1, 6, 12, 18, 5, 1.5], use=[*["tight"] * 3, *["wide"] * 3, None, " "])
    found = found.ask("classify(a, training=use)")
    assert list(found.z[-2:]) == ["wide", "tight"]
    assert found.probability[-1] == close(norm.pdf(1.5) / (norm.pdf(1.5) + norm.pdf(1.5, 12, 6)))


def test_classes_are_scikit_learns(noisy):
    x = noisy.cells[["a", "b", "c"]]
    model = QuadraticDiscriminantAnalysis(priors=[0.5, 0.5]).fit(x, noisy.cells["soil"])
    found = noisy.ask("classify(a, b, c, like=soil)")
    theirs = model.predict_proba(x)[:, 0]  # Its covariances may divide by n, and ours do by n − 1.
    assert np.where(found.z == "clay", found.probability, 1 - found.probability) == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize("as_points", [False, True])
def test_training_features_of_another_layer(field, as_points):
    strip = field(a=[1, 2, 3, 4, 11, 12, 13, 14])
    shapes = shapely.points([0.5, 1.2, 2.9, 4.5, 5.5, 6.5], 0.5) if as_points else [(0, 3), (4, 7)]
    strip.others = {"plots": layer(shapes, use=np.repeat(["moor", "wood"], len(shapes) // 2)).to_crs(4326)}
    found = strip.ask("classify(a, training='use')")
    assert list(found.z) == ["moor"] * 4 + ["wood"] * 4
    assert found.table == [["moor", 3, 100, 4], ["wood", 3, 100, 4]]


def test_a_class_with_too_few_examples_is_named(field):
    strip = field(a=[1, 2, 3, 9], use=["moor", "moor", None, "wood"])
    assert "wood" in strip.refusal("classify(a, training=use)").cause
