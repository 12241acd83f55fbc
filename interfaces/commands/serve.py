"""`tensity serve`."""

from __future__ import annotations

from pathlib import Path

import click

from ...catalog.refusal import optional
from .. import flags
from ..servers.limits import Limits

_limits = flags.together(
    click.option(
        "--root",
        type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
        default=".",
        help="The only folder that requests may read and write. Default: the current one.",
    ),
    click.option(
        "--seconds",
        type=click.FloatRange(min=0, max=10**6, min_open=True),
        default=Limits.seconds,
        show_default=True,
        help="The longest that one request may work.",
    ),
    click.option(
        "--workers",
        type=click.IntRange(1, 64),
        default=Limits.workers,
        show_default=True,
        help="How many requests are worked on at once, each in a process of its own.",
    ),
)


@click.group("serve")
def command() -> None:
    """Serve language-model agents (mcp) or GIS clients (ogc).

    \b
      tensity serve mcp --root data
      tensity serve ogc --root data --port 5000
    """


@command.command("mcp")
@_limits
def mcp(root: Path, seconds: float, workers: int) -> None:
    """Speak the Model Context Protocol on standard input and output.

    Give an agent's client this as the command that starts the server:

    \b
      tensity serve mcp --root data
    """
    optional("mcp", "mcp")
    from ..servers.mcp import serve

    serve(Limits(root, seconds, workers))


@command.command("ogc")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=5000, show_default=True, help="0 takes a free one.")
@click.option("--url", help="The address that clients use, if it is another, as behind a proxy.")
@_limits
def ogc(host: str, port: int, url: str | None, root: Path, seconds: float, workers: int) -> None:
    """Serve OGC API Processes over HTTP, with pygeoapi.

    \b
      tensity serve ogc --root data --port 5000
    """
    optional("pygeoapi", "ogc")
    optional("waitress", "ogc")
    from ..servers.ogc.server import serve

    serve(Limits(root, seconds, workers), host, port, url)
