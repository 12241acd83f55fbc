"""`tensity explain`."""

from __future__ import annotations

from typing import Any

import click

from .. import completion, flags
from ..asking import planned
from ..terminal import echo, echo_json


@click.command("explain")
@flags.words("words", "[WANT...|WORKFLOW|CHAIN CHAIN|STATE STATE]", required=False)
@flags.question
@click.option("--chain", "chains", multiple=True, metavar="CHAIN", help="Compare it with the plan, or with a second.")
@click.option("--verify", is_flag=True, help="Run both sides of each comparison, and show the largest difference.")
@click.option("--trace", metavar="REGION", help="Which sources gave how much to it: a name, COLUMN=VALUE or row:3.")
@click.option("--methods", is_flag=True, help="Write a methods paragraph for a report.")
@click.option(
    "--recipe",
    metavar="SYSTEM",
    shell_complete=completion.systems,
    help="The plan for arcgis, grass, postgis, qgis, sf or tobler.",
)
@flags.as_json
def command(
    words: tuple[str, ...],
    chains: tuple[str, ...],
    verify: bool,
    trace: str | None,
    methods: bool,
    recipe: str | None,
    as_json: bool,
    **question: Any,
) -> None:
    """Show a plan's steps and reasons, or prove two chains equal.

    \b
    A plan, from a question or a workflow:
      tensity explain "poor per pop" --from tracts.gpkg --on wards.gpkg --verify
      tensity explain rate --from tracts.gpkg --on wards.gpkg --chain "interpolate -> weightedAverage(area)" --verify
      tensity explain workflow.json --trace Riverside
      tensity explain workflow.json --methods
      tensity explain workflow.json --recipe qgis

    \b
    Without data, two chains or the paths between two states:
      tensity explain "mereoDiv" "intensify -> interpolate -> extensify"
      tensity explain "coarse ERA" "fine ERA"
    """
    if sum(map(bool, [chains or verify or trace, methods, recipe])) > 1:
        raise click.UsageError("--methods and --recipe each stand alone, without --chain, --verify or --trace.")
    are_chains = any(arrow in word for word in words for arrow in ("->", "→"))
    if len(pair := words + chains) == 2 and (not words or are_chains or not (question["sources"] or chains)):
        if trace or methods or recipe:
            raise click.UsageError("--trace, --methods and --recipe need a question and --from FILE, or a workflow.")
        record, text = _of_pair(pair[0], pair[1], verify, flags.given(question))
    elif recipe:
        from ...planner.systems.recipes import recipe as recipe_for
        from ...planner.systems.recipes import recipe_text

        text = recipe_text(record := recipe_for(planned(words, question), recipe))
    else:
        plan = planned(words, question)

        from ...planner.explaining.layout import wrapped
        from ...planner.explaining.reasons import explanation
        from ...planner.explaining.text import explanation_text

        record = explanation(plan, chains, verify=verify, trace=trace)
        text = "\n".join(wrapped(record["methods"])) if methods else explanation_text(record)
    echo_json(record) if as_json else echo(text)


def _of_pair(first: str, second: str, verify: bool, question: dict[str, Any]) -> tuple[dict[str, Any], str]:
    from ...planner.explaining.chains import compare_chains
    from ...planner.explaining.paths import paths_between, state_named
    from ...planner.explaining.text import comparison_text, paths_text

    if not (question or verify) and (state_named(first) or state_named(second)):
        return (record := paths_between(first, second)), paths_text(record)
    return (record := compare_chains(first, second, verify=verify, **question)), comparison_text(record)
