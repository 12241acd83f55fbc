"""`tensity train`."""

from __future__ import annotations

import click

from .. import flags
from ..terminal import echo


@click.command("train")
@click.argument("sources", nargs=-1, required=True, type=click.Path(), metavar="SOURCE...")
@flags.output("FILE", "The model to write, such as model.json.", required=True)
@click.option("--from-scratch", is_flag=True, help="Start afresh, instead of adjusting the shipped model.")
@click.option("--synthesise/--no-synthesise", default=True, help="Also learn from made-up attributes (the default).")
def command(sources: tuple[str, ...], output: str, from_scratch: bool, synthesise: bool, overwrite: bool) -> None:
    """Retrain the labeller on your own layers.

    A SOURCE is a file or a folder. Its labels come from the folder's labels.csv (columns: layer, column, kind), or
    else from the sidecar files that `tensity inspect --save` writes. A layer without labels only lends its regions to
    synthesised attributes.

    \b
      tensity train tracts.gpkg -o model.json
    """
    from ...catalog.labelling.training import train

    echo(train(sources, output, from_scratch=from_scratch, synthesise=synthesise, overwrite=overwrite))
    echo(f"Wrote {output}. Give it to inspect, plan or run with --model.")
