"""Printing, and the progress bar."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from ..catalog.progress import Report

REFUSED = 3
"""The exit status."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 0.5


def echo(text: object = "", *, err: bool = False) -> None:
    """Print text that may hold users' names, in which a control character must stay text."""
    click.echo(_CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text)), err=err)


def echo_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2, default=str))


@contextmanager
def progress_bar(title: str) -> Iterator[Report | None]:
    """A bar on a terminal, once the work has proved to be long."""
    start, bars = time.monotonic(), []
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            if not bars and done < total and time.monotonic() - start > _QUIET_SECONDS:
                bars.append(stack.enter_context(click.progressbar(length=total, label=title, file=sys.stderr)))
            for bar in bars:
                bar.update(done - bar.pos)

        yield report if sys.stderr.isatty() else None
