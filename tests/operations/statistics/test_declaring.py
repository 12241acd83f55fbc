"""The decorator, tried on small statistics of this file's own."""

from typing import Annotated

import numpy as np
import pytest
from pydantic import Field

from tensity.catalog.labels import Kind
from tensity.operations import REGISTRY
from tensity.operations.framework.functions import FUNCTIONS
from tensity.operations.statistics.declaring import DECLARED, statistic
from tensity.operations.statistics.parameters import Amount, Rate
from tensity.planner import ask, load, plan
from tensity.planner.search.states import state_graph
from toys import NA, answer, close, layer, refusal

KINDS = {"pop": "extensive", "poor": "extensive", "use": "nominal"}
STRIPS = layer([(0, 1), (1, 3), (3, 4), (4, 8)], pop=[10, 40, 30, 160], poor=[1, 8, 9, 64], use=list("aabb"))


@pytest.fixture(scope="module", autouse=True)
def declared():
    before = len(REGISTRY)

    @statistic("toy_range", formula="max − min", extent="map-wide")
    def toy_range(at, x: Rate, *, times: Annotated[int, Field(ge=1)] = 1):
        at.columns["top"] = x.max()
        return times * np.ptp(x)

    @statistic("toy_above", formula="x − min", moves_by="of")
    def toy_above(at, x: Rate, *, of: Amount | None = None):
        at.columns["twice"] = 2 * (x - x.min())
        return x - x.min()

    @statistic("toy_high", formula="x > median", gives=Kind.NOMINAL)
    def toy_high(at, *variables: Rate):
        return np.where(sum(variables) > np.max(sum(variables)) - 1e-9, "top", "rest")

    yield
    del REGISTRY[before:]
    for name in ("toy_range", "toy_above", "toy_high"):
        del FUNCTIONS[name], DECLARED[name]


def test_an_amount_is_put_per_area_and_the_plan_says_so():
    found = plan("r = toy_range(pop)", STRIPS, declare=KINDS)
    assert found.chain == ["intensify", "toyRange"]
    assert "per km²" in found.assumptions[0] and found.exact
    assert found.run()["r"].tolist() == close([30] * 4)


def test_a_written_base_is_used_instead():
    assert plan("toy_range(poor per pop)", STRIPS, declare=KINDS).assumptions == []
    assert answer("toy_range(poor per pop, times=10)", STRIPS, "whole", KINDS) == close([3])


def test_on_whole_there_is_one_row_with_the_further_columns():
    result = ask(["r = toy_range(pop)", "pop", "c = toy_high(pop)"], STRIPS, on="whole", declare=KINDS)
    row = {"r": 30, "pop": 240, "c": "rest", "r_top": 40, "c_top": 1, "c_rest": 3, "coverage": 1}
    assert result.drop(columns="geometry").to_dict("records") == [pytest.approx(row)]


def test_on_other_regions_the_inputs_move_first():
    assert answer("toy_range(pop)", STRIPS, layer([(0, 4), (4, 8)]), KINDS) == close([20, 20])


def test_on_whole_layers_meet_in_the_coarsest():
    halves = layer([(0, 4), (4, 8)], cars=[40, 40])
    assert answer("toy_range(cars per pop)", [STRIPS, halves], "whole", KINDS | {"cars": "extensive"}) == close([0.25])


def test_calls_nest_and_combine():
    assert answer("toy_range(toy_above(pop)) - toy_range(pop, times=2)", STRIPS, "whole", KINDS) == close([-30])


def test_missing_regions_are_left_out_and_named():
    result = ask("a = toy_above(pop)", STRIPS.assign(pop=[NA, 40, 30, 160]), declare=KINDS)
    assert result["a"].tolist() == close([NA, 0, 10, 20])
    assert "leaves out" in result.attrs["tensity"]["notes"][0]


@pytest.mark.parametrize(
    ("strips", "expected"),
    [([(0, 4), (4, 8)], [10 / 80, 0.3]), ([(0, 2), (2, 8)], [2 / 30, 56 / 210]), ([(1, 2), (5, 6)], [0.1, 0.3])],
    ids=["merged", "crossing", "inside"],
)
def test_a_statistic_with_a_population_is_computed_at_home_and_moved_by_it(strips, expected):
    result = ask("a = toy_above(poor per pop, of=pop)", STRIPS, on=layer(strips), declare=KINDS, method="area")
    assert result["a"].tolist() == close(expected)
    assert result["a_twice"].tolist() == close(2 * np.array(expected))


@pytest.mark.parametrize(
    ("want", "on", "code"),
    [
        ("toy_range(use)", None, "meaningless"),
        ("toy_high(pop, 3)", None, "meaningless"),
        ("toy_above(toy_range(pop))", None, "meaningless"),
        ("toy_above(pop, of=poor per pop)", None, "meaningless"),
        ("toy_range(pop, times=0)", None, "bad-question"),
        ("toy_range(pop, times=1.5)", None, "bad-question"),
        ("toy_range(pop, tims=1)", None, "bad-question"),
        ("toy_above(pop)", "whole", "not-map-wide"),
        ("toy_range(pop) * (poor per pop)", "whole", "not-map-wide"),
        ("toy_range(pop)", layer([(0, 8)]), "too-few-regions"),
    ],
)
def test_what_has_no_meaning_is_refused(want, on, code):
    assert refusal(want, STRIPS, on, KINDS).code == code


def test_only_areas_need_a_crs():
    bare = STRIPS.set_crs(None, allow_override=True)
    assert answer("toy_range(poor per pop)", bare, "whole", KINDS) == close([0.3])
    assert refusal("toy_range(pop)", bare, "whole", KINDS).code == "no-crs"


def test_a_saved_workflow_repeats_it(tmp_path):
    plan("r = toy_range(toy_above(pop), times=2)", STRIPS, "whole", declare=KINDS).save(tmp_path / "w.json")
    assert load(tmp_path / "w.json").run()["r"].tolist() == close([60])


def test_statistics_stay_out_of_the_papers_diagram():
    names = {name for *_, name in state_graph().edges}
    assert "intensify" in names and not names & {"toyRange", "toyAbove", "populationAverage"}


def test_a_repeated_row_is_not_one_more_region():
    regions, labels = layer([(x, x + 1) for x in range(6)], rate=[1, 2, 4, 3, 7, 9]), {"rate": "intensive"}
    twice = regions.iloc[[0, 1, 2, 3, 4, 5, 5]].reset_index(drop=True)
    assert "--overlap" in str(refusal("moran(rate)", twice, "whole", labels))
    once = answer("moran(rate)", regions, "whole", labels)
    assert answer("moran(rate)", twice, "whole", labels, overlap="first") == close(once)
