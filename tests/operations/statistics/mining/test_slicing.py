import numpy as np

from toys import NA, close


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
