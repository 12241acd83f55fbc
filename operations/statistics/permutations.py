"""Seeded permutation tests. All p-values are two-sided. esda's would compile for 20 s in each process."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

_BATCH = 2_000_000
"""How many numbers are drawn at a time."""
_TIE = 1e-9


def _batches(permutations: int, each: int) -> Iterator[int]:
    size = max(_BATCH // each, 1)
    return (min(size, permutations - done) for done in range(0, permutations, size))


def _two_sided(at_least: np.ndarray, at_most: np.ndarray, permutations: int) -> np.ndarray:
    return np.minimum(2 * (np.minimum(at_least, at_most) + 1) / (permutations + 1), 1)


def p_value(observed: float, drawn: np.ndarray) -> float:
    return float(_two_sided((drawn >= observed - _TIE).sum(), (drawn <= observed + _TIE).sum(), len(drawn)))


def arranged(
    z: np.ndarray, measure: Callable[[np.ndarray], np.ndarray], size: int, permutations: int, seed: int
) -> np.ndarray:
    """A measure of the values in random arrangements. It takes one a column, and needs `size` numbers for each."""
    random = np.random.default_rng(seed)
    return np.concatenate(
        [measure(random.permuted(np.tile(z, (count, 1)), axis=1).T) for count in _batches(permutations, size)]
    )


def local_p_values(
    z: np.ndarray, sums: np.ndarray, sizes: np.ndarray, permutations: int, seed: int, *, of_others: bool
) -> np.ndarray:
    """For each region, how unusual its sum of `size` z-scores is among random sets of that size.

    Regions with equally many neighbours share their draws, so the time is that of the draws plus that of the regions,
    not their product. With `of_others`, a draw that holds the region itself takes one more value in its place.
    """
    random, length = np.random.default_rng(seed), min(sizes.max() + 1, len(z))
    at_least, at_most = np.zeros(len(sums)), np.zeros(len(sums))
    groups = {size: np.flatnonzero(sizes == size) for size in np.unique(sizes[sizes > 0])}
    for count in _batches(permutations, length):
        drawn = np.array([random.choice(len(z), length, replace=False) for _ in range(count)])
        running = z[drawn].cumsum(axis=1)
        for size, rows in groups.items():
            ordered = np.sort(running[:, size - 1])
            at_least[rows] += count - np.searchsorted(ordered, sums[rows] - _TIE)
            at_most[rows] += np.searchsorted(ordered, sums[rows] + _TIE, side="right")
        if of_others:
            draw, place = np.nonzero(np.arange(length) < sizes[drawn])
            own = drawn[draw, place]
            for sign, total in ((-1, running[draw, sizes[own] - 1]), (1, running[draw, sizes[own]] - z[own])):
                at_least += sign * np.bincount(own, total >= sums[own] - _TIE, len(z))
                at_most += sign * np.bincount(own, total <= sums[own] + _TIE, len(z))
    return np.where(sizes > 0, _two_sided(at_least, at_most, permutations), np.nan)
