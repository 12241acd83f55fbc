"""Mistakes and mishaps at the command line end in a message, with nothing lost."""

import json
import os
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main
from toys import layer

QUESTION = "pop --from tracts.gpkg --on grid:100m --method area --declare pop=extensive"
INSTALLED = [sys.executable, "-m", "tensity.interfaces"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    layer([(0, 1), (1, 4)], pop=[10, 30]).to_file("tracts.gpkg")
    layer([(0, 4)], name=["All"]).to_file("wards.json", driver="GeoJSON")
    tensity(f"plan {QUESTION} -o w.json", 0)


def tensity(line, status):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "plan pop --from tracts.gpkg --on wards.json --declare pop=extensive -o wards.json",
        "run w.json -o w.json",
        "check w.json -o ./w.json",
        "export w.json --to python -o w.json",
        "export w.json --to python -o tracts.gpkg",
        "step w.json 1.1 -o tracts.gpkg",
        "diagram w.json --to dot -o tracts.gpkg",
        "train tracts.gpkg -o tracts.gpkg",
    ],
)
def test_no_command_overwrites_an_input(line):
    before = contents()
    assert "is an input" in tensity(f"{line} --overwrite", 3)
    assert contents() == before


@pytest.mark.parametrize(
    ("command", "output", "said"),
    [("run", "w.json", "is an input"), ("plan", "w.json", "is an input"), ("run", "a\0.csv", "NUL")],
)
def test_a_request_cannot_write_just_anywhere(command, output, said):
    request = {"command": command, "workflow": "w.json", "output": output, "overwrite": True}
    Path("r.json").write_text(json.dumps(request))
    before = contents()
    assert said in tensity("request r.json", 3)
    assert contents() == before


def test_a_folder_that_cannot_be_made_is_refused():
    assert "cannot be made" in tensity("schema --all -o w.json/schemas", 3)


def test_a_workflow_is_not_saved_under_a_layers_name():
    assert "tensity run -o" in tensity(f"plan {QUESTION} -o answer.gpkg", 2)


@pytest.mark.parametrize(("flag", "status"), [("--on ''", 2), ("--interval 0", 3), ("-o ''", 2)])
def test_an_empty_value_is_not_passed_over(flag, status):
    assert tensity(f"run {QUESTION} {flag}", status)


@pytest.mark.parametrize(
    "line",
    [
        *(f"run w.json -o o.{form}" for form in ("gpkg", "parquet", "geojson", "fgb", "shp", "csv", "tif")),
        "export w.json --to sql -o p.sql",
        "step w.json 1.1 -o s.parquet",
        "map pop --from tracts.gpkg --on grid:1km --method area --declare pop=extensive -o m.pdf",
    ],
)
def test_a_full_disk_spares_the_earlier_result(line):
    tensity(line, 0)
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        said = tensity(f"{line} --overwrite", 3)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "was not written" in said
    assert contents() == before


@pytest.mark.parametrize(
    ("part", "spoil", "said"),
    [
        ("o.gpkg", lambda whole: whole[: len(whole) // 2], "o.gpkg cannot be read: it is cut short or damaged."),
        ("o.parquet", lambda whole: whole[:-20], "o.parquet cannot be read: it is cut short or damaged."),
        ("o.prj", lambda whole: whole[:50], "o.prj does not hold a whole CRS"),
        ("o.shp", lambda whole: whole[:-200] + bytes(200), "did not finish"),
    ],
)
def test_a_damaged_file_is_named_in_plain_words(part, spoil, said):
    file = part.replace(".prj", ".shp")
    tensity(f"run w.json -o {file}", 0)
    Path(part).write_bytes(spoil(Path(part).read_bytes()))
    assert said in tensity(f"run pop --from {file} --on whole", 3)


def test_a_full_disk_under_standard_output_is_one_line():
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    with Path("said.txt").open("w") as said:
        done = subprocess.run([*INSTALLED, "--help"], stdout=said, stderr=subprocess.PIPE, text=True, preexec_fn=fill)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1), done.stderr


SIGNALLED = """
import contextlib, os, signal, sys, time
from tensity.interfaces.launch import start

def stop(*_):
    signal.raise_signal({number})

def swallow(*_):
    with contextlib.suppress(BaseException):
        stop()
    for _ in range(3000):
        time.sleep(0.01)
    os._exit(0)

def twice(*_):
    os.isatty = lambda _: stop() or False  # which the handler calls
    stop()

def convert(*_):
    try:
        stop()
    except BaseException as error:
        raise ImportError("as an extension module does") from error

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, facts: {how}() if event == "import" and facts[0] == "{module}" else None)
os.fsync = {how}
start()
"""


@pytest.mark.parametrize(
    ("number", "how", "module"),
    [
        (signal.SIGINT, "stop", "click"),
        (signal.SIGINT, "swallow", "click"),
        (signal.SIGINT, "twice", "click"),
        (signal.SIGINT, "convert", "numpy"),
        (signal.SIGTERM, "stop", "none, but while writing"),
    ],
)
def test_a_signal_ends_a_run_quietly_and_leaves_nothing(number, how, module):
    before, code = contents(), SIGNALLED.format(number=int(number), how=how, module=module)
    done = subprocess.run([sys.executable, "-c", code, "run", "w.json", "-o", "o.shp"], capture_output=True, text=True)
    said = "Interrupted. No file is left half written." if number == signal.SIGINT else ""
    assert (done.returncode, done.stderr.strip()) == (-number if said else 128 + number, said)
    assert contents() == before


def test_a_closed_pipe_does_not_lose_the_repaired_workflow():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*INSTALLED, "check", "w.json", "-o", "r.json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert not done.stderr and Path("r.json").exists()
