from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb

from tensity.planner.pictures import keys
from tensity.planner.pictures.breaks import breaks, natural_tops

RANDOM = np.random.default_rng(0)
SKEWED, EVEN = RANDOM.lognormal(0, 2.5, 3000), RANDOM.normal(50, 8, 3000)


def test_natural_breaks_have_the_least_variance_of_all_cuts():
    values = np.sort(RANDOM.lognormal(size=14))
    best = min(combinations(range(1, 14), 3), key=lambda cuts: sum(p.var() * len(p) for p in np.split(values, cuts)))
    assert natural_tops(values, 4).tolist() == values[np.array(best) - 1].tolist()


def test_a_scheme_of_mapclassify_keeps_its_classes():
    import mapclassify

    key = keys.ranges(SKEWED, scheme="headtail")
    assert key.classes_of(SKEWED).tolist() == mapclassify.HeadTailBreaks(SKEWED).yb.tolist()


def test_skewed_values_get_quantiles_unless_a_scheme_is_named():
    assert (breaks(EVEN, 6)[1], breaks(SKEWED, 6, "natural")[1]) == ("natural", "natural")
    assert np.bincount(keys.ranges(SKEWED).classes_of(SKEWED)) == pytest.approx([500] * 6, rel=0.17)


def test_many_zeros_are_one_class_and_leave_the_others_for_the_rest():
    values = np.concatenate([np.zeros(9000), SKEWED])
    counts = np.bincount(keys.ranges(values).classes_of(values))
    assert (counts[0], len(counts)) == (9000, 6)


def test_equal_intervals_are_round():
    assert breaks(np.array([0.1, 33, 99.8]), 4, "equal")[0].tolist() == [25, 50, 75]


def test_values_of_both_signs_part_at_zero_and_differ_in_hue():
    values = EVEN - 44
    key = keys.ranges(values)
    red, _, blue = np.array([to_rgb(colour) for colour in key.colours])[key.classes_of(values)].T
    assert ((red > blue) == (values < 0)).all()


def test_rounding_noise_makes_no_class():
    assert len(keys.ranges(np.array([0.3, 0.1 + 0.2, 0.3])).colours) == 1
    assert keys.ranges(np.array([-1e-17, 1, 2])).edges[0] == 0


@given(
    st.lists(st.floats(-1e18, 1e18, allow_subnormal=False) | st.integers(-3, 3), min_size=1, max_size=40),
    st.integers(2, 9),
    st.sampled_from([None, "natural", "quantiles", "equal"]),
)
def test_every_value_lies_in_the_class_that_the_legend_says(values, classes, scheme):
    values = keys.denoised(np.array(values, float))
    key = keys.ranges(np.append(values, [np.nan, np.inf]), classes, scheme)
    at = key.classes_of(values)
    assert ((key.edges[at] <= values) & (values <= key.edges[at + 1])).all()
    assert len(set(key.colours)) == len(key.edges) - 1 <= classes
    assert key.classes_of(np.array([np.nan, np.inf])).tolist() == [-1, -1]


def test_breaks_are_printed_in_full():
    key = keys.ranges(np.array([-0.012345, 7_654_321]), [1.2345, 2e6])
    assert keys.edge_texts(key) == ["−0.0123", "1.2345", "2 M", "7.65 M"]


def test_the_rarest_classes_share_one_colour():
    values = np.array([*"abcdefghi" * 2, "y", "z", None], object)
    key = keys.swatches(values)
    assert key.labels == [*"abcdefghi", "2 others"]
    assert key.classes_of(values)[-4:].tolist() == [8, 9, 9, -1]


def test_ranks_run_from_light_to_dark():
    key = keys.swatches(np.array([10, 2, 1, 2], object), ranked=True)
    assert key.labels == ["1", "2", "10"]
    assert (np.diff([sum(to_rgb(colour)) for colour in key.colours]) < 0).all()


def test_fixed_colours_keep_their_order_and_their_absent_classes():
    key = keys.swatches(np.array(["cold"], object), fixed={"hot": "#ff0000", "cold": "#0000ff"})
    assert (key.labels, key.classes_of(np.array(["cold"], object)).tolist()) == (["hot", "cold"], [1])


def test_whole_numbers_get_whole_breaks():
    assert keys.ranges(np.repeat([0.0, 1, 2, 5, 6, 7, 8, 9], 5), 8).edges.tolist() == [0, 1, 2, 4, 6, 7, 8, 9, 9]
