"""Ratios of amounts from two layers, one of which covers only a part of the other's regions."""

import numpy as np
import pytest
import shapely
from geopandas.testing import assert_geodataframe_equal

from tensity.planner import ask, load, plan
from toys import answer, close, layer, mosaic

COUNTS = dict.fromkeys(["kwh", "homes"], "extensive")
QUARTERS = layer(shapely.box([0, 0, 5, 5], [0, 5, 0, 5], [5, 5, 10, 10], [5, 10, 5, 10]))


def inhabited_cells(fewest=90, most=110):
    """A third of a grid's cells, in which every home uses 3,000 kWh."""
    random, (x, y) = np.random.default_rng(0), np.mgrid[:20, :20].reshape(2, -1) / 2
    homes = random.integers(fewest, most, 400)
    cells = layer(shapely.box(x, y, x + 0.5, y + 0.5), homes=homes, kwh=3000 * homes)
    return cells[random.random(400) < 0.1 + x / 20]


def sources(fine, zones, listed=slice(None)):
    zones = mosaic(zones, 1)[["geometry"]] if zones > 1 else layer([shapely.box(0, 0, 10, 10)])
    zones["homes"] = np.nan_to_num(answer("homes", fine, zones, COUNTS, method="area"))
    return {"grid": fine[["kwh", "geometry"]][listed], "zones": zones}


@pytest.mark.parametrize("zones", [1, 5, 30])
def test_a_grid_without_its_empty_cells_holds_all_of_the_other_amount(zones):
    assert answer("kwh / homes", sources(inhabited_cells(), zones), QUARTERS, COUNTS) == close([3000] * 4, rel=0.02)


def test_a_denominator_follows_the_values_of_its_numerator_if_they_are_named():
    given = sources(inhabited_cells(5, 200), 5)
    assert answer("kwh / homes", given, QUARTERS, COUNTS, weights="grid.kwh") == close([3000] * 4, rel=0.02)


def test_ground_past_the_end_of_such_a_grid_is_not_taken_as_empty():
    cells = inhabited_cells()
    west = cells.centroid.x < QUARTERS.centroid.x.mean()
    assert answer("kwh / homes", sources(cells, 8, west), QUARTERS[:2], COUNTS) == close([3000] * 2, rel=0.2)


@pytest.mark.parametrize("zones", [2, 20])
def test_a_selection_of_districts_holds_only_its_share(zones):
    random, districts = np.random.default_rng(0), mosaic(400, 2)[["geometry"]]
    districts["homes"] = districts.area / 1e3 * random.lognormal(0, 0.5, 400)
    given = sources(districts.assign(kwh=3000 * districts["homes"]), zones, random.random(400) < 0.4)
    assert answer("kwh / homes", given, layer([shapely.box(0, 0, 10, 10)]), COUNTS) == close([3000], rel=0.15)


def test_the_amount_alone_keeps_its_own_spread_and_a_workflow_keeps_both(tmp_path):
    given = sources(inhabited_cells(), 5)
    best = plan(["homes", "x = kwh / homes"], given, QUARTERS, declare=COUNTS)
    result = best.run()
    assert result["homes"].tolist() == close(ask("homes", given, QUARTERS, declare=COUNTS)["homes"].tolist())
    best.save(tmp_path / "w.json")
    assert_geodataframe_equal(load(tmp_path / "w.json").run(), result)
