import numpy as np
import pytest
import shapely

from tensity.catalog.geometry.atlas import Atlas
from tensity.operations.spreading import Chooser, amount_interval, rate_interval


def intervals(chooser, target, method="auto", level=0.9):
    """For the people, and for the share of men."""
    atlas, men, pop = chooser.atlas, chooser.amounts["men"], chooser.amounts["pop"]
    pieces = atlas.pieces(chooser.layer, target)
    spreads = [chooser.spread(column, chooser.choose(column, method).parameters) for column in ("men", "pop")]
    shares = [spread.shares(atlas, target, pieces) for spread in spreads]
    of_pop = amount_interval(spreads[1], pop, pieces, shares[1], level)
    return np.array(of_pop), np.array(rate_interval(spreads[1], men, pop, pieces, *shares, level))


@pytest.mark.parametrize("method", ["area", "dasymetric"])
def test_intervals_hold_the_truth_about_as_often_as_they_say(town, method):
    truths = town.truth["pop"], town.truth["men"] / town.truth["pop"]
    for level, least, most in (0.9, 0.8, 0.99), (0.5, 0.35, 0.8):
        found = intervals(town.chooser(town.by_homes), town.target, method, level)
        for (low, high), truth in zip(found, truths, strict=True):
            assert least < ((low <= truth) & (truth <= high)).mean() < most


def test_better_weights_give_narrower_intervals(town):
    widths = [np.diff(intervals(town.chooser(*some), town.target)[0], axis=0).sum() for some in ([], [town.by_homes])]
    assert widths[1] < widths[0] / 4


def test_only_an_exact_step_has_no_width(layer_of):
    source = layer_of("source", shapely.box([0, 4], 0, [4, 8], 2))
    chooser = Chooser(Atlas(), source, {"pop": np.array([100.0, 100]), "men": np.array([50.0, 50])})
    of_pop, of_share = intervals(chooser, layer_of("target", shapely.box(0, 0, [4, 6], 2)))
    assert of_pop[:, 0].tolist() == [100, 100]
    assert of_share[:, 0].tolist() == [0.5, 0.5]
    assert 100 <= of_pop[0, 1] < 140 < 160 < of_pop[1, 1] <= 200
    assert of_share[0, 1] < 0.49 < 0.51 < of_share[1, 1]
