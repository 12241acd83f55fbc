import numpy as np
import pytest

from tensity.operations.prediction.samples import Places, Samples
from tensity.operations.prediction.similarity import Ipsm, Similarity, sample_next

NAMES = ["wet", "noise", "soil"]


def similarity(samples, place):
    """By the paper's definition."""
    each = [samples.covariates["soil"] == place.covariates["soil"]]
    for name in NAMES[:2]:
        known, difference = samples.covariates[name], samples.covariates[name] - place.covariates[name]
        each.append(np.exp(-(difference**2) / (2 * (known.var() / np.sqrt(np.mean(difference**2))) ** 2)))
    return np.min(each, axis=0)


@pytest.mark.parametrize("setting", [{"threshold": 0.5}, {"threshold": 0}, {"share": 0.1}, {"share": 1}])
def test_the_prediction_is_the_weighted_mean_of_the_similar(survey, setting):
    known, tested = survey.take(slice(100)), survey.take(slice(100, 150))
    found = Similarity(known, NAMES).predict(tested, **setting)
    for row in range(len(tested)):
        similar = similarity(known, tested.take(row))
        cut = np.quantile(similar, 1 - setting["share"]) if "share" in setting else setting["threshold"]
        weights = similar * (similar >= min(cut, similar.max()))
        assert found.value[row] == pytest.approx(weights @ known.values / weights.sum())
        assert found.uncertainty[row] == pytest.approx(1 - similar.max())


def test_ties_are_kept_together_and_an_unseen_class_is_wholly_uncertain(survey):
    found = Similarity(survey, ["soil"]).predict(Places(np.zeros((2, 2)), {"soil": np.array([1, -1])}), share=0.05)
    assert found.value == pytest.approx([survey.values[survey.covariates["soil"] == 1].mean(), survey.values.mean()])
    assert found.uncertainty.tolist() == [0, 1]


def test_a_covariate_of_no_use_is_left_out(survey):
    assert Ipsm().tuned(survey).covariates == ("wet", "soil")


def test_the_next_samples_go_where_most_ground_is_unlike_any():
    samples = Samples(np.zeros((3, 2)), {"height": np.array([0.0, 1, 2])}, values=np.zeros(3))
    height = np.r_[np.ones(50), np.full(30, 9.0), 20]
    chosen = sample_next(Similarity(samples, ["height"]), Places(np.zeros((81, 2)), {"height": height}), 5)
    assert [height[row] for row, _ in chosen] == [9, 20]
    assert [left for _, left in chosen] == pytest.approx([1 / 81, 0])
