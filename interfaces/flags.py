"""The flags that commands share. Those of a question are named as the keywords of `tensity.planner.plan` are."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import click

from ..catalog.inputs import check_not_input
from . import completion

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_WRITTEN = ("output", "crosswalk", "report")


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


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """Those that were typed. An empty one, as from a shell variable that is not set, is not passed over."""
    for parameter in click.get_current_context().command.params:
        if "" in _each(flags.get(parameter.name or "")):
            raise click.BadParameter("It is empty.", param=parameter)
    return {name: value for name, value in flags.items() if value is not None and value is not False and value != ()}


def words(name: str, metavar: str, *, required: bool = True) -> Decorator:
    """Questions or a workflow. As paths they are completed by the shell, and spared by `output`."""
    return click.argument(name, nargs=-1, required=required, type=click.Path(), metavar=metavar)


def _sparing_inputs(command: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse to write a file that the command line also names as an input."""

    @functools.wraps(command)
    def checked(**arguments: Any) -> Any:
        parameters = click.get_current_context().command.params
        paths = given({each.name: arguments[each.name] for each in parameters if each.name and _is_path(each)})
        written = [paths.pop(name) for name in _WRITTEN if name in paths]
        read = [each for value in paths.values() for each in _each(value)]
        for path in written:
            check_not_input(read, path)
        return command(**arguments)

    return checked


def _each(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _is_path(parameter: click.Parameter) -> bool:
    return isinstance(parameter.type, click.Path)


def output(metavar: str, help: str, *, required: bool = False, **settings: Any) -> Decorator:
    path = click.option("-o", "--output", type=click.Path(), metavar=metavar, help=help, required=required, **settings)
    return together(path, overwrite, _sparing_inputs)


def _ends_in_json(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
    if path and not path.lower().endswith(".json") and not context.resilient_parsing:
        raise click.BadParameter(
            "This saves a workflow, whose name ends in .json. `tensity run -o` writes the answers."
        )
    return path


def workflow_output(help: str) -> Decorator:
    return output("FILE.json", help, callback=_ends_in_json)


reading = together(
    click.option(
        "--declare",
        multiple=True,
        metavar="SPEC",
        help="What a column is: pop=extensive, 'pct=intensive per 100 pop', 'b.pop=same as a.pop'.",
    ),
    click.option(
        "--key",
        multiple=True,
        metavar="COLUMN[=COLUMN]",
        help="What joins a table to its boundaries: GEOID, or census.code=wards.code. Repeat it for more tables.",
    ),
    click.option(
        "--decimal", multiple=True, metavar="[TABLE=]MARK", help="Whether 1,234 has a decimal comma (,) or not (.)."
    ),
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
    click.option("--weight", multiple=True, metavar="[AMOUNT=]COLUMN[ in UNIT]", help="A weight column of --via."),
    click.option("--scheduler", metavar="ADDRESS|local", help="Measure GeoParquet sources on a Dask cluster."),
    click.option("--same-extent", is_flag=True, help="Both layers cover the same ground: conserve totals."),
    click.option(
        "--missing",
        type=click.Choice(["keep", "skip"]),
        help="Whether a target over a missing value stays missing (the default), or takes its known parts.",
    ),
    click.option(
        "--overlap",
        type=click.Choice(["add", "first"]),
        help="Where source regions lie on top of each other: add them, or let the first stand.",
    ),
    click.option(
        "--crs",
        multiple=True,
        metavar="[LAYER=]CRS",
        help="The CRS of layers that have none. LAYER=CRS overrules one layer's own.",
    ),
    click.option(
        "--method",
        metavar="NAME",
        shell_complete=completion.methods,
        help="How amounts are spread inside a source region, such as area. Default: the best in a test on your data.",
    ),
    click.option(
        "--weights",
        type=click.Path(),
        metavar="LAYER[.COLUMN]",
        help="Spread amounts by this layer, such as buildings, inside a source region.",
    ),
    click.option(
        "--interval",
        type=float,
        is_flag=False,
        flag_value=0.9,
        metavar="[LEVEL]",
        help="Add an interval to each answer, at 0.9 or this level.",
    ),
    click.option("--covariates", multiple=True, metavar="NAME", help="What may predict point samples, or none."),
    click.option(
        "--use",
        multiple=True,
        metavar="OP",
        shell_complete=completion.operations,
        help="Keep only chains that have this operation.",
    ),
    click.option(
        "--avoid",
        multiple=True,
        metavar="OP",
        shell_complete=completion.operations,
        help="Keep only plans that do without this operation.",
    ),
)
