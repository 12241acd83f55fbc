"""`tensity plan`."""

from __future__ import annotations

import shlex
from typing import Any

import click

from .. import flags
from ..asking import planned
from ..terminal import echo, echo_json


@click.command("plan")
@flags.words("wants", "WANT...")
@flags.question
@flags.as_json
@flags.workflow_output("Save the best plan as a workflow.")
def command(wants: tuple[str, ...], as_json: bool, output: str | None, overwrite: bool, **question: Any) -> None:
    """Rank the ways to answer a question, without running one.

    A WANT is written as for `tensity run`.

    \b
      tensity plan "pop per km2" --from tracts.gpkg --on wards.gpkg
      tensity plan rate --from tracts.gpkg --on by:county --declare "rate=intensive per pop" -o workflow.json
    """
    plan = planned(wants, question)
    if output:
        plan.save(output, overwrite=overwrite)
    if as_json:
        echo_json(plan.as_dict())
    else:
        echo(f"{plan}\n\nSaved. Repeat it with: tensity run {shlex.quote(output)}" if output else plan)
