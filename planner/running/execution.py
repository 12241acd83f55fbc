"""Running one route: each step once, and then the mask of what is missing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...catalog.quantities import Applied, Column, Constant, Quantity, Scaled
from ...catalog.types import Type
from ...operations.framework.findings import Findings
from ...operations.transfer.ground import Transfer
from ...operations.transfer.parts import uses_known_parts
from ...operations.transfer.setting import Setting
from ..search.routes import Route
from ..search.steps import Step
from .unmixed import lone_pieces, transfer_of_rates, with_rates_copied


@dataclass(frozen=True, eq=False)
class Outcome:
    route: Route
    values: np.ndarray
    """One for each row of the result."""
    columns: dict[str, np.ndarray]
    """Further columns of the result, by suffix."""
    coverage: np.ndarray
    made: dict[Type, np.ndarray]
    """What each step gave, before anything was masked."""
    findings: list[Findings]


def evaluate(
    last: Step, setting: Setting, made: Mapping[Step, np.ndarray] | None = None, findings: list[Findings] | None = None
) -> dict[Step, np.ndarray]:
    """Run the steps that are not yet `made`. Their `findings` are appended."""
    values = dict(made or {})
    with np.errstate(invalid="ignore", over="ignore"):
        for step in (step for step in last.walk() if step not in values):
            site = setting.site(step.bound, step.type.support)
            values[step] = step.operation.run(site, *(values[each] for each in step.inputs))
            if findings is not None:
                findings.append(site.findings)
    return values


def execute(route: Route, interval: float | None = None) -> Outcome:
    setting, findings = route.reading.setting, list(route.found)
    made = evaluate(route.step, setting, route.made, findings)
    masked = setting.site({}, setting.target).known
    values = masked(made[route.step])
    coverage, known = setting.ground.coverage, setting.ground.known_share
    if transfer := transfer_of_rates(route):
        coverage, known = _restore_unmixed(route, transfer, values)
    columns = {suffix: masked(column) for last in findings[-1:] for suffix, column in last.columns.items()}
    columns |= (unsure := setting.uncertainty(route.reading.goal.quantity, values, interval))
    columns |= _bounds(route.reading.goal.quantity, values, findings[:-1])
    if uses_known_parts(step.type for step in made):  # No weights compose a subtraction.
        columns.pop("moe", None)
    if interval and route.step.exact and "low" in unsure:
        columns["low"] = columns["high"] = values
    if interval and not route.step.exact and "low" not in columns:
        findings[-1].notes.append(f"No interval can be given for {route.reading.want.text}, which is an estimate.")
    if setting.ground.skip_missing:
        columns["known"] = known
    columns = {suffix: setting.on_rows(column) for suffix, column in columns.items()}
    by_type = {step.type: each for step, each in made.items()}
    return Outcome(route, setting.on_rows(values), columns, setting.on_rows(coverage), by_type, findings)


def _bounds(quantity: Quantity, values: np.ndarray, earlier: list[Findings]) -> dict[str, np.ndarray]:
    """A bound stays one when it is scaled. In any other arithmetic it is missing, lest it pass for a value."""
    for bound in (found.columns["bound"] for found in earlier if "bound" in found.columns):
        match quantity:
            case Scaled(Constant(factor), Applied()) if factor > 0:
                return {"bound": bound}
        values[pd.notna(bound)] = np.nan
    return {}


def _restore_unmixed(route: Route, transfer: Transfer, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fill in `values` for the targets within one source. Returns all targets' coverage and known share."""
    setting, lone = route.reading.setting, lone_pieces(transfer)

    def copy(rate: Column) -> np.ndarray:
        copied = np.full(len(values), np.nan)
        copied[lone.target] = setting.operands.values(rate)[lone.source]
        return copied

    copied = with_rates_copied(route.step, copy, lambda step: setting.site(step.bound, setting.target))
    np.copyto(values, copied, where=np.isnan(values))
    coverage = np.where(lone.pieces_in_target > 0, transfer.pieces.coverage, setting.ground.coverage)
    return coverage, np.maximum(setting.ground.known_share, np.where(np.isnan(copied), 0, lone.coverage))
