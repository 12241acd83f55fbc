"""`tensity map`."""

from __future__ import annotations

from typing import Any

import click

from .. import flags
from ..asking import planned
from ..terminal import echo


def _numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float] | None:
    return None if text is None else [click.FLOAT(part, parameter, context) for part in text.split(",")]


@click.command("map")
@flags.words("wants", "WANT...|WORKFLOW")
@flags.question
@click.option(
    "--as",
    "style",
    metavar="STYLE",
    help="choropleth, isopleth, symbols or categorical; for memberships also charts, cartogram, sweep or alternatives. "
    "Default: by type.",
)
@click.option(
    "--cells", type=int, metavar="N", default=12, show_default=True, help="The width of a grid of membership charts."
)
@click.option("--classes", type=int, metavar="N", default=6, show_default=True, help="The number of classes of a rate.")
@click.option(
    "--scheme", metavar="NAME", help="How breaks are found: natural, quantiles, equal, headtail, stdmean or boxplot."
)
@click.option("--breaks", callback=_numbers, metavar="A,B,...", help="Your own breaks between classes.")
@click.option("--title", metavar="TEXT", help="The title of the first map.")
@click.option("--with-sources", is_flag=True, help="Draw the sources beside each answer.")
@flags.output("FILE", "The picture: .png, .svg or .pdf.", required=True)
def command(
    wants: tuple[str, ...],
    style: str | None,
    cells: int,
    classes: int,
    scheme: str | None,
    breaks: list[float] | None,
    title: str | None,
    with_sources: bool,
    output: str,
    overwrite: bool,
    **question: Any,
) -> None:
    """Draw answers on the map that suits their type.

    Rates get a choropleth, amounts proportional symbols and classes a categorical map. A choropleth or isopleth of an
    amount shows it per km².

    \b
      tensity map "share = 100 * poor / pop" --from tracts.gpkg --on wards.gpkg -o share.png
      tensity map pop --from tracts.gpkg --as choropleth -o density.svg
    """
    from ...planner.pictures.maps import check_picture, map_of

    check_picture(output, overwrite)
    plan = planned(wants, question)
    drawn = map_of(
        plan, style, classes=breaks or classes, scheme=scheme, title=title, with_sources=with_sources, cells=cells
    )
    drawn.save(output, overwrite=overwrite)
    echo(f"{drawn}\nWrote {output}")
