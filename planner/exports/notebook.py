"""The script as a Jupyter notebook, with a cell for each step that shows what it gave."""

from __future__ import annotations

import json
import shlex
from typing import Any

from . import python
from .bundle import Bundle
from .naming import comment, described


def fill(bundle: Bundle) -> None:
    """Users' names stand only in code cells: Markdown would render them."""
    cells = [("markdown", f"# {python.INTRODUCTION}"), ("code", python.setup(bundle.workflow, "Path.cwd()"))]
    for number, (name, route) in enumerate(zip(bundle.plan.names, bundle.plan.routes, strict=True), 1):
        cells += [("markdown", f"## Question {number}")]
        cells += [("code", f"{comment('#', python.heading(route))}\n{python.opening(name)}")]
        for step, variable, code in python.calls(route):
            cells += [("code", f"{comment('#', *described(step))}\n{code}\n{variable}")]
    cells += [("markdown", "## Result"), ("code", python.ending(bundle))]
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "cells": [_cell(number, kind, source) for number, (kind, source) in enumerate(cells, 1)],
    }
    bundle.texts[bundle.path] = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    bundle.usage = f"Open it with: jupyter lab {shlex.quote(str(bundle.path))}"


def _cell(number: int, kind: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source.splitlines(keepends=True)}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})
