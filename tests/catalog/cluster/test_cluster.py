"""A real cluster of worker processes on loopback."""

import subprocess
import sys

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from distributed import Client, LocalCluster, WorkerPlugin

from tensity.catalog.cluster import parts
from tensity.catalog.files.parquet import ParquetFile
from tensity.planner import Refusal, ask, load, plan
from toys import CORNER, CRS, MOSAIC, POP, layer, mosaic

MEMORY_LIMIT = 600_000_000
WANTS = ["pop", "rate", "pop per km2"]
TARGETS = mosaic(12, seed=2, side=9)[["geometry"]]


@pytest.fixture(scope="module")
def client():
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=MEMORY_LIMIT, **private) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def partitioned(frame, folder, files=3):
    folder.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), files)):
        frame.iloc[rows].to_parquet(folder / f"part-{number}.parquet", row_group_size=25)
    return folder


@pytest.fixture(scope="module")
def tracts():
    """With a missing value, a row with no shape, and an invalid polygon."""
    frame = mosaic(200, seed=1)
    frame["county"] = np.where(frame.centroid.x < frame.centroid.x.median(), "west", "east")
    frame.loc[5, "pop"] = np.nan
    odd = layer([None, shapely.Polygon([(10, 0), (11, 1), (11, 0), (10, 1)])], pop=[7, 9], rate=[1, 2], county="east")
    return pd.concat([frame, odd], ignore_index=True)


@pytest.fixture(scope="module")
def folder(tracts, tmp_path_factory):
    return partitioned(tracts, tmp_path_factory.mktemp("cluster") / "tracts.parquet")


def assert_same(here, there):
    pd.testing.assert_frame_equal(*(pd.DataFrame(each.drop(columns="geometry")) for each in (here, there)), rtol=1e-9)
    assert here.geometry.geom_equals(there.geometry).all()
    mine, theirs = here.attrs["tensity"], there.attrs["tensity"]
    assert (mine["answers"], mine["notes"]) == (theirs["answers"], theirs["notes"])
    for line, other in zip(mine["account"], theirs["account"], strict=True):
        assert line | {"wants": 0} == pytest.approx(other | {"wants": 0})


def compare(scheduler, *question, **options):
    options = {"declare": MOSAIC, "method": "area"} | options
    assert_same(ask(*question, **options), ask(*question, scheduler=scheduler, **options))


@pytest.mark.parametrize(
    ("on", "options"),
    [
        (TARGETS, {}),
        (TARGETS.set_geometry(TARGETS.buffer(500)).to_crs(4326), {"missing": "skip"}),
        (TARGETS, {"same_extent": True}),
        ("grid:3km", {}),
        ("by:county", {}),
    ],
)
def test_the_result_equals_that_of_one_process(client, folder, on, options):
    compare(client, WANTS, folder, on, **options)


def test_so_it_does_by_keys_in_degrees_and_with_a_base_on_another_layer(client, tracts, tmp_path):
    degrees = partitioned(tracts[:200].to_crs(4326), tmp_path / "degrees.parquet")
    compare(client, WANTS, degrees, tracts[:200].dissolve("county", as_index=False)[["county", "geometry"]])
    zones = partitioned(mosaic(5, seed=3)[["rate", "geometry"]], tmp_path / "zones.parquet", files=1)
    blocks = partitioned(mosaic(60, seed=4)[["pop", "geometry"]], tmp_path / "blocks.parquet")
    compare(client, "rate", [zones, blocks], TARGETS, declare={"pop": "extensive", "rate": MOSAIC["rate"]})


def test_a_workflow_runs_by_address_and_no_shape_is_read_here(client, folder, tmp_path, monkeypatch):
    found = plan(WANTS, folder, TARGETS, declare=MOSAIC, method="area")
    expected, read = found.run(), ParquetFile._read
    found.save(tmp_path / "workflow.json")

    def attributes_only(file, columns, geometry):
        assert not (geometry and file.path == folder)
        return read(file, columns, geometry)

    monkeypatch.setattr(ParquetFile, "_read", attributes_only)
    monkeypatch.setattr(parts.Selection, "shapes", None)
    assert_same(expected, load(tmp_path / "workflow.json", scheduler=client.scheduler.address).run())


def test_input_checks_hold_across_parts(client, tracts, tmp_path):
    repeated = partitioned(pd.concat([tracts, tracts[:1]]), tmp_path / "repeated.parquet")
    for sources, options, code in [
        (repeated, {}, "overlapping-sources"),
        (repeated, {"overlap": "first"}, "needs-geometry"),
        (tracts, {}, "not-geoparquet"),
        (repeated, {"scheduler": "locla"}, "no-scheduler"),
    ]:
        with pytest.raises(Refusal) as raised:
            ask("pop", sources, TARGETS, declare=POP, method="area", **{"scheduler": client} | options)
        assert raised.value.code == code


def test_a_job_larger_than_a_workers_memory_completes(client, tmp_path):
    """Circles of 20,000 points in a row, each cut in half by the targets."""
    (folder := tmp_path / "circles.parquet").mkdir()
    circle, files, each = shapely.get_coordinates(shapely.Point(500, 500).buffer(400, quad_segs=5000)), 8, 240
    for number in range(files):
        corners = CORNER + 1000 * np.column_stack([np.arange(each), np.full(each, number)])
        part = gpd.GeoDataFrame({"pop": [2] * each}, geometry=shapely.polygons(circle + corners[:, None]), crs=CRS)
        part.to_parquet(folder / f"{number}.parquet", compression=None, row_group_size=20, use_dictionary=False)
    assert sum(file.stat().st_size for file in folder.iterdir()) > MEMORY_LIMIT
    halves = layer([shapely.box(0, row / 2, each, (row + 1) / 2) for row in range(2 * files)])
    workers = set(client.nthreads())
    result = ask("pop", folder, halves, declare=POP, method="area", scheduler=client)
    np.testing.assert_allclose(result["pop"], each)
    assert set(client.nthreads()) == workers  # none was restarted for want of memory


def test_a_worker_may_be_killed_midway(client, folder, tmp_path):
    token = tmp_path / "one-kill"
    token.touch()

    class Kill(WorkerPlugin):
        """The first worker to start on the overlay dies at once."""

        def transition(self, key, start, finish, **_):
            import contextlib
            import os

            if finish == "executing" and "on_polygons" in key:
                with contextlib.suppress(FileNotFoundError):
                    token.unlink()
                    os._exit(9)

    workers = set(client.nthreads())
    client.register_plugin(Kill(), name="kill")
    compare(client, WANTS, folder, TARGETS)
    client.unregister_worker_plugin("kill")
    assert not token.exists()
    assert len(workers - set(client.nthreads())) == 1


def test_the_command_starts_a_local_cluster(folder, tmp_path):
    line = f"run pop --declare pop=extensive --on whole --missing skip --scheduler local -o {tmp_path / 'all.parquet'}"
    command = [sys.executable, "-m", "tensity.interfaces", *line.split(), "--from", folder]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert gpd.read_parquet(tmp_path / "all.parquet")["pop"].item() == gpd.read_parquet(folder)["pop"].sum()
