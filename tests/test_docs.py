"""The commands and code that the manual shows are run, and must print what it says."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DEMO = runpy.run_path(str(ROOT / "examples/first_question.py"))


def words(text):
    """Numbers are compared by their first two digits, since libraries differ in the last."""
    return re.sub(r"(\d[.,]?\d)[\d.,]*", r"\1", text).split()


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_a_page_shows_real_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DEMO["save_layers"]()
    blocks = re.findall(r"```(console|python)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert {language for language, _ in blocks} == {"console", "python"}
    for language, block in blocks:
        if language == "python":
            exec(block, {})
        for line, shown in re.findall(r"^\$ tensity (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            done = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
            assert done.exit_code == (3 if shown.startswith("Refused") else 0), done.output
            assert shown == "...\n" or words(done.output) == words(shown), done.output


def test_the_demo_asks_the_readmes_question():
    assert f"$ tensity {DEMO['QUESTION']}\n" in PAGES[0].read_text(encoding="utf-8")


def test_links_lead_somewhere():
    for page in PAGES:
        text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                heads = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", head).lower().replace(" ", "-") for head in heads], page.name


def test_every_page_is_in_the_readme_and_every_command_in_a_page():
    texts = [page.read_text(encoding="utf-8") for page in PAGES]
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in texts[0]]
    assert not [name for name in main.list_commands(None) if f"tensity {name}" not in "".join(texts)]
