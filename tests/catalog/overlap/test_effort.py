import subprocess
import sys

import numba.core.caching

from tensity.catalog.overlap import Polygons, effort, shared_areas
from tensity.catalog.overlap.jit import compiled

JOB = """
import sys, numpy, shapely
from tensity.catalog.overlap import Polygons, effort, shared_areas
if "kernel" in sys.argv:
    effort.IF_RUNNING = effort.IF_CACHED = effort.IF_UNCOMPILED = 0
discs = Polygons(shapely.buffer(shapely.points(numpy.mgrid[:10, :10].reshape(2, -1).T), 0.6))
print(len(shared_areas(discs, discs)[0]), *sorted({"numba", "scipy.linalg"} & set(sys.modules)))
"""


def pairs_and_imports(*arguments):
    return subprocess.check_output([sys.executable, "-c", JOB, *arguments], text=True).split()


def test_a_small_job_does_not_import_numba():
    assert pairs_and_imports() == ["460"]


def test_the_cache_is_found_where_numba_put_it(kernel, draw):
    shared_areas(Polygons(draw.cells()), Polygons(draw.cells()))
    assert effort._is_cached()


def test_loading_the_cached_kernel_does_not_start_the_compiler(kernel, draw):
    shared_areas(Polygons(draw.cells()), Polygons(draw.cells()))
    assert pairs_and_imports("kernel") == ["460", "numba"]


def test_a_compile_is_only_worth_it_for_a_longer_job(monkeypatch):
    monkeypatch.delitem(sys.modules, "tensity.catalog.overlap.jit")
    monkeypatch.setattr(effort, "_is_cached", lambda: True)
    assert [effort.kernel_pays(seconds) for seconds in (0.1, 1, 10)] == [False, True, True]
    monkeypatch.setattr(effort, "_is_cached", lambda: False)
    assert [effort.kernel_pays(seconds) for seconds in (0.1, 1, 10)] == [False, False, True]


def test_compiling_needs_no_folder_to_write_in(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert compiled(lambda x: x + 1)(1) == 2
