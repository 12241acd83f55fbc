"""The overlap kernel, with its validity checks, beside tobler and SedonaDB.

python benchmarks/kernel.py [JOB ...]    # ratios to each peer at its best setting; the answers must agree
python benchmarks/kernel.py three        # three layers at once, against the same by GEOS
python benchmarks/kernel.py scale        # a million sources to 100,000 targets, against a tenth of that
"""

import resource
import sys
import time
from unittest.mock import patch

import numpy as np
from peers import JOBS, PEERS, grid, job, tiling

from tensity.catalog.overlap import Polygons, effort, shared_areas, shared_by_three


def with_kernel(sources, targets):
    a, b = Polygons(sources.geometry.to_numpy()), Polygons(targets.geometry.to_numpy())
    i, j, area = shared_areas(a, b)
    return np.bincount(j, sources["pop"].to_numpy()[i] * area / a.areas[i], len(b))


def timed(way, layers, runs):
    """The best time and the answer. Each run gets copies, which have no spatial index yet."""
    seconds = []
    for _ in range(runs):
        copies = [layer.copy() for layer in layers]
        start = time.perf_counter()
        answer = way(*copies)
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def compare(name):
    layers = job(name)
    ours, answer = timed(with_kernel, layers, runs=3)
    print(f"{name}: {len(layers[0]):,} to {len(layers[1]):,} polygons in {ours:.2f} s")
    for peer, settings in PEERS.items():
        seconds = {}
        for setting, way in settings.items():
            try:
                way(layers[0][:1], layers[1][:50])  # imports, and starts any workers
                seconds[setting], theirs = timed(way, layers, runs=1)
            except Exception as error:  # SedonaDB's ST_Within rejects some valid polygons
                print(f"  {peer} fails with {setting}: {error}")
                continue
            np.testing.assert_allclose(theirs, answer, rtol=1e-5, atol=1e-5)  # tobler's areas are float32
        best = min(seconds, key=seconds.get)
        print(f"  {seconds[best] / ours:5.1f}× {peer} ({seconds[best]:.2f} s, {best})")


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


def scale():
    seconds = []
    for count in (100_000, 1_000_000):
        layers = tiling(count, 20, seed=1).to_frame("geometry").assign(pop=1), tiling(count // 10, 60, seed=2)
        seconds.append(timed(with_kernel, layers, runs=2)[0])
        points = sum(layer.count_coordinates().sum() for layer in layers)
        print(f"{len(layers[0]):,} to {len(layers[1]):,} polygons, {points:,} points, in {seconds[-1]:.2f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"{seconds[1] / seconds[0]:.1f}× the time; peak memory {peak:.1f} GB, making the layers included")


if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        compare(name) if name in JOBS else {"three": three, "scale": scale}[name]()
