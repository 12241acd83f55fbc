"""What holds for every statistic of map mining."""

import numpy as np
import pandas as pd
import pytest

from tensity.operations.statistics.declaring import DECLARED
from tensity.planner import load, plan
from tensity.planner.checking import check_workflow
from tensity.planner.explaining.reasons import explanation

NEED_SPREAD = [
    "rescale(a)",
    "snv(a)",
    "unusual(a)",
    "level_slice(a, b)",
    "cluster(a, b)",
    "similarity(a, b, to=[4300500, 3200500])",
    "classify(a, b, like=soil)",
    "t_test(a, by=soil)",
    "f_test(a, b)",
    "configuration(a, b)",
    "correlation(a, b)",
    "local_correlation(a, b, window=5)",
    "regression(a, b)",
    "regression_error(b, a)",
]
CALLS = [
    *NEED_SPREAD,
    "describe(a)",
    "of_goal(a, 12)",
    "composite(a, soil)",
    "clumps(strata(a, 10))",
    "proximity(a, edge)",
    "strata(a, [9, 11])",
    "coincidence(strata(a, 10), strata(c, 10))",
    "alignment(strata(a, 10), strata(c, 10))",
    "percent_difference(a, b)",
    "prescribe(a, 10, [more, less])",
    "response(a, [8, 12], [5, 0])",
]


def test_the_list_is_complete():
    mining = {name for name, declared in DECLARED.items() if ".mining." in declared.compute.__module__}
    assert {call.partition("(")[0] for call in CALLS} == mining


@pytest.mark.parametrize("call", CALLS)
def test_a_missing_region_stays_missing_and_is_as_if_absent(noisy, call):
    noisy.cells.loc[50, "a"] = np.nan
    with_gap = pd.Series(noisy.ask(call).z)
    noisy.cells = noisy.cells.drop(index=50)
    assert with_gap.index[with_gap.isna()].tolist() == [50]
    assert with_gap.drop(index=50).tolist() == pytest.approx(noisy.ask(call).z.tolist())


@pytest.mark.parametrize("call", NEED_SPREAD)
def test_a_map_that_is_constant_but_for_rounding_is_refused(noisy, call):
    noisy.cells["a"] = [0.3, 0.1 + 0.2] * 72
    assert noisy.refusal(call).code == "no-variation"


@pytest.mark.parametrize("call", NEED_SPREAD)
def test_one_region_is_too_few(noisy, call):
    noisy.cells = noisy.cells[:1]
    assert noisy.refusal(call).code == "too-few-regions"


@pytest.mark.parametrize(
    "call",
    [
        "cluster(a, k=1)",
        "rescale(a, 5, 5)",
        "of_goal(a, 0)",
        "strata(a, [3, 2])",
        "level_slice(a, b, low=[1])",
        "level_slice(a, low=2, high=1)",
        "prescribe(a, [1, 2], [1, 2])",
        "prescribe(a, [clay], [1, 2])",
        "response(a, [1, 2], [1, 0], curve=exponential)",
        "t_test(a)",
        "classify(a)",
        "regression(a)",
        "regression(a, a)",
        "local_correlation(a, b, window=9, reach='2km')",
    ],
)
def test_a_bad_call_is_refused(noisy, call):
    assert noisy.refusal(call).code == "bad-question"


def test_all_are_explained_checked_and_replayed_on_a_grid(noisy, tmp_path):
    wants = [f"z{number} = {call.replace('soil', 'majority(soil)')}" for number, call in enumerate(CALLS)]
    planned = plan(wants, noisy.cells, on="grid:1.5km", declare=noisy.declare, method="area")
    planned.save(path := tmp_path / "workflow.json")
    assert check_workflow(path)["ok"]
    assert "localCorrelation" in str(explanation(planned))
    pd.testing.assert_frame_equal(load(path).run(), planned.run())
