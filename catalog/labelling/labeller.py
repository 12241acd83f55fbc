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
from .clues import KINDS, Clues
from .doubts import Verdict
from .explanations import explain
from .model import Model, load_model
from .scales import unit_of

SETTLED = 0.93
SUREST = 0.999  # only a declaration is certain
_DOUBTED = 0.8
# Just short of settling, the model is surer than it is right on layers left out of training.
_CLAIMED, _OBSERVED = (0, 0.5, 0.9, SETTLED, 1), (0, 0.48, 0.8, SETTLED, 1)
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
    if table.columns.empty:
        return {}
    labels = label_clues(Clues(table, area, descriptions), load_model(model), declared, area_is_km2)
    return {name: labels[name] for name in table.columns}


def label_clues(clues: Clues, model: Model, declared: Mapping[str, Label], area_is_km2: bool) -> dict[str, Label]:
    fixed = {name: label.kind for name, label in declared.items()}
    first = model.first_pass(clues, fixed)
    features, sizes = clues.together(first), clues.sizes(first)
    beliefs = model.second_pass(features)
    blind = clues.nameless()
    by_values = model.second_pass(blind.together(model.first_pass(blind, fixed)))

    labels = {}
    for at, name in enumerate(clues.columns):
        kind, confidence = KINDS[beliefs[at].argmax()], min(float(beliefs[at].max()), SUREST)
        evidence = explain(clues, at, kind, features[at], sizes.get(at))
        if reason := Verdict(clues.sample.table.loc[:, name], kind, confidence, features[at], by_values[at]).doubt():
            confidence = min(confidence, _DOUBTED)
            evidence.append(reason)
        inferred = Label(
            name,
            kind,
            margin_of=clues.margins.get(name) if kind is Kind.OTHER else None,
            confidence=round(float(np.interp(confidence, _CLAIMED, _OBSERVED)), 3),
            settled=confidence >= SETTLED,
            evidence=tuple(evidence),
        )
        labels[name] = declared.get(name) or _by_type(name, clues.sample.table.loc[:, name]) or inferred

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
            labels[name] = replace(
                label,
                per=base.per,
                scale=scale,
                per_settled=settled,
                evidence=evidence,
                is_density=base.per == "area" and scale is not None,
            )
        if name not in declared:
            labels[name] = replace(labels[name], unit=unit_of(labels[name], clues.readings[name]))
    return labels


def _by_type(name: str, column: pd.Series) -> Label | None:
    if column.dtype.kind in "mM":
        return Label(name, Kind.OTHER, confidence=SUREST, evidence=("it holds dates or times",))
    if column.dtype.kind == "b":
        return Label(name, Kind.NOMINAL, confidence=SUREST, evidence=("it holds true and false",))
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Label(name, Kind.ORDINAL, confidence=SUREST, evidence=("it is stored as ordered categories",))
    return None
