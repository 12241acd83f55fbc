"""The step that computes a statistic: it picks the regions, calls the function and puts its answer on the layer."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...catalog.data.layers import Layer
from ...catalog.refusal import Refusal, listed
from ...catalog.wording import spoken
from ..transfer.numeric import NumericSite
from ..transfer.operands import CLASSES
from .declaring import DECLARED, is_variadic, population_of
from .moving import packed
from .places import centres_of, shapes_of, sort_key
from .study import Study
from .terms import Statistic


def computed(site: NumericSite, call: Statistic, inputs: Sequence[np.ndarray]) -> np.ndarray:
    declared, study = DECLARED[call.function], study_of(site, call, inputs)
    bound = arguments_of(study, inputs)
    values = declared.compute(study, *bound.args, **bound.kwargs)
    columns = study.columns
    if call in site.setting.summarised and declared.extent != "map-wide":
        values, columns = study.summary or _class_counts(values)
    columns = {suffix: study.on_layer(column) for suffix, column in columns.items()}
    values = study.on_layer(np.asarray(values, object) if call.kind in CLASSES else values)
    if site.here != site.setting.target and population_of(call):
        return packed(values, columns)
    site.findings.columns = columns
    return values


def study_of(site: NumericSite, call: Statistic, inputs: Sequence[np.ndarray], *, is_random: bool = False) -> Study:
    """The study of the regions where all inputs are known. It notes those that are left out."""
    setting, parameters = site.setting, DECLARED[call.function].parameters
    if site.here == setting.target:
        layer, answered, covered = setting.operands.target, setting.ground.answered, setting.ground.coverage > 0
    else:
        transfer = setting.transfer_at(site.here)
        layer, answered, covered = transfer.layer, transfer.footprint.known, np.ones(len(transfer.layer), bool)
    if call.intensified and layer.has_geometry and not layer.is_regions:
        cause = f"{spoken(call.intensified[0])} is an amount, and {layer.name} has no areas to put it per."
        raise Refusal("no-area", cause, ["Give it a base: per COLUMN", "Or ask on regions: --on hex:5km"])

    needs_shapes = "neighbours" in parameters
    needed = [*inputs, shapes_of(layer)] if needs_shapes else inputs
    known = [~pd.isna(each) if each.dtype == object else np.isfinite(each) for each in needed]
    usable = np.logical_and.reduce([answered, layer.kept > 0, *known])
    rows = np.flatnonzero(usable)
    if needs_shapes or is_random or "seed" in parameters:
        rows = _in_fixed_order(rows, layer, inputs)

    study = Study(site, call, layer, rows)
    if len(lacking := np.flatnonzero(covered & ~usable)):
        wanted = "a value or a shape" if needs_shapes else "a value"
        study.note(f"For want of {wanted}, {study.short(call)} leaves out {layer.name_rows(lacking)}.")
    if sources := [source.name for source in study.estimated_from]:
        study.note(
            f"Statistics are over {layer.name}, with values estimated from {listed(sources)}. Regions that draw on "
            "one source are more alike for it, and tests do not count them as independent."
        )
    study.require(2)
    return study


def arguments_of(study: Study, inputs: Sequence[np.ndarray]) -> inspect.BoundArguments:
    """The arguments of the statistic's function: its settings, and its inputs on the study's rows."""
    call, declared = study.call, DECLARED[study.call.function]
    values = dict(zip(call.arguments, inputs, strict=True))
    bound = inspect.signature(declared).bind_partial()
    bound.arguments.update(call.settings)
    for name in declared.takes:
        if arrays := tuple(values[each][study.rows] for each in call.given(name)):
            bound.arguments[name] = arrays if is_variadic(declared.parameters[name]) else arrays[0]
    bound.apply_defaults()
    return bound


def _in_fixed_order(rows: np.ndarray, layer: Layer, inputs: Sequence[np.ndarray]) -> np.ndarray:
    """By place and then, for rows that share a place or have none, by their values."""
    place = sort_key(centres_of(layer)[rows]) if layer.has_geometry else np.zeros(len(rows))
    if len(np.unique(place)) == len(rows):
        return rows[place.argsort()]
    values = [each[rows].astype(str) if each.dtype == object else each[rows] for each in inputs]
    return rows[np.lexsort([*values, place])]


def _class_counts(classes: np.ndarray) -> tuple[Any, dict[str, Any]]:
    """The one row of a map of classes: the class with most regions, and the number of regions in each."""
    counts = pd.Series(classes).value_counts().sort_index(key=lambda labels: labels.astype(str))
    return counts.idxmax() if len(counts) else None, {str(label): count for label, count in counts.items()}
