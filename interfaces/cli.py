"""The `tensity` command: it finds the subcommands, and turns a refusal into a message and exit status 3."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from ..catalog.progress import listening
from ..catalog.refusal import Refusal
from . import commands
from .terminal import echo, echo_json, progress_bar

REFUSED = 3


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{commands.__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # A narrow encoding cannot hold our arrows, or every name.
            sys.stdout.reconfigure(errors="replace")
        try:
            with listening(progress_bar):
                return super().invoke(ctx)
        except MemoryError:
            refusal = Refusal("out-of-memory", "There is not enough memory for this.", ["Ask on fewer regions."])
        except Refusal as raised:
            refusal = raised
        if ctx.meta.get("json"):
            echo_json({"refusal": refusal.as_dict()})
        echo(f"Refused: {refusal}", err=True)
        raise click.exceptions.Exit(REFUSED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="tensity")
def main() -> None:
    """Ask for an attribute on the regions you care about.

    \b
      tensity inspect tracts.gpkg
      tensity run "share = 100 * poor / pop" --from tracts.gpkg --on wards.gpkg -o answer.gpkg

    Exit status: 0 done, 2 wrong usage, 3 refused.
    """


def start() -> None:
    """As a process of its own, in which collecting garbage during imports and at exit would take a tenth of a run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    main(prog_name="tensity")
