"""Map mining: how often the tests raise a false alarm, and how time grows from 100,000 cells to a million.

python benchmarks/mining.py [alarms | growth]
"""

import sys
import time

import geopandas as gpd
import numpy as np
import shapely
from scipy import ndimage

from tensity.planner import ask

RATES = dict.fromkeys("ab", "intensive per area")
TIMED = [
    "regression(a, b, within=unusual(b))",
    "classify(a, b, like=unusual(a + b))",
    "correlation(a, b)",
    "alignment(unusual(a), unusual(b))",
    "composite(a, clumps(unusual(b)))",
    "local_correlation(a, b)",
    "configuration(a, b)",
    "proximity(a, edge)",
    "cluster(a, b, k=7)",
]


def unrelated_maps(side, smoothing, random):
    """Two independent fields of smoothed noise, on cells of 100 m."""
    y, x = np.indices((side, side)).reshape(2, -1) * 100.0 + [[3.2e6], [4.3e6]]
    noise = ndimage.gaussian_filter(random.normal(size=(2, side + 30, side + 30)), (0, smoothing, smoothing))
    a, b = noise[:, 15:-15, 15:-15].reshape(2, -1)
    return gpd.GeoDataFrame({"a": a, "b": b}, geometry=shapely.box(x, y, x + 100, y + 100), crs=3035)


def alarms():
    random, wants = np.random.default_rng(0), ["t = t_test(a, b)", "r = correlation(a, b)"]
    columns = ["t_p", "t_p_independent", "r_p", "r_p_independent"]
    print("side, smoothing, then the share of p under 0.05:", *columns)
    for side, smoothing in [(40, 0), (40, 1), (40, 3), (12, 1)]:
        runs = [ask(wants, unrelated_maps(side, smoothing, random), declare=RATES)[columns][:1] for _ in range(300)]
        print(side, smoothing, *(f"{share:.0%}" for share in (np.vstack(runs) < 0.05).mean(axis=0)))


def growth():
    maps = [unrelated_maps(side, 8, np.random.default_rng(0)) for side in (30, 316, 1000)]
    for want in TIMED:
        marks = [(ask(want, cells, declare=RATES), time.process_time())[1] for cells in maps]
        small, large = np.diff(marks)
        print(f"{want}: {large:.1f} s of processor time, {large / small:.0f} times that for a tenth of the cells")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["alarms", "growth"]:
        {"alarms": alarms, "growth": growth}[part]()
