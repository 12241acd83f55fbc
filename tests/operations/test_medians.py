import pytest

from tensity.planner import ask
from toys import NA, answer, close, layer, refusal

INCOMES = layer([(0, 2), (2, 4)], low=[30, 0], middle=[10, 40], high=[0, 120])
BINS = dict.fromkeys(["low", "middle", "high"], "extensive")


def test_a_median_is_rebuilt_from_bins_and_is_a_bound_in_an_open_one():
    result = ask(
        "m = median(low, middle, high, edges=[0, 30, 60])", INCOMES, layer([(0, 2), (0, 2.5), (0, 4)]), declare=BINS
    )
    assert result["m"].tolist() == close([20, 45, 60])
    assert result["m_bound"].fillna("").tolist() == ["", "", "at least"]
    assert answer("median(low, middle, high, edges=[30, 60])", INCOMES, None, BINS) == close([30, 60])
    assert answer("median(low, middle, high, edges=[0, 30, 60, 90], q=0.25)", INCOMES, "whole", BINS) == close([42])


def test_a_bound_never_passes_for_a_value():
    median = "median(low, middle, high, edges=[0, 30, 60])"
    result = ask([f"k = {median} / 10", f"d = {median} - {median}"], INCOMES, declare=BINS)
    assert (result["k"][1], result["k_bound"][1]) == (6, "at least")
    assert result["d"].tolist() == close([0, NA])


@pytest.mark.parametrize("want", ["median(low)", "median(low, high)", "median(low, high, edges=[5, 1])"])
def test_bins_need_ascending_edges(want):
    assert refusal(want, INCOMES, "whole", BINS).code in ("meaningless", "bad-question")
