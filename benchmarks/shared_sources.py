"""How often tests find a pattern in pure noise that was split or predicted onto a grid. It should be 5% at most.

Run: python benchmarks/shared_sources.py [RUNS]
"""

import sys

import geopandas as gpd
import numpy as np
import shapely

from tensity.planner import ask

WANTS = ["m = moran(a, permutations=199)", "h = hot_spots(a)", "l = local_moran(a)", "r = correlation(a, b)"]
DECLARE = dict.fromkeys("ab", "intensive per area")
PREDICTORS = ["nearestNeighbour", "movingAverage(nearest=20)", "idw", "kriging(nugget=0.1, sill=1, range=1500)"]


def noise(seed: int, *, as_regions: bool) -> gpd.GeoDataFrame:
    """100 random points in a square of 4 km, or their Thiessen polygons. `a` is skewed."""
    random, square = np.random.default_rng(seed), shapely.box(150_000, 450_000, 154_000, 454_000)
    shapes = shapely.points(random.uniform(0, 4000, (100, 2)) + square.bounds[:2])
    if as_regions:
        cells = shapely.voronoi_polygons(shapely.multipoints(shapes), extend_to=square)
        shapes = shapely.intersection(shapely.get_parts(cells), square)
    columns = {"a": random.lognormal(3, 0.5, 100), "b": random.normal(50, 5, 100)}
    return gpd.GeoDataFrame(columns, geometry=shapes, crs=28992)


def alarms(method: str, seed: int) -> list[bool]:
    found = ask(WANTS, noise(seed, as_regions=method not in PREDICTORS), "grid:250m", declare=DECLARE, method=method)
    marked = [found[name].str.contains("spot|High|Low").any() for name in "hl"]
    return [found["m_p"].min() <= 0.05, *marked, found["r_p"].min() <= 0.05]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    print("| Method | `moran` | `hot_spots` | `local_moran` | `correlation` |")
    for method in ["area", "smooth", *PREDICTORS]:
        rates = np.mean([alarms(method, seed) for seed in range(runs)], axis=0)
        print(f"| `{method}` |", " | ".join(f"{rate:.0%}" for rate in rates), "|", flush=True)
