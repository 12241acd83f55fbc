"""Workers that hang, fail or die, with a plug-in that makes them."""

import json
import sys
from contextlib import closing
from threading import Event

import pytest

from messaging import ANSWER, QUESTION, add_plugin, code, populations
from tensity.interfaces.servers.limits import Limits
from tensity.interfaces.servers.pool import Pool

TROUBLE = """
import os, time
import pyogrio
from tensity.catalog.files import whole_file
from tensity.catalog.refusal import Refusal
from tensity.operations.framework.functions import function

@function("trouble")
def trouble(column, how):
    if how == "hang":
        with whole_file("half.csv", False) as temporary:
            temporary.write_text("half")
            time.sleep(60)
    if how == "die":
        os._exit(1)
    if how == "drivers":
        import rasterio
        with rasterio.Env() as environment:
            raise Refusal("drivers", "", [*pyogrio.list_drivers(), *environment.drivers()])
    raise KeyError("a private detail")
"""


@pytest.fixture(scope="module")
def pool(root, tmp_path_factory):
    add_plugin(site := tmp_path_factory.mktemp("site"), "trouble", TROUBLE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, str(site)])
        with closing(Pool(Limits(root, seconds=2, workers=1))) as pool:
            yield pool


def run(pool, stop=None, begin=lambda: None, **changes):
    return json.loads(pool.ask({"command": "run", **QUESTION} | changes, stop, begin).content)


def trouble(how):
    return {"wants": [f"trouble(population, {how})"]}


def test_no_url_is_opened(pool, listener):
    for address in (f"{listener.url}/wards.geojson", f"/vsicurl/{listener.url}/wards.geojson"):
        assert code(run(pool, on=address)) == code(run(pool, sources=[address])) == "not-local"
    assert listener.visits == []


def test_gdal_has_no_driver_that_points_at_other_files(pool):
    drivers = set(run(pool, **trouble("drivers"))["refusal"]["fixes"])
    assert {"GPKG", "GTiff"} <= drivers
    assert not drivers & {"VRT", "OGR_VRT", "GDALG", "GTI", "WMS", "WFS", "HTTP"}


def test_a_file_that_points_at_another_is_not_followed(pool, root, listener):
    for source in (root.parent / "outside/tracts.geojson", f"/vsicurl/{listener.url}/tracts.geojson"):
        pointer = f"<OGRVRTLayer name='tracts'><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>"
        for name, start in {"a.vrt": "", "a.fgb": "fgb", "a.geojson": '{"features": []}'}.items():
            (root / name).write_text(f"{start}<OGRVRTDataSource>{pointer}</OGRVRTDataSource>")
            assert code(run(pool, sources=[name])) in ("unknown-format", "unreadable-file")
    assert listener.visits == []


def test_a_bug_is_reported_without_its_details(pool):
    reply = run(pool, **trouble("fail"))
    assert code(reply) == "internal-error"
    assert "private" not in str(reply)


def test_a_large_request_is_refused(pool):
    assert code(run(pool, wants=["population"] * 100_000)) == "too-large"


def test_the_pool_outlives_a_hang_a_cancel_and_a_death(pool, root):
    assert code(run(pool, **trouble("hang"))) == "timed-out"
    assert not [*root.glob("half*"), *root.glob(".tensity*")]
    stop = Event()
    assert code(run(pool, stop, stop.set, **trouble("hang"))) == "cancelled"
    assert code(run(pool, **trouble("die"))) == "worker-died"
    assert populations(run(pool)) == ANSWER


def test_a_request_waits_for_a_worker_only_so_long(pool):
    waited = []
    assert populations(run(pool, begin=lambda: waited.append(run(pool)))) == ANSWER
    assert code(waited[0]) == "busy"
