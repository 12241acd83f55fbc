"""Runs the examples in the manual. As a script, it rewrites the output that the pages show:

    python tests/manual.py [PAGE ...]

docs/architecture.md describes the kinds of code block.
"""

import contextlib
import io
import math
import re
import runpy
import shlex
import shutil
import sys
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from click.testing import CliRunner

from tensity.interfaces.cli import REFUSED, main
from tensity.operations import REGISTRY
from tensity.operations.framework.functions import FUNCTIONS
from tensity.operations.statistics.declaring import DECLARED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DEMO = runpy.run_path(str(ROOT / "examples/first_question.py"))

BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
PROMPTED = {
    "console": re.compile(r"^\$ (?P<typed>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE),
    "pycon": re.compile(r"^>>> (?P<typed>.*)\n(?P<shown>(?:(?!>>> ).*\n)*)", re.MULTILINE),
}
NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?)")
GAP = "..."


@dataclass
class Example:
    """A command or a line of Python, the output that the page shows and where, and the output that it gave."""

    typed: str
    shown: str
    span: tuple[int, int]
    printed: str

    def agrees(self):
        """Whether the lines shown were printed, with any others in place of `...`."""
        printed = self.printed.splitlines()
        reached = {0}
        for line in self.shown.splitlines():
            if line == GAP:
                reached = set(range(min(reached), len(printed) + 1))
            else:
                reached = {row + 1 for row in reached if row < len(printed) and _same_line(line, printed[row])}
            if not reached:
                return False
        return len(printed) in reached

    def refreshed(self):
        """The output to show: all of it or, where the page has `...`, the lines most like those between the gaps."""
        rest = [line.rstrip() + "\n" for line in self.printed.splitlines()]
        parts = re.split(rf"^{re.escape(GAP)}\n", self.shown, flags=re.MULTILINE)
        if len(parts) == 1:
            return "".join(rest)
        kept = []
        for number, part in enumerate(parts):
            size = part.count("\n")
            windows = ["".join(rest[row : row + size]) for row in range(max(len(rest) - size, 0) + 1)]
            if number == 0:
                start = 0
            elif number == len(parts) - 1:
                start = len(windows) - 1
            else:
                likeness = [SequenceMatcher(None, part, window, autojunk=False).ratio() for window in windows]
                start = likeness.index(max(likeness))
            kept.append(windows[start])
            rest = rest[start + size :]
        return f"{GAP}\n".join(kept)


def _same_line(shown, printed):
    """Spacing is ignored, and numbers may differ by 1%, since the libraries' versions move their last digits."""
    ours, theirs = NUMBER.split(shown), NUMBER.split(printed)
    if [text.split() for text in ours[::2]] != [text.split() for text in theirs[::2]]:
        return False
    pairs = zip(ours[1::2], theirs[1::2], strict=True)
    return all(
        math.isclose(float(a.replace(",", "")), float(b.replace(",", "")), rel_tol=0.01, abs_tol=1e-9) for a, b in pairs
    )


def prepare(folder):
    """Fill a folder with what the examples read: the checkout's examples/, and the data that `make demo` writes."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    DEMO["save_layers"](folder / "demo")
    return folder


def run_page(page, prepared):
    """Run a page's blocks in order, in a copy of the prepared folder."""
    text, names, examples = page.read_text(encoding="utf-8"), {"__name__": "__main__"}, []
    with TemporaryDirectory() as folder, contextlib.chdir(folder), _operations_restored():
        shutil.copytree(prepared, folder, dirs_exist_ok=True)
        for block in BLOCK.finditer(text):
            language = block["language"]
            if language == "python":
                _printed(exec, compile(block["body"], page.name, "exec"), names)
            elif language in PROMPTED:
                for found in PROMPTED[language].finditer(text, *block.span("body")):
                    typed = found["typed"]
                    if language == "console":
                        printed = _run_command(typed, found["shown"])
                    else:
                        printed = _printed(exec, compile(typed, page.name, "single"), names)
                    examples.append(Example(typed, found["shown"], found.span("shown"), printed))
    return examples


def _run_command(line, shown):
    match shlex.split(line.replace("\\\n", "")):
        case ["tensity", *arguments]:
            done = CliRunner().invoke(main, arguments, prog_name="tensity", catch_exceptions=False)
            shows_refusal = re.search(r'^Refused: |"refusal"|^\d+ errors?\b', shown, re.MULTILINE)
            assert done.exit_code == (REFUSED if shows_refusal else 0), f"$ {line}\n{done.output}"
            return done.output
        case ["python", script, *arguments]:
            with patch.object(sys, "argv", [script, *arguments]):
                return _printed(runpy.run_path, script, None, "__main__")
        case ["cat", path]:
            return Path(path).read_text(encoding="utf-8")
        case _:
            raise AssertionError(f"A console block may run tensity, python or cat, and not: {line}")


def _printed(function, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        function(*arguments)
    return output.getvalue()


@contextlib.contextmanager
def _operations_restored():
    """A page may declare operations, which no other page or test should see."""
    before = list(REGISTRY)
    with patch.dict(FUNCTIONS), patch.dict(DECLARED):
        try:
            yield
        finally:
            REGISTRY[:] = before


def refresh(page, prepared):
    text = page.read_text(encoding="utf-8")
    for example in reversed(run_page(page, prepared)):
        start, end = example.span
        text = text[:start] + example.refreshed() + text[end:]
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        for name in sys.argv[1:] or PAGES:
            refresh(Path(name), scratch)
