"""Data space: each region is a point whose coordinates are its values. Rows are regions, and none is missing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....catalog.refusal import Refusal
from ..study import Study


def stack_of(at: Study, variables: Sequence[np.ndarray]) -> np.ndarray:
    """The arguments `variables` as columns. Each has to vary."""
    if not variables:
        raise Refusal("bad-question", f"{at.call.function} needs at least one map to go by.")
    for values, name in zip(variables, at.names("variables"), strict=True):
        at.require_spread(values, name)
    return np.column_stack(variables).astype(float)


def standardised(stack: np.ndarray) -> np.ndarray:
    """Each column in standard deviations from its mean, so that no unit outweighs another."""
    return (stack - stack.mean(axis=0)) / stack.std(axis=0)


def has_full_rank(points: np.ndarray) -> bool:
    """Whether standardised points vary in every direction, so that a model of them is determined."""
    enough = len(points) > points.shape[1]
    return enough and bool(np.linalg.eigvalsh(np.atleast_2d(np.cov(points, rowvar=False)))[0] > 1e-8)
