"""Errors of rates that are combined on the target, taken as independent."""

from __future__ import annotations

import numpy as np

Estimate = tuple[np.ndarray, np.ndarray]
"""Values and their errors."""


def quotient(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom != 0)


def combined(sign: str, left: Estimate, right: Estimate) -> Estimate:
    (a, off_a), (b, off_b) = left, right
    if sign in "+-":
        return a + b if sign == "+" else a - b, np.hypot(off_a, off_b)
    if sign == "*":
        return a * b, np.hypot(b * off_a, a * off_b)
    ratio = quotient(a, b)
    return ratio, quotient(np.hypot(off_a, ratio * off_b), np.abs(b))
