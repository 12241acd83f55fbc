from itertools import product

import pytest

from tensity.planner import Refusal
from tensity.planner.explaining.paths import paths_between

STATES = ["fine ERA", "coarse ERA", "fine IRA", "coarse IRA"]


def groups(start, end):
    return [{" ".join(path["chain"]) for path in group["paths"]} for group in paths_between(start, end)["groups"]]


def test_splitting_has_two_spellings_and_the_exact_remainder_stands_apart():
    assert groups("coarse ERA", "fine ERA") == [{"mereoDiv", "intensify interpolate extensify"}, {"mereoDiv"}]


def test_the_weighted_average_is_one_computation():
    expected = {"weightedAverage", "extensify average", "extensify mereoSum intensify"}
    assert groups("IRA fine", "coarse-intensive") == [expected]


def test_a_detour_by_the_coarse_level_smooths_and_one_by_the_fine_level_does_not():
    assert groups("fine ERA", "fine IRA")[0] == {"intensify"}
    assert groups("fine ERA", "fine IRA")[1] == {"average interpolate", "mereoSum intensify interpolate"}
    assert len(groups("coarse ERA", "coarse IRA")) == 1


def test_every_state_leads_to_every_other():
    assert all(groups(start, end) for start, end in product(STATES, [*STATES, "map"]) if start != end)


def test_an_unknown_state_is_refused():
    with pytest.raises(Refusal, match="ERA coarse"):
        paths_between("coarse ERA", "medium ERA")
