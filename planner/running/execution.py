"""Running one route: each step once, and then the mask of what is missing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...catalog.quantities import Constant, Scaled, published_rate
from ...catalog.types import Type
from ...operations.numeric import NumericSite
from ...operations.setting import Setting
from ..search.routes import Route
from ..search.steps import Step


@dataclass(frozen=True, eq=False)
class Outcome:
    route: Route
    values: np.ndarray
    """One for each target."""
    answered: np.ndarray
    """The targets that are not missing. One whose base is 0 is answered, though it has no rate."""
    made: dict[Type, np.ndarray]
    """What each step gave, before anything was masked."""


def evaluate(last: Step, setting: Setting) -> dict[Step, np.ndarray]:
    values: dict[Step, np.ndarray] = {}
    with np.errstate(invalid="ignore", over="ignore"):
        for step in last.walk():
            site = NumericSite(step.bound, step.type.support, setting)
            values[step] = step.operation.run(site, *(values[each] for each in step.inputs))
    return values


def execute(route: Route, *, skip_missing: bool) -> Outcome:
    ground = route.reading.setting.ground
    made = evaluate(route.step, route.reading.setting)
    answered = ground.reached if skip_missing else ground.reached & ~ground.tainted
    values = made[route.step].copy()
    values[~answered] = None if values.dtype == object else np.nan
    _copy_where_unmixed(route, values)
    return Outcome(route, values, answered, {step.type: value for step, value in made.items()})


def _copy_where_unmixed(route: Route, values: np.ndarray) -> None:
    """A target within one source takes its rate even where the base is missing, as it would if asked for alone."""
    quantity, factor = route.reading.goal.quantity, 1.0
    if isinstance(quantity, Scaled) and isinstance(quantity.factor, Constant):
        quantity, factor = quantity.inner, quantity.factor.value
    if not (rate := published_rate(quantity)) or not np.isnan(values).any():
        return
    operands = route.reading.setting.operands
    pieces = operands.transfer(rate).pieces
    pieces = pieces.take(~pieces.slivers)
    lone = pieces.take((pieces.pieces_in_target == 1)[pieces.target] & np.isnan(values)[pieces.target])
    values[lone.target] = factor * operands.values(rate)[lone.source]
