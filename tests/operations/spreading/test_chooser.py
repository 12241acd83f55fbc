import subprocess
import sys

import numpy as np
import pytest
import shapely

from tensity.catalog.data.layers import Layer
from tensity.catalog.geometry.atlas import Atlas
from tensity.catalog.refusal import Refusal
from tensity.operations.spreading import Ancillary, Chooser


def test_the_right_column_is_found_and_its_evidence_shown(town):
    columns = {"homes": town.homes, "trees": np.random.default_rng(0).permutation(town.homes)}
    choice = town.chooser(Ancillary("blocks", town.by_homes.data, columns)).choose("pop")
    errors = {evidence.candidate: evidence.error for evidence in choice.evidence}
    assert [evidence.candidate for evidence in choice.evidence if evidence.chosen] == ["blocks.homes"]
    assert errors["blocks.homes"] < errors["area"] / 10 < errors["blocks.trees"] / 5


def test_ill_matched_coarse_and_unplaced_layers_are_turned_down(town, layer_of):
    districts, totals = town.zoning("districts", 6, seed=4)
    ancillaries = [
        Ancillary("fields", town.by_homes.data, {"cows": 1 / (1 + town.homes)}),
        Ancillary("districts", districts, totals),
        Ancillary("wells", layer_of("wells", shapely.points(np.random.default_rng(0).uniform(0, 40, (300, 2))))),
        Ancillary("nowhere", Layer("nowhere", town.target.frame().set_crs(None, allow_override=True))),
    ]
    assert town.chooser(*ancillaries).choose("pop").parameters == town.chooser().choose("pop").parameters


def test_values_without_a_pattern_seldom_leave_area(town):
    atlas, left = Atlas(), 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        pop = town.source.area * random.uniform(10, 100, 90)
        chooser = Chooser(atlas, town.source, {"pop": pop, "poor": pop * random.uniform(0, 0.5, 90)}, [town.by_homes])
        left += chooser.choose("poor").parameters != {"method": "area"}
    assert left <= 3


def test_few_sources_are_spread_by_area(town):
    source, amounts = town.zoning("districts", 8, seed=4)
    assert Chooser(Atlas(), source, amounts, [town.by_homes]).choose("pop").parameters == {"method": "area"}


def test_a_share_with_a_pattern_varies_within_sources(town):
    chooser = town.chooser(town.by_homes)
    assert town.error(chooser, "auto", "poor") < 0.7 * town.error(chooser, "dasymetric", "poor")


def test_a_part_follows_its_own_counterpart_in_the_ancillary(town):
    random = np.random.default_rng(0)
    rented = random.binomial(town.homes.astype(int), random.beta(1, 2, 1600)).astype(float)
    table = Atlas().overlay(town.by_homes.data, town.source)
    amounts = {
        "pop": table.per_target(2 * town.homes[table.source]),
        "tenants": table.per_target(2 * rented[table.source]),
    }
    ancillary = Ancillary("blocks", town.by_homes.data, {"homes": town.homes, "rented": rented})
    lean = Chooser(Atlas(), town.source, amounts, [ancillary]).choose("tenants").parameters["leans"]["tenants"]
    assert (lean["guide"], lean["slope"]) == ("rented", pytest.approx(1, abs=0.05))


@pytest.mark.parametrize("with_homes", [False, True])
def test_the_order_of_rows_and_columns_is_of_no_account(town, move, with_homes):
    order, ancillaries = np.random.default_rng(0).permutation(90), [town.by_homes] * with_homes
    amounts = {column: values[order] for column, values in reversed(town.amounts.items())}
    shuffled = Chooser(Atlas(), Layer("tracts", town.source.frame().iloc[order]), amounts, ancillaries)
    chooser = town.chooser(*ancillaries)
    assert shuffled.choose("poor").parameters == chooser.choose("poor").parameters
    np.testing.assert_allclose(move(shuffled, "poor", town.target), move(chooser, "poor", town.target), rtol=1e-8)


def test_a_wide_table_shares_one_set_of_weights(town):
    random = np.random.default_rng(0)
    chooser = town.chooser(**{f"age{at}": town.amounts["pop"] * random.uniform(0, 0.02, 90) for at in range(50)})
    spreads = {chooser.spread(column, chooser.choose(column).parameters) for column in chooser.amounts}
    assert len(spreads) == 1


def test_named_methods_say_what_they_lack(town):
    with pytest.raises(Refusal, match="--weights"):
        town.chooser().choose("pop", "dasymetric")


def test_importing_loads_nothing_heavy():
    code = "import sys, tensity.operations.spreading; print({'numba', 'scipy', 'rasterio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
