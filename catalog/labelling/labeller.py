"""From clues and a model to labels: which kind, how sure, and whether that is sure enough to act on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd

from ..labels import Kind, Label
from .bases import Bases
from .clues import EXTENSIVE, INTENSIVE, KINDS, NAME, Clues
from .explanations import explain
from .model import Model, load_model, nameless
from .priors import speaks_clearly_for
from .sample import is_number
from .shape import Features, holds_numbers

SETTLED = 0.93
SUREST = 0.999  # only a declaration is certain
_CONTRADICTION = 30  # odds at which the values overrule a name, and the label is left open
_FEW_ROWS = 15
_NOTHING: Mapping = MappingProxyType({})


def label_columns(
    table: pd.DataFrame,
    area: np.ndarray | None,
    *,
    area_is_km2: bool = True,
    descriptions: Mapping[str, str] = _NOTHING,
    declared: Mapping[str, Label] = _NOTHING,
    model: Path | None = None,
) -> dict[str, Label]:
    """Label every column of a table without geometry, whose names are distinct strings and whose numbers are decoded.

    `declared` labels are returned as they are, and count as evidence for the others. One that declares a column
    intensive and names no base has its base looked for.
    """
    labels = label_clues(Clues(table, area, descriptions), load_model(model), declared, area_is_km2)
    return {name: labels[name] for name in table.columns}


def label_clues(clues: Clues, model: Model, declared: Mapping[str, Label], area_is_km2: bool) -> dict[str, Label]:
    first = model.first_pass(clues, {name: label.kind for name, label in declared.items()})
    features, sizes = clues.together(first), clues.sizes(first)
    beliefs = model.second_pass(features)
    by_values = model.second_pass([nameless(column) for column in features])

    labels = {}
    for at, name in enumerate(clues.columns):
        kind, confidence = KINDS[beliefs[at].argmax()], min(float(beliefs[at].max()), SUREST)
        evidence = explain(clues, at, kind, features[at], sizes.get(at))
        if doubt := _doubt(clues.sample.table[name], kind, features[at], by_values[at]):
            confidence = min(confidence, 0.8)
            evidence.append(doubt)
        inferred = Label(
            name,
            kind,
            unit=clues.readings[name].unit if at < clues.sample.area else None,
            margin_of=clues.margins.get(name) if kind is Kind.OTHER else None,
            confidence=round(confidence, 3),
            settled=confidence >= SETTLED,
            evidence=tuple(evidence),
        )
        labels[name] = declared.get(name) or _by_type(name, clues.sample.table[name]) or inferred

    bases = Bases(clues, labels, area_is_km2)
    for name in clues.sample.names:
        label = labels[name]
        if label.kind is Kind.INTENSIVE and label.per is None:
            base = bases.of(name)
            evidence = label.evidence
            if base.evidence:
                evidence = (base.evidence, *evidence) if base.settled else (*evidence, base.evidence)
            settled = base.settled and label.settled
            scale = label.scale or base.scale
            labels[name] = replace(label, per=base.per, scale=scale, per_settled=settled, evidence=evidence)
    return labels


def _by_type(name: str, column: pd.Series) -> Label | None:
    if column.dtype.kind in "mM":
        return Label(name, Kind.OTHER, confidence=SUREST, evidence=("it holds dates or times",))
    if column.dtype.kind == "b":
        return Label(name, Kind.NOMINAL, confidence=SUREST, evidence=("it holds true and false",))
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Label(name, Kind.ORDINAL, confidence=SUREST, evidence=("it is stored as ordered categories",))
    return None


def _doubt(column: pd.Series, kind: Kind, features: Features, by_values: np.ndarray) -> str | None:
    """A reason not to act on the model's answer, however sure it is."""
    if column.isna().all():
        return "it has no values"
    if not is_number(column):
        return "it holds numbers as text that cannot be read with certainty" if holds_numbers(column) else None
    if kind not in (Kind.EXTENSIVE, Kind.INTENSIVE):
        return None
    ours, rival = (EXTENSIVE, INTENSIVE) if kind is Kind.EXTENSIVE else (INTENSIVE, EXTENSIVE)
    if by_values[rival] > _CONTRADICTION * by_values[ours]:
        return f"its values alone look {KINDS[rival]}, against its name"
    if any(features.get(key, 0) > 0.4 for key in ("quotient", "numerator", "denominator", "sum_of_amounts")):
        return None
    if any(f"{NAME}{cue}" in features for cue in ("median", "extreme", "margin", "log", "rank", "inequality")):
        return "its name suggests a statistic that can be neither summed nor averaged"
    telling = (key for key, value in features.items() if value and key.startswith(NAME))
    if column.count() < _FEW_ROWS and not any(speaks_clearly_for(key, kind) for key in telling):
        return "there are too few rows to tell from its values"
    return None
