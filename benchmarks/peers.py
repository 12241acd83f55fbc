"""The benchmark jobs, and each of them as tobler and SedonaDB do it.

A job is two GeoDataFrames: sources with a count `pop`, and targets. A peer gives each target's part of the count.
The peers need Python 3.12 or later: `pip install tobler "apache-sedona[db]"`.
"""

import sys
import time
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

LARGE = Path(__file__).parents[2] / "shared" / "data" / "large"
# tobler's areas are float32, and `ask` counts a millionth of a region as only touching it.
AGREEMENT = {"rtol": 1e-5, "atol": 0.01}


def real(name):
    return gpd.read_parquet(LARGE / f"{name}.parquet").geometry


def grid(layer, size):
    """The square cells that meet the layer's bounding boxes."""
    west, south, east, north = layer.total_bounds
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(west, east, size), np.arange(south, north, size)))
    cells = shapely.box(x, y, x + size, y + size)
    return gpd.GeoSeries(cells[np.unique(layer.sindex.query(cells)[0])], crs=layer.crs)


def tiling(count, points_each, seed, side=500_000):
    """A square in `count` regions with wiggly borders: Voronoi cells under a warp that cannot fold."""
    rng = np.random.default_rng(seed)
    columns = int(count**0.5)
    width = side / columns
    sites = (np.mgrid[:columns, :columns].reshape(2, -1).T + rng.uniform(0.1, 0.9, (columns**2, 2))) * width
    frame = shapely.box(0, 0, side, side)
    cells = np.array([frame]) if count == 1 else shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites)))
    cells = shapely.clip_by_rect(cells, *frame.bounds)
    step = 4 * width / points_each
    lengths = [4 * step]
    while 3 * lengths[-1] < width / 8:
        lengths.append(3 * lengths[-1])

    def warp(xy):
        for length in lengths:
            xy[:, 0] += 0.5 * length * np.sin(xy[:, 1] / length)
            xy[:, 1] += 0.5 * length * np.sin(xy[:, 0] / length)
        return xy + np.array([400_000, 6_300_000])

    return gpd.GeoSeries(shapely.transform(shapely.segmentize(cells, step), warp), crs=2154)


def _lsoas_to_wards():
    return real("england_lsoa"), real("england_wards")


def _communes_to_grid():
    communes = real("france_communes")
    return communes, grid(communes, 5000)


def _communes_to_buffers():
    communes = real("france_communes")
    return communes, communes.sample(2000, random_state=0).centroid.buffer(15_000)


def _detailed_pair():
    return tiling(400, 4000, seed=1), tiling(144, 8000, seed=2)


def _one_to_many():
    country = tiling(1, 200_000, seed=3)
    return country, grid(country, 15_000)


JOBS = {
    "lsoas-wards": _lsoas_to_wards,
    "communes-grid": _communes_to_grid,
    "communes-buffers": _communes_to_buffers,
    "detailed-pair": _detailed_pair,
    "one-to-many": _one_to_many,
}


def job(name):
    sources, targets = (gpd.GeoDataFrame(geometry=layer.reset_index(drop=True)) for layer in JOBS[name]())
    return sources.assign(pop=np.random.default_rng(0).integers(100, 5000, len(sources))), targets


def with_tobler(sources, targets, **settings):
    from tobler.area_weighted import area_interpolate

    return area_interpolate(sources, targets, ["pop"], allocate_total=False, **settings)["pop"].to_numpy()


def with_sedonadb(sources, targets, small_batches=False, test_containment=False):
    import sedonadb

    db = sedonadb.connect()
    rows = min(len(sources), len(targets)) // 32 + 1 if small_batches else 8192
    db.sql(f"SET datafusion.execution.batch_size = {rows}").execute()  # a layer that fits one batch gets one thread
    for name, layer in {"s": sources, "t": targets.assign(id=np.arange(len(targets)))}.items():
        table = db.create_data_frame(layer).to_arrow_table()
        db.create_data_frame(table.from_batches(table.to_batches(rows))).to_memtable().to_view(name)
    share = "ST_Area(ST_Intersection(s.geometry, t.geometry)) / ST_Area(s.geometry)"
    if test_containment:
        share = f"CASE WHEN ST_Within(s.geometry, t.geometry) THEN 1 ELSE {share} END"
    sums = db.sql(f"""
        SELECT t.id, SUM(s.pop * {share}) AS pop FROM s JOIN t ON ST_Intersects(s.geometry, t.geometry) GROUP BY t.id
    """).to_pandas()
    return np.bincount(sums["id"], sums["pop"], len(targets))


# Which setting is best depends on the job, so a benchmark runs them all and keeps the fastest.
PEERS = {
    "tobler": {
        "index on sources": partial(with_tobler, spatial_index="source"),
        "index on targets": partial(with_tobler, spatial_index="target"),
        "all cores": partial(with_tobler, n_jobs=-1),
    },
    "SedonaDB": {
        "default": with_sedonadb,
        "small batches": partial(with_sedonadb, small_batches=True),
        "containment first": partial(with_sedonadb, small_batches=True, test_containment=True),
    },
}


def timed(way, layers=(), runs=3):
    """The best time and the answer. Each run gets copies, which have no spatial index yet."""
    seconds = []
    for _ in range(runs):
        copies = [layer.copy() for layer in layers]
        start = time.perf_counter()
        answer = way(*copies)
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def at_its_best(peer, layers, answer):
    """A peer's least time and the setting that gave it. At every setting it must agree with the answer."""
    seconds, few = {}, layers[0][:8]
    near = layers[1].iloc[np.unique(layers[1].sindex.query(few.geometry)[1])].reset_index(drop=True)
    for setting, way in PEERS[peer].items():
        try:
            way(few, near)  # imports, and starts any workers
            seconds[setting], theirs = timed(way, layers, runs=1)
        except ImportError:
            raise
        except Exception as error:  # SedonaDB's ST_Within rejects some valid polygons
            print(f"{peer} fails with {setting}: {str(error)[:80]}", file=sys.stderr)
            continue
        np.testing.assert_allclose(theirs, answer, **AGREEMENT)
    return min((time, setting) for setting, time in seconds.items())
