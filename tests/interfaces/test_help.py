"""Every help text has an example that runs, and the shell completes what is typed."""

import re
import shlex

import click
import numpy as np
import pandas as pd
import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from tensity.interfaces.cli import main
from tensity.interfaces.servers import mcp
from tensity.interfaces.servers.ogc import server as ogc
from toys import layer


def commands(group, path=()):
    yield path, group
    for name in group.list_commands(None) if isinstance(group, click.Group) else ():
        yield from commands(group.get_command(None, name), (*path, name))


def tensity(line, stdin=None):
    return CliRunner().invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for server in (mcp, ogc):  # They would listen for ever, and have tests of their own.
        monkeypatch.setattr(server, "serve", lambda *settings: None)
    (tmp_path / "data").mkdir()
    codes, spans = [f"T{n:02}" for n in range(10)], [(n, n + 1) for n in range(10)]
    pop = np.random.default_rng(0).integers(500, 5000, 10)
    poor = pop // np.arange(3, 13)
    layer(spans, code=codes, pop=pop, poor=poor, rate=poor / pop, county=list("AB" * 5)).to_file("tracts.gpkg")
    for name in ("tracts.shp", "blocks.shp"):
        layer(spans, code=codes).to_file(name)
    layer([(0, 4.5), (4.5, 10)], name=["Riverside", "Hill"]).to_file("wards.gpkg")
    layer([(0, 4.5), (4.5, 10)], kwh=[2e6, 3e6]).to_file("energy.gpkg")
    pd.DataFrame({"code": codes, "homes": pop // 2}).to_csv("homes.csv", index=False)
    pd.DataFrame({"code": codes, "pop": pop, "pov": 100 * poor / pop}).to_csv("census.csv", index=False)
    for name in ("tracts.gpkg --declare 'rate=intensive per pop'", "energy.gpkg --declare kwh=extensive"):
        tensity(f"inspect {name} --save")


@pytest.mark.parametrize(
    ("path", "command"), list(commands(main)), ids=lambda each: " ".join(each) if isinstance(each, tuple) else ""
)
def test_the_examples_of_a_help_text_run(path, command, files):
    examples = re.findall(r"^\s+(?:echo '(.*)' \| )?tensity (.*)", command.help, re.MULTILINE)
    assert examples and all(line.startswith(" ".join(path)) for _, line in examples)
    for stdin, line in examples:
        for workflow in set(re.findall(r"(?<!-o )\b(?:workflow|theirs)\.json", line)):
            tensity(f"plan pop --from tracts.gpkg --on wards.gpkg --method area -o {workflow} --overwrite")
        done = tensity(line, stdin)
        assert done.exit_code == (3 if path == ("check",) and "->" in line else 0), f"{line}\n{done.output}"
        assert "Refused" not in done.output


@pytest.mark.parametrize(
    ("typed", "offer"),
    [
        ("ru", "run"),
        ("run --fr", "--from"),
        ("run pop --method ar", "area"),
        ("run pop --avoid mereoD", "mereoDiv"),
        ("operations hotS", "hotSpots"),
        ("explain w.json --recipe q", "qgis"),
        ("run work", "file"),
        ("check work", "file"),
    ],
)
def test_the_shell_completes(typed, offer):
    *before, last = typed.split()
    offers = ShellComplete(main, {}, "tensity", "_TENSITY_COMPLETE").get_completions(before, last)
    assert offer in [each.value if each.type == "plain" else each.type for each in offers]


def test_no_summary_is_cut_short_and_every_option_is_explained():
    listing = CliRunner().invoke(main, ["--help"], terminal_width=78).output
    assert "..." not in listing.partition("Commands:")[2]
    options = [each for _, command in commands(main) for each in command.params if isinstance(each, click.Option)]
    assert all(option.help for option in options)


def test_an_operation_says_how_a_question_calls_it():
    assert re.search(r"In a question: hot_spots\(x, .*seed=0\)", tensity("operations hot_spots").stdout)
