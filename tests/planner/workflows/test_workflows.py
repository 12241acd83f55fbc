import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from geopandas.testing import assert_geodataframe_equal
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tensity.planner import Refusal, load, plan
from toys import MOSAIC, close, layer, mosaic

RELEASED = Path(__file__).with_name("version-1.json")
RATE = {"rate": "intensive per pop"}


@pytest.fixture
def folder(tmp_path):
    layer([(0, 1), (1, 2), (2, 4)], pop=[10, 30, 60], rate=[1.0, 2.0, 3.0]).to_file(tmp_path / "tracts.gpkg")
    layer([(0, 2), (2, 4)]).to_file(tmp_path / "wards.gpkg")
    shutil.copy(RELEASED, tmp_path / "w.json")
    return tmp_path


def test_a_workflow_of_version_1_opens(folder):
    result = load(folder / "w.json").run()
    assert result[["rate", "dense"]].to_dict("list") == {"rate": close([1.75, 3]), "dense": close([20, 30])}


@pytest.mark.parametrize("on", [mosaic(5, seed=2)[["geometry"]], "hex:3km", "whole", None])
def test_frames_are_saved_beside_it_and_the_folder_can_move(tmp_path, on):
    best = plan(["x = rate", "pop - poor"], mosaic(9, seed=1), on, declare=MOSAIC, missing="skip")
    (tmp_path / "here").mkdir()
    best.save(tmp_path / "here/w.json")
    again = load((tmp_path / "here").rename(tmp_path / "there") / "w.json")
    assert again.chain == best.chain
    assert_geodataframe_equal(again.run(), best.run())


def test_the_saved_spelling_and_source_are_the_ones_that_run(tmp_path):
    sources = {"a": layer([(0, 4)], pop=[100]), "b": layer([(0, 1)], pop=[10])}
    best = plan("pop", sources, layer([(1, 4)]), declare={"pop": "extensive", "b.pop": "same as a.pop"})
    rival = best.alternatives[0]
    for name, chosen, expected in [("best", best, 90), ("rival", rival.by(rival.routes[0].equivalents[0]), 75)]:
        chosen.save(tmp_path / f"{name}.json")
        again = load(tmp_path / f"{name}.json")
        assert (again.chain, again.run()["pop"].tolist()) == (chosen.chain, close([expected]))


def test_paths_are_relative_and_nothing_is_replaced_unasked(folder):
    best = plan("rate", folder / "tracts.gpkg", f"buffer:{folder / 'wards.gpkg'}:1km", declare=RATE)
    (folder / "a/b").mkdir(parents=True)
    best.save(path := folder / "a/b/w.json")
    saved = json.loads(path.read_text())
    assert (saved["sources"], saved["on"]) == ({"tracts": "../../tracts.gpkg"}, "buffer:../../wards.gpkg:1km")
    assert_geodataframe_equal(load(path).run(), best.run())
    with pytest.raises(Refusal, match="--overwrite"):
        best.save(path)
    with pytest.raises(Refusal, match="is an input"):
        best.save(folder / "tracts.gpkg", overwrite=True)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("weightedAverage", "mereoSum", "ill-typed"),
        ("weightedAverage", "eval", "unknown-operation"),
        ("intensive per pop", "intensive per area", "ill-typed"),
        ('"version": 1', '"version": 2', "newer-workflow"),
        ('"answers"', '"answer"', "bad-workflow"),
        ("{", "[", "bad-workflow"),
    ],
)
def test_it_is_checked_on_loading(folder, old, new, code):
    (folder / "w.json").write_text(RELEASED.read_text().replace(old, new))
    with pytest.raises(Refusal) as raised:
        load(folder / "w.json")
    assert raised.value.code == code


def test_relations_are_checked_again(folder):
    layer([(0, 1.5), (1.5, 4)]).to_file(folder / "wards.gpkg")
    with pytest.raises(Refusal, match="weightedAverage cannot give"):
        load(folder / "w.json")


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_damaged_workflow_is_run_or_refused(folder, data):
    node = workflow = json.loads(RELEASED.read_text())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, 0, 1, 99, "", "\0", "target", "read", [], [1, 1], {}]))
    (folder / "w.json").write_text(json.dumps(workflow))
    with suppress(Refusal):
        assert len(load(folder / "w.json").run()) in (2, 3)
