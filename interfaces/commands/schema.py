"""`tensity schema`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from .. import flags
from ..terminal import echo, echo_json


@click.command("schema")
@click.argument("name", type=click.Choice(["request", "reply", "workflow"]), required=False)
@click.option("--all", "every", is_flag=True, help="All three, which need -o.")
@flags.output("FOLDER", "Write NAME.schema.json there, making the folder if need be.")
def command(name: str | None, every: bool, output: str | None, overwrite: bool) -> None:
    """Print the JSON Schema of a request, a reply or a workflow.

    \b
      tensity schema request
      tensity schema --all -o schemas
    """
    if every == bool(name) or (every and not output):
        raise click.UsageError("Name one schema, or give --all and -o FOLDER.")

    from ...catalog.files import whole_file
    from ...planner.requests.schemas import SCHEMAS

    if output:
        Path(output).mkdir(exist_ok=True)
    for each in [name] if name else SCHEMAS:
        if not output:
            echo_json(SCHEMAS[each]())
            continue
        with whole_file(path := Path(output, f"{each}.schema.json"), overwrite) as temporary:
            temporary.write_text(json.dumps(SCHEMAS[each](), indent=2) + "\n", encoding="utf-8")
        echo(f"Wrote {path}")
