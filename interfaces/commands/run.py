"""`tensity run`."""

from __future__ import annotations

from typing import Any

import click

from .. import flags
from ..asking import planned
from ..terminal import echo, echo_json


@click.command("run")
@flags.words("wants", "WANT...|WORKFLOW")
@flags.question
@flags.as_json
@flags.output("FILE", "Write the result: .gpkg, .parquet, .geojson, .fgb, .shp, .zip, .csv or, for a grid, .tif.")
@click.option("--crosswalk", type=click.Path(), metavar="FILE", help="Also write the weights: .csv or .parquet.")
@click.option("--report", type=click.Path(), metavar="FILE.html", help="Also write a page with maps and the account.")
def command(
    wants: tuple[str, ...],
    as_json: bool,
    output: str | None,
    overwrite: bool,
    crosswalk: str | None,
    report: str | None,
    **question: Any,
) -> None:
    """Answer a question by the best plan, or repeat a workflow.

    A WANT is a column, "pop per km2", "poor per pop", arithmetic, or a call such as "mean(pop)" or "hot_spots(rate)".
    "NAME = ..." names the result's column, and backticks quote an odd name. `tensity operations` lists the calls.

    \b
      tensity run pop "share = 100 * poor / pop" --from tracts.gpkg --on wards.gpkg -o answer.gpkg
      tensity run "kwh per homes" --from energy.gpkg --from homes.csv --from blocks.shp --on hex:1km
      tensity run workflow.json -o answer.csv
    """
    if output:
        from ...catalog.files import check_output

        check_output(output, overwrite)
    if crosswalk:
        from ...planner.running.crosswalk import check_crosswalk_path

        check_crosswalk_path(crosswalk, overwrite, output)
    if report:
        from ...planner.pages import check_report

        check_report(report, overwrite)
    plan = planned(wants, question)

    from ...planner.running.output import run_record, write
    from ...planner.running.summary import run_text

    result = plan.run()
    if crosswalk:
        plan.crosswalk(crosswalk, overwrite=overwrite)
    if output:
        write(plan, result, output, overwrite=overwrite)
    if report:
        from ...planner.pages import write_report

        write_report(plan, result, report, overwrite=overwrite)
        echo(f"Wrote the report to {report}", err=True)
    if as_json:
        echo_json(run_record(result, output))
    else:
        echo(run_text(plan, result, output))
