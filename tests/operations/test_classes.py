from tensity.planner import ask
from toys import NA, answer, close, layer, refusal

LAND = layer([(0, 1), (1, 4), (4, 6)], use=["town", "wood", None], zone=[3, 1, 1], pop=[90, 30, 0])
KINDS = {"use": "nominal", "zone": "ordinal", "pop": "extensive"}
ON = layer([(0, 3), (1, 2), (3, 6)])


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
