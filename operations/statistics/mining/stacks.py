"""What the mining statistics share: maps as one stack, classes as codes, and summaries by class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal, suggestion
from ..study import Study

MOST_CLASSES = 50
"""In a table, and wherever each class is modelled or set against every other."""
SUMMARY = ("regions", "mean", "sd", "min", "median", "max")
NUMBERS = (Kind.INTENSIVE, Kind.ORDER_STATISTIC, Kind.EXTENSIVE)
Label = float | str
"""A class as a question names it."""


def stack_of(at: Study, variables: Sequence[np.ndarray]) -> np.ndarray:
    """The arguments `variables` as columns. Each has to vary."""
    if not variables:
        raise Refusal("bad-question", f"{at.call.function} needs at least one map to go by.")
    for values, name in zip(variables, at.names("variables"), strict=True):
        at.require_spread(values, name)
    return np.column_stack(variables).astype(float)


def text_of(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def coded(classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, and the classes in order: numbers first, then words."""
    codes, labels = pd.factorize(classes)
    order = sorted(range(len(labels)), key=lambda at: (isinstance(labels[at], str), labels[at]))
    return np.argsort(order)[codes], np.asarray(labels, object)[order]


def is_class(classes: np.ndarray, label: Label) -> np.ndarray:
    """The rows of a class, whether it is held as a number or as its text."""
    codes, labels = pd.factorize(classes)
    return np.array([text_of(each) == text_of(label) for each in labels])[codes]


def unknown_class(name: str, label: Label, classes: np.ndarray, *others: str) -> Refusal:
    known = [*others, *map(text_of, coded(classes)[1])]
    return Refusal("unknown-class", f"{name} has no class {text_of(label)}.", [suggestion(text_of(label), known)])


def require_few(at: Study, count: int, name: str, most: int = MOST_CLASSES) -> None:
    if count > most:
        cause = f"{name} has {count:,} classes, and {at.call.function} takes up to {most:,}."
        raise Refusal("too-large", cause, ["Merge some classes."])


def table_by_class(at: Study, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    cut = f" (the first {MOST_CLASSES} of {len(rows):,})" if len(rows) > MOST_CLASSES else ""
    at.table(title + cut, columns, rows[:MOST_CLASSES])


def members_of(values: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    """The rows of `values` for each code from 0."""
    return np.split(values[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum()[:-1])


def summary(values: np.ndarray) -> tuple[float, ...]:
    """The figures that `SUMMARY` names."""
    return len(values), values.mean(), values.std(), values.min(), float(np.median(values)), values.max()


def box_plot(at: Study, title: str, x: str, y: str, samples: Mapping[str, np.ndarray]) -> None:
    """Box and whiskers: the least, the quartiles and the greatest of each sample."""
    boxes = [np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist() for values in samples.values()]
    at.figure(title, x, y, {"label": "", "x": list(samples), "y": boxes, "as": "boxes"})
