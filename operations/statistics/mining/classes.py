"""Maps of classes: their labels, and their codes from 0."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ....catalog.refusal import Refusal, suggestion
from ...classes import in_order, text_of
from ..study import Study

MOST_CLASSES = 50
"""In a table, and wherever each class is modelled or set against every other."""
Label = float | str
"""A class as a question names it."""


def coded(classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's code, and the classes in order."""
    labels = in_order(classes)
    return pd.Index(labels).get_indexer(pd.Index(classes)), labels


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


def members_of(values: np.ndarray, codes: np.ndarray) -> list[np.ndarray]:
    """The rows of `values` for each code from 0."""
    return np.split(values[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum()[:-1])
