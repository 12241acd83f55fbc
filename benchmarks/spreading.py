"""What the default and the pinned methods cost on large layers, as ratios of CPU time to that of `method="area"`.

python benchmarks/spreading.py

The boundaries are real. The homes and people on them are made up.
"""

import time

import geopandas as gpd
import numpy as np
from peers import real, with_tobler

from tensity.planner import ask

POP = {"pop": "extensive"}


def jobs():
    """Each job's sources, target and method."""
    random, lsoas = np.random.default_rng(0), gpd.GeoDataFrame(geometry=real("england_lsoa"))
    homes = lsoas.assign(homes=random.integers(500, 900, len(lsoas)))
    people = lsoas.assign(pop=2 * homes["homes"] + random.integers(0, 300, len(lsoas)))
    wards = gpd.GeoDataFrame(geometry=real("england_wards"))
    wards["pop"] = ask("pop", people, wards, declare=POP, method="area")["pop"]
    shifted = gpd.GeoDataFrame(geometry=wards.translate(700, 500)[1:])
    south = wards.iloc[np.argsort(wards.centroid.y)[:1900]]
    return {
        "All LSOAs to wards, with nothing to follow": ([people], wards[["geometry"]], "auto"),
        "1,900 wards smoothed onto LSOAs": ([south], lsoas, "auto"),
        "All wards to shifted wards, following LSOAs": ([wards, homes], shifted, "auto"),
        "All wards to shifted wards, `kriging`": ([wards], shifted, "kriging"),
        "All wards to shifted wards, `pycnophylactic`": ([wards], shifted, "pycnophylactic"),
        "All wards to shifted wards, `blend`": ([wards], shifted, "blend"),
    }


def cpu_seconds(work, *arguments, runs=2, **options):
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        work(*arguments, **options)
        seconds.append(time.process_time() - start)
    return min(seconds)


def main():
    print("| Job | `area` | This method | tobler's area weights |\n|" + " --- |" * 4)
    by_tobler = {}
    for name, (sources, target, method) in jobs().items():
        area, ours = (cpu_seconds(ask, "pop", sources, target, declare=POP, method=way) for way in ("area", method))
        if (pair := (len(sources[0]), len(target))) not in by_tobler:
            by_tobler[pair] = cpu_seconds(with_tobler, sources[0], target, runs=1)
        print(f"| {name} | {area:.2f} s | {ours / area:.1f}× | {by_tobler[pair] / area:.0f}× |", flush=True)


if __name__ == "__main__":
    main()
