import pytest

from tensity.planner import ask
from toys import NA, answer, close, layer, refusal

LAND = layer([(0, 1), (1, 4), (4, 6)], use=["town", "wood", None], zone=[3, 1, 1], pop=[90, 30, 0])
KINDS = {"use": "nominal", "zone": "ordinal", "pop": "extensive"}
ON = layer([(0, 3), (1, 2), (3, 6)])
INCOMES = layer([(0, 2), (2, 4)], low=[30, 0], middle=[10, 40], high=[0, 120])
BINS = dict.fromkeys(["low", "middle", "high"], "extensive")


def test_the_majority_by_area_or_by_an_amount():
    result = ask(["a = majority(use)", "b = majority(use, of=pop)"], LAND, ON, declare=KINDS)
    assert (result["a"].tolist()[:2], result["b"].tolist()[:2]) == (["wood", "wood"], ["town", "wood"])
    assert result["a"].isna().tolist() == [False, False, True]
    assert result["b_share"].tolist() == close([90 / 110, 1, NA])


def test_shares():
    result = ask("use = shares(use)", LAND, ON[:2], declare=KINDS)
    assert result[["use_town", "use_wood"]].to_numpy().ravel().tolist() == close([1 / 3, 2 / 3, 0, 1])
    assert answer("100 * share(use, town, of=pop)", LAND[:2], "whole", KINDS) == close([75])
    assert answer("share(zone, 1)", LAND, None, KINDS) == close([0, 1, 1])
    assert "Did you mean town" in str(refusal("share(use, 'twon')", LAND, ON, KINDS))


def test_a_region_with_none_of_the_amount_has_no_share_whatever_else_is_asked():
    assert answer("share(zone, 1, of=pop)", LAND, layer([(4, 5)]), KINDS) == close([NA])
    assert answer("share(zone, 1, of=pop)", LAND, layer([(4, 5), (0, 4)]), KINDS) == close([NA, 0.25])


def test_a_bare_class_on_mixed_regions_names_the_ways_out():
    assert "majority(use)" in str(refusal("use", LAND, ON, KINDS))
    assert refusal("majority(pop)", LAND, ON, KINDS).code == "meaningless"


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
