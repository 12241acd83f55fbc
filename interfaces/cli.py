"""The `tensity` command: it finds the subcommands, and turns a refusal into a message and exit status 3."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import click

from ..catalog.progress import listening
from ..catalog.refusal import Refusal
from . import commands
from .terminal import REFUSED, echo, echo_json, progress_bar


class _Modules(Mapping[str, click.Command]):
    """The modules of `commands`, each imported when its command is needed."""

    _names = tuple(module.name for module in pkgutil.iter_modules(commands.__path__))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: str) -> click.Command:
        if name not in self._names:
            raise KeyError(name)
        return importlib.import_module(f"{commands.__name__}.{name}").command


class _Commands(click.Group):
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


@click.group(
    cls=_Commands,
    commands=_Modules(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="tensity")
def main() -> None:
    """Ask for an attribute on the regions you care about.

    \b
      tensity inspect tracts.gpkg
      tensity run "share = 100 * poor / pop" --from tracts.gpkg --on wards.gpkg -o answer.gpkg

    Exit status: 0 done, 2 wrong usage, 3 refused, 130 interrupted.

    \b
    To have Tab complete commands, flags and names, in bash (or with zsh_source, in zsh):
      eval "$(_TENSITY_COMPLETE=bash_source tensity)"
    """
