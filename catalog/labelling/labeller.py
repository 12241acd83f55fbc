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
from .clues import EXTENSIVE, INTENSIVE, KINDS, Clues
from .explanations import explain
from .model import Model, load_model, nameless

SETTLED = 0.93
SUREST = 0.999  # only a declaration is certain
_CONTRADICTION = 30  # odds at which the values overrule a name, and the label is left open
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
        if doubt := _doubt(clues.sample.table[name], kind, by_values[at]):
            confidence = min(confidence, 0.7)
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


def _doubt(column: pd.Series, kind: Kind, by_values: np.ndarray) -> str | None:
    if column.isna().all():
        return "it has no values"
    ours, rival = (EXTENSIVE, INTENSIVE) if kind is Kind.EXTENSIVE else (INTENSIVE, EXTENSIVE)
    if kind is KINDS[ours] and by_values[rival] > _CONTRADICTION * by_values[ours]:
        return f"its values alone look {KINDS[rival]}, against its name"
    return None
