"""Crosswalks as statistics offices publish them, in place of geometry."""

import numpy as np
import pandas as pd
import pytest
import shapely

from tensity.planner import ask, load, plan
from toys import NA, answer, close, layer, refusal

TRACTS = pd.DataFrame(
    {"GEOID": ["01001", "01002", "01003"], "pop": [100, 200, 400], "homes": [10, 40, 80], "rate": [10.0, 40.0, 0.0]}
)
TYPES = {"pop": "extensive", "homes": "extensive", "rate": "intensive per 100 pop"}


def crosswalk(**weights):
    """The first tract lies in ward A, the second in A and B, and the third in B."""
    return pd.DataFrame({"tract": ["01001", "01002", "01002", "01003"], "ward": ["A", "A", "B", "B"], **weights})


FACTORS = crosswalk(afact=[1, 0.25, 0.75, 1])


def account(result):
    return {
        name: figure for name, figure in result.attrs["tensity"]["account"][0].items() if figure and name != "wants"
    }


def test_amounts_are_split_and_rates_weighted_by_their_base():
    result = ask(["pop", "rate"], TRACTS, via=FACTORS, declare=TYPES)
    assert result.to_dict("list") == {
        "ward": ["A", "B"],
        "pop": [150, 550],
        "rate": close([20, 6000 / 550]),
        "coverage": [1, 1],
    }
    (assumption,) = result.attrs["tensity"]["answers"]["pop"]["assumptions"]
    assert "afact" in assumption
    assert "area" not in assumption


@pytest.mark.parametrize(
    ("weights", "options"),
    [
        ({"pct": [100, 25, 75, 100]}, {}),
        ({"afact": [1, 0.25, 0.75, 1], "afact2": [2 / 3, 1 / 3, 0.27, 0.73]}, {}),
        ({"people": [900, 120, 360, 7]}, {"weight": "people"}),
        ({"part": [0.9, 0.1, 0.3, 0.2]}, {"weight": "part in km2"}),
        ({"w": ["1", "0,25", "0,75", "1"]}, {}),
    ],
)
def test_factors_percentages_and_sizes_give_one_answer(weights, options):
    assert answer("pop", TRACTS, "by:ward", via=crosswalk(**weights), **options) == close([150, 550])


def test_rounded_factors_lose_nothing_and_short_ones_leave_a_remainder():
    thirds = pd.DataFrame(
        {"tract": ["01001"] * 3 + ["01002", "01003"], "ward": list("ABCAB"), "afact": [0.333] * 3 + [0.5, 1]}
    )
    result = ask("pop", TRACTS, via=thirds, declare=TYPES)
    assert result["pop"].tolist() == close([100 / 3 + 100, 100 / 3 + 400, 100 / 3])
    assert account(result) == {"column": "source.pop", "total": 700, "allocated": 600, "outside": 100}


def test_each_amount_may_have_its_own_weight():
    both = crosswalk(wt_pop=[1, 0.25, 0.75, 1], wt_hu=[1, 0.5, 0.5, 1])
    assert refusal("pop", TRACTS, via=both).code == "several-weights"
    result = ask(["pop", "homes"], TRACTS, via=both, weight=["wt_pop", "homes=wt_hu"], declare=TYPES)
    assert result[["pop", "homes"]].to_numpy().tolist() == [[150, 30], [550, 100]]


def test_area_is_used_only_where_the_crosswalk_has_it():
    both = crosswalk(afact=[1, 0.25, 0.75, 1], land=[1e6, 1e6, 1e6, 4e6])
    assert refusal("pop per km2", TRACTS, "by:ward", via=both).code == "no-area"
    assert refusal("rate", TRACTS, "by:ward", {"rate": "intensive per area"}, via=both).code == "no-area"
    options = {"via": both, "weight": ["afact", "land in m2"]}
    assert answer("pop per km2", TRACTS, **options) == close([75, 110])
    assert answer("rate", TRACTS, declare={"rate": "intensive per area"}, **options) == close([25, 8])


def test_a_lookup_sums_whole_sources_however_often_it_repeats_them():
    lookup = pd.DataFrame(
        {
            "block": list("pqrs"),
            "tract": ["01001", "01001", "01002", "01003"],
            "ward": [7, 7, 7, 2],
            "name": ["N", "N", "N", "S"],
        }
    )
    found = plan("pop", TRACTS, "by:ward", via=lookup, declare=TYPES)
    assert found.chain == ["mereoSum"]
    assert found.run().to_dict("list") == {"ward": [2, 7], "name": ["S", "N"], "pop": [400, 300], "coverage": [1, 1]}


def test_without_weights_a_rate_is_copied_down_and_an_amount_is_not_split():
    down = crosswalk().assign(ward=list("ABCD"))
    assert answer("rate", TRACTS, declare=TYPES, via=down) == close([10, 40, 40, 0])
    assert refusal("pop", TRACTS, via=down).code == "no-weight"
    assert refusal("pop", TRACTS, via=crosswalk()).code == "no-weight"


def test_missing_stays_missing_and_every_amount_is_accounted_for():
    table = pd.DataFrame({"GEOID": ["01001", "01002", "01003", "09999"], "pop": [-666666666, 200, 400, 5]})
    result = ask("pop", table, via=FACTORS, declare={"pop": "extensive"})
    assert result["pop"].tolist() == close([NA, 550])
    figures = {"total": 605, "allocated": 550, "missing": 50, "unmatched": 5, "missing_values": 1}
    assert account(result) == {"column": "source.pop"} | figures
    assert answer("pop", table, via=FACTORS, missing="skip") == close([50, 550])
    assert answer("pop", TRACTS[1:], via=FACTORS) == close([NA, 550])
    assert answer("pop", table.assign(pop=[100, NA, 400, 5]), via=crosswalk(afact=[1, 0, 1, 1])) == close([100, NA])


@pytest.mark.parametrize("kind", ["order_statistic", "nominal", "intensive"])
def test_what_cannot_be_averaged_is_refused(kind):
    refused = refusal("rate", TRACTS, declare={"rate": kind}, via=FACTORS)
    assert refused.code == {"order_statistic": "median-moved", "nominal": "classes-mixed", "intensive": "no-base"}[kind]


def test_the_target_keeps_its_rows_and_does_not_change_the_answers():
    wards = layer([(0, 1), (1, 2)], code=["Z", "B"]).set_axis([5, 3])
    result = ask("pop", TRACTS, wards, via=FACTORS, declare=TYPES, via_ids="tract,ward=code")
    assert result.geometry.equals(wards.geometry)
    assert result["pop"].tolist() == close([NA, 550])
    assert account(result)["outside"] == 150
    assert answer("pop", TRACTS, pd.DataFrame({"ward": ["B", "A"]}), via=FACTORS) == close([550, 150])


def test_the_sources_own_geometry_is_not_used():
    stacked = layer([(0, 1)] * 3, **TRACTS)
    assert answer("pop", stacked, via=FACTORS) == close([150, 550])


@pytest.mark.parametrize(
    ("weights", "options", "code"),
    [
        ({"afact": [0.6, 0.4, 0.3, 0.7]}, {}, "reverse-weight"),
        ({"afact": [1, 1, 0.75, 1]}, {}, "bad-weight"),
        ({"afact": [1, NA, 0.75, 1]}, {}, "bad-weight"),
        ({"afact": [1, -0.25, 1.25, 1]}, {}, "bad-weight"),
        ({"x": [0.5, 0.1, 0.2, 0.3]}, {"weight": "x"}, "unclear-weight"),
        ({"pct": [50, 10, 20, 30]}, {"weight": "pct"}, "unclear-weight"),
        ({"afact": [1, 0.25, 0.75, 1]}, {"weight": "afcat"}, "unknown-weight"),
        ({"afact": [1, 0.25, 0.75, 1]}, {"weight": "afact in feet"}, "unknown-weight"),
        ({"afact": [1, 0.25, 0.75, 1]}, {"weight": "ppo=afact"}, "unknown-column"),
        ({"afact": [1, 0.25, 0.75, 1], "county": list("XXYZ")}, {}, "no-target"),
        ({"afact": [1, 0.25, 0.75, 1]}, {"on": "grid:1km"}, "bad-target"),
    ],
)
def test_doubtful_crosswalks_are_refused(weights, options, code):
    assert refusal("pop", TRACTS, via=crosswalk(**weights), **options).code == code


def test_a_weight_with_a_stray_text_is_not_passed_over():
    lookup = pd.DataFrame({"tract": TRACTS["GEOID"], "ward": list("ABB"), "afact": ["0.5", "see note", "1"]})
    assert "see note" in str(refusal("pop", TRACTS, "by:ward", via=lookup))


def test_two_vintages_of_one_code_are_told_apart_or_refused():
    change = pd.DataFrame({"old": ["01001", "01002", "01003"], "new": ["01001", "01002", "01009"]})
    assert ask("pop", TRACTS, via=change, declare=TYPES)["new"].tolist() == ["01001", "01002", "01009"]
    swapped = change.assign(new=["01002", "01001", "01003"])
    assert refusal("pop", TRACTS, via=swapped).code == "rival-keys"
    assert answer("pop", TRACTS, via=swapped, via_ids="old,new") == close([200, 100, 400])


def test_a_geocorr_download_is_read_and_saved_in_a_workflow(tmp_path):
    rows = [
        '"tract","ward","pop20","afact"',
        '"Tract","Ward","Total population (2020 Census)","tract-to-ward allocation factor"',
    ]
    rows += ['"01001","A",100,1', '"01002","A",50,0.25', '"01002","B",150,0.75', '"01003"," ",400,1']
    (tmp_path / "geocorr.csv").write_text("\r\n".join(rows))
    TRACTS.to_csv(tmp_path / "tracts.csv", index=False)
    found = plan("pop", tmp_path / "tracts.csv", "by:ward", via=tmp_path / "geocorr.csv", declare=TYPES)
    found.save(tmp_path / "workflow.json")
    result = load(tmp_path / "workflow.json").run()
    np.testing.assert_allclose(result["pop"], [150, 150])
    assert account(result)["outside"] == 400


def test_ids_that_look_alike_are_one_region():
    wards = ["Zoë End", "Zoe\u0308\xa0End", "Old  Town", "Old Town"]
    assert answer("pop", TRACTS, "by:ward", via=FACTORS.assign(ward=wards)) == close([550, 150])
    regions = layer([shapely.box(x, 0, x + 1, 1) for x in range(4)], pop=[1, 2, 3, 4], ward=wards)
    assert answer("pop", regions, "by:ward") == close([7, 3])


@pytest.mark.parametrize(
    ("via", "cause"),
    [
        (crosswalk(afact=["1", "about 0.25", "0.75", "1"]), "row 2 holds `about 0.25`"),
        (crosswalk(afact=["1,000"] * 4), "may be 1000 or 1.000"),
        (pd.concat([FACTORS, pd.DataFrame({"tract": ["Total"], "afact": [3]})]), "more than 1 for Total"),
    ],
)
def test_a_fault_in_the_weights_is_named(via, cause):
    assert cause in refusal("pop", TRACTS, None, via=via).cause
