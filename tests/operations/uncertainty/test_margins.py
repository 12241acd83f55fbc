from math import hypot, sqrt

import pytest

from tensity.planner import ask
from toys import NA, answer, close, layer, refusal

SURVEY = layer([(0, 2), (2, 4)], pop=[100, 300], pop_moe=[30, 40], poor=[20, 60], poor_moe=[12, 16], rate=[20.0, 20.0])
KINDS = {"pop": "extensive", "poor": "extensive", "pop_moe": "margin of pop", "poor_moe": "margin of poor"}
BOTH = layer([(0, 4)])


def margin(want, source=SURVEY, on=BOTH, declare=KINDS):
    return ask(f"x = {want}", source, on, declare=declare)["x_moe"].tolist()


def test_a_sum_takes_the_root_of_its_weighted_squares():
    assert margin("pop", on=layer([(0, 4), (1, 3), (0, 1)])) == close([50, 25, 15])
    assert margin("pop - poor") == close([hypot(50, 20)])
    assert margin("pop per km2") == close([12.5])


def test_it_is_applied_once_so_a_source_that_is_split_and_summed_keeps_its_margin():
    assert margin("pop", SURVEY[:1], layer([(0, 3)])) == close([30])
    assert margin("pop + pop", SURVEY[:1]) == close([60])


def test_only_the_largest_margin_of_the_zero_estimates_counts():
    sparse = layer([(0, 1), (1, 2), (2, 4)], pop=[0, 0, 9], pop_moe=[11, 12, 5])
    assert margin("pop", sparse, declare={"pop": "extensive", "pop_moe": "margin of pop"}) == close([13])


def test_proportions_and_ratios():
    assert margin("100 * poor / pop") == close([100 * sqrt(20**2 - 0.2**2 * 50**2) / 400])
    assert margin("pop / poor") == close([hypot(50, 5 * 20) / 80])
    assert margin("poor / pop", SURVEY.assign(poor_moe=[3, 4])) == close([hypot(5, 0.2 * 50) / 400])


def test_a_published_rates_own_margin():
    declare = {"rate": "intensive per pop", "poor_moe": "margin of rate"}
    assert margin("rate", declare=declare) == close([hypot(100 * 12, 300 * 16) / 400])
    assert margin("rate", on=layer([(0, 1)]), declare=declare) == close([12])


@pytest.mark.parametrize(("code", "expected"), [(-555555555, 40), (-222222222, NA)])
def test_codes_in_margins(code, expected):
    assert margin("pop", SURVEY.assign(pop_moe=[code, 40])) == close([expected])


def test_a_margin_can_be_asked_for_and_is_never_summed():
    result = ask(["pop", "pop_moe"], SURVEY, BOTH, declare=KINDS)
    assert result[["pop", "pop_moe"]].iloc[0].tolist() == close([400, 50])
    assert refusal("pop_moe + poor_moe", SURVEY, BOTH, KINDS).code == "meaningless"
    assert refusal("margin(rate)", SURVEY, BOTH, {"rate": "intensive per area"}).code == "no-margin"


def test_margins_travel_on_from_a_result():
    assert answer("pop_moe", ask("pop", SURVEY, SURVEY[["geometry"]], declare=KINDS), "whole", {}) == close([50])
