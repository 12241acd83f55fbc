"""Distances, memberships and profiles, worked out by hand."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from tensity.planner import ask, load, plan
from toys import MOSAIC, answer, close, layer, mosaic, refusal

KINDS = {"a": "intensive", "b": "intensive", "c": "intensive", "pop": "extensive"}
FOUR = layer([(0, 1), (1, 2), (2, 3), (3, 4)], a=[1, 1, 4, 3], b=[2, 4, 2, 2], c=[4, 4, 4, 6], pop=[100, 300, 50, 50])


def grades(settings, on=None, **options):
    result = ask(f"u = memberships(a, b, c, {settings})", FOUR, on, declare=KINDS, **options)
    return result[["u_a", "u_b", "u_c"]].to_numpy()


def test_typicality_compares_the_two_nearest_classes():
    result = ask("t = typicality(a, b, c)", FOUR, declare=KINDS)
    assert result["t"].tolist() == close([1 / 2, 3 / 4, 1 / 2, 1 / 3])
    assert result["t_class"].tolist() == list("aabb") and result["t_next"].tolist() == list("bbaa")
    assert answer("typicality(a, b, c, of=pop)", FOUR, "whole", KINDS) == close([(50 + 225 + 25 + 50 / 3) / 500])


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ("scale=absolute", [1, 1 / 2, 1 / 4]),
        ("scale=proportional", [1, 1 / 3, 0]),
        ("scale=fuzzy", [16 / 21, 4 / 21, 1 / 21]),
        ("scale=fuzzy, m=3", [4 / 7, 2 / 7, 1 / 7]),
        # η is 1 for a and 4 for b. No region is in c, which takes the mean of all: 2.5.
        ("m=2", [1 / 2, 1 / 2, 1 / (1 + 16 / 2.5)]),
        ("m=1.5", [1 / 2, 1 / 2, 1 / (1 + (16 / 2.5) ** 2)]),
    ],
)
def test_memberships(settings, first):
    assert grades(settings)[0].tolist() == close(first)


def test_memberships_move_by_population_whichever_other_targets_are_asked_for():
    own = grades("m=2")
    halves = layer([(0, 1.5), (1.5, 4)])
    moved = grades("of=pop", halves, method="area")
    assert moved[0].tolist() == close((100 * own[0] + 150 * own[1]) / 250)
    assert moved[1].tolist() == close((150 * own[1] + 50 * own[2] + 50 * own[3]) / 250)
    assert grades("of=pop", halves[:1], method="area")[0].tolist() == close(moved[0])
    assert answer("memberships(a, b, c, of=pop, scale=fuzzy)", FOUR, layer([(0, 2), (2, 4)]), KINDS) == ["a", "b"]


def test_moved_memberships_are_planned_and_saved(tmp_path):
    want = "u = memberships(cluster(poor per pop, pop, k=3), of=pop)"
    found = plan(want, mosaic(30, seed=0), mosaic(4, seed=1)[["geometry"]], declare=MOSAIC, method="area")
    assert found.chain == ["intensify", "cluster", "memberships", "populationAverage"] and not found.exact
    found.save(tmp_path / "w.json")
    assert load(tmp_path / "w.json").run()["u_2"].tolist() == close(found.run()["u_2"].tolist())


def test_distances_from_a_clustering_are_to_its_centres_in_z_scores():
    regions = mosaic(40, seed=2)
    result = ask(["k = cluster(rate, pop, k=3)", "d = distances(cluster(rate, pop, k=3))"], regions, declare=MOSAIC)
    points = stats.zscore(np.column_stack([regions["rate"], regions["pop"] / regions.area]))
    expected = cdist(points, [points[result["k"] == number].mean(axis=0) for number in (1, 2, 3)])
    assert result[["d_1", "d_2", "d_3"]].to_numpy() == close(expected, 1e-5)
    assert result["d"].tolist() == close(expected.min(axis=1), 1e-5)


def test_given_classes_keep_their_members_and_a_class_of_one_has_finite_memberships():
    regions = FOUR.assign(a=[0, 2, 10, 11], group=["x", "x", "x", "y"])
    wants = ["t = typicality(group, a)", "u = memberships(group, a, scale=absolute)"]
    result = ask(wants, regions, declare={"a": "intensive", "group": "nominal"})
    assert result["t"].tolist() == close([1 - 4 / 11, 1 - 2 / 9, 0, 1])
    assert result["t_class"].tolist() == list("xxxy") and np.isfinite(result["u_y"]).all()
    assert "In 1 of the regions" in result.attrs["tensity"]["notes"][0]


def test_the_profile_is_binomial_where_all_regions_are_alike():
    """With distances 1 and 2, absolute memberships give the first class two chances in three."""
    regions = layer([(at, at + 1) for at in range(300)], a=[1.0] * 300, b=2.0, c=0.0, pop=10)
    result = ask("p = profile(a, b, of=pop, scale=absolute, runs=4000)", regions, "whole", declare=KINDS).iloc[0]
    expected = 10 * stats.binom(300, 2 / 3).ppf([0.05, 0.5, 0.95])
    assert result[["p_a_low", "p_a", "p_a_high"]].tolist() == pytest.approx(expected, abs=11)
    assert result[["p", "p_a_crisp", "p_b_crisp"]].tolist() == ["a", 3000, 0]

    maps = [answer(f"simulated(a, b, scale=absolute, seed={seed})", regions, declare=KINDS) for seed in (1, 1, 2)]
    assert maps[0] == maps[1] != maps[2] and maps[0].count("a") == pytest.approx(200, abs=25)


def test_with_hardly_any_fuzziness_the_profile_is_the_crisp_one():
    result = ask("p = profile(a, b, c, of=pop, scale=fuzzy, m=1.0001)", FOUR, "whole", declare=KINDS).iloc[0]
    assert result[["p_a_low", "p_a_high", "p_b", "p_c"]].tolist() == [400, 400, 100, 0]


@pytest.mark.parametrize(
    ("want", "on", "code"),
    [
        ("typicality(a)", None, "bad-question"),
        ("typicality(a, a)", None, "bad-question"),
        ("typicality(a, pop)", None, "meaningless"),
        ("typicality(a, b - c)", None, "meaningless"),
        ("memberships(a, b, m=1)", None, "bad-question"),
        ("memberships(a, b, scale=absolute, m=2)", None, "bad-question"),
        ("memberships(a, b)", layer([(0, 2), (2, 4)]), "no-base"),
        ("profile(a, b, of=-1 * pop)", "whole", "meaningless"),
        ("profile(a, b, of=c)", "whole", "meaningless"),
    ],
)
def test_refusals(want, on, code):
    assert refusal(want, FOUR, on, KINDS).code == code


def test_the_worked_example(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/georgia_classes.py"))
    totals, moved, sheets = example["main"](tmp_path)
    assert totals.filter(like="_crisp").sum(axis=None) == 6_478_216
    assert totals["largest_1_low"][0] < totals["largest_1"][0] < totals["largest_1_high"][0]
    assert moved.filter(like="member_").stack().between(0, 1).all()
    assert len(list(tmp_path.glob("*.png"))) == len(sheets) == 6
