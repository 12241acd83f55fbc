"""`tensity export`."""

from __future__ import annotations

from typing import Any

import click

from .. import flags
from ..asking import planned
from ..terminal import echo


@click.command("export")
@flags.words("wants", "WORKFLOW|WANT...")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["python", "notebook", "cwl", "snakemake", "sql", "rdf", "ape"]),
    help="The format. sql is for PostGIS, rdf is linked data, and ape is for the APE workflow synthesizer.",
)
@flags.output("FILE", "The file to write. What else it needs is written beside it.", required=True)
@flags.question
def command(wants: tuple[str, ...], to: str, output: str, overwrite: bool, **question: Any) -> None:
    """Write a plan as a script, as SQL, or for another engine.

    \b
      tensity export workflow.json --to python -o plan.py
      tensity export pop --from tracts.gpkg --on wards.gpkg --method area --to sql -o plan.sql
    """
    plan = planned(wants, question)

    from ...planner.exports import export

    bundle = export(plan, to, output, overwrite=overwrite)
    echo(f"Wrote {', '.join(map(str, bundle.paths))}\n{bundle.usage}")
