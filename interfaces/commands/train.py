"""`tensity train`: fit the labeller to a user's own layers."""

from __future__ import annotations

import click


@click.command("train")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("-o", "--output", required=True, metavar="FILE", help="The model to write, such as model.json.")
@click.option("--from-scratch", is_flag=True, help="Start afresh, instead of adjusting the shipped model.")
@click.option("--synthesise/--no-synthesise", default=True, help="Also learn from made-up attributes (the default).")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
def command(sources: tuple[str, ...], output: str, from_scratch: bool, synthesise: bool, overwrite: bool) -> None:
    """Retrain the labeller on your own labels or on synthesised attributes.

    A SOURCE is a file or a folder. Its labels come from the folder's labels.csv (columns: layer, column, kind), or
    else from the sidecar files that `tensity inspect --save` writes. A layer without labels only lends its regions to
    synthesised attributes.
    """
    from ...catalog.labelling.training import train

    click.echo(train(sources, output, from_scratch=from_scratch, synthesise=synthesise, overwrite=overwrite))
    click.echo(f"Wrote {output}. Give it to inspect, plan or run with --model.")
