"""`tensity check`."""

from __future__ import annotations

import shlex
from typing import Any

import click

from .. import flags
from ..terminal import REFUSED, echo, echo_json


@click.command("check")
@click.argument("subject", type=click.Path(), metavar="CHAIN|WORKFLOW")
@flags.question
@flags.as_json
@flags.workflow_output("Save a repaired workflow: the best plan for the same questions.")
def command(subject: str, as_json: bool, output: str | None, overwrite: bool, **question: Any) -> None:
    """Type-check a chain or a workflow, and offer the repair.

    A CHAIN is a column and then operations, joined by arrows. `tensity operations` lists them.

    \b
      tensity check "rate -> mereoSum -> choropleth" --declare "rate=intensive per pop"
      tensity check "rate -> tobler.area_interpolate(intensive_variables)" --from tracts.gpkg --on wards.gpkg
      tensity check theirs.json --declare "rate=intensive per pop" -o repaired.json

    The exit status is 3 if there is an error, and 0 if there are only warnings or none.
    """
    given = flags.given(question)
    is_workflow = subject.lower().endswith(".json")
    if is_workflow and set(given) - {"declare"}:
        raise click.UsageError("A workflow holds its own layers and options. Only --declare can overrule it.")
    if output and not is_workflow:
        raise click.UsageError("-o saves a repaired workflow, and this is a chain.")

    from ...planner.checking import check_chain, check_workflow, repaired_plan, report_text

    report = check_workflow(subject, **given) if is_workflow else check_chain(subject, **given)
    try:
        if output:
            repaired_plan(subject, **given).save(output, overwrite=overwrite)
    finally:  # The faults are shown even if there is no repair, and a closed pipe does not stop the saving.
        if not as_json:
            echo(report_text(report))
    if as_json:
        echo_json(report | {"output": output})
    elif output:
        echo(f"Saved the best plan for the same questions. Run it with: tensity run {shlex.quote(output)}")
    if not report["ok"]:
        raise click.exceptions.Exit(REFUSED)
