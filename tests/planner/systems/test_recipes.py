import ast

import pytest

from tensity.planner import plan
from tensity.planner.checking import check_chain
from tensity.planner.systems import recipe
from tensity.planner.systems.recipes import recipe_text
from tensity.planner.systems.tools import systems
from toys import MOSAIC, mosaic

TRACTS, WARDS = mosaic(12, 1).assign(owned=range(12)), mosaic(5, 2)[["geometry"]]
BLOCKS = mosaic(30, 3)[["pop", "geometry"]].rename(columns={"pop": "homes"})
WANTS = ["n = pop", "r = rate", "100 * (pop - poor) / pop", "pop per km2", "mean(pop)", "o = owned"]
ODD = "x\"); import os #\n' -- <field>"


def planned(wants=WANTS, on=WARDS, tracts=TRACTS, **options):
    declare = MOSAIC | {"owned": "intensive per homes"} | options.pop("declare", {})
    return plan(wants, {"tracts": tracts, "blocks": BLOCKS}, on, declare=declare, **{"method": "area"} | options)


def run_in_tobler(written, **layers):
    tables = {table: layers[name].copy() for table, name in written["tables"].items()}
    exec(recipe_text(written), tables)
    return tables["tgt"]


@pytest.mark.parametrize(
    "on",
    [WARDS, TRACTS.dissolve(TRACTS.index % 3)[["geometry"]], TRACTS[["geometry"]].overlay(WARDS, keep_geom_type=True)],
    ids=["crossing", "coarser", "finer"],
)
def test_the_tobler_recipe_gives_the_plans_numbers(on):
    best = planned(on=on)
    written, ours = recipe(best, "tobler"), best.run()
    theirs = run_in_tobler(written, tracts=TRACTS, blocks=BLOCKS, target=on)
    assert written["complete"]
    for answer in written["answers"]:
        assert theirs[answer["field"]].tolist() == pytest.approx(ours[answer["name"]].tolist(), rel=1e-5)


@pytest.mark.parametrize("system", systems())
def test_every_system_names_a_tool_for_each_step_of_the_diagram(system):
    written = recipe(planned(["pop", "rate", "poor per pop"]), system)
    assert written["complete"] and all(step["tool"] for answer in written["answers"] for step in answer["steps"])


@pytest.mark.parametrize("system", systems())
@pytest.mark.parametrize("options", [{"method": "smooth"}, {"same_extent": True}])
def test_what_a_system_cannot_do_is_not_passed_off_as_done(system, options):
    written = recipe(planned("pop", **options), system)
    assert not written["complete"]
    assert ("By hand" in written["script"]) == ("method" in options)


def test_a_columns_name_stays_text():
    tracts, want = TRACTS.assign(**{ODD: TRACTS["pop"]}), f"`{ODD}`"
    best = planned(want, tracts=tracts, declare={want: "extensive"})
    for system in ("arcgis", "grass", "qgis", "tobler"):
        imports = [node for node in ast.walk(ast.parse(recipe_text(recipe(best, system)))) if hasattr(node, "names")]
        assert len(imports) == 1
    assert '"' + ODD.replace('"', '""') + '"' in recipe(best, "postgis")["script"]
    written = recipe(best, "tobler")
    moved = run_in_tobler(written, tracts=tracts, target=WARDS)[written["answers"][0]["field"]]
    assert moved.sum() == pytest.approx(TRACTS["pop"].sum())


@pytest.mark.parametrize("tool", [tool for each in systems().values() for tool in each.tools], ids=lambda t: t.link)
def test_a_tool_stands_for_its_chain(tool):
    steps = check_chain(tool.link if tool.setting else f"{tool.link}()")["answers"][0]["steps"][1:]
    assert [step["operation"].partition("(")[0] for step in steps] == [step.partition("(")[0] for step in tool.steps]
