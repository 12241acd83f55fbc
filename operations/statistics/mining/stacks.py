"""What the mining statistics share: maps as one stack, classes as codes, and summaries by class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....catalog.refusal import Refusal
from ..study import Study

MOST_LISTED = 50
"""Classes that a table lists. The result's columns always hold them all."""


def stack_of(at: Study, variables: Sequence[np.ndarray], parameter: str = "variables") -> np.ndarray:
    """The maps as columns. Each has to vary."""
    if not variables:
        raise Refusal("bad-question", f"{at.call.function} needs at least one map to go by.")
    for values, name in zip(variables, at.names(parameter), strict=True):
        at.require_spread(values, name)
    return np.column_stack(variables).astype(float)


def text_of(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def coded(classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, and the classes in order: numbers first, then words."""
    codes, labels = pd.factorize(classes)
    order = sorted(range(len(labels)), key=lambda at: (isinstance(labels[at], str), labels[at]))
    return np.argsort(order)[codes], np.asarray(labels, object)[order]


def table_by_class(at: Study, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    cut = f" (the first {MOST_LISTED} of {len(rows):,})" if len(rows) > MOST_LISTED else ""
    at.table(title + cut, columns, rows[:MOST_LISTED])


SUMMARY = ("regions", "mean", "sd", "min", "median", "max")


def summaries(values: np.ndarray, codes: np.ndarray) -> list[tuple[Any, ...]]:
    """The `SUMMARY` for each code that occurs."""
    found = pd.Series(values).groupby(codes).agg(["size", "mean", "std", "min", "median", "max"])
    return list(pd.DataFrame(found).itertuples(index=False, name=None))


def box_plot(at: Study, title: str, x: str, y: str, samples: dict[str, np.ndarray]) -> None:
    """Box and whiskers: the least, the quartiles and the greatest of each sample."""
    boxes = [np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist() for values in samples.values()]
    at.figure(title, x, y, {"label": "", "x": list(samples), "y": boxes, "as": "boxes"})
