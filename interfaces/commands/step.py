"""`tensity step`."""

from __future__ import annotations

from pathlib import Path

import click

from .. import flags
from ..terminal import echo


@click.command("step")
@click.argument("workflow", type=click.Path(path_type=Path))
@click.argument("address", metavar="ANSWER.STEP|result")
@click.option("--input", "inputs", multiple=True, type=click.Path(), help="What an earlier step wrote. Repeat it.")
@click.option(
    "--layer",
    "layers",
    multiple=True,
    type=click.Path(),
    help="Where the files are now: each source in the workflow's order, and then the target.",
)
@flags.output("FILE", "A step's values as Parquet, or the result.", required=True)
def command(
    workflow: Path, address: str, inputs: tuple[str, ...], layers: tuple[str, ...], output: str, overwrite: bool
) -> None:
    """Run one step of a workflow, as exported CWL and Snakemake do.

    1.4 is step 4 of the first answer, as `tensity explain` numbers them.
    Earlier steps whose values are not given are run too.

    \b
      tensity step workflow.json 1.4 -o split.parquet
      tensity step workflow.json result --input split.parquet -o answer.gpkg
    """
    from ...planner.exports.job_runner import JobRunner
    from ...planner.running.output import write
    from ...planner.running.summary import run_text

    runner = JobRunner(workflow, layers, inputs)
    if address != "result":
        runner.run(address, output, overwrite=overwrite)
        return
    plan = runner.plan()
    result = plan.run()
    write(plan, result, output, overwrite=overwrite)
    echo(run_text(plan, result, output))
