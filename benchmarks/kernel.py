"""The overlap kernel, with its validity checks, beside tobler and SedonaDB.

python benchmarks/kernel.py [JOB ...]    # ratios to each peer at its best setting; the answers must agree
python benchmarks/kernel.py three        # three layers at once, against the same by GEOS
"""

import sys
from unittest.mock import patch

import numpy as np
from peers import JOBS, PEERS, at_its_best, grid, job, timed

from tensity.catalog.overlap import Polygons, effort, shared_areas, shared_by_three


def with_kernel(sources, targets):
    a, b = Polygons(sources.geometry.to_numpy()), Polygons(targets.geometry.to_numpy())
    i, j, area = shared_areas(a, b)
    return np.bincount(j, sources["pop"].to_numpy()[i] * area / a.areas[i], len(b))


def compare(name):
    layers = job(name)
    ours, answer = timed(with_kernel, layers, runs=3)
    print(f"{name}: {len(layers[0]):,} to {len(layers[1]):,} polygons in {ours:.2f} s")
    for peer in PEERS:
        seconds, setting = at_its_best(peer, layers, answer)
        print(f"  {seconds / ours:5.1f}× {peer} ({seconds:.2f} s, {setting})")


def three():
    lsoas, wards = job("lsoas-wards")
    a, b, c = (Polygons(layer.geometry.to_numpy()) for layer in (lsoas, wards, grid(lsoas, 5000)))
    ab, ac = shared_areas(a, b), shared_areas(a, c)
    ours, table = timed(lambda: shared_by_three(a, b, c, ab, ac), [], runs=3)
    with patch.object(effort, "IF_RUNNING", np.inf):
        theirs, expected = timed(lambda: shared_by_three(a, b, c, ab, ac), [], runs=1)
    np.testing.assert_array_equal(table[:3], expected[:3])
    error = np.max(abs(table[3] - expected[3]) / a.areas[table[0]])
    print(f"{len(table[0]):,} areas in {ours:.2f} s, {theirs / ours:.0f}× GEOS, within {error:.0e} of an LSOA's area")


if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        compare(name) if name in JOBS else {"three": three}[name]()
