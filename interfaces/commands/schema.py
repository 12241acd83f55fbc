"""`tensity schema`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from ...catalog.refusal import Refusal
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

    if name and not output:
        echo_json(SCHEMAS[name]())
        return
    folder = Path(str(output))
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise Refusal("cannot-write", f"The folder {folder} cannot be made: {error.strerror}.") from None
    paths = {each: folder / f"{each}.schema.json" for each in ([name] if name else SCHEMAS)}
    for each, path in paths.items():
        with whole_file(path, overwrite) as temporary:
            temporary.write_text(json.dumps(SCHEMAS[each](), indent=2) + "\n", encoding="utf-8")
    echo("\n".join(f"Wrote {path}" for path in paths.values()))
