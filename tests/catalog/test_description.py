import pytest

from tensity.catalog import describe
from tensity.planner import Refusal, ask
from toys import mosaic

FINE = mosaic(60, seed=4).assign(q7=lambda frame: frame["pop"] / 7.3, group=[row % 12 for row in range(60)])
COARSE = FINE[["q7", "group", "geometry"]].dissolve("group", "sum").reset_index(drop=True)


def test_attributes_read_as_records_and_as_fields():
    rate = {each.name: each for each in describe(FINE.drop(columns="q7")).attributes}["rate"]
    assert (rate["kind"], rate.per, rate.scale, rate.settled, rate.per_settled) == ("intensive", "pop", 100, True, True)


def test_a_nested_layer_settles_what_one_alone_does_not():
    assert not describe(COARSE).attributes[0].settled
    [summed] = describe(COARSE, beside=FINE[["q7", "geometry"]]).attributes
    assert (summed.kind, summed.settled) == ("extensive", True)
    total = ask("a.q7", {"a": COARSE, "b": FINE[["q7", "geometry"]]}, "whole")["q7"][0]
    assert total == pytest.approx(FINE["q7"].sum())


def test_a_frame_has_no_place_for_a_sidecar():
    with pytest.raises(Refusal, match="in memory"):
        describe(FINE).save()
