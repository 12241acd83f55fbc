"""The flags that commands share. Those of a question are named as the keywords of `tensity.planner.plan` are."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _remember_json(context: click.Context, _: click.Parameter, wanted: bool) -> bool:
    context.meta["json"] = wanted
    return wanted


as_json = click.option("--json", "as_json", is_flag=True, callback=_remember_json, help="Reply in JSON, refusals too.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace a file that exists.")


def output(metavar: str, help: str, *, required: bool = False) -> Decorator:
    path = click.option("-o", "--output", type=click.Path(), metavar=metavar, help=help, required=required)
    return together(path, overwrite)


reading = together(
    click.option(
        "--declare",
        multiple=True,
        metavar="SPEC",
        help="What a column is: pop=extensive, 'pct=intensive per 100 pop', 'b.pop=same as a.pop'.",
    ),
    click.option("--key", metavar="COLUMN[=COLUMN]", help="The column that joins a table to its boundaries."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of numbers stored as text."),
    click.option("--model", type=click.Path(), metavar="FILE", help="A labelling model written by `tensity train`."),
)

question = together(
    click.option(
        "--from",
        "sources",
        multiple=True,
        type=click.Path(),
        metavar="FILE",
        help="A layer, a table, FILE:LAYER or a folder. Repeat it for more.",
    ),
    click.option(
        "--on",
        type=click.Path(),
        metavar="TARGET",
        help="A layer, whole, by:COLUMN, grid:5km, hex:5km, h3:8 or buffer:FILE:500m. Default: the source's regions.",
    ),
    reading,
    click.option("--via", type=click.Path(), metavar="FILE", help="A crosswalk or lookup, in place of geometry."),
    click.option("--via-ids", metavar="SOURCE,TARGET", help="The crosswalk's two id columns, if not evident."),
    click.option("--weight", multiple=True, metavar="[AMOUNT=]COLUMN[ in UNIT]", help="A weight in the crosswalk."),
    click.option("--scheduler", metavar="ADDRESS|local", help="Measure GeoParquet sources on a Dask cluster."),
    click.option("--same-extent", is_flag=True, help="Both layers cover the same ground: conserve totals."),
    click.option("--missing", type=click.Choice(["keep", "skip"]), help="With skip, answer from the known parts."),
    click.option("--overlap", type=click.Choice(["add", "first"]), help="What stacked source regions mean."),
    click.option("--crs", multiple=True, metavar="[LAYER=]CRS", help="The CRS of layers that have none, or of one."),
    click.option("--method", metavar="NAME", help="How amounts are spread inside a source region, such as area."),
    click.option("--weights", metavar="LAYER[.COLUMN]", help="What amounts follow inside a source region."),
    click.option(
        "--interval",
        type=float,
        is_flag=False,
        flag_value=0.9,
        metavar="[LEVEL]",
        help="Add an interval to each answer, at 0.9 or this level.",
    ),
    click.option("--covariates", multiple=True, metavar="NAME", help="What may predict point samples, or none."),
    click.option("--use", multiple=True, metavar="OP", help="Keep only chains that have this operation."),
    click.option("--avoid", multiple=True, metavar="OP", help="Keep only plans that do without this operation."),
)
