"""The speed targets. Each command prints a Markdown table, with input checks included and nothing cached.

python benchmarks/speed.py ask [JOB ...]        # `ask` beside tobler and SedonaDB
python benchmarks/speed.py commands [JOB ...]   # file to file, beside a tobler script
python benchmarks/speed.py columns              # 100 columns beside 1
python benchmarks/speed.py keys                 # nested regions, beside `dissolve`
python benchmarks/speed.py small                # 100 regions as a command, with nothing compiled
python benchmarks/speed.py help                 # `tensity --help`
python benchmarks/speed.py search               # planning alone
python benchmarks/speed.py scale                # a million sources, beside a tenth of that
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import geopandas as gpd
import numpy as np
import pandas as pd
from peers import AGREEMENT, LARGE, PEERS, at_its_best, job, tiling, timed

from tensity.catalog.geometry import atlas
from tensity.catalog.quantities import AREA, Ratio
from tensity.catalog.types import Type
from tensity.operations import REGISTRY
from tensity.planner import ask, plan
from tensity.planner.plans import best_plan
from tensity.planner.search.graph import Search
from tensity.planner.search.states import PaperScope

JOBS = ("lsoas-wards", "communes-grid", "communes-buffers", "detailed-pair")
TENSITY = [str(Path(sys.executable).with_name("tensity"))]
RUN = [*TENSITY, "run", "pop", "--declare", "pop=extensive", "--method", "area", "--overwrite"]
TOBLER = """
import json, sys
import geopandas
from tobler.area_weighted import area_interpolate
sources, targets = map(geopandas.read_parquet, sys.argv[1:3])
area_interpolate(sources, targets, ["pop"], allocate_total=False, **json.loads(sys.argv[4])).to_parquet(sys.argv[3])
"""
# A child's peak memory starts at its parent's, so each command is started by a small process of its own.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / 1e6 * (1 if sys.platform == "darwin" else 1024))
"""


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def head(*titles):
    row(*titles)
    row(*["---"] * len(titles))


def command(line, runs=1, **environment):
    """The least seconds, and the least peak memory in MB."""
    line = [sys.executable, "-c", WATCHER, *map(str, line)]
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # or every run would compile every module
    figures = [subprocess.check_output(line, env=os.environ | environment).split() for _ in range(runs)]
    return np.array(figures, float).min(axis=0)


def moved(sources, targets, columns=("pop",)):
    return ask(list(columns), sources, targets, method="area", declare=dict.fromkeys(columns, "extensive"))


def in_python(*names):
    head("Job", "Tensity", *PEERS)
    for name in names or JOBS:
        layers = job(name)
        ours, result = timed(moved, layers, runs=4)
        bests = [at_its_best(peer, layers, result["pop"].fillna(0)) for peer in PEERS]
        row(name, f"{ours:.2f} s", *(f"{time / ours:.1f}× ({time:.1f} s, {setting})" for time, setting in bests))


def beside_a_script(layers, settings, runs, **environment):
    """Our command's seconds and memory, and the least of each that a tobler script takes."""
    with TemporaryDirectory() as folder:
        sources, targets, ours, theirs = (Path(folder, f"{name}.parquet") for name in ("s", "t", "ours", "theirs"))
        layers[0].to_parquet(sources)
        layers[1].to_parquet(targets)
        mine = command([*RUN, "--from", sources, "--on", targets, "-o", ours], 3, **environment)
        command([sys.executable, "-c", "import tobler"])  # leaves its bytecode, as our first run left ours
        script = [sys.executable, "-c", TOBLER, sources, targets, theirs]
        peer = np.min([command([*script, json.dumps(setting)], runs) for setting in settings], axis=0)
        answers = (gpd.read_parquet(path)["pop"].fillna(0) for path in (ours, theirs))
        np.testing.assert_allclose(*answers, **AGREEMENT)
    return f"{mine[0]:.2f} s", f"{peer[0] / mine[0]:.1f}× ({peer[0]:.1f} s)", f"{mine[1]:.0f} MB", f"{peer[1]:.0f} MB"


def commands(*names):
    head("Job", "Tensity", "tobler script", "Peak memory", "tobler's")
    for name in names or JOBS:
        row(name, *beside_a_script(job(name), [{}, {"n_jobs": -1}], runs=1))


def small():
    sources = tiling(100, 200, seed=1).to_frame("geometry").assign(pop=100)
    head("Job", "Tensity", "tobler script", "Peak memory", "tobler's", "Compiled")
    with TemporaryDirectory() as cache:
        layers = sources, tiling(36, 300, seed=2).to_frame("geometry")
        figures = beside_a_script(layers, [{}], runs=3, NUMBA_CACHE_DIR=cache)
        row("100 regions to 36", *figures, f"{len(list(Path(cache).rglob('*.nbc')))} functions")


def columns():
    head("Job", "1 column", "100 columns", "Ratio")
    sources, targets = job("lsoas-wards")
    names = [f"c{number}" for number in range(100)]
    counts = np.random.default_rng(0).integers(100, 5000, (len(sources), 100))
    wide = sources.join(pd.DataFrame(counts, columns=names))
    turns = [[timed(lambda: moved(wide, targets, names[:n]), runs=1)[0] for n in (1, 100)] for _ in range(6)]  # noqa: B023
    one, hundred = np.min(turns, axis=0)
    row("lsoas-wards", f"{one:.2f} s", f"{hundred:.2f} s", f"{hundred / one:.2f}×")


def keys():
    communes = gpd.read_parquet(LARGE / "france_communes.parquet", columns=["code", "geometry"])
    communes = communes.assign(pop=1, dept_code=communes.pop("code").str[:2])
    head("Job", "Tensity", "`dissolve`")
    theirs, departments = timed(lambda frame: frame.dissolve("dept_code", "sum", as_index=False), [communes], runs=2)
    targets = {"a layer of departments": departments.drop(columns="pop"), "`by:dept_code`": "by:dept_code"}
    for name, on in targets.items():
        with patch.object(atlas, "overlay", side_effect=AssertionError("an overlay was made")):
            ours, result = timed(lambda frame, on=on: moved(frame, on), [communes])
        np.testing.assert_array_equal(result["pop"], departments["pop"])
        row(f"communes to {name}", f"{ours:.2f} s, no overlay", f"{theirs / ours:.1f}× ({theirs:.2f} s)")


def usage():
    head("Command", "Time")
    row("`tensity --help`", f"{command([*TENSITY, '--help'], 10)[0]:.3f} s")
    row("`python -c pass`", f"{command([sys.executable, '-c', 'pass'], 10)[0]:.3f} s")


def search():
    """Every layer holds `pop`, so each is a rival source; the other 39 columns of each are its own."""
    layers = {
        f"layer{n}": tiling((6 + n % 10) ** 2, 8, seed=n).to_frame("geometry").pipe(_with_attributes, n)
        for n in range(50)
    }
    declare = {column: "extensive" for layer in layers.values() for column in layer.columns.drop("geometry")}
    wants = ["pop", "a7_3 per km2", "100 * a20_1 / a20_2", "(a3_1 + a4_1) / a5_1"]
    head("Search", "Time")
    for want in wants:
        situation = plan(want, layers, tiling(25, 8, seed=99), declare=declare, method="area").situation
        row(
            f"`{want}` among 50 layers and 2,000 attributes",
            f"{1000 * timed(lambda s=situation: best_plan(s))[0]:.1f} ms",
        )
    slowest = 0
    for start, end in ("fine", "coarse"), ("coarse", "fine"), ("fine", "fine"):
        for scope in (PaperScope(start, end, intensive=intensive) for intensive in (False, True)):
            for goal in Type(scope.amount, scope.target), Type(Ratio(scope.amount, AREA), scope.target):
                slowest = max(slowest, timed(lambda goal=goal, scope=scope: Search(goal, scope, REGISTRY))[0])
    row("the slowest move on the paper's diagram", f"{1000 * slowest:.1f} ms")


def _with_attributes(layer, number):
    own = {f"a{number}_{k}": np.arange(len(layer)) + k + 1 for k in range(39)}
    return layer.assign(pop=1e6 / len(layer), **own)


def write_tilings(folder, count):
    """Sources of about 20 points and a tenth as many targets of 60, in GeoParquet."""
    paths = Path(folder, "sources.parquet"), Path(folder, "targets.parquet")
    tiling(count, 20, seed=1).to_frame("geometry").assign(pop=1).to_parquet(paths[0], row_group_size=20_000)
    tiling(count // 10, 60, seed=2).to_frame("geometry").to_parquet(paths[1])
    return paths


def scale():
    head("Sources", "Targets", "`ask`", "Command", "Its peak memory")
    figures = []
    for count in (100_000, 1_000_000):
        with TemporaryDirectory() as folder:
            sources, targets = write_tilings(folder, count)
            whole, peak = command([*RUN, "--from", sources, "--on", targets, "-o", Path(folder, "answer.parquet")])
            layers = [gpd.read_parquet(path) for path in (sources, targets)]
        figures.append((timed(moved, layers, runs=3 if count < 10**6 else 2)[0], whole, peak))
        row(*(f"{len(layer):,}" for layer in layers), f"{figures[-1][0]:.2f} s", f"{whole:.1f} s", f"{peak:,.0f} MB")
    row("Ratio", "", *(f"{large / tenth:.1f}×" for tenth, large in zip(*figures, strict=True)))


if __name__ == "__main__":
    rows = {"ask": in_python, "help": usage} | {f.__name__: f for f in (commands, columns, keys, small, search, scale)}
    if len(sys.argv) < 2 or sys.argv[1] not in rows:
        sys.exit(__doc__)
    rows[sys.argv[1]](*sys.argv[2:])
