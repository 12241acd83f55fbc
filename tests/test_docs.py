"""The manual's commands and code are run and must print what it shows, and what it names must exist."""

import json
import re
import shlex
import tomllib

import click
import pytest
import yaml

from manual import BLOCK, DEMO, PAGES, ROOT, Example, prepare, run_page
from tensity.interfaces.cli import main

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
DATA_FORMATS = {"json": json.loads, "toml": tomllib.loads, "yaml": yaml.safe_load}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("manual"))


def read(page):
    return page.read_text(encoding="utf-8")


def inline_code(page):
    return re.findall(r"`([^`]+)`", BLOCK.sub("", read(page)))


def find_command(words):
    """The subcommand that the words after `tensity` name, and its arguments."""
    command = main
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def flags_of(command):
    flags = {flag for option in command.params for flag in option.opts + option.secondary_opts} | {"--help"}
    subcommands = command.commands.values() if isinstance(command, click.Group) else []
    return flags.union(*map(flags_of, subcommands))


@every_page
def test_examples_print_what_the_page_shows(page, prepared):
    for example in run_page(page, prepared):
        assert example.agrees(), f"{example.typed}\n{example.printed}\nIf that is right, run: make docs"


@every_page
def test_blocks_that_are_not_run_are_parsed(page, prepared, monkeypatch):
    monkeypatch.chdir(prepared)
    for language, body in BLOCK.findall(read(page)):
        if language in DATA_FORMATS:
            DATA_FORMATS[language](body)
        elif language == "sh":
            for line in re.findall(r"^tensity (.*)", body, re.MULTILINE):
                command, arguments = find_command(shlex.split(line, comments=True))
                command.make_context("tensity", arguments)
        else:
            assert body.startswith({"console": "$ ", "pycon": ">>> ", "python": ""}[language])


@every_page
def test_commands_and_flags_in_the_text_exist(page):
    for code in inline_code(page):
        flags = set(re.findall(r"(?<!\S)--[a-z][a-z-]*", code))
        if code.startswith("tensity "):
            assert flags <= flags_of(find_command(code.split()[1:])[0]), code
        elif code.startswith("--"):
            assert flags <= flags_of(main), code


@every_page
def test_source_files_that_are_named_exist(page):
    pattern = r"(?<![\w/.])(?:catalog|operations|planner|interfaces|tests|benchmarks|examples)/[\w/.]*\w"
    assert not [path for path in re.findall(pattern, read(page)) if not (ROOT / path).exists()]


@every_page
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`]*`", "", BLOCK.sub("", read(page)))
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(target)), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_demo_asks_the_readmes_question():
    assert f"$ tensity {DEMO['QUESTION']}\n" in read(ROOT / "README.md")


def test_every_page_is_in_the_readme_and_every_command_in_a_page():
    readme, *others = map(read, PAGES)
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme]
    assert not [name for name in main.commands if f"tensity {name}" not in "".join(others)]


@pytest.mark.parametrize(
    ("shown", "agrees"),
    [
        ("pop   1,000\nrate 2.5\nend\n", True),
        ("pop 1,004\n...\n", True),
        ("...\nrate 2.5\n...\n", True),
        ("pop 1,100\n...\n", False),
        ("pop -1,000\n...\n", False),
        ("pop 1,000\nrate 2.5\n", False),
        ("...\nratio 2.5\n...\n", False),
        ("...\nend\n...\nrate 2.5\n...\n", False),
    ],
)
def test_output_is_compared_line_by_line(shown, agrees):
    assert Example("", shown, (0, 0), "pop 1,000\nrate 2.5\nend\n").agrees() == agrees


def test_refreshing_keeps_the_gaps():
    example = Example("", "pop 7\n...\nrate 9\n...\n", (0, 0), "pop 1\nnote\nrate 2\nend\n")
    assert example.refreshed() == "pop 1\n...\nrate 2\n...\n"
