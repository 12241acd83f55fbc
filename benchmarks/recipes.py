"""Run recipes in the systems that they are written for, and compare the results with Tensity's.

    python benchmarks/recipes.py tobler sf grass qgis postgis

It needs tobler, Rscript with sf, grass, a system Python with PyQGIS, and psql and ogr2ogr with the PG* variables
pointing at a scratch PostGIS database. Name only the systems that you have.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tensity.planner import plan
from tensity.planner.systems import recipe

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from toys import MOSAIC, mosaic

WANTS = ["pop", "rate", "100 * (pop - poor) / pop", "pop per km2", "mean(pop)", "owned"]
QGIS = """
import sys; sys.path.append("/usr/share/qgis/python/plugins")
from qgis.core import *
app = QgsApplication([], False); app.initQgis()
from processing.core.Processing import Processing; Processing.initialize()
"""


def shell(*command, script=None):
    env = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(command, input=script, capture_output=True, text=True, env=env)
    if done.returncode:
        sys.exit(done.stderr[-2000:])


def tobler(tables, script):
    loads = [f"{name} = geopandas.read_file('{name}.gpkg')" for name in tables]
    shell(sys.executable, "-", script="\n".join(["import geopandas", *loads, script, "tgt.to_csv('out.csv')"]))


def sf(tables, script):
    loads = [f"{name} = sf::st_read('{name}.gpkg')" for name in tables]
    shell("Rscript", "-", script="\n".join([*loads, script, "write.csv(st_drop_geometry(tgt), 'out.csv')\n"]))


def grass(tables, script):
    loads = [f"gs.run_command('v.in.ogr', input='{name}.gpkg', output='{name}', snap=1e-6)" for name in tables]
    save = "gs.run_command('v.db.select', map='tgt', separator='comma', file='out.csv')"
    Path("recipe.py").write_text("\n".join(["import grass.script as gs", *loads, script, save]))
    shell("grass", "--tmp-location", "tgt.gpkg", "--exec", "/usr/bin/python3", "recipe.py")


def qgis(tables, script):
    loads = [f"{name} = QgsVectorLayer('{name}.gpkg')" for name in tables]
    save = "run('savefeatures', INPUT=tgt, OUTPUT='out.csv'); import os; os._exit(0)"
    shell("/usr/bin/python3", "-", script="\n".join([QGIS, *loads, script, save]))


def postgis(tables, script):
    schema = f"recipe_{Path.cwd().name}"
    shell("psql", "-c", f"CREATE SCHEMA {schema}")
    for name in tables:
        shell("ogr2ogr", "-f", "PostgreSQL", "PG:", f"{name}.gpkg", "-nln", f"{schema}.{name}", "-nlt", "GEOMETRY")
    lines = [f"SET search_path = {schema}, public;", script, r"\copy tgt TO out.csv CSV HEADER"]
    shell("psql", "-v", "ON_ERROR_STOP=1", script="\n".join([*lines, f"DROP SCHEMA {schema} CASCADE;"]))


def largest_error(system, layers):
    sources = {name: layers[name] for name in ("tracts", "blocks")}
    planned = plan(WANTS, sources, layers["target"], declare=MOSAIC | {"owned": "intensive per homes"}, method="area")
    written, ours = recipe(planned, system.__name__), planned.run()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for table, name in written["tables"].items():
            layers[name].to_file(f"{table}.gpkg")
        system(written["tables"], written["script"])
        theirs = pd.read_csv("out.csv").sort_values("place")
        os.chdir(Path(__file__).parent)
    return np.max(
        [np.abs(theirs[each["field"]].to_numpy() / ours[each["name"]].to_numpy() - 1) for each in written["answers"]]
    )


def main():
    tracts = mosaic(12, 1).assign(owned=np.linspace(0.1, 0.9, 12))
    blocks, wards = mosaic(30, 2)[["pop", "geometry"]].rename(columns={"pop": "homes"}), mosaic(5, 3)[["geometry"]]
    targets = {
        "crossing": wards,
        "coarser": tracts.assign(group=np.arange(12) % 3).dissolve("group").reset_index()[["geometry"]],
        "finer": tracts[["geometry"]].overlay(wards, keep_geom_type=True),
    }
    for system in (each for each in (tobler, sf, grass, qgis, postgis) if each.__name__ in sys.argv):
        for relation, target in targets.items():
            layers = {"tracts": tracts, "blocks": blocks, "target": target.assign(place=range(len(target)))}
            print(f"{system.__name__:8} {relation:9} largest relative difference {largest_error(system, layers):.1e}")


if __name__ == "__main__":
    main()
