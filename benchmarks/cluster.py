"""The rates of a local Dask cluster, and what they imply for the US census blocks.

python benchmarks/cluster.py

The blocks are made up: 100 points each, in degrees, and a few so wide that the layer must be reprojected.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from distributed import Client, LocalCluster
from peers import tiling
from speed import head, row

from tensity.planner import ask

US_BLOCKS = 8_000_000
STATE = 40_000
STATES = (1, 4, 8)  # The first only warms up the workers.


def write(folder, states):
    """A file of blocks for each state, side by side, and a hundredth as many targets."""
    blocks, targets = tiling(STATE, 100, seed=1).to_crs(4326), tiling(STATE // 100, 400, seed=2).to_crs(4326)
    blocks = blocks.iloc[np.argsort(blocks.hilbert_distance())].reset_index(drop=True)
    blocks[len(blocks)] = shapely.box(2, 40, 3, 41)
    for name, layer in {"blocks": blocks.set_crs(4326), "targets": targets}.items():
        (parts := folder / f"{name}.parquet").mkdir(exist_ok=True)
        for state in range(len(list(parts.iterdir())), states):
            moved = layer.translate(xoff=8 * state).to_frame("geometry")
            moved.assign(**{"pop": 1} if name == "blocks" else {}).to_parquet(
                parts / f"{state}.parquet", row_group_size=10_000
            )


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure(client, folder):
    """Seconds on the clock, CPU seconds of all workers and of this process, and its peak memory."""

    def clocks():
        return np.array([time.perf_counter(), sum(client.run(time.process_time).values()), time.process_time()])

    start, layers = clocks(), (folder / "blocks.parquet", folder / "targets.parquet")
    ask("pop", *layers, declare={"pop": "extensive"}, method="area", scheduler=client)
    return np.r_[clocks() - start, peak_megabytes()]


def main():
    figures = {}
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        ProcessPoolExecutor(1) as apart,
        TemporaryDirectory() as folder,
        LocalCluster(threads_per_worker=1, security=True, **private) as cluster,
        Client(cluster) as client,
    ):
        for states in STATES:
            apart.submit(write, Path(folder), states).result()
            figures[states * STATE] = measure(client, Path(folder))
        workers = max(client.run(peak_megabytes).values())
    _, small, large = figures
    estimate = figures[large] + (figures[large] - figures[small]) * (US_BLOCKS - large) / (large - small)
    head("Blocks", "Time", "Workers' CPU", "Client's and scheduler's CPU", "Their peak memory")
    for name, (*seconds, memory) in {small: figures[small], large: figures[large], US_BLOCKS: estimate}.items():
        label = f"{name:,}" + ", extrapolated" * (name == US_BLOCKS)
        row(label, *(f"{each:,.1f} s" for each in seconds), f"{memory:,.0f} MB")
    print(f"\nThe largest worker peaked at {workers:,.0f} MB.")


if __name__ == "__main__":
    main()
