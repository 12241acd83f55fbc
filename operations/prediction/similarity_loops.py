"""The compiled loop of iPSM. It works on unlikeness, the negative logarithm of similarity, which cannot underflow."""

import numpy as np
from numba.extending import register_jitable

from ...catalog.overlap.jit import compiled

OTHER_CLASS = 40.0
"""The unlikeness of two classes. As a similarity it is 0 to the last digit."""

LEAF = 64
PADDING = 1e200
TIED = 1 + 1e-12
"""Samples as far above a place as others are below it are tied, though rounding parts them."""

_summing = register_jitable(_nrt=False, error_model="numpy", fastmath=True)
"""As `inner`, and free to add in any order, so that the loop is vectorised."""


@_summing
def _count(unlike: np.ndarray, cut: float) -> int:
    count = 0
    for j in range(len(unlike)):
        count += unlike[j] <= cut
    return count


@_summing
def _least(unlike: np.ndarray) -> float:
    """Floats that are not negative have the order of their bits, and integers are compared in bulk."""
    bits = unlike.view(np.int64)
    least = bits[0]
    for j in range(len(bits)):
        least = min(least, bits[j])
    return np.int64(least).view(np.float64)


@_summing
def _cut_for(unlike: np.ndarray, keep: int, least: float, guess: float) -> float:
    """A value with the `keep` least at or below it, and their ties. The last place's is a good guess."""
    low, high, cut = least, -1.0, max(guess, least + 1e-6)
    if _count(unlike, least) >= keep:
        return least
    for _ in range(200):
        count = _count(unlike, cut)
        if count == keep:
            return cut
        low, high = (cut, high) if count < keep else (low, cut)
        if high > 0 and high - low <= 1e-13 * high:
            break
        step = cut * (keep + 0.01) / (count + 0.01)
        cut = min(max(step, cut * 1.01), cut * 1e3) if high < 0 else step if step > low == least else (low + high) / 2
    return high


@_summing
def _mean(unlike: np.ndarray, values: np.ndarray, least: float, cut: float) -> float:
    """The exponential is a series, squared six times: unlike the library's, that is vectorised."""
    total = weights = 0.0
    for j in range(len(unlike)):
        x = min(unlike[j] - least, OTHER_CLASS) * (-1 / 64)
        e = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))))))
        for _ in range(6):
            e *= e
        weight = e if unlike[j] <= cut else 0.0
        total += weight * values[j]
        weights += weight
    return total / weights


@_summing
def _gather(
    leaves: np.ndarray,
    values: np.ndarray,
    own: np.ndarray,
    steepness: np.ndarray,
    most: np.ndarray,
    bounds: np.ndarray,
    limit: float,
    unlike: np.ndarray,
    held: np.ndarray,
) -> tuple[int, int]:
    """Fill `unlike` and `held` from the leaves that reach the limit. Gives their length, and the count within it."""
    length = within = 0
    for leaf in range(len(leaves)):
        if bounds[leaf] <= limit:
            part = unlike[length : length + LEAF]
            for j in range(len(part)):
                part[j] = leaves[leaf, -1, j]
            for covariate in range(len(own)):
                known, x, steep, top = leaves[leaf, covariate], own[covariate], steepness[covariate], most[covariate]
                for j in range(len(part)):
                    part[j] = max(part[j], min((known[j] - x) * (known[j] - x) * steep, top))
            count = _count(part, limit)
            if count:
                kept = held[length : length + LEAF]
                for j in range(len(part)):
                    kept[j] = values[leaf, j]
                length, within = length + LEAF, within + count
    return length, within


@_summing
def _bound(boxes: np.ndarray, own: np.ndarray, steepness: np.ndarray, most: np.ndarray, bounds: np.ndarray) -> None:
    """The least unlikeness that each leaf's box allows."""
    for leaf in range(len(bounds)):
        bounds[leaf] = 0
    for covariate in range(len(own)):
        low, high, x = boxes[0, covariate], boxes[1, covariate], own[covariate]
        for leaf in range(len(bounds)):
            gap = max(low[leaf] - x, x - high[leaf], 0.0)
            bounds[leaf] = max(bounds[leaf], min(gap**2 * steepness[covariate], most[covariate]))


@compiled
def similar_means(
    leaves: np.ndarray,
    values: np.ndarray,
    boxes: np.ndarray,
    at: np.ndarray,
    steepness: np.ndarray,
    most: np.ndarray,
    cut: float,
    keep: int,
) -> np.ndarray:
    """Two rows: the weighted means and the least unlikeness.

    The samples that count are the `keep` most alike or, if that is 0, those up to `cut`; and always the best.
    A leaf holds like samples, with a row for each covariate and a last one that is `PADDING` where it has no sample.
    """
    found, bounds = np.empty((2, len(at))), np.empty(len(leaves))
    unlike, held = np.empty(values.size), np.empty(values.size)
    for place in range(len(at)):
        own, steep = at[place], steepness[place]
        _bound(boxes, own, steep, most, bounds)
        limit = max(cut * (1.2 if keep else 1), _least(bounds)) * TIED
        length = 0
        for _ in range(400):
            length, within = _gather(leaves, values, own, steep, most, bounds, limit * TIED, unlike, held)
            if within >= max(keep, 1):
                break
            limit = 2 * limit + 1e-3
        least = _least(unlike[:length])
        if keep:
            cut = min(_cut_for(unlike[:length], keep, least, cut), limit)
        found[0, place] = _mean(unlike[:length], held[:length], least, max(cut, least) * TIED)
        found[1, place] = least
    return found
