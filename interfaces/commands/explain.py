"""`tensity explain`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .. import completion, flags
from ..asking import planned
from ..terminal import echo, echo_json

if TYPE_CHECKING:
    from ...planner import Plan

Explained = tuple[dict[str, Any], str]
"""As data, and as text."""


@click.command("explain")
@flags.words("words", "[WANT...|WORKFLOW|CHAIN CHAIN|STATE STATE]", required=False)
@flags.question
@click.option(
    "--chain",
    "chains",
    multiple=True,
    metavar="CHAIN",
    help="A chain to compare with the plan. Give two to compare them.",
)
@click.option("--verify", is_flag=True, help="Run both sides of each comparison, and show the largest difference.")
@click.option(
    "--trace", metavar="REGION", help="List what each source gave to this region: a name, COLUMN=VALUE or row:3."
)
@click.option("--methods", is_flag=True, help="Write a methods paragraph for a report.")
@click.option(
    "--recipe",
    metavar="SYSTEM",
    shell_complete=completion.systems,
    help="Write the plan as commands for arcgis, grass, postgis, qgis, sf or tobler.",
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

    A state is an amount (ERA) or a rate (IRA), on coarse or fine regions.
    """
    if sum(map(bool, [chains or verify or trace, methods, recipe])) > 1:
        raise click.UsageError("--methods and --recipe each stand alone, without --chain, --verify or --trace.")
    if _names_a_pair(words, chains, bool(question["sources"])):
        if trace or methods or recipe:
            raise click.UsageError("--trace, --methods and --recipe need a question and --from FILE, or a workflow.")
        first, second = words + chains
        record, text = _of_pair(first, second, verify, flags.given(question))
    elif recipe:
        record, text = _of_recipe(planned(words, question), recipe)
    else:
        record, text = _of_plan(planned(words, question), chains, verify, trace, methods)
    if as_json:
        echo_json(record)
    else:
        echo(text)


def _names_a_pair(words: tuple[str, ...], chains: tuple[str, ...], has_sources: bool) -> bool:
    """Whether the arguments are two chains or two states, and not questions."""
    has_arrow = any(arrow in word for word in words for arrow in ("->", "→"))
    return len(words + chains) == 2 and (not words or has_arrow or not (has_sources or chains))


def _of_plan(plan: Plan, chains: tuple[str, ...], verify: bool, trace: str | None, methods: bool) -> Explained:
    from ...planner.explaining.layout import wrapped
    from ...planner.explaining.reasons import explanation
    from ...planner.explaining.text import explanation_text

    record = explanation(plan, chains, verify=verify, trace=trace)
    return record, "\n".join(wrapped(record["methods"])) if methods else explanation_text(record)


def _of_recipe(plan: Plan, system: str) -> Explained:
    from ...planner.systems.recipes import recipe, recipe_text

    record = recipe(plan, system)
    return record, recipe_text(record)


def _of_pair(first: str, second: str, verify: bool, question: dict[str, Any]) -> Explained:
    from ...planner.explaining.chains import compare_chains
    from ...planner.explaining.paths import paths_between, state_named
    from ...planner.explaining.text import comparison_text, paths_text

    if not (question or verify) and (state_named(first) or state_named(second)):
        return (record := paths_between(first, second)), paths_text(record)
    return (record := compare_chains(first, second, verify=verify, **question)), comparison_text(record)
