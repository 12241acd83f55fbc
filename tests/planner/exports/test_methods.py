"""Plans of every sort give the same numbers as a script and as jobs, whose pinned parameters travel along."""

import runpy

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main
from tensity.planner import plan
from tensity.planner.exports import export
from tensity.planner.exports.bundle import Bundle
from tensity.planner.exports.jobs import add_workflow, jobs
from toys import MOSAIC, mosaic

DECLARED = MOSAIC | {"use": "nominal", "error": "margin of pop"}
PLANS = {
    "chosen by back-test": (["pop", "rate"], {}),
    "smoothed, with an interval": (["pop"], {"method": "pycnophylactic", "interval": 0.9}),
    "weighted by a file": (["poor per pop"], {"weights": "homes.parquet"}),
    "by a crosswalk": (["pop"], {"via": "walk.csv"}),
    "a statistic": (["cluster(rate, pop per km2, k=2)"], {"method": "area"}),
    "from point samples": (["zinc"], {"sources": "samples.parquet", "declare": {"zinc": "intensive per area"}}),
    "classes and medians": (["shares(use)", "median(poor, pop, edges=[0, 10])"], {"method": "area"}),
}


@pytest.fixture
def city(tmp_path, monkeypatch):
    """The sources and the target are layers of one GeoPackage."""
    monkeypatch.chdir(tmp_path)
    tracts = mosaic(40, seed=1).assign(tract=[f"T{row:02}" for row in range(40)], use=["farm", "town"] * 20)
    tracts["pop"] = 5000 + np.round(tracts.area / 1000 * (tracts.centroid.x - tracts.total_bounds[0]) / 1000)
    tracts.assign(error=30.0).to_file("city.gpkg", layer="tracts")
    mosaic(6, seed=2)[["geometry"]].assign(ward=list("ABCDEF")).to_file("city.gpkg", layer="the wards")
    mosaic(120, seed=3)[["pop", "geometry"]].rename(columns={"pop": "homes"}).to_parquet("homes.parquet")
    places = mosaic(40, seed=4).centroid
    places.to_frame("geometry").assign(zinc=np.sin(places.x / 3000) + 2).to_parquet("samples.parquet")
    walk = {"tract": np.repeat(tracts["tract"], 2), "ward": list("ABCDEFAC") * 10, "weight": [0.25, 0.75] * 40}
    pd.DataFrame(walk).to_csv("walk.csv", index=False)


@pytest.mark.parametrize("case", PLANS)
def test_a_script_and_jobs_repeat_the_plan(city, same, tmp_path, case):
    wants, options = PLANS[case]
    made = plan(wants, on="city.gpkg:the wards", **{"sources": "city.gpkg:tracts", "declare": DECLARED} | options)
    for to in ("rdf", "ape"):
        assert made.routes[0].step.operation.name in "".join(export(made, to, to).texts.values())
    export(made, "python", "plan.py")
    runpy.run_path("plan.py")
    same(tmp_path, made)

    export(made, "cwl", "plan.cwl", overwrite=True)
    workflow, files = add_workflow(Bundle(made, tmp_path / "plan.cwl", overwrite=True))
    every, last = jobs(made)
    runs = [(job.address, job.name, job.inputs) for job in every] + [("result", "plan.result.gpkg", last)]
    for address, output, inputs in runs:
        flags = [f"--layer={file.path}{file.inner}" for file in files] + [f"--input={job.name}" for job in inputs]
        done = CliRunner().invoke(main, ["step", str(workflow), address, "-o", output, "--overwrite", *flags])
        assert done.exit_code == 0, (done.output, done.exception)
    same(tmp_path, made)
