import numpy as np

from tensity.planner import ask
from toys import NA, answer, close, layer


def test_a_value_at_a_break_is_in_the_stratum_above(field):
    found = field(a=[3.9, 4, 0.3 / 0.1 + 1 - 1e-15, 8, 99]).ask("strata(a, [4, 8])")
    assert list(found.z) == [1, 2, 2, 3, 3]
    assert list(found.range[[0, 1, 3]]) == ["under 4", "4 to 8", "8 or more"]


def test_unusual_is_over_one_deviation_away(field):
    values = field(a=[2, 4, 4, 4, 5, 5, 7, 9])  # mean 5, sd 2
    assert list(values.ask("unusual(a)").z) == ["low", *["usual"] * 6, "high"]
    assert list(values.ask("unusual(a, sd=1.6)").z) == [*["usual"] * 7, "high"]


def test_level_slices_are_a_binary_progression(field):
    stack = field(a=[1, 5, 1, 5, 9], b=[0, 0, 3, 3, 3], c=[7, 7, 7, 8, 7])
    found = stack.ask("level_slice(a, b, c, low=[5, 1, 8], high=[8, 3, 8])")
    assert list(found.z) == [0, 1, 2, 7, 2] and list(found.all) == [0, 0, 0, 1, 0]
    assert found.table[-1] == [7, "a and b and c", 1]
    assert list(stack.ask("level_slice(a, b, high=[1, 0])").z) == [3, 2, 1, 0, 0]
    assert list(stack.ask("level_slice(a, c)").z) == [0, 0, 0, 2, 1]


def test_berrys_prescription_of_phosphorus(field):
    found = field(p=[0, 4, 7.9, 8, NA, 12.5]).ask("prescribe(p, [4, 8, 12], [50, 18, 7, 0])")
    assert list(found.z) == close([50, 18, 18, 7, NA, 0])


def test_prescribing_by_class(field):
    soils = field(soil=["clay", "sand", "peat"])
    assert list(soils.ask("prescribe(soil, [sand, clay], [water, drain, leave])").z) == ["drain", "water", "leave"]
    assert list(soils.ask("prescribe(soil, [sand, clay, peat, loam], [1, 2, 3, 4])").z) == [2, 1, 3]
    assert "peat" in soils.refusal("prescribe(soil, [sand, clay], [1, 2])").cause
    assert "sand" in soils.refusal("prescribe(soil, [snad], [1, 2])").fixes[0]


def test_responses_run_through_their_points_and_are_level_beyond(field):
    p = field(p=[-1, 0, 3, 6, 12, 20])
    assert list(p.ask("response(p, [0, 12], [50, 0])").z) == close([50, 50, 37.5, 25, 0, 0])
    assert list(p.ask("response(p, [0, 12], [16, 1], curve=exponential)").z) == close(np.array([16, 16, 8, 4, 1, 1]))


def test_typed_limits_apply_to_an_amount_as_it_is_named():
    towns = layer([(0, 10), (10, 11), (11, 12), (12, 13)], pop=[1000, 400, 50, 60])

    def of(want):
        return answer(want, towns, declare={"pop": "extensive"})

    assert of("strata(pop, [100, 500])") == [3, 2, 1, 1]
    assert of("strata(pop per km2, [90, 300])") == [2, 3, 1, 1]
    assert of("prescribe(pop, 500, [1, 9])") == [9, 1, 1, 1]
    assert of("response(pop, [0, 1000], [0, 10])") == close([10, 4, 0.5, 0.6])
    assert of("of_goal(pop, 1000)") == close([100, 40, 5, 6])
    assert of("level_slice(pop, low=500)") == [1, 0, 0, 0]
    assert of("level_slice(pop)") == [0, 1, 0, 0]


def test_codes_and_set_actions_come_with_the_words_for_a_key(field):
    maps = field(a=[1, 5, 9], b=[0, 0, 3])
    wants = ["s = strata(a, 4)", "l = level_slice(a, b, low=[4, 1])", "p = prescribe(a, [4, 8], [100, 2.5, 100])"]
    legends = ask(wants, maps.cells, declare=maps.declare).attrs["tensity"]["legends"]
    assert legends["s"] == {"1": "under 4", "2": "4 or more"}
    assert legends["l"] == {"0": "none", "1": "a", "3": "a and b"}
    assert list(legends["p"]) == ["2.5", "100"]
