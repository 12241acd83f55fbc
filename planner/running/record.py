"""The record of a run, in `attrs["tensity"]`. It is plain data, so that it survives being written to a file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import geopandas as gpd
import pandas as pd

from ...catalog.labelling.saved_labels import embedded
from ...catalog.labels import Kind, Label
from ...catalog.quantities import (
    AREA,
    Absent,
    Applied,
    Arithmetic,
    Column,
    Constant,
    Count,
    Quantity,
    Ratio,
    Scaled,
    published_rate,
    quoted,
)
from ...operations.framework.assumptions import sentences
from ...operations.transfer.account import Amount
from ..search.readings import Reading
from ..search.routes import Route
from .execution import Outcome

COVERAGE = "coverage"


class _Shared(dict[str, Any]):
    """A record that a frame's parts share. pandas would copy all of it each time that a column is looked at."""

    def __deepcopy__(self, memo: object) -> _Shared:
        return self

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return dict, (dict(self),)


def record_of(outcomes: dict[str, Outcome], result: gpd.GeoDataFrame, earlier: object) -> dict[str, Any]:
    """`earlier` is the record that the target came with, if it is itself a result."""
    record = _types(outcomes, result)
    if isinstance(earlier, dict) and isinstance(earlier.get("labels"), dict):
        record["labels"] = earlier["labels"] | record["labels"]
    findings = [found for outcome in outcomes.values() for found in outcome.findings]
    last_findings = {name: outcome.findings[-1] for name, outcome in outcomes.items()}
    return _Shared(
        record,
        answers={name: _answer(name, outcome, result) for name, outcome in outcomes.items()},
        account=_account(outcomes),
        notes=list(dict.fromkeys(note for outcome in outcomes.values() for note in _notes(outcome))),
        figures=_distinct(figure for found in findings for figure in found.figures),
        colours={name: found.colours for name, found in last_findings.items() if found.colours},
        legends={name: found.legend for name, found in last_findings.items() if found.legend},
        tables=_distinct(table for found in findings for table in found.tables),
    )


def _answer(name: str, outcome: Outcome, result: gpd.GeoDataFrame) -> dict[str, Any]:
    route = outcome.route
    values = outcome.values if len(outcome.values) == len(result) else result[name]  # Empty cells were dropped.
    return {
        "question": route.reading.want.text,
        "chain": list(route.step.chain),
        "exact": route.step.exact,
        "assumptions": sentences(route.step.assumed),
        "evidence": route.evidence,
        "more_columns": [f"{name}_{suffix}" for suffix in outcome.columns],
        "missing_targets": int(pd.isna(values).sum()),
    }


def _account(outcomes: dict[str, Outcome]) -> list[dict[str, Any]]:
    """Answers that move an amount alike share its line."""
    wants: dict[Amount, list[str]] = {}
    for name, outcome in outcomes.items():
        for line in outcome.route.reading.setting.amounts(outcome.made):
            wants.setdefault(line, []).append(name)
    return [vars(line) | {"wants": names} for line, names in wants.items()]


def _notes(outcome: Outcome) -> list[str]:
    return [*outcome.route.reading.setting.notes(), *(note for found in outcome.findings for note in found.notes)]


def _distinct(items: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    distinct: list[dict[str, Any]] = []
    for item in items:
        if item not in distinct:
            distinct.append(item)
    return distinct


def _types(outcomes: dict[str, Outcome], result: gpd.GeoDataFrame) -> dict[str, Any]:
    """The labels of the new columns, for when the result is a source in its turn."""
    names = {outcome.route.reading.goal.quantity: name for name, outcome in outcomes.items()}
    labels = [_label_of(name, outcome.route, names) for name, outcome in outcomes.items()]
    with_margins = [name for name, outcome in outcomes.items() if "moe" in outcome.columns]
    labels += [Label(f"{name}_moe", Kind.OTHER, margin_of=quoted(name)) for name in with_margins]
    record = embedded([*labels, Label(COVERAGE, Kind.INTENSIVE, "area", 1, per_settled=True)], result)
    for name, outcome in outcomes.items():
        if not outcome.route.step.exact:
            record["labels"][name]["estimate"] = True
    return record


def _label_of(name: str, route: Route, names: dict[Quantity, str]) -> Label:
    """The type of an answer. A rate's base goes by the name that it has in the result, if it was asked for too."""
    whole = route.reading.goal.quantity
    if not (rate := _rate_in(whole, route.reading)):
        return Label(name, whole.kind, unit=whole.unit)
    base = rate.base
    per = "area" if base == AREA else base.word if isinstance(base, Absent) else names.get(base)
    if per is None and isinstance(base, Column) and not isinstance(base, Count) and base.name not in names.values():
        operands = route.reading.setting.operands
        is_taken = base.name.lower() in map(str.lower, operands.target.columns)
        per = None if is_taken and operands.catalog.layer(base) is not operands.target else base.name
    unit = whole.unit if published_rate(whole) or not (rate.is_density or isinstance(whole, Ratio)) else None
    return Label(name, Kind.INTENSIVE, per, rate.scale, unit, per_settled=per is not None, is_density=rate.is_density)


class _Rate(NamedTuple):
    base: Quantity
    scale: float | None
    is_density: bool


def _rate_in(quantity: Quantity, reading: Reading) -> _Rate | None:
    """How a quantity is weighted, if it is a rate that has one base."""
    is_field = reading.setting.is_mean_over_area(quantity)
    match quantity:
        case Ratio(_, base) if column := published_rate(quantity):
            label = reading.labels[column]
            return _Rate(AREA if is_field else base, label.scale, base == AREA and label.is_density)
        case Applied(function) if is_field:
            return _Rate(AREA, 1, function == "density")
        case Ratio(_, base):
            return _Rate(base, 1, base == AREA)
        case Applied("share", (_, base)):
            return _Rate(base, 1, False)
        case Scaled(Constant(factor), inner) if factor and (rate := _rate_in(inner, reading)):
            return rate._replace(scale=rate.scale and rate.scale * abs(factor))
        case Arithmetic("+" | "-", Constant(), side) | Arithmetic("+" | "-", side, Constant()):
            return _rate_in(side, reading)
        case Arithmetic("+" | "-", left, right):
            one, other = _rate_in(left, reading), _rate_in(right, reading)
            if one and other and one.base == other.base and not isinstance(one.base, Absent):
                is_weighted = one.scale != other.scale or isinstance(left, Scaled) or isinstance(right, Scaled)
                return _Rate(one.base, None if is_weighted else one.scale, one.is_density and other.is_density)
    return None
