"""Reusing open layers never changes an answer."""

import shutil

import pytest

from messaging import ANSWER, QUESTION, code, populations
from tensity.planner.requests.messages import answer
from tensity.planner.requests.models import Question
from tensity.planner.requests.plan_cache import MOST_KEPT, PlanCache
from toys import MOSAIC, layer, mosaic

RUN = {"command": "run", **QUESTION}


def test_another_question_shares_the_open_layers(served):
    cache = PlanCache()

    def atlas(**changes):
        return cache.plan(Question(**QUESTION | changes)).situation.atlas

    first = atlas()
    back_tests = cache.plan(Question(**QUESTION | {"method": None})).situation.methods
    assert cache.plan(Question(**QUESTION | {"method": None, "wants": ["poor"]})).situation.methods is back_tests
    assert atlas(wants=["poor per km2"]) is first
    for kilometres in range(1, MOST_KEPT + 1):
        atlas(on=f"grid:{kilometres}km")
    assert atlas() is not first


@pytest.mark.parametrize(("on", "method"), [(None, None), ("wards.gpkg", None), ("grid:4km", "area"), ("whole", None)])
def test_warm_replies_are_those_of_a_new_process(on, method, served):
    mosaic(40, seed=1).to_file("a.gpkg")
    mosaic(5, seed=2, side=6).rename(columns={"pop": "cars"})[["cars", "geometry"]].to_file("b.gpkg")
    mosaic(4, seed=3)[["geometry"]].to_file("wards.gpkg")
    cache, declare = PlanCache(), MOSAIC | {"cars": "extensive"}
    for wants in (["pop"], ["cars"], ["nothing"], ["cars per pop"], ["rate", "poor"]):
        request = RUN | {
            "wants": wants,
            "sources": ["a.gpkg", "b.gpkg"],
            "on": on,
            "declare": declare,
            "method": method,
        }
        assert answer(request, cache) == answer(request)


def test_a_changed_file_is_read_again(served):
    cache = PlanCache()
    answer({"command": "plan", **QUESTION, "output": "w.json"}, cache)
    requests = [RUN, {"command": "run", "workflow": "w.json"}]
    assert [populations(answer(request, cache)) for request in requests] == [ANSWER, ANSWER]
    text = (served / "tracts.geojson").read_text()
    (served / "tracts.geojson").write_text(text.replace('"population": 1000', '"population": 2000'))
    assert [populations(answer(request, cache)) for request in requests] == [[3500, 3500]] * 2


def test_a_new_sidecar_or_link_is_noticed(served):
    cache, request = PlanCache(), RUN | {"declare": {}}
    labels = served / "tracts.geojson.labels.toml"
    labels.write_text('[labels]\npopulation = "extensive"')
    assert populations(answer(request, cache)) == ANSWER
    labels.write_text('[labels]\npopulation = "identifier"')
    assert code(answer(request, cache)) == "immovable"
    (served / "wards.geojson").unlink()
    (served / "wards.geojson").symlink_to(served.parent / "outside/wards.geojson")
    assert code(answer(request, cache)) == "outside-root"


def test_a_file_added_to_a_folder_is_found(served):
    (served / "data").mkdir()
    shutil.copy("tracts.geojson", "data")
    cache, request = PlanCache(), RUN | {"sources": ["data"]}
    assert populations(answer(request, cache)) == ANSWER
    layer([(0, 6)], population=[7]).to_file("data/later.gpkg")
    assert code(answer(request, cache)) == "ambiguous-column"
