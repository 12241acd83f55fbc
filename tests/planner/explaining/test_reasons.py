import json

import pytest

from tensity.planner import Refusal, plan
from tensity.planner.explaining.chains import compare_chains
from tensity.planner.explaining.reasons import explanation
from tensity.planner.explaining.text import explanation_text
from toys import MOSAIC, NA, layer, mosaic

DECLARE = {"pop": "extensive", "rate": "intensive per pop"}
TRACTS = layer([(0, 2), (2, 4)], name=["west", "east"], pop=[100, 900], rate=[0.5, 0.1])
WARDS = layer([(0, 1), (1, 4)], ward=["A", "B"])


def planned(want, source=TRACTS, on=WARDS, **options):
    return plan(want, {"tracts": source}, on, declare=DECLARE, method="area", **options)


def answer(*question, chains=(), verify=False, trace=None):
    record = explanation(planned(*question), chains, verify=verify, trace=trace)
    assert json.loads(json.dumps(record, allow_nan=False)) == record
    assert record["answers"][0]["name"] in explanation_text(record)
    return record["answers"][0]


def test_each_step_has_its_formula_unit_and_own_assumption():
    steps = {step["operation"]: step for step in answer("pop per km2")["steps"]}
    assert steps["intensify"]["formula"] == "x / s" and steps["intensify"]["unit"] == "/km²"
    assert [name for name, step in steps.items() if step["assumes"]] == ["mereoDiv"]


def test_the_rank_is_explained_by_the_first_criterion_that_differs():
    blocks = layer([(0, 1), (1, 2), (2, 4)], pop=[10, 90, 900])
    best = plan("pop", {"tracts": TRACTS, "blocks": blocks}, WARDS, declare=DECLARE, method="area")
    [record] = explanation(best, verify=True)["answers"]
    assert record["ranking"]["criterion"] == "inexact" and "tracts.pop" in record["ranking"]["next"]
    rival = record["comparisons"][-1]
    assert "spread evenly" in " ".join(rival["differences"])
    assert rival["verified"]["largest_difference"] == pytest.approx(40)
    assert "picked by hand" in explanation(best.alternatives[0])["answers"][0]["ranking"]["reason"]


def test_verify_shows_what_weighting_by_area_costs():
    [found] = answer("rate", chains=["interpolate -> weightedAverage(area)"], verify=True)["comparisons"]
    assert found["verdict"] == "different" and not found["verified"]["agree"]
    assert found["verified"]["values"] == pytest.approx([115 / 950, 0.7 / 3])
    assert found["verified"]["at"] == "B (row 2)"


@pytest.mark.parametrize("chain", ["extensify → mereoDiv → average", "rate -> extensify -> mereoDiv -> average(pop)"])
def test_a_listed_or_typed_equivalent_is_proved(chain):
    [found] = answer("100 * rate", chains=[chain], verify=True)["comparisons"]
    assert found["verdict"] == "equivalent" and found["verified"]["agree"]


KNOWN_PART = {"all": layer([(0, 4), (4, 6)], pop=[100, 50], poor=[20, 5]), "part": layer([(0, 1)], pop=[70])}
SAME_POP = {"pop": "extensive", "poor": "extensive", "part.pop": "same as all.pop"}


@pytest.mark.parametrize(
    ("want", "sources", "spans", "options"),
    [
        ("poor", KNOWN_PART, [(0, 2), (2, 5)], {"declare": SAME_POP}),
        ("rate", TRACTS.assign(pop=[NA, 900]), [(0, 1), (1, 2), (2, 4)], {}),
        ("rate", [TRACTS.drop(columns="pop"), layer([(0, 1)], pop=[5])], [(0, 1), (1, 2), (2, 4)], {}),
        ("rate", TRACTS, [(0, 1), (1, 2)], {"same_extent": True}),
    ],
    ids=["known parts", "a missing base that is not needed", "a base elsewhere that is not needed", "same extent"],
)
def test_a_plans_own_chain_typed_in_is_the_plan(want, sources, spans, options):
    best = plan(want, sources, layer(spans), method="area", **{"declare": DECLARE} | options)
    typed = explanation(best)["answers"][0]["spelled"]
    [found] = explanation(best, [typed], verify=True)["answers"][0]["comparisons"]
    assert found["verdict"] == "equivalent" and found["verified"]["agree"]


def test_verify_catches_a_broken_side_condition():
    source = layer([(0, 1), (1, 2)], jobs=[5, 7], pop=[0, 10])
    chains = "jobs -> intensify(pop) -> extensify(pop) -> mereoSum", "jobs -> mereoSum"
    found = compare_chains(*chains, source, "whole", declare={"jobs": "extensive", "pop": "extensive"}, verify=True)
    assert "is 0 wherever" in found["proof"]["lines"][0]["condition"]
    assert found["verified"]["values"] == [7, 12]


@pytest.mark.parametrize("region", ["B", "ward=B", "row:2"])
def test_the_trace_lists_who_gave_how_much(region):
    trace = answer("pop", trace=region)["trace"]
    gave = {each["source"]: each["gives"]["tracts.pop"] for each in trace["layers"]["tracts"]}
    assert gave == pytest.approx({"west (row 1)": 50, "east (row 2)": 900})
    assert trace["value"] == pytest.approx(950)


@pytest.mark.parametrize("on", [mosaic(4, 2)[["geometry"]], "whole", "hex:3km", None])
@pytest.mark.parametrize("method", ["area", "smooth"])
def test_what_the_sources_give_adds_up_to_the_result(on, method):
    best = plan("n = pop", {"a": mosaic(30, 1)}, on, declare=MOSAIC, method=method)
    values = best.run()["n"]
    assert f"n for {len(values)} region" in explanation(best)["methods"]
    sources = explanation(best, trace=f"row:{len(values)}")["answers"][0]["trace"]["layers"]["a"]
    assert sum(each["gives"]["a.pop"] for each in sources) == pytest.approx(values.iloc[-1])


def test_the_trace_of_a_class_lists_the_classes():
    best = plan("majority(name)", {"tracts": TRACTS}, WARDS, declare={"name": "nominal"})
    assert "in B (row 2) is east" in explanation_text(explanation(best, trace="B"))


def test_the_trace_shows_the_missing_source():
    trace = answer("pop", TRACTS.assign(pop=[NA, 900]), trace="B")["trace"]
    assert trace["value"] is None
    assert [each["gives"]["tracts.pop"] for each in trace["layers"]["tracts"]] == [pytest.approx(900), None]


@pytest.mark.parametrize("region", ["C", "row:0", "row:3", "ward=west"])
def test_an_unknown_region_is_refused(region):
    with pytest.raises(Refusal, match="row:3"):
        answer("pop", trace=region)


def test_the_methods_paragraph_follows_the_plan():
    text = explanation(planned("rate"))["methods"]
    assert "We estimated rate for 2 regions" in text and "weighted by pop" in text
    assert "takes pop to be spread evenly" in text and "left missing" in text
    exact = explanation(planned("pop", on="whole", missing="skip"))["methods"]
    assert "We computed pop" in exact and "known parts" in exact and "takes" not in exact
