"""How many independent cases a map is worth. Near regions are alike, and the cells cut from one region are copies."""

from __future__ import annotations

import numpy as np

from ..study import library

_RING, _ANCHORS = 4, 5000


def design_effect(places: np.ndarray, first: np.ndarray, second: np.ndarray | None = None) -> float:
    """By how much dependence multiplies the variance of the mean of `first`, or of its correlation with `second`.

    It is 1 + Σ ρ₁ · ρ₂ over a region's neighbours, near to far, where ρ is a map's correlation with itself at that
    remove. Neighbours go in rings that double in size, each represented by a few; the sum ends where ρ is only noise.
    `second` may have several columns, whose ρ are averaged.
    """
    count = len(places)
    shuffled = np.lexsort(places.T)[np.random.default_rng(0).permutation(count)]
    places = places[shuffled]
    maps = [_standard(each.reshape(count, -1)[shuffled]) for each in (first, second) if each is not None]
    anchors, effect = np.arange(min(count, _ANCHORS)), 1.0
    for thinning, nearest in [(1, 1), *((2**level, 1 + _RING) for level in range(count.bit_length()))]:
        kept = count // thinning
        if kept < nearest + _RING:
            break
        tree = library("scipy.spatial").KDTree(places[-kept:], balanced_tree=False, compact_nodes=False)
        ring = count - kept + tree.query(places[anchors], nearest + _RING)[1][:, nearest:]
        alike = [(each[anchors, None] * each[ring]).mean() for each in maps]
        if min(alike) < np.sqrt(2 / ring.size):
            break
        effect += _RING * thinning * float(np.prod(np.minimum(alike, 1)))
    return effect


def _standard(columns: np.ndarray) -> np.ndarray:
    centred = columns - columns.mean(axis=0)
    return centred / (np.sqrt((centred**2).mean()) or 1)
