"""From clues and a model to labels: which kind, how sure, and whether that is sure enough to act on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd

from ..labels import Kind, Label
from .bases import AREA, Base, Bases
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
    """The kinds come first, since only an amount can be a base."""
    fixed = {name: label.kind for name, label in declared.items()}
    labels = {
        label.name: declared.get(label.name) or _by_type(label.name, clues.sample.column(label.name)) or label
        for label in _kinds(clues, model, fixed)
    }
    bases = Bases(clues, labels, area_is_km2)
    for name in clues.sample.names:
        if labels[name].kind is Kind.INTENSIVE and labels[name].per is None:
            labels[name] = _with_base(labels[name], bases.of(name))
        if name not in declared:
            labels[name] = replace(labels[name], unit=unit_of(labels[name], clues.readings[name]))
    return labels


def _kinds(clues: Clues, model: Model, fixed: Mapping[str, Kind]) -> Iterator[Label]:
    first = model.first_pass(clues, fixed)
    features, sizes = clues.together(first), clues.sizes(first)
    beliefs = model.second_pass(features)
    blind = clues.nameless()
    by_values = model.second_pass(blind.together(model.first_pass(blind, fixed)))
    for at, name in enumerate(clues.columns):
        kind, confidence = KINDS[beliefs[at].argmax()], min(float(beliefs[at].max()), SUREST)
        evidence = explain(clues, at, kind, features[at], sizes.get(at))
        if reason := Verdict(clues.sample.column(name), kind, confidence, features[at], by_values[at]).doubt():
            confidence = min(confidence, _DOUBTED)
            evidence.append(reason)
        yield Label(
            name,
            kind,
            margin_of=clues.margins.get(name) if kind is Kind.OTHER else None,
            confidence=round(float(np.interp(confidence, _CLAIMED, _OBSERVED)), 3),
            settled=confidence >= SETTLED,
            evidence=tuple(evidence),
        )


def _with_base(label: Label, base: Base) -> Label:
    evidence = label.evidence
    if base.evidence:
        evidence = (base.evidence, *evidence) if base.settled else (*evidence, base.evidence)
    scale = label.scale or base.scale
    return replace(
        label,
        per=base.per,
        scale=scale,
        per_settled=base.settled and label.settled,
        evidence=evidence,
        is_density=base.per == AREA and scale is not None,
    )


def _by_type(name: str, column: pd.Series) -> Label | None:
    if column.dtype.kind in "mM":
        return Label(name, Kind.OTHER, confidence=SUREST, evidence=("it holds dates or times",))
    if column.dtype.kind == "b":
        return Label(name, Kind.NOMINAL, confidence=SUREST, evidence=("it holds true and false",))
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Label(name, Kind.ORDINAL, confidence=SUREST, evidence=("it is stored as ordered categories",))
    return None
