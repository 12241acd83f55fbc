"""The result: the target's own rows with the answers added, and a record of the run in `attrs["tensity"]`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, cast

import geopandas as gpd
import numpy as np
import pandas as pd

from ...catalog.labels import Kind, Label
from ...catalog.quantities import (
    AREA,
    Absent,
    Column,
    Count,
    Quantity,
    Ratio,
    published_rate,
    quoted,
    unscaled,
)
from ...catalog.refusal import Refusal
from ...catalog.saved_labels import embedded
from ...catalog.targets.cells import Tiling
from ...operations.account import Amount
from ...operations.assumptions import sentences
from ...operations.parts import uses_known_parts
from ...operations.setting import Setting
from ..question.situation import Situation
from ..search.routes import Route
from .execution import Outcome, execute

COVERAGE = "coverage"


class _Shared(dict[str, Any]):
    """A record that a frame's parts share. pandas would copy all of it each time that a column is looked at."""

    def __deepcopy__(self, memo: object) -> _Shared:
        return self

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)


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
    result.attrs = {**frame.attrs, "tensity": _Shared(_record(outcomes, result, frame.attrs.get("tensity")))}
    return result


def _with_columns(frame: gpd.GeoDataFrame, columns: dict[str, np.ndarray]) -> gpd.GeoDataFrame:
    """A replaced column keeps its place, except `coverage`, which comes last."""
    added = pd.DataFrame(columns, index=frame.index, copy=False).infer_objects()
    frame = gpd.GeoDataFrame(frame.drop(columns=COVERAGE, errors="ignore"))
    for name in (replaced := [name for name in columns if name in frame.columns]):
        frame[name] = added[name].array
    joined = pd.concat([frame, added.drop(columns=replaced)], axis=1)
    return cast(gpd.GeoDataFrame, joined)  # or a plain table, if the targets came from a crosswalk


def _record(outcomes: dict[str, Outcome], result: gpd.GeoDataFrame, earlier: Any) -> dict[str, Any]:
    """Plain data only, so that it survives being written to a file."""
    names = {outcome.route.reading.goal.quantity: name for name, outcome in outcomes.items()}
    labels = [label_of(name, outcome.route, names) for name, outcome in outcomes.items()]
    margins = [name for name, outcome in outcomes.items() if "moe" in outcome.columns]
    labels += [Label(f"{name}_moe", Kind.OTHER, margin_of=quoted(name)) for name in margins]
    record = embedded([*labels, Label(COVERAGE, Kind.INTENSIVE, "area", 1, per_settled=True)], result)
    for name in (name for name, outcome in outcomes.items() if not outcome.route.step.exact):
        record["labels"][name]["estimate"] = True
    if isinstance(earlier, dict) and isinstance(earlier.get("labels"), dict):
        record["labels"] = earlier["labels"] | record["labels"]
    answers = {
        name: {
            "question": outcome.route.reading.want.text,
            "chain": list(outcome.route.step.chain),
            "exact": outcome.route.step.exact,
            "assumptions": sentences(outcome.route.step.assumed),
            "evidence": outcome.route.evidence,
            "more_columns": [f"{name}_{suffix}" for suffix in outcome.columns],
            "missing_targets": int(
                pd.isna(outcome.values if len(outcome.values) == len(result) else result[name]).sum()
            ),
        }
        for name, outcome in outcomes.items()
    }
    uses: dict[Amount, list[str]] = {}
    notes: list[str] = []
    for name, outcome in outcomes.items():
        for line in outcome.route.reading.setting.amounts(outcome.made):
            uses.setdefault(line, []).append(name)
        notes += [*outcome.route.reading.setting.notes(), *(note for found in outcome.findings for note in found.notes)]
    figures = [figure for outcome in outcomes.values() for found in outcome.findings for figure in found.figures]
    tables = [table for outcome in outcomes.values() for found in outcome.findings for table in found.tables]
    return record | {
        "answers": answers,
        "account": [vars(line) | {"wants": names} for line, names in uses.items()],
        "notes": list(dict.fromkeys(notes)),
        "figures": [figure for at, figure in enumerate(figures) if figure not in figures[:at]],
        "colours": {
            name: last.colours for name, each in outcomes.items() for last in each.findings[-1:] if last.colours
        },
        "tables": [table for at, table in enumerate(tables) if table not in tables[:at]],
    }


def label_of(name: str, route: Route, names: dict[Quantity, str]) -> Label:
    """The type of an answer. A rate's base goes by the name that it has in the result, if it was asked for too."""
    whole = route.reading.goal.quantity
    scale, quantity = unscaled(whole)
    if not isinstance(quantity, Ratio) or scale <= 0:
        return Label(name, whole.kind, unit=whole.unit)
    base, rate = quantity.per, published_rate(quantity)
    per = "area" if base == AREA else base.word if isinstance(base, Absent) else names.get(base)
    if per is None and isinstance(base, Column) and not isinstance(base, Count) and base.name not in names.values():
        operands = route.reading.setting.operands
        is_taken = base.name.lower() in map(str.lower, operands.target.columns)
        per = None if is_taken and operands.catalog.layer(base) is not operands.target else base.name
    own_scale = route.reading.labels[rate].scale if rate else 1
    return Label(
        name,
        Kind.INTENSIVE,
        per,
        own_scale and own_scale * scale,
        rate and whole.unit,
        per_settled=per is not None,
        is_density=base == AREA and (not rate or route.reading.labels[rate].is_density),
    )
