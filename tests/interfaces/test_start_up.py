"""A plain run on small layers loads no library that only other features need."""

import subprocess
import sys

import geopandas as gpd
import shapely

UNUSED = (
    *("scipy", "networkx", "numba", "sklearn", "matplotlib", "rasterio", "libpysal", "rdflib", "mcp", "starlette"),
    *("tensity.planner.pictures", "tensity.planner.pages", "tensity.planner.exports", "tensity.interfaces.servers"),
    *("tensity.planner.workflows", "tensity.planner.stepwise", "tensity.planner.checking", "tensity.planner.proofs"),
)
RUN = """
import sys
from tensity.interfaces.cli import main
main("run population --from tracts.parquet --on grid:2500m -o answer.parquet".split(), standalone_mode=False)
print(*sys.modules)
"""


def test_a_plain_run_imports_nothing_heavy(tmp_path):
    cells = [shapely.box(x, y, x + 1000, y + 1000) for x in range(0, 10_000, 1000) for y in range(0, 10_000, 1000)]
    tracts = gpd.GeoDataFrame({"population": range(100, 3800, 37)}, geometry=cells, crs=28992)
    tracts.to_parquet(tmp_path / "tracts.parquet")
    loaded = subprocess.check_output([sys.executable, "-c", RUN], cwd=tmp_path, text=True).split()
    assert (tmp_path / "answer.parquet").exists()
    assert not set(UNUSED) & set(loaded)
