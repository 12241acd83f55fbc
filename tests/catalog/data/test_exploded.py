import pytest

from toys import answer, layer, refusal

STRIPS = [(0, 1), (1, 3), (3, 4), (4, 5)]
PARTS = layer(STRIPS, GEOID=["01001", "01001", "01002", "01003"], pop=[100, 100, 300, 400])


@pytest.mark.parametrize("parts", [PARTS, PARTS.assign(fid=[1, 2, 3, 4], Shape_Area=PARTS.area, tags=[["a"]] * 4)])
def test_amounts_copied_onto_parts_are_refused_and_both_fixes_work(parts):
    refused = refusal("pop", parts, "whole")
    assert refused.code == "repeated-regions"
    assert "01001 (row 1), 01001 (row 2)" in refused.cause
    assert answer("pop", parts.dissolve("GEOID", as_index=False), "whole") == [800]
    assert answer("pop", parts, "whole", overlap="add") == [900]


def test_other_columns_give_away_a_count_that_many_regions_share():
    assert refusal("pop", PARTS.assign(pop=1, homes=PARTS["pop"]), "whole").code == "repeated-regions"


def test_a_base_is_checked_too():
    declare = {"pop": "extensive", "rate": "intensive per pop"}
    assert refusal("rate", PARTS.assign(rate=[0.1, 0.1, 0.2, 0.3]), "whole", declare).code == "repeated-regions"


@pytest.mark.parametrize(
    "rows",
    [
        PARTS.assign(pop=[40, 60, 300, 400]),
        PARTS.assign(pop=1),
        PARTS.assign(pop=[0, 0, 400, 400]),
        PARTS.assign(name=["Ash", "Elm", "Oak", "Yew"]),
        layer([(x, x + 1) for x in range(12)], zone=list("aabcdefghijk"), pop=[1, *range(1, 12)]),
    ],
)
def test_rows_that_are_merely_equal_are_summed(rows):
    assert answer("pop", rows, "whole") == [rows["pop"].sum()]
