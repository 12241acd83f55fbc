"""Tables and box plots of values by class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..study import Study
from .classes import MOST_CLASSES

SUMMARY = ("regions", "mean", "sd", "min", "median", "max")


def table_by_class(at: Study, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    cut = f" (the first {MOST_CLASSES} of {len(rows):,})" if len(rows) > MOST_CLASSES else ""
    at.table(title + cut, columns, rows[:MOST_CLASSES])


def summary(values: np.ndarray) -> tuple[float, ...]:
    """The figures that `SUMMARY` names."""
    return len(values), values.mean(), values.std(), values.min(), float(np.median(values)), values.max()


def box_plot(at: Study, title: str, x: str, y: str, samples: Mapping[str, np.ndarray]) -> None:
    """Box and whiskers: the least, the quartiles and the greatest of each sample."""
    boxes = [np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist() for values in samples.values()]
    at.figure(title, x, y, {"label": "", "x": list(samples), "y": boxes, "as": "boxes"})
