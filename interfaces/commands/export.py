"""`tensity export`."""

from __future__ import annotations

from typing import Any

import click

from .. import flags
from ..asking import planned
from ..terminal import echo


@click.command("export")
@flags.words("wants", "WORKFLOW|WANT...")
@click.option("--to", required=True, type=click.Choice(["python", "notebook", "cwl", "snakemake", "sql", "rdf", "ape"]))
@flags.output("FILE", "The file to write. What else it needs is written beside it.", required=True)
@flags.question
def command(wants: tuple[str, ...], to: str, output: str, overwrite: bool, **question: Any) -> None:
    """Write a plan as a script, a workflow for another engine, SQL or linked data.

    \b
      tensity export workflow.json --to python -o plan.py
      tensity export pop --from tracts.gpkg --on wards.gpkg --method area --to sql -o plan.sql
    """
    plan = planned(wants, question)

    from ...planner.exports import export

    bundle = export(plan, to, output, overwrite=overwrite)
    echo(f"Wrote {', '.join(map(str, bundle.paths))}\n{bundle.usage}")
