import subprocess
import sys

import numba.core.caching

from tensity.catalog.overlap import Polygons, effort, shared_areas
from tensity.catalog.overlap.jit import compiled

SMALL_JOB = """
import sys, numpy, shapely
from tensity.catalog.overlap import Polygons, shared_areas
discs = Polygons(shapely.buffer(shapely.points(numpy.mgrid[:10, :10].reshape(2, -1).T), 0.6))
print(len(shared_areas(discs, discs)[0]), "numba" in sys.modules)
"""


def test_a_small_job_does_not_import_numba():
    assert subprocess.check_output([sys.executable, "-c", SMALL_JOB], text=True).split() == ["460", "False"]


def test_the_cache_is_found_where_numba_put_it(kernel, draw):
    shared_areas(Polygons(draw.cells()), Polygons(draw.cells()))
    assert effort._is_cached()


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
