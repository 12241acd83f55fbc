import runpy
import shlex
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from tensity.interfaces.cli import main
from toys import layer

QUESTION = "pop --from tracts.gpkg --declare pop=extensive"
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def tracts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    layer([(0, 1), (1, 3)], pop=[10, 30]).to_file("tracts.gpkg")


def said(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_diagram_needs_no_data_and_marks_a_plan():
    assert '-->|"mereoSum"|' in said("diagram")
    assert 'label="1. mereoSum"' in said(f"diagram {QUESTION} --on whole --to dot")
    said(f"diagram {QUESTION} --steps --as choropleth -o steps.svg")
    assert "intensify: x / s" in Path("steps.svg").read_text(encoding="utf-8")
    assert "Give a question" in said("diagram --steps", 2)


def test_map_of_a_workflow_says_what_it_planned():
    said(f"plan {QUESTION} -o w.json")
    assert "intensify → choropleth" in said("map w.json --as choropleth --breaks 12,14 -o m.png")
    assert imread("m.png").shape[1] == 1300


def test_map_refuses_before_it_writes():
    assert "no format of picture" in said(f"map {QUESTION} -o m.gpkg", 3)
    assert "not a valid float" in said(f"map {QUESTION} --breaks 1,x -o m.png", 2)
    assert [path.name for path in Path().iterdir()] == ["tracts.gpkg"]


def test_run_writes_a_report_and_checks_its_place_first():
    said(f"run {QUESTION} --on whole --report r.html")
    assert "<h1>pop on whole</h1>" in Path("r.html").read_text(encoding="utf-8")
    assert "already exists" in said(f"run {QUESTION} --report r.html -o out.csv", 3)
    assert not Path("out.csv").exists()


def test_the_readme_picture_is_drawn_by_its_example(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "new.png"])
    runpy.run_path(str(ROOT / "examples/georgia_picture.py"))
    new, kept = imread("new.png"), imread(ROOT / "docs/images/georgia.png")
    assert new.shape == kept.shape
    assert abs(new - kept).mean() < 0.01
