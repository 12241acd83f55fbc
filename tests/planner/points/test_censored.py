import numpy as np
import pytest
import shapely

from tensity.planner import ask, load, plan
from toys import NA, answer, close, layer, refusal

LEAD = {"lead": "intensive"}
SITE = layer([shapely.box(0, 0, 10, 10)])
XY = np.random.default_rng(0).random((300, 2)) * 10
TRUE = np.random.default_rng(1).lognormal(3, 0.4, 300).round(1)


def samples(cells, **columns):
    return layer(shapely.points(XY[: len(cells)]), lead=cells, **columns)


def reported(below=0, above=np.inf):
    return samples([f"<{below}" if each < below else f">{above}" if each > above else str(each) for each in TRUE])


@pytest.mark.parametrize("limits", [{"below": 18}, {"above": 25}, {"below": 14, "above": 30}])
@pytest.mark.parametrize(("on", "method"), [(SITE, "idw"), (SITE, "sampleAverage"), ("whole", None)])
def test_limits_leave_a_mean_unbiased_and_are_named_as_an_assumption(limits, on, method):
    result = ask("lead", reported(**limits), on, declare=LEAD, method=method)
    assert result.lead.tolist() == close(answer("lead", samples(TRUE), on, LEAD, method=method), rel=0.035)
    record = result.attrs["tensity"]
    assert "detection limit" in str(record["answers"]["lead"]["assumptions"])
    assert "give only a limit" in str(record["notes"])
    assert "read as missing" not in str(record["notes"])


def test_each_estimate_lies_beyond_its_own_limit():
    found = answer("lead", samples(["<2", "<10", ">40", "", *map(str, TRUE[:20])]), None, LEAD)
    assert 0 < found[0] < 2 < found[1] < 10 < 40 < found[2]
    assert found[3:] == close([NA, *TRUE[:20]])


@pytest.mark.parametrize(("cells", "least"), [(["<1", "0", "3", "40", "90"], 0), (["<-5", "-4", "1", "3", "8"], -20)])
def test_zeros_keep_an_estimate_above_zero_and_negative_samples_do_not(cells, least):
    assert least < answer("lead", samples(cells), None, LEAD)[0] < float(cells[0][1:])


def test_analyses_use_every_sample():
    pairs = [
        [row[1] for row in ask("variogram(lead)", each, "whole", declare=LEAD).attrs["tensity"]["tables"][0]["rows"]]
        for each in (reported(below=18), samples(TRUE))
    ]
    assert pairs[0] == pairs[1]
    assert np.isfinite(answer("moran(lead, neighbours='nearest:6')", reported(below=18), None, LEAD)).all()


def test_a_rate_weighted_by_its_base_uses_the_limit_and_an_amount_stays_missing():
    wells = samples(["<10", "12", "20", "35"], flow=[1, 1, 1, 1])
    assert 67 / 4 < answer("lead", wells, SITE, {"lead": "intensive per flow"})[0] < 77 / 4
    assert answer("lead", wells, SITE, {"lead": "extensive"}) == close([NA])


def test_limits_in_a_table_follow_its_join_to_the_points():
    sites = layer(shapely.points(XY[:5]), code=list("ABCDE"))
    results = samples(["30", "12", "20", "<10", "44"]).assign(code=list("EDCBA")).drop(columns="geometry")
    found = answer("lead", {"sites": sites, "results": results}, sites, LEAD)
    assert 0 < found.pop(1) < 10
    assert found == [44, 20, 12, 30]


def test_a_workflow_repeats_the_estimates(tmp_path):
    planned = plan("lead", reported(below=18), SITE, declare=LEAD, method="idw")
    planned.save(tmp_path / "lead.json")
    assert load(tmp_path / "lead.json").run().lead.tolist() == close(planned.run().lead.tolist())


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["<LOD", "3", "4", "5"], "no-limit"),
        (["n.d.", "3", "4", "5"], "no-limit"),
        (["<1", "<1", "<1", "<1", "3", "4", "5"], "mostly-censored"),
        (["<1", "3", "3", "4"], "mostly-censored"),
    ],
)
def test_limits_that_give_no_sound_answer_are_refused(cells, code):
    assert refusal("lead", samples(cells), SITE, LEAD).code == code
