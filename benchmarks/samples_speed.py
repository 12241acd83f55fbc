"""Kriging against PyKrige at equal settings, and 10,000 samples to a million cells through the command line.

python benchmarks/samples_speed.py [peer] [ordinaryKriging] [ipsm] [optimalSimilarity] [auto]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS
from scipy.ndimage import gaussian_filter

from tensity.catalog.data.rasters import Raster, write_geotiff
from tensity.operations.prediction.samples import Samples
from tensity.operations.prediction.systems import krige
from tensity.operations.prediction.variogram import Variogram

SIDE, CELL, SAMPLES, COVARIATES = 1000, 10, 10_000, 6


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def against_pykrige(samples, places, nearest):
    """Prediction and variance under one given variogram. PyKrige gets its fastest back end, and no set-up time."""
    from pykrige.ok import OrdinaryKriging

    random = np.random.default_rng(0)
    xy, at, values = random.random((samples, 2)) * 1e4, random.random((places, 2)) * 1e4, random.normal(size=samples)
    model = OrdinaryKriging(*xy.T, values, "spherical", {"nugget": 0.1, "psill": 1.0, "range": 2000.0})
    settings = {"backend": "C", "n_closest_points": nearest} if nearest else {"backend": "vectorized"}
    ours, theirs = [], []
    for _ in range(3):
        known = Samples(xy, values=values)
        found, seconds = timed(lambda k=known: krige(k, Variogram("spherical", 0.1, 1, 2000), at, nearest=nearest))
        expected, peer_seconds = timed(lambda: model.execute("points", *at.T, **settings))
        ours.append(seconds)
        theirs.append(peer_seconds)
    print(
        f"{samples:,} samples, {places:,} places, from {nearest or 'all'}: {min(theirs) / min(ours):.1f}× PyKrige "
        f"({min(ours):.3f} s against {min(theirs):.3f} s), apart by {np.abs(found - np.array(expected)).max():.0e}"
    )


def save_survey(folder):
    random = np.random.default_rng(0)
    *bands, own = (each / each.std() for each in gaussian_filter(random.normal(size=(7, SIDE, SIDE)), (0, 12, 12)))
    field = 50 + 3 * np.sin(bands[0]) + bands[1] * bands[2] + sum(bands) + own
    named = {f"band{number}": band for number, band in enumerate(bands[:COVARIATES], 1)}
    write_geotiff(folder / "covariates.tif", named, (CELL, 0, 150_000, 0, -CELL, 450_000), CRS(28992))
    rows, columns = random.random((2, SAMPLES)) * SIDE
    x, y = Raster(folder / "covariates.tif").places(rows, columns).T
    zinc = field[rows.astype(int), columns.astype(int)] + random.normal(0, 0.5, SAMPLES)
    pd.DataFrame({"x": x, "y": y, "zinc": zinc}).to_csv(folder / "samples.csv", index=False)
    return field


def a_million_cells(folder, field, method):
    """A whole process: reading, tuning, cross-validation, prediction, its error, and writing."""
    question = "run zinc --from samples.csv --on covariates.tif --crs EPSG:28992 -o zinc.tif --overwrite --method"
    command = [Path(sys.executable).with_name("tensity"), *question.split(), method]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    (_, status, used), seconds = timed(lambda: os.wait4(process.pid, 0))
    assert status == 0
    rmse = np.sqrt(np.mean((Raster(folder / "zinc.tif").read("zinc") - field) ** 2))
    print(
        f"{method}: {seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of processor time, "
        f"{used.ru_maxrss / 2**20:.2f} GB; RMSE against the true field {rmse:.2f}"
    )


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["peer", "ordinaryKriging", "ipsm", "optimalSimilarity"]
    for case in [(155, 3103, None), (1000, 10_000, None), (3000, 30_000, 32)] * ("peer" in chosen):
        against_pykrige(*case)
    with tempfile.TemporaryDirectory() as scratch:
        methods = [each for each in chosen if each != "peer"]
        field = save_survey(Path(scratch)) if methods else None
        for method in methods:
            a_million_cells(Path(scratch), field, method)
