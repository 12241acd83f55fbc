"""`tensity operations`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from .. import completion, flags
from ..terminal import echo, echo_json


@click.command("operations")
@click.argument("name", required=False, metavar="[OPERATION]", shell_complete=completion.operations)
@click.option("--from", "sources", multiple=True, type=click.Path(), metavar="FILE", help="Say what suits its columns.")
@flags.reading
@click.option(
    "--system",
    metavar="SYSTEM",
    shell_complete=completion.systems,
    help="List the tools of arcgis, grass, postgis, qgis, sf or tobler.",
)
@click.option("--markdown", is_flag=True, help="Write the reference page.")
@flags.as_json
def command(
    name: str | None, sources: tuple[str, ...], system: str | None, markdown: bool, as_json: bool, **reading: Any
) -> None:
    """List the operations, or match them with a data set's columns.

    \b
      tensity operations
      tensity operations mereoDiv
      tensity operations --from tracts.gpkg
      tensity operations choropleth --from tracts.gpkg
      tensity operations --system arcgis
    """
    if name and Path(name).suffix:
        name, sources = None, (name, *sources)
    if (system and sources) or (markdown and (name or sources or system or as_json)):
        raise click.UsageError("--markdown stands alone, and --system does not go with --from.")

    from ...planner.explaining import advice, reference
    from ...planner.systems.tools import system_named, tools_for

    if markdown:
        return echo(reference.reference_page())
    if sources:
        text = advice.advice_text(record := advice.advice(sources, name, **reading))
    elif system:
        tools = system_named(system).tools
        tools = [tool for tool in tools_for(reference.named(name)[0].name) if tool in tools] if name else tools
        record, text = {"tools": [tool.as_dict() for tool in tools]}, reference.tools_text(tools)
    else:
        operations, functions = reference.operation_records(name), reference.function_records(name)
        record = {"operations": operations, "functions": functions}
        text = (reference.operation_text if name else reference.catalog_text)(operations, functions)
    return echo_json(record) if as_json else echo(text)
