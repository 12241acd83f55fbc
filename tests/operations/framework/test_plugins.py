"""Plug-ins. The example is installed into a folder of its own, which only this test's subprocesses see."""

import json
import os
import subprocess
import sys

import pytest

from messaging import EXAMPLES, add_plugin, new_root
from tensity.operations import REGISTRY
from tensity.operations.framework.functions import FUNCTIONS
from tensity.operations.framework.plugins import load_plugins

SESSION = """
import contextlib, io, json, runpy, sys
from click.testing import CliRunner
from tensity.interfaces.cli import main

said = {}
for name, arguments in json.loads(sys.argv[1]).items():
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    said[name] = done.output
sys.argv = ["plan.py"]
with contextlib.redirect_stdout(io.StringIO()):
    script = runpy.run_path("plan.py", run_name="__main__")
said["script"] = script["work"].result()["mix"].tolist()
print(json.dumps(said))
"""
FLAGS = ["--from", "tracts.geojson", "--on", "wards.geojson", "--method", "area"]
FLAGS += ["--declare", "population=extensive", "--declare", "poor=extensive"]
QUESTION = ["mix = evenness(poor, population - poor)", *FLAGS]
EXPORTS = {"python": "plan.py", "cwl": "plan.cwl", "rdf": "plan.ttl", "sql": "plan.sql"}
COMMANDS = {
    "plan": ["plan", *QUESTION, "-o", "w.json"],
    "run": ["run", "w.json", "--json"],
    "explain": ["explain", "w.json"],
    "check": ["check", "w.json"],
    **{to: ["export", "w.json", "--to", to, "-o", file] for to, file in EXPORTS.items()},
    "refuse": ["run", "evenness(poor per population, poor)", *FLAGS],
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """What each command printed, with the example installed, and the folder that they ran in."""
    root = new_root(folder := tmp_path_factory.mktemp("plugin"))
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, EXAMPLES.parent / "plugin"], check=True)
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    session = [sys.executable, "-c", SESSION, json.dumps(COMMANDS)]
    return json.loads(subprocess.check_output(session, cwd=root, env=environment)), root


def test_its_operation_is_planned_saved_and_run(installed):
    said, _ = installed
    assert "mereoDiv → mereoSum → entropy" in said["plan"]
    assert "nobody is counted in both groups" in said["plan"]
    # The west ward has 550 poor of 2,500: -(0.22 log2 0.22 + 0.78 log2 0.78)
    assert json.loads(said["run"])["table"][0]["mix"] == pytest.approx(0.760167, abs=1e-6)
    assert "evenness compares two counts" in said["refuse"]


def test_its_operation_is_explained_checked_and_exported(installed):
    said, root = installed
    assert "−Σ p · log₂ p" in said["explain"]
    assert "No faults" in said["check"]
    for to in ("python", "cwl", "rdf"):
        assert "entropy" in (root / EXPORTS[to]).read_text(encoding="utf-8")
    assert said["script"] == pytest.approx([row["mix"] for row in json.loads(said["run"])["table"]])
    assert said["sql"].startswith("Refused")
    assert "entropy" in said["sql"]


def test_it_is_not_left_installed(installed):
    assert "evenness" not in FUNCTIONS


DECLARING = """
from tensity.operations import Q, Slot, operation
from tensity.operations.framework.functions import function
operation("{operation}", gives=Slot(Q), formula="")(print)
function("{function}")(print)
"""


@pytest.mark.parametrize(
    ("name", "source", "told"),
    [
        ("lacking", DECLARING.format(operation="new", function="new") + "import no_such_library", "no_such_library"),
        ("garbled", "def (", "SyntaxError"),
        ("leaving", "raise SystemExit(1)", "SystemExit"),
        ("clashing", DECLARING.format(operation="mereoSum", function="mean"), "mean, mereoSum"),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_a_broken_plugin_is_named_and_nothing_of_it_stays(name, source, told, tmp_path, monkeypatch, caplog):
    add_plugin(tmp_path, name, source)
    monkeypatch.syspath_prepend(tmp_path)
    before = list(REGISTRY), dict(FUNCTIONS)
    monkeypatch.setenv("TENSITY_PLUGINS", "off")
    load_plugins()
    assert not caplog.text
    monkeypatch.delenv("TENSITY_PLUGINS")
    load_plugins()
    assert told in caplog.text
    assert f"pip uninstall {name}" in caplog.text
    assert before == (REGISTRY, FUNCTIONS)
