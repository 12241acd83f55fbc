"""From a command's arguments to a plan. At a terminal, an unsettled label is asked about."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from ..catalog.declarations import split_specs
from ..catalog.labelling.unsettled import Unsettled, declare_flag
from . import flags
from .terminal import echo

if TYPE_CHECKING:
    from ..planner import Plan


def planned(wants: Sequence[str], question: dict[str, Any]) -> Plan:
    """`wants` are questions, or the path of one workflow. `question` holds those of `flags.question`."""
    given = flags.given(question)
    scheduler = given.pop("scheduler", None)
    is_workflow = len(wants) == 1 and wants[0].lower().endswith(".json") and "sources" not in given
    if is_workflow and given:
        raise click.UsageError(
            f"A workflow holds its own options, so --{next(iter(given)).replace('_', '-')} has no place."
        )
    if not is_workflow and not (wants and "sources" in given):
        raise click.UsageError("Give a question and --from FILE, or a workflow's .json file.")

    if is_workflow:
        from ..planner import load

        return load(wants[0], scheduler=scheduler)

    from ..planner import plan

    declare = split_specs(given.pop("declare", None))
    while True:
        try:
            return plan(wants, declare=declare, scheduler=scheduler, **given)
        except Unsettled as doubt:
            if not (sys.stdin.isatty() and sys.stderr.isatty()) or click.get_current_context().meta.get("json"):
                raise
            try:
                declare[doubt.reference] = _settle(doubt)
            except click.Abort:
                raise doubt from None


def _settle(doubt: Unsettled) -> str:
    echo(doubt.cause, err=True)
    for number, choice in enumerate(doubt.choices, 1):
        echo(f"  {number}. {choice}", err=True)
    typed = click.prompt("Which is it? A number, or any declaration", err=True).strip()
    text = dict(enumerate(doubt.choices, 1)).get(int(typed), typed) if typed.isdecimal() else typed
    if text.endswith("BASE"):
        text = text.removesuffix("BASE") + click.prompt("Per what? A column, '100 COLUMN' or area", err=True)
    echo(f"Next time: {declare_flag(doubt.reference, text)}\n", err=True)
    return text
