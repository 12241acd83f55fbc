import json

import pytest

from tensity.planner import plan
from tensity.planner.checking import check_workflow, repaired_plan
from toys import MOSAIC, mosaic


@pytest.fixture
def written(tmp_path):
    """A workflow as someone might write it: steps are (operation, inputs, quantity, kind, on)."""
    regions = mosaic(60, 1).rename(columns={"rate": "poverty_rate"})
    regions.assign(median_income=range(20_000, 80_000, 1000)).to_parquet(tmp_path / "a.parquet")

    def write(want, *steps, **labels):
        known = {"pop": "extensive", "poverty_rate": "intensive per 100 pop", "median_income": "order_statistic"}
        rows = [dict(zip(["operation", "inputs", "quantity", "kind", "on"], step, strict=True)) for step in steps]
        head = {"format": "tensity-workflow", "version": 1, "sources": {"a": "a.parquet"}, "on": "whole"}
        head["labels"] = {f"a.{name}": text for name, text in (known | labels).items()}
        (path := tmp_path / "w.json").write_text(json.dumps(head | {"answers": [{"want": want, "steps": rows}]}))
        return path

    return write


def read(column, kind="extensive"):
    return "read", [], f"a.{column}", kind, "regions of a"


def outcome(path, **options):
    [answer] = check_workflow(path, **options)["answers"]
    return [(fault["step"], fault["code"]) for fault in answer["faults"]], answer["repaired"]


RATE, AREA = read("poverty_rate", "intensive"), ("measure", [], "area", "extensive", "regions of a")
WEIGHTED = "a.poverty_rate → weightedAverage(a.pop)"


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize(
    ("steps", "fault", "repaired"),
    [
        ([RATE, ("mereoSum", [1], "a.poverty_rate", "intensive", "target")], (2, "sum-of-intensive"), WEIGHTED),
        ([RATE, ("average", [1], "a.poverty_rate", "intensive", "target")], (2, "unweighted-mean"), WEIGHTED),
        ([RATE, AREA, ("weightedAverage", [1, 2], "x", "intensive", "target")], (3, "wrong-base"), WEIGHTED),
        (
            [read("median_income", "order_statistic"), ("average", [1], "x", "intensive", "target")],
            (2, "averaged-median"),
            None,
        ),
        (
            [read("pop"), ("choropleth", [1], "x", "extensive", "regions of a")],
            (2, "choropleth-of-counts"),
            "a.pop → intensify(area) → choropleth",
        ),
        ([read("pop"), ("Dissolve", [1], "a.pop", "extensive", "target")], (2, "unknown-operation"), None),
        ([read("pop"), ("mereoSum", [1, 7], "a.pop", "extensive", "target")], (2, "bad-workflow"), None),
        ([read("pop"), ("mereoSum", [1], "a.pop", "extensive", "regions of a")], (2, "wrong-support"), None),
    ],
)
def test_faults_are_found_with_or_without_the_data(written, steps, fault, repaired, has_data):
    path = written(steps[0][2], *steps)
    if not has_data:
        (path.parent / "a.parquet").unlink()
    assert outcome(path) == ([fault], repaired)
    assert bool(check_workflow(path)["notes"]) != has_data


def test_a_rate_that_is_called_an_amount_is_doubted_and_can_be_relabelled(written):
    steps = read("poverty_rate"), ("mereoSum", [1], "a.poverty_rate", "extensive", "target")
    path, truth = written("poverty_rate", *steps, poverty_rate="extensive"), ["poverty_rate=intensive per 100 pop"]
    assert outcome(path) == ([(None, "doubtful-label")], None)
    assert outcome(path, declare=truth) == ([(1, "misstated"), (2, "sum-of-intensive")], WEIGHTED)
    regions = mosaic(60, 1)
    expected = 100 * regions["poor"].sum() / regions["pop"].sum()
    assert repaired_plan(path, truth).run()["poverty_rate"].tolist() == pytest.approx([expected])


def test_idle_steps_are_warnings(written):
    there = ("intensify", [1, 2], "a.pop / area", "intensive", "regions of a")
    back = ("extensify", [3, 2], "a.pop", "extensive", "regions of a")
    path = written("pop", read("pop"), AREA, there, back, ("mereoSum", [4], "a.pop", "extensive", "target"))
    assert outcome(path) == ([(4, "redundant")], "a.pop → mereoSum")
    assert check_workflow(path)["ok"]


def test_steps_that_do_not_give_the_answer_are_replanned(written):
    assert outcome(written("pop", read("pop"))) == ([(None, "ill-typed")], "a.pop → mereoSum")


@pytest.mark.parametrize("method", ["area", None])
def test_saved_plans_pass(tmp_path, method):
    wants = ["pop", "rate", "x = 100 * (pop - poor) / pop", "mean(pop)", "pop per ha", "rate * pop", "100 - rate"]
    saved = plan(wants, mosaic(40, 1), mosaic(7, 2)[["geometry"]], declare=MOSAIC, method=method)
    saved.save(tmp_path / "w.json")
    assert [fault for answer in check_workflow(tmp_path / "w.json")["answers"] for fault in answer["faults"]] == []
