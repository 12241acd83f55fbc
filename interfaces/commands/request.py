"""`tensity request`."""

from __future__ import annotations

from typing import BinaryIO

import click


@click.command("request")
@click.argument("file", type=click.File("rb"), default="-")
@click.pass_context
def command(context: click.Context, file: BinaryIO) -> None:
    """Answer one JSON request, from standard input or FILE, in JSON.

    \b
      echo '{"command": "run", "wants": ["pop"], "sources": ["tracts.gpkg"], "on": "wards.gpkg"}' | tensity request

    `tensity schema request` lists the commands and their fields.
    """
    from ...planner.requests.messages import MOST_BYTES, answer, decode, encode, refusal_in

    context.meta["json"] = True
    reply = answer(decode(file.read(MOST_BYTES + 1)))
    if "refusal" in reply:
        raise refusal_in(reply)
    click.echo(encode(reply))
