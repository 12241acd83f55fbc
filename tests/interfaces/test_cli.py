import json
import os
import pty
import shlex
import subprocess
import sys

import geopandas as gpd
import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main
from toys import close, layer

QUESTION = "rate pop --from tracts.gpkg --on wards.gpkg --declare 'rate=intensive per pop' --declare pop=extensive"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    layer([(0, 1), (1, 2), (2, 4)], pop=[10, 30, 60], rate=[1.0, 2.0, 3.0], q7=[1.5, 9.25, 4]).to_file("tracts.gpkg")
    layer([(0, 2), (2, 4)], name=["West", "East\x1b[31m"]).to_file("wards.gpkg")


def tensity(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_plan_as_json():
    [best] = json.loads(tensity(f"plan {QUESTION} --json").stdout)["plans"]
    assert (best["chain"], best["exact"], best["assumptions"]) == (["weightedAverage"], True, [])
    assert ["extensify", "average"] in best["equivalents"]


def test_run_shows_the_answer_and_its_account():
    shown = tensity(f"run {QUESTION}").stdout
    assert ["West", "1.75", "40", "1"] in [line.split() for line in shown.splitlines()]
    assert ["tracts.pop", "100", "100", "0", "0"] in [line.split() for line in shown.splitlines()]
    assert "East\\x1b[31m" in shown
    assert json.loads(tensity(f"run {QUESTION} --json").stdout)["table"][0]["rate"] == 1.75


@pytest.mark.parametrize("out", ["o.gpkg", "o.parquet", "o.geojson", "o.fgb", "o.shp", "o.zip", "o.csv"])
def test_a_workflow_writes_each_format_with_its_types(out):
    tensity(f"plan {QUESTION} -o w.json")
    tensity(f"run w.json -o {out}")
    boundaries = "--from wards.gpkg" if out.endswith("csv") else ""
    again = json.loads(tensity(f"run rate --from {out} {boundaries} --on whole --json").stdout)
    assert again["table"][0]["rate"] == close(2.5)


def test_output_replaces_a_file_only_when_told_and_never_an_input():
    tensity(f"run {QUESTION} -o o.gpkg")
    assert "--overwrite" in tensity(f"run {QUESTION} -o o.gpkg", 3).stderr
    tensity(f"run {QUESTION} -o o.gpkg --overwrite")
    tensity(f"run {QUESTION} -o wards.gpkg --overwrite", 3)
    assert list(gpd.read_file("wards.gpkg").columns) == ["name", "geometry"]


@pytest.mark.parametrize(
    "line", ["run pop", "run", "plan pop --from tracts.gpkg --missing no", "run w.json --on whole", "x"]
)
def test_wrong_usage_is_status_2(line):
    assert "Usage" in tensity(line, 2).stderr


def test_a_refusal_is_status_3_and_data_in_json():
    reply = json.loads(tensity("run popp --from tracts.gpkg --json", 3).stdout)
    assert (reply["refusal"]["code"], reply["refusal"]["fixes"]) == ("unknown-column", ["Did you mean pop?"])


def test_saved_labels_are_edited_and_read():
    [*_, unsure] = json.loads(tensity("inspect tracts.gpkg --save --json").stdout)["attributes"]
    assert (unsure["name"], unsure["settled"]) == ("q7", False)
    tensity("run q7 --from tracts.gpkg --on whole", 3)
    with open("tracts.gpkg.labels.toml", "a") as sidecar:  # noqa: PTH123
        sidecar.write('q7 = "extensive"\n')
    assert "14.75" in tensity("run q7 --from tracts.gpkg --on whole").stdout


def test_at_a_terminal_an_unsettled_label_is_asked_about():
    ours, theirs = pty.openpty()
    os.write(ours, b"extensive\n")
    line = [sys.executable, "-m", "tensity.interfaces", "run", "q7", "--from", "tracts.gpkg", "--on", "whole"]
    done = subprocess.run(line, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, text=True, timeout=120)
    assert "14.75" in done.stdout
    assert b"Next time: --declare q7=extensive" in os.read(ours, 10_000)


def test_help_imports_nothing_heavy():
    code = "from tensity.interfaces.cli import main, sys; main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "click" in loaded and not {"numpy", "pandas", "pydantic"} & set(loaded)
