"""A confined process reads and writes only under its root."""

import ast
import json
import shutil
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
from affine import Affine

from messaging import ANSWER, QUESTION, code, populations
from tensity.catalog.data.rasters import Raster, write_geotiff
from tensity.catalog.files.access import confined
from tensity.planner import Refusal
from tensity.planner.question.options import Options
from tensity.planner.requests import guard
from tensity.planner.requests.messages import answer

PROJECT = Path(__file__).parents[3]


def run(**changes):
    return answer({"command": "run", **QUESTION} | changes)


def test_paths_that_stay_under_the_root_work(served):
    (served / "sub").mkdir()
    (served / "sub/link.geojson").symlink_to(served / "tracts.geojson")
    for source in ("sub/link.geojson", "sub/../tracts.geojson", str(served / "tracts.geojson")):
        assert populations(run(sources=[source])) == ANSWER


@pytest.mark.parametrize(
    "path",
    ["../outside/wards.geojson", "../outside/absent.geojson", "~/wards.geojson", "door/wards.geojson", "a.geojson"],
)
def test_no_field_leads_outside(path, served, monkeypatch):
    outside = served.parent / "outside"
    monkeypatch.setenv("HOME", str(outside))
    (served / "door").symlink_to(outside)
    (served / "a.geojson").symlink_to(outside / "wards.geojson")
    before = {file: file.read_bytes() for file in outside.iterdir()}
    replies = [
        run(sources=["tracts.geojson", path]),
        run(sources={"tracts": f"{path}:wards"}),
        run(on=path),
        run(via=path),
        run(weights=path, method=None),
        answer({"command": "check", "workflow": path}),
        answer({"command": "check", "chain": "population -> mereoSum", "sources": [path]}),
        run(on=f"buffer:{path}:1km"),
        run(output=path, overwrite=True),
        answer({"command": "run", "workflow": path}),
        answer({"command": "inspect", "file": path}),
        answer({"command": "inspect", "file": "tracts.geojson", "beside": [path]}),
        answer({"command": "inspect", "file": "tracts.geojson", "model": path}),
        answer({"command": "files", "folder": path}),
    ]
    assert [code(reply) for reply in replies] == ["outside-root"] * len(replies)
    assert {file: file.read_bytes() for file in outside.iterdir()} == before


def test_no_command_writes_outside(served):
    for command, name in {"plan": "w.json", "map": "m.png"}.items():
        assert code(answer({"command": command, **QUESTION, "output": f"../outside/{name}"})) == "outside-root"
    (served / "out.csv.tensity").symlink_to(served.parent / "outside/record")
    assert code(run(output="out.csv")) == "outside-root"
    assert len(list((served.parent / "outside").iterdir())) == 2


@pytest.mark.parametrize("part", ["t.dbf", "t.prj", "t.shp.labels.toml", "t.shp.tensity"])
def test_a_part_of_a_file_may_not_be_a_link_to_outside(part, served):
    gpd.read_file("tracts.geojson").to_file("t.shp")
    assert populations(run(sources=["t.shp"])) == ANSWER
    (served / part).touch()
    (served / part).symlink_to(shutil.move(served / part, served.parent / "outside"))
    assert code(run(sources=["t.shp"])) == "outside-root"


def test_a_folder_gives_nothing_that_lies_outside(served):
    gpd.read_file("tracts.geojson").to_parquet(hidden := served.parent / "outside/hidden.parquet")
    (served / "parts.parquet/year=2020").mkdir(parents=True)
    (served / "parts.parquet/year=2020/0.parquet").symlink_to(hidden)
    (served / "link.parquet").symlink_to(hidden)
    assert code(run(sources=["parts.parquet"])) == "outside-root"
    listing = answer({"command": "files"})
    assert [file["address"] for file in listing["files"]] == ["tracts.geojson", "wards.geojson"]
    assert sum("leads outside" in note for note in listing["notes"]) == 2


def test_a_raster_is_confined_too(root):
    path = root.parent / "outside/dem.tif"
    write_geotiff(path, {"dem": np.ones((2, 2))}, Affine(10, 0, 5, 0, -10, 5), None, overwrite=False, record={})
    assert Raster(path).shape == (2, 2)
    with confined(root), pytest.raises(Refusal, match="leads outside"):
        Raster(path)


def test_a_workflow_is_held_to_the_same_rules(served):
    answer({"command": "plan", **QUESTION, "output": "w.json"})
    saved = json.loads((served / "w.json").read_text())
    changes = [{"sources": {"tracts": "../outside/tracts.geojson"}}, {"options": {"crs": ["+proj=longlat"]}}]
    for change, expected in zip(changes, ["outside-root", "not-served"], strict=True):
        (served / "w.json").write_text(json.dumps(saved | change))
        for workflow in ("w.json", saved | change):
            assert code(answer({"command": "run", "workflow": workflow})) == expected
        assert "Only types are checked" in answer({"command": "check", "workflow": "w.json"})["notes"][0]


def test_a_crs_is_taken_only_by_its_code(served):
    assert populations(run(crs=["tracts=EPSG:3035", "3035"])) == ANSWER
    assert code(run(crs=["+proj=longlat"])) == "not-served"
    check = {"command": "check", "chain": "population -> mereoSum", "sources": ["tracts.geojson"]}
    assert code(answer(check | {"crs": ["+proj=longlat"]})) == "not-served"


def test_a_null_character_is_refused(served):
    assert code(run(on="wards\0.geojson")) == "bad-path"


def test_an_option_is_closed_until_it_is_listed(served, monkeypatch):
    assert set(Options.model_fields) == guard.SERVED, "List it in planner/requests/guard.py"
    monkeypatch.setattr(guard, "SERVED", guard.SERVED - {"method"})
    assert code(run()) == "not-served"


def test_whatever_opens_a_file_asks_first():
    """Outside catalog/files, a module that reads a path calls `admit`, unless the file is the package's own."""
    parts_of_admitted_files, package_data = {"catalog/labelling/saved_labels.py"}, {"planner/systems/tools.py"}
    readers = ("read_text", "read_bytes", "read_file", "read_parquet", "read_csv", "read_dataframe", "rasterio.open")
    unasked = set()
    for path in (path for folder in ("catalog", "operations", "planner") for path in (PROJECT / folder).rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, ast.Call)]
        named = [ast.unparse(call.func) for call in calls]
        reads = [name for name in named if name == "open" or name.endswith(readers)]
        reads = [name for name in reads if "__file__" not in name and "__package__" not in name]
        if reads and "admit" not in named and path.parent != PROJECT / "catalog/files":
            unasked.add(path.relative_to(PROJECT).as_posix())
    assert unasked == parts_of_admitted_files | package_data
