import json

import pytest

from tensity.planner.explaining.chains import compare_chains
from tensity.planner.proofs.checker import InvalidProof, replay
from tensity.planner.proofs.laws import LAWS

DECLARE = {"x": "extensive", "y": "extensive", "r": "intensive per s"}


def compared(first, second):
    return compare_chains(first, second, declare=DECLARE)


@pytest.mark.parametrize(
    ("first", "second", "laws"),
    [
        ("x -> intensify(s) -> extensify(s)", "x", "1"),
        ("r -> extensify(s) -> intensify(s)", "r", "1"),
        ("x -> mereoDiv(s)", "x -> intensify(s) -> interpolate -> extensify(s)", "2"),
        ("r -> weightedAverage(s)", "r -> extensify(s) -> mereoSum -> intensify(s)", "36"),
        ("x -> average(s)", "x -> mereoSum -> intensify(s)", "46"),
        ("r -> weightedAverage(s)", "r -> extensify(s) -> average(s)", "5"),
        ("x -> mereoSum -> mereoSum", "x -> mereoSum", "6"),
        ("x -> mereoDiv(s) -> mereoSum on source", "x", "126"),
        ("x -> subtract(y) -> mereoSum", "x -> mereoSum -> subtract(y)", "6"),
    ],
)
def test_each_law_of_the_diagram_is_proved_by_its_number(first, second, laws):
    lines = compared(first, second)["proof"]["lines"]
    assert {line["law"] for line in lines} == set(laws)
    assert all(line["condition"] and "{" not in line["condition"] for line in lines)


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ("r -> weightedAverage(s)", "r -> extensify(s) -> average(regions)", "per regions"),
        ("x -> mereoDiv(area)", "x -> mereoDiv(s)", "Only the second assumes x: spread in proportion to s"),
        ("x -> mereoSum -> intensify(s)", "x -> intensify(s) -> weightedAverage(area)", "s: in proportion to area"),
        ("x -> mereoDiv(s) -> mereoSum", "x", "on target"),
    ],
)
def test_different_chains_say_what_they_differ_on(first, second, said):
    found = compared(first, second)
    assert found["verdict"] == "different" and said in " ".join(found["differences"])


@pytest.fixture
def proof():
    found = compared("x -> intensify(s) -> weightedAverage(s)", "x -> mereoSum -> intensify(s)")
    return json.loads(json.dumps(found["proof"]))


def test_a_proof_is_replayed_from_its_json(proof):
    assert [end.operation for end in replay(proof)] == ["weightedAverage", "intensify"]


def test_no_other_law_passes_for_a_line(proof):
    for at, right in enumerate(proof["laws"]):
        for wrong in set(LAWS) - {right}:
            with pytest.raises(InvalidProof, match=f"Line {at + 1} "):
                replay(proof | {"laws": [*proof["laws"][:at], wrong, *proof["laws"][at + 1 :]]})


def test_a_skipped_line_is_caught(proof):
    with pytest.raises(InvalidProof):
        replay(proof | {"path": [proof["path"][0], *proof["path"][2:]], "laws": proof["laws"][1:]})


def test_a_law_holds_for_one_size_only():
    proof = compared("x -> intensify(s) -> extensify(s)", "x")["proof"]
    proof["terms"].insert(0, {"operation": "size", "inputs": [], "on": "regions of source", "what": "area"})
    for row in proof["terms"]:
        row["inputs"] = [at + 1 for at in row["inputs"]]
    proof["path"] = [at + 1 for at in proof["path"]]
    assert replay(proof)[1].what == "x"
    proof["terms"][proof["path"][0]]["inputs"][1] = 0
    with pytest.raises(InvalidProof):
        replay(proof)


@pytest.mark.parametrize("damage", [{"path": []}, {"laws": ["obvious"]}, {"terms": [{}]}, {"laws": []}])
def test_what_is_not_a_proof_is_rejected(proof, damage):
    with pytest.raises(InvalidProof):
        replay(proof | damage)
