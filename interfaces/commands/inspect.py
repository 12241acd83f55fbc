"""`tensity inspect`."""

from __future__ import annotations

from typing import Any

import click

from .. import flags
from ..terminal import echo, echo_json


@click.command("inspect")
@click.argument("file", type=click.Path())
@click.option(
    "--beside",
    multiple=True,
    type=click.Path(),
    metavar="FILE",
    help="More evidence: a table's boundaries, or a nested layer with the same columns.",
)
@flags.reading
@flags.as_json
@click.option("--save", is_flag=True, help="Write the labels to FILE.labels.toml, to edit and for later runs to read.")
@flags.overwrite
def command(file: str, as_json: bool, save: bool, overwrite: bool, **options: Any) -> None:
    """Say which columns are counts and which are rates, and why.

    \b
      tensity inspect tracts.gpkg
      tensity inspect census.csv --beside tracts.shp --declare "pov=intensive per 100 pop" --save
    """
    from ...catalog import describe

    description = describe(file, **options)
    saved = description.save(overwrite=overwrite) if save else None
    if as_json:
        echo_json(description.as_dict())
    else:
        echo(f"{description}\n\nSaved to {saved}" if saved else description)
