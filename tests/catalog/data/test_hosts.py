import pandas as pd
import pytest

from tensity.planner import load, plan
from toys import NA, POP, answer, close, layer, refusal

CODES = ["W01", "W02", "W03", "W04"]
OLD = layer([(0, 1), (1, 2), (2, 3), (3, 4)], ward=CODES)
NEW = layer([(0, 2), (2, 3), (3, 3.5), (3.5, 4)], ward=CODES)
CENSUS = pd.DataFrame({"ward": CODES, "pop": [100, 200, 300, 400]})
CRIME = pd.DataFrame({"ward": CODES, "crimes": [3, 6, 8, 10]})
MOVED, COPIED = [300, 300, 200, 200], [100, 200, 300, 400]
BOTH = POP | {"crimes": "extensive"}


def named_keys(refused):
    return [fix.partition("--key ")[2] for fix in refused.fixes if fix.startswith("If") and "COLUMN" not in fix]


def test_a_source_comes_before_a_target_that_matches_one_more_row():
    census = pd.DataFrame({"ward": [*CODES, "W05"], "pop": [*COPIED, 5]})
    new = layer([(0, 2), (2, 3), (3, 3.5), (3.5, 4), (4, 5)], ward=census.ward)
    assert answer("pop", {"census": census, "old": OLD}, new, method="area") == close([*MOVED, NA])


@pytest.mark.parametrize(
    ("old", "code"),
    [
        (layer([(0, 0.5), (0.5, 1), (1, 2), (2, 3), (3, 4)], ward=["W01", *CODES]), "duplicate-keys"),
        (layer([(x / 3, (x + 1) / 3) for x in range(12)], ward=sorted(CODES * 3)), "duplicate-keys"),
        (OLD.assign(ward=[1, 2, 3, 4]), "no-key"),
        (OLD[:2], "rival-boundaries"),
    ],
)
@pytest.mark.parametrize("key", [None, "ward"])
def test_the_target_does_not_stand_in_for_a_source_that_fails(old, code, key):
    sources = {"census": CENSUS, "old": old}
    refused = refusal("pop", sources, NEW, key=key)
    assert refused.code == code
    assert answer("pop", sources, NEW, key=named_keys(refused)[-1]) == COPIED


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_two_vintages_are_refused_until_one_is_named(order):
    sources = {"census": CENSUS} | {name: {"old": OLD, "new": NEW}[name] for name in order}
    keys = sorted(named_keys(refusal("pop", sources, "new")))
    assert [answer("pop", sources, "new", key=key, method="area") for key in keys] == [COPIED, close(MOVED)]


def test_two_files_of_the_same_boundaries_are_no_rivals():
    assert answer("pop", {"census": CENSUS, "a": OLD, "b": OLD[::-1].to_crs(4326)}, "whole") == [1000]


@pytest.mark.parametrize("key", [None, "ward"])
def test_a_table_joins_the_target_beside_a_source_with_a_use(key):
    tracts = layer([(0, 1), (1, 2), (2, 3), (3, 4)], pop=COPIED)
    rates = answer("crimes / pop", {"crime": CRIME, "tracts": tracts}, NEW, BOTH, key=key, method="area")
    assert rates == close([0.01, 0.02, 0.04, 0.05])
    blocks = layer([(x / 2, (x + 1) / 2) for x in range(8)], ward=sorted(CODES * 2))
    assert answer("pop", {"census": CENSUS, "blocks": blocks}, OLD, key=key) == COPIED


@pytest.mark.parametrize(
    "key", [["A=ward", "B=ward"], ["A", "B"], {"one.A": "old.ward", "old.ward": "two.B"}, "A=ward"]
)
def test_each_table_takes_its_own_key(key):
    sources = {"one": CENSUS.rename(columns={"ward": "A"}), "two": CRIME.rename(columns={"ward": "B"}), "old": OLD}
    assert answer("crimes / pop", sources, "whole", BOTH, key=key) == close([0.027])


@pytest.mark.parametrize(
    ("key", "code"),
    [
        (["ward=ward", "pop=ward"], "several-keys"),
        ("censsus.ward=old.ward", "unknown-key"),
        ("census.ward=odl.ward", "unknown-key"),
    ],
)
def test_a_key_is_never_passed_over(key, code):
    assert refusal("pop", {"census": CENSUS, "old": OLD}, NEW, key=key).code == code


def test_keys_for_two_vintages_outlive_a_workflow(tmp_path):
    NEW.to_parquet(target := tmp_path / "wards.2020.parquet")
    keys = ["census.ward=old.ward", "crime.ward=wards.2020.ward"]
    sources = {"census": CENSUS, "crime": CRIME, "old": OLD}
    plan("r = crimes / pop", sources, target, declare=BOTH, key=keys, method="area").save(tmp_path / "w.json")
    assert load(tmp_path / "w.json").run()["r"].tolist() == close([0.01, 0.02, 0.04, 0.05])
