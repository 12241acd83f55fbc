"""The result: the target's own rows with the answers added."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import cast

import geopandas as gpd
import numpy as np
import pandas as pd

from ...catalog.refusal import Refusal
from ...catalog.targets.cells import Tiling
from ...operations.transfer.parts import uses_known_parts
from ...operations.transfer.setting import Setting
from ..question.situation import Situation
from ..search.routes import Route
from .execution import Outcome, execute
from .record import COVERAGE, record_of


def check_names(routes: list[Route], situation: Situation, suffixes: Sequence[Iterable[str]] | None = None) -> None:
    """Refuse answers that would take each other's column, or one that the target has."""
    target = situation.target
    taken, own = {COVERAGE, target.geometry_name}, set(target.columns) - {COVERAGE}
    for at, route in enumerate(routes):
        want, operands = route.reading.want, route.reading.setting.operands
        name = situation.name_of(want)
        expression = want.text.partition("=")[2].strip() if want.name else want.text
        rename = [f"Give the answer another name: 'new_name = {expression}'"]
        at_home = situation.on is None or all(operands.catalog.layer(column) is target for column in operands.named)
        for column in [name, *(f"{name}_{suffix}" for suffix in (suffixes[at] if suffixes else ()))]:
            if column in taken:
                raise Refusal("name-clash", f"The result would have two columns named {column}.", rename)
            if column in own and not at_home:
                raise Refusal("name-clash", f"The target, {target.name}, already has a column {column}.", rename)
            taken.add(column)


def run(routes: list[Route], situation: Situation) -> gpd.GeoDataFrame:
    return assemble([_lightened(execute(route, situation.options.interval)) for route in routes], situation)


def _lightened(outcome: Outcome) -> Outcome:
    """Many answers would hold every step's arrays at once, though a plain account needs none of them."""
    is_plain = type(outcome.route.reading.setting) is Setting
    needs_steps = not is_plain or uses_known_parts(outcome.made)
    return outcome if needs_steps else replace(outcome, made={})


def assemble(done: list[Outcome], situation: Situation) -> gpd.GeoDataFrame:
    asked = {situation.name_of(outcome.route.reading.want) for outcome in done}
    for outcome in done:
        if f"{situation.name_of(outcome.route.reading.want)}_moe" in asked:
            outcome.columns.pop("moe", None)
    check_names([outcome.route for outcome in done], situation, [outcome.columns for outcome in done])
    outcomes = {situation.name_of(outcome.route.reading.want): outcome for outcome in done}
    columns = {name: outcome.values for name, outcome in outcomes.items()}
    columns |= {
        f"{name}_{end}": values for name, outcome in outcomes.items() for end, values in outcome.columns.items()
    }
    coverages = [outcome.coverage for outcome in done]
    columns[COVERAGE] = reduce(np.minimum, coverages[1:], coverages[0].copy())

    frame = situation.target.frame()
    result = _with_columns(frame, columns)
    if isinstance(situation.target, Tiling):
        result = gpd.GeoDataFrame(result.loc[reduce(np.maximum, coverages) > 0].reset_index(drop=True))
    result.attrs = {**frame.attrs, "tensity": record_of(outcomes, result, frame.attrs.get("tensity"))}
    return result


def _with_columns(frame: gpd.GeoDataFrame, columns: dict[str, np.ndarray]) -> gpd.GeoDataFrame:
    """A replaced column keeps its place, except `coverage`, which comes last."""
    added = pd.DataFrame(columns, index=frame.index, copy=False).infer_objects()
    frame = gpd.GeoDataFrame(frame.drop(columns=COVERAGE, errors="ignore"))
    for name in (replaced := [name for name in columns if name in frame.columns]):
        frame[name] = added[name].array
    joined = pd.concat([frame, added.drop(columns=replaced)], axis=1)
    return cast(gpd.GeoDataFrame, joined)  # or a plain table, if the targets came from a crosswalk
