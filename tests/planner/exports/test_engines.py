"""CWL and Snakemake, run by their own programs, and the command that their jobs run."""

import json

import geopandas as gpd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main
from tensity.planner import plan
from tensity.planner.exports import export
from tensity.planner.exports.jobs import jobs
from toys import POP, layer


def test_cwltool_gives_the_same_numbers(awkward, outside, same, tmp_path):
    made = awkward(awkward.odd, same_extent=True)
    (folder := tmp_path / "out").mkdir()
    export(made, "cwl", folder / "plan.cwl")
    outside("cwltool", "--quiet", "--outdir", tmp_path, folder / "plan.cwl", cwd=tmp_path)
    same(tmp_path, made)


def test_kinds_travel_as_cwl_formats(awkward, tmp_path):
    export(awkward("cars per km2"), "cwl", tmp_path / "plan.cwl")
    steps = json.loads((tmp_path / "plan.cwl").read_text())["steps"]
    tool = next(step["run"] for step in reversed(steps.values()) if step.get("label"))
    taken = {each["format"].rpartition("#")[2] for each in tool["inputs"].values() if "format" in each}
    assert taken == {"ERA"}
    assert tool["outputs"]["value"]["format"] == "http://geographicknowledge.de/vocab/ExtensiveMeasures.rdf#IRA"


def test_snakemake_gives_the_same_numbers(awkward, outside, same, tmp_path):
    made = awkward(awkward.odd, missing="skip")
    (folder := tmp_path / "out").mkdir()
    export(made, "snakemake", folder / "Snakefile")
    outside("snakemake", "--cores", "1", "--snakefile", folder / "Snakefile", cwd=tmp_path)
    same(folder, made)
    assert len(list(folder.glob("*.steps/*.parquet"))) == 3


def step(folder, address, *inputs, out=None):
    arguments = ["step", folder / "workflow.json", address, "-o", folder / (out or f"{address}.parquet")]
    arguments += [f"--input={folder / name}.parquet" for name in inputs]
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize(("wants", "on"), [(["rate", "100 * cars / pop"], "hex:3km"), (["kind = use"], None)])
def test_jobs_hand_on_every_sort_of_value(awkward, same, tmp_path, wants, on):
    made = awkward(*wants, on=on)
    every, last = jobs(made)
    for job in every:
        assert step(tmp_path, job.address, *(each.address for each in job.inputs)).exit_code == 0
    assert step(tmp_path, "result", *(job.address for job in last), out="a.result.gpkg").exit_code == 0
    same(tmp_path, made)


def test_a_job_works_from_its_input(awkward, tmp_path):
    made = awkward("cars")
    step(tmp_path, "1.1")
    table = pq.read_table(tmp_path / "1.1.parquet")
    doubled = pa.array([[2 * value for value in table["1.1"][0].as_py()]])
    pq.write_table(table.set_column(0, "1.1", doubled), tmp_path / "1.1.parquet")
    step(tmp_path, "result", "1.1", out="a.gpkg")
    assert gpd.read_file(tmp_path / "a.gpkg")["cars"].tolist() == pytest.approx((2 * made.run()["cars"]).tolist())


def test_values_of_another_workflow_and_unknown_steps_are_refused(awkward, tmp_path):
    awkward("cars")
    step(tmp_path, "1.1")
    awkward("poor")
    assert "not written by a step of this workflow" in step(tmp_path, "1.4", "1.1").output
    assert "has no step 2.1" in step(tmp_path, "2.1").output
    assert step(tmp_path, "1.4", "absent").exit_code == 3


def test_area_under_stacked_sources_counts_once_across_jobs(same, tmp_path):
    stacked = layer([(0, 3), (0, 3)], pop=[9, 5])
    made = plan(
        "pop per km2", stacked, layer([(0, 2), (2, 6)]), declare=POP, method="area", overlap="add", use="average"
    )
    made.save(tmp_path / "workflow.json")
    every, last = jobs(made)
    for job in every:
        step(tmp_path, job.address, *(each.address for each in job.inputs))
    step(tmp_path, "result", last[0].address, out="a.result.gpkg")
    same(tmp_path, made)
