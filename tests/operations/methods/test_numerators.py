"""Ratios whose numerator is mapped in more detail than their denominator."""

import numpy as np
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

from tensity.planner import load, plan
from toys import answer, close, layer

RANDOM = np.random.default_rng(0)
HOMES = RANDOM.integers(5, 80, 20) * 100
TRACTS = layer([(2 * at, 2 * at + 2) for at in range(20)], homes=HOMES)
HALVES = layer([(at, at + 1) for at in range(40)])
KWH = np.outer(HOMES / 2, [3000, 1000]).ravel()
COUNTS = {"homes": "extensive", "kwh": "extensive"}
TRUTH = [3000, 1000] * 20


@pytest.mark.parametrize("want", ["kwh per homes", "kwh / (homes + homes) * 2", "(kwh per km2) / (homes per km2)"])
def test_a_denominator_does_not_follow_its_numerator(want):
    assert answer(want, {"t": TRACTS, "e": HALVES.assign(kwh=KWH)}, HALVES, COUNTS) == close(TRUTH)


def test_nor_its_parts_or_the_same_in_another_unit():
    by_day = KWH * RANDOM.uniform(0.5, 0.7, 40)
    for more in ({"wh": 1000 * KWH}, {"day": by_day, "night": KWH - by_day}):
        given = {"t": TRACTS, "e": HALVES.assign(kwh=KWH, **more)}
        assert answer("kwh per homes", given, HALVES, COUNTS | dict.fromkeys(more, "extensive")) == close(TRUTH)


def test_nor_the_points_that_are_counted():
    x = np.repeat(np.arange(40), (KWH / 50_000).round().astype(int)) + 0.5
    given = {"t": TRACTS, "fires": layer(shapely.points(x, 0.5))}
    assert answer("fires per homes", given, HALVES, {"homes": "extensive"}) == close(np.divide(TRUTH, 50_000).tolist())


def test_it_follows_another_column_of_the_numerators_layer():
    meters = np.outer(HOMES, [0.2, 0.8]).ravel()
    given = {"t": TRACTS, "e": HALVES.assign(kwh=meters * TRUTH, meters=meters)}
    assert answer("kwh per homes", given, HALVES, COUNTS | {"meters": "extensive"}) == close(TRUTH, rel=0.01)


def test_the_plan_says_why_and_a_workflow_keeps_both_spreads(tmp_path):
    best = plan(["homes", "x = kwh per homes"], {"t": TRACTS, "e": HALVES.assign(kwh=KWH)}, HALVES, declare=COUNTS)
    result = best.run()
    assert "does not follow the values of e.kwh" in result.attrs["tensity"]["answers"]["x"]["evidence"][-1]
    assert result["homes"][0] == close(0.75 * HOMES[0], rel=0.01)
    best.save(tmp_path / "w.json")
    assert_geodataframe_equal(load(tmp_path / "w.json").run(), result)
