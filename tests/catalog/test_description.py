import pandas as pd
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


def test_names_with_control_characters_are_shown_on_one_line_and_saved(tmp_path):
    names = ["Total\npopulation", "pct\x7f"]
    pd.DataFrame({names[0]: [1200, 340, 5600], names[1]: [1.5, 20.1, 7.3]}).to_parquet(path := tmp_path / "t.parquet")
    described = describe(path, declare={names[0]: "extensive", names[1]: "other"})
    assert repr(described).splitlines()[-2].startswith("Total population  extensive")
    described.save()
    assert [label.confidence for label in describe(path).labels] == [1, 1]
