"""Shares of computed classes on other regions."""

import pytest
from pandas.testing import assert_frame_equal

from tensity.planner import ask, load, plan
from tensity.planner.exports.job_runner import JobRunner
from toys import close, layer, refusal

KINDS = {"a": "intensive", "pop": "extensive", "poor": "extensive"}
FOUR = layer([(0, 1), (1, 2), (2, 3), (3, 4)], a=[1, 9, 2, 8], pop=[100, 300, 60, 40], poor=[10, 270, 12, 32])


@pytest.mark.parametrize("variable", ["a", "poor per pop"])
@pytest.mark.parametrize(
    ("on", "by_people", "by_area"),
    [
        (layer([(0, 2), (2, 4)]), [0.25, 0.6], [0.5, 0.5]),
        (layer([(0, 1.5), (1.5, 4)]), [0.4, 0.24], [2 / 3, 0.4]),
        (layer([(0, 0.5), (1, 1.5)]), [1, 0], [1, 0]),
        (layer([(1, 1.5)]), [0], [0]),
        ("whole", [0.32], [0.5]),
        (None, [1, 0, 1, 0], [1, 0, 1, 0]),
    ],
    ids=["coarser", "crossing", "finer", "one-class", "whole", "own"],
)
def test_the_sources_regions_are_clustered_and_then_tallied(variable, on, by_people, by_area):
    wants = [f"s = shares(cluster({variable}, k=2), of=pop)", f"t = share(cluster({variable}, k=2), 1)"]
    result = ask(wants, FOUR, on, declare=KINDS, method="area")
    assert result["s_1"].tolist() == close(by_people)
    assert (1 - result["s_2"]).tolist() == close(by_people)
    assert result["t"].tolist() == close(by_area)


def test_it_is_exact_only_where_no_region_is_cut_and_can_be_saved(tmp_path):
    want = "m = majority(cluster(a, k=2), of=pop)"
    found = plan(want, FOUR, layer([(0, 2), (2, 4)]), declare=KINDS)
    assert found.chain == ["cluster", "tally"] and found.exact and not found.alternatives
    assert not plan(want, FOUR, layer([(0, 1.5), (1.5, 4)]), declare=KINDS).exact
    found.save(tmp_path / "w.json")
    assert load(tmp_path / "w.json").run()["m"].tolist() == [2, 1]


def test_classes_of_several_layers_have_no_regions_of_their_own():
    sources = [FOUR, layer([(0, 2.5), (2.5, 4)], b=[1, 2])]
    refused = refusal("shares(cluster(a, b, k=2))", sources, layer([(0, 2), (2, 4)]), KINDS | {"b": "intensive"})
    assert refused.code == "mixed-supports"


def test_memberships_pass_from_one_job_to_the_next(tmp_path):
    named = FOUR.assign(use=["z", "b", "z", "b"])
    named.to_file(source := tmp_path / "four.gpkg")
    layer([(0, 1.5), (1.5, 4)]).to_file(target := tmp_path / "two.gpkg")
    want, declare = "m = memberships(use, a, of=pop)", KINDS | {"use": "nominal"}
    made = plan(want, source, target, declare=declare, method="area")
    made.save(workflow := tmp_path / "w.json")
    steps = [step.operation.name for step in made.routes[0].step.walk()]
    JobRunner(workflow, [], []).run(f"1.{steps.index('memberships') + 1}", tmp_path / "job", overwrite=False)
    assert_frame_equal(JobRunner(workflow, [], [str(tmp_path / "job")]).plan().run(), made.run())
