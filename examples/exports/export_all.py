"""Export one plan in every format, and run the exports that are named.

    python examples/exports/export_all.py FOLDER [python notebook cwl snakemake sql rdf]

With no names, the script is run. `sql` runs in the database that psql's PG* variables point to.
"""

import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import shapely

from tensity.planner import plan
from tensity.planner.exports import export

FILES = {
    "python": "plan.py",
    "notebook": "plan.ipynb",
    "cwl": "plan.cwl",
    "snakemake": "Snakefile",
    "sql": "plan.sql",
    "rdf": "plan.ttl",
    "ape": "ape.json",
}
COMMANDS = {
    "python": [sys.executable, "plan.py"],
    "notebook": ["jupyter", "execute", "--inplace", "plan.ipynb"],
    "cwl": ["cwltool", "--quiet", "plan.cwl"],
    "snakemake": ["snakemake", "--cores", "1", "--quiet"],
    "sql": ["psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", "plan.data.sql", "-f", "plan.sql", "-c", "TABLE plan_result"],
}


def strips(edges, **columns):
    """Regions 1 km high, between these eastings in km."""
    metres = [4_300_000 + 1000 * edge for edge in edges]
    return gpd.GeoDataFrame(columns, geometry=shapely.box(metres[:-1], 3_200_000, metres[1:], 3_201_000), crs=3035)


def ask_linked_data(path):
    import rdflib

    graph = rdflib.Graph().parse(path)
    for query in sorted(Path(__file__).parent.glob("*.rq")):
        print(f"\n{query.name}", *sorted(" ".join(row) for row in graph.query(query.read_text())), sep="\n  ")


def main(folder, *to_run):
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    strips([0, 1, 4], pop=[900, 300], poverty=[10.0, 50.0]).to_file(folder / "tracts.gpkg")
    strips([0, 2, 4], ward=["West", "East"]).to_file(folder / "wards.gpkg")
    declare = {"pop": "extensive", "poverty": "intensive per 100 pop"}
    made = plan(["pop", "poverty"], folder / "tracts.gpkg", on=folder / "wards.gpkg", declare=declare, method="area")
    for to, name in FILES.items():
        print(f"{to}: {export(made, to, folder / name, overwrite=True).usage}")
    for to in to_run or ["python"]:
        if to == "rdf":
            ask_linked_data(folder / FILES[to])
        else:
            subprocess.run(COMMANDS[to], cwd=folder, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:] or ["exported"])
