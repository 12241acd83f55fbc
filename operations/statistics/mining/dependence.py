"""How many independent cases a map is worth. Near regions are alike, and the cells cut from one region are copies."""

from __future__ import annotations

import numpy as np

from ..places import Places, sort_key

_RING, _ANCHORS = 4, 5000


def design_effect(points: np.ndarray, terms: np.ndarray) -> float:
    """By how much dependence multiplies the variance of the mean of `terms`. Several columns are pooled.

    It is 1 + Σ ρ over a region's neighbours, near to far, where ρ is the terms' correlation with themselves at that
    remove. Neighbours go in rings that double in size, each represented by a few; the sum ends where ρ is only noise.
    """
    count = len(points)
    terms = (terms - terms.mean(axis=0)).reshape(count, -1)
    shuffled = np.lexsort([*terms.T, sort_key(points)])[np.random.default_rng(0).permutation(count)]
    points, terms = points[shuffled], terms[shuffled]
    everyone = Places(points)
    own, effect = terms[:_ANCHORS, None], 1.0
    for thinning, nearest in [(1, 1), *((2**level, 1 + _RING) for level in range(count.bit_length()))]:
        if (kept := count // thinning) < nearest + _RING:
            break
        thinned = everyone if thinning == 1 else Places(points[-kept:])
        ring = count - kept + thinned.nearest(points[:_ANCHORS], nearest + _RING, everyone.tolerance)[:, nearest:]
        alike = (own * terms[ring]).mean() / (np.sqrt((own**2).mean() * (terms[ring] ** 2).mean()) or 1)
        if alike < np.sqrt(2 / ring.size):
            break
        effect += _RING * thinning * float(alike)
    return effect
