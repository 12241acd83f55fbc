"""Reusing open layers never changes an answer."""

import shutil

import pytest

from messaging import ANSWER, QUESTION, code, populations
from tensity.planner.requests.desk import MOST_KEPT, Desk
from tensity.planner.requests.messages import answer
from tensity.planner.requests.models import Question
from toys import MOSAIC, layer, mosaic

RUN = {"command": "run", **QUESTION}


def test_another_question_shares_the_open_layers(served):
    desk = Desk()

    def atlas(**changes):
        return desk.plan(Question(**QUESTION | changes)).situation.atlas

    first = atlas()
    back_tests = desk.plan(Question(**QUESTION | {"method": None})).situation.methods
    assert desk.plan(Question(**QUESTION | {"method": None, "wants": ["poor"]})).situation.methods is back_tests
    assert atlas(wants=["poor per km2"]) is first
    for kilometres in range(1, MOST_KEPT + 1):
        atlas(on=f"grid:{kilometres}km")
    assert atlas() is not first


@pytest.mark.parametrize(("on", "method"), [(None, None), ("wards.gpkg", None), ("grid:4km", "area"), ("whole", None)])
def test_warm_replies_are_those_of_a_new_process(on, method, served):
    mosaic(40, seed=1).to_file("a.gpkg")
    mosaic(5, seed=2, side=6).rename(columns={"pop": "cars"})[["cars", "geometry"]].to_file("b.gpkg")
    mosaic(4, seed=3)[["geometry"]].to_file("wards.gpkg")
    desk, declare = Desk(), MOSAIC | {"cars": "extensive"}
    for wants in (["pop"], ["cars"], ["nothing"], ["cars per pop"], ["rate", "poor"]):
        request = RUN | {
            "wants": wants,
            "sources": ["a.gpkg", "b.gpkg"],
            "on": on,
            "declare": declare,
            "method": method,
        }
        assert answer(request, desk) == answer(request)


def test_a_changed_file_is_read_again(served):
    desk = Desk()
    answer({"command": "plan", **QUESTION, "output": "w.json"}, desk)
    requests = [RUN, {"command": "run", "workflow": "w.json"}]
    assert [populations(answer(request, desk)) for request in requests] == [ANSWER, ANSWER]
    text = (served / "tracts.geojson").read_text()
    (served / "tracts.geojson").write_text(text.replace('"population": 1000', '"population": 2000'))
    assert [populations(answer(request, desk)) for request in requests] == [[3500, 3500]] * 2


def test_a_new_sidecar_or_link_is_noticed(served):
    desk, request = Desk(), RUN | {"declare": {}}
    labels = served / "tracts.geojson.labels.toml"
    labels.write_text('[labels]\npopulation = "extensive"')
    assert populations(answer(request, desk)) == ANSWER
    labels.write_text('[labels]\npopulation = "identifier"')
    assert code(answer(request, desk)) == "immovable"
    (served / "wards.geojson").unlink()
    (served / "wards.geojson").symlink_to(served.parent / "outside/wards.geojson")
    assert code(answer(request, desk)) == "outside-root"


def test_a_file_added_to_a_folder_is_found(served):
    (served / "data").mkdir()
    shutil.copy("tracts.geojson", "data")
    desk, request = Desk(), RUN | {"sources": ["data"]}
    assert populations(answer(request, desk)) == ANSWER
    layer([(0, 6)], population=[7]).to_file("data/later.gpkg")
    assert code(answer(request, desk)) == "ambiguous-column"
