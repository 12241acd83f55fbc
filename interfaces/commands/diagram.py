"""`tensity diagram`."""

from __future__ import annotations

from typing import Any

import click

from .. import flags
from ..asking import planned
from ..terminal import echo


@click.command("diagram")
@flags.words("wants", "[WANT...|WORKFLOW]", required=False)
@flags.question
@click.option("--steps", is_flag=True, help="Draw the plan's own steps, with their formulas and types.")
@click.option("--as", "style", metavar="STYLE", help="End the plan in this style of map, as `tensity map` would.")
@click.option("--to", type=click.Choice(["svg", "mermaid", "dot"]), help="Default: by FILE's extension, or mermaid.")
@flags.output("FILE", "Write the diagram: .svg, .mmd or .dot. Default: print it.")
def command(
    wants: tuple[str, ...],
    steps: bool,
    style: str | None,
    to: str | None,
    output: str | None,
    overwrite: bool,
    **question: Any,
) -> None:
    """Draw how amounts and rates move, with a plan's path marked.

    \b
      tensity diagram -o diagram.svg
      tensity diagram rate --from tracts.gpkg --on wards.gpkg -o path.svg
      tensity diagram workflow.json --steps --to dot
    """
    plan = planned(wants, question) if wants or steps or style or flags.given(question) else None

    from ...planner.pictures import paper_diagram, steps_diagram
    from ...planner.pictures.maps import ending_in_maps
    from ...planner.running.output import refuse_input

    if plan and output:
        refuse_input(plan, output)
    plan = ending_in_maps(plan, style) if plan and style else plan
    sketch = steps_diagram(plan) if plan and steps else paper_diagram(plan)
    if output:
        sketch.save(output, to=to, overwrite=overwrite)
        echo(f"Wrote {output}")
    else:
        echo(sketch.text(to or "mermaid").rstrip())
