"""The script and the notebook, and what all exports share."""

import runpy

import nbformat
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient

from tensity.interfaces.cli import main
from tensity.interfaces.commands.export import command
from tensity.operations import REGISTRY, Q, S, intensive, operation
from tensity.operations.framework.patterns import extensive
from tensity.planner import Refusal, plan
from tensity.planner.exports import FORMATS, export
from toys import MOSAIC, POP, layer, mosaic


def test_the_script_runs_from_anywhere_with_no_arguments(awkward, outside, same, tmp_path):
    made = awkward(awkward.odd, "rate", "share = 100 * poor / pop", "cars per ha", "mean(pop)", "pop - poor")
    (folder := tmp_path / "out").mkdir()
    export(made, "python", folder / "plan.py")
    outside("python", folder / "plan.py", cwd=tmp_path)
    same(folder, made)
    assert (folder / "plan.py").read_text().count(".step(") == sum(len(route.step.walk()) for route in made.routes)


def test_the_notebook_runs(awkward, same, tmp_path):
    made = awkward(awkward.odd, "rate", on="grid:4km", missing="skip")
    export(made, "notebook", tmp_path / "plan.ipynb")
    notebook = nbformat.read(tmp_path / "plan.ipynb", 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    same(tmp_path, made)


def test_every_rival_and_spelling_becomes_a_script(same, tmp_path):
    """Two layers hold pop, so the plans differ in what they read. The layers are frames, and are saved beside."""
    sources = {"all": layer([(0, 4), (4, 6)], pop=[100, 50]), "part": layer([(0, 1)], pop=[70])}
    best = plan("pop", sources, layer([(0, 2), (2, 5)]), declare=POP | {"part.pop": "same as all.pop"})
    others = [*best.alternatives, *map(best.by, best.routes[0].equivalents[:2])]
    assert len({tuple(each.run()["pop"].fillna(0).round(6)) for each in [best, *others]}) > 1
    for made in [best, *others]:
        export(made, "python", tmp_path / "plan.py", overwrite=True)
        assert runpy.run_path(str(tmp_path / "plan.py"))["work"].plan().chain == made.chain
        same(tmp_path, made)


def test_a_script_for_buffers(same, tmp_path):
    stops = layer([(2, 3), (6, 7)])
    stops.set_geometry(stops.centroid).to_file(tmp_path / "stops.gpkg")
    made = plan("pop", mosaic(9, seed=1), f"buffer:{tmp_path / 'stops.gpkg'}:400m", declare=POP)
    export(made, "python", tmp_path / "plan.py")
    runpy.run_path(str(tmp_path / "plan.py"))
    same(tmp_path, made)


@pytest.fixture
def plugged_in():
    """A plan through an operation that no export knows, and that is not algebraic."""

    @operation("densify", takes=[extensive(Q), extensive(S)], gives=intensive(Q, S), formula="x / s", cost=0)
    def densify(at, amount, size):
        """Divide, and say so."""
        at.findings.columns["size"] = size
        return amount / size

    yield plan("poor per pop", mosaic(5, seed=1), declare=MOSAIC, use="densify")
    REGISTRY.remove(densify)


@pytest.mark.parametrize("to", [to for to in FORMATS if to != "sql"])
def test_a_plugged_in_operation_appears(plugged_in, tmp_path, to):
    assert any("densify" in text for text in export(plugged_in, to, tmp_path / "plan.out").texts.values())


def test_further_columns_of_a_step_reach_the_result(plugged_in, same, tmp_path):
    assert "poor per pop_size" in plugged_in.run()
    export(plugged_in, "python", tmp_path / "plan.py")
    runpy.run_path(str(tmp_path / "plan.py"))
    same(tmp_path, plugged_in)
    plugged_in.save(workflow := tmp_path / "workflow.json")
    for arguments in (["1.3", "-o", "3"], ["result", "--input", "3", "--overwrite", "-o", "plan.result.gpkg"]):
        arguments = [str(tmp_path / each) if each in ("3", "plan.result.gpkg") else each for each in arguments]
        assert CliRunner().invoke(main, ["step", str(workflow), *arguments]).exit_code == 0
    same(tmp_path, plugged_in)


def test_sql_refuses_a_step_by_name_and_writes_nothing(plugged_in, tmp_path):
    with pytest.raises(Refusal, match=r"step 3 of 'poor per pop': densify"):
        export(plugged_in, "sql", tmp_path / "plan.sql")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("to", "theirs"), [("sql", "plan.data.sql"), ("python", "plan.result.gpkg"), ("ape", "plan.out")]
)
def test_nothing_is_replaced_unasked(awkward, tmp_path, to, theirs):
    awkward("cars")
    (tmp_path / theirs).write_text("mine")
    arguments = ["export", str(tmp_path / "workflow.json"), "--to", to, "-o", str(tmp_path / "plan.out")]
    assert CliRunner().invoke(main, arguments).exit_code == 3
    assert [path.read_text() for path in tmp_path.glob("plan.*")] == ["mine"]
    assert CliRunner().invoke(main, [*arguments, "--overwrite"]).exit_code == 0


def test_a_workflows_table_is_never_replaced(awkward, tmp_path):
    awkward("cars")
    name = "data/cars.csv"
    arguments = ["export", str(tmp_path / "workflow.json"), "--to", "ape", "-o", str(tmp_path / name), "--overwrite"]
    before = (tmp_path / name).read_bytes()
    assert CliRunner().invoke(main, arguments).exit_code == 3
    assert (tmp_path / name).read_bytes() == before


def test_the_command_offers_every_format():
    assert tuple(next(option for option in command.params if option.name == "to").type.choices) == FORMATS
