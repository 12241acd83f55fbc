import numpy as np
import pytest

from toys import NA, close


def test_describe_by_hand(field):
    found = field(a=[2, 4, 4, 4, NA, 5, 5, 7, 9]).ask("describe(a, bins=7)", on="whole")
    assert [found.z, found.regions, found.sd, found.min, found.median, found.max] == [5, 8, 2, 2, 4.5, 9]
    assert [*found.q1, *found.q3, *found.skewness, *found.kurtosis] == close([4, 5.5, 42 / 64, 356 / 128 - 3])
    assert found.figures[0]["series"][0]["y"] == [1, 0, 3, 2, 0, 1, 1]


def test_describe_takes_a_constant_and_leaves_an_amount_as_it_is(field):
    found = field(pop=[[8, 8, 8, 8]] * 2).ask("describe(pop)", on="grid:2km")
    assert list(found.z) == close([32, 32]) and np.isnan(found.skewness).all()


@pytest.mark.parametrize(
    ("want", "expected"),
    [
        ("of_goal(a, 250)", [20, 60, NA, 20, 60]),
        ("rescale(a)", [0, 100, NA, 0, 100]),
        ("rescale(a, 9, 1)", [9, 1, NA, 9, 1]),
        ("snv(a)", [-100, 100, NA, -100, 100]),
    ],
)
def test_normalising(field, want, expected):
    assert list(field(a=[50, 150, NA, 50, 150]).ask(want).z) == close(expected)
