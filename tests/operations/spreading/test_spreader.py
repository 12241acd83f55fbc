"""What every method must keep to."""

import json

import numpy as np
import pytest
import shapely

from tensity.catalog.data.layers import Layer
from tensity.catalog.geometry.atlas import Atlas
from tensity.catalog.refusal import Refusal
from tensity.operations.spreading import Ancillary, Chooser, Spreader
from tensity.operations.weights import METHODS

WAYS = [(method, True) for method in ("auto", *METHODS)] + [("auto", False)]


@pytest.fixture(scope="module", params=WAYS, ids=str)
def way(request, town):
    method, with_homes = request.param
    return town.chooser(*[town.by_homes] * with_homes), method


def test_totals_sums_and_shares_hold(way, town, move):
    chooser, method = way
    moved = {column: move(chooser, column, town.target, method) for column in town.amounts}
    for column, values in moved.items():
        assert values.sum() == pytest.approx(town.amounts[column].sum(), rel=1e-9)
        assert values.min() >= 0
    np.testing.assert_allclose(moved["men"] + moved["women"], moved["pop"], rtol=1e-9)
    assert (moved["poor"] <= moved["pop"] * (1 + 1e-9)).all()


def test_a_target_gets_the_same_alone_and_as_two_halves(way, town, move, layer_of):
    chooser, method = way
    whole = shapely.Point(17, 21).buffer(6.3)
    halves = shapely.intersection(whole, [shapely.box(0, 0, 16.4, 40), shapely.box(16.4, 0, 40, 40)])
    together = move(chooser, "poor", layer_of("three", [whole, *halves]), method)
    assert move(chooser, "poor", layer_of("one", [whole]), method) == pytest.approx(together[0], rel=1e-9)
    assert together[1] + together[2] == pytest.approx(together[0], rel=1e-9)


def test_saved_parameters_give_the_same_spread(way, town):
    chooser, method = way
    parameters = chooser.choose("poor", method).parameters
    again = Spreader(Atlas(), town.source, town.amounts, [town.by_homes]).spread(
        "poor", json.loads(json.dumps(parameters))
    )
    np.testing.assert_array_equal(again.share, chooser.spread("poor", parameters).share)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["auto", *METHODS])
def test_missing_values_zeros_and_empty_shapes_spoil_no_other_source(town, method):
    frame = town.source.frame()
    frame.loc[3, "geometry"] = None
    amounts = {column: values.copy() for column, values in town.amounts.items()} | {"none": np.zeros(90)}
    for values in amounts.values():
        values[5] = 0
    amounts["pop"][7] = amounts["poor"][9] = np.nan
    atlas, source = Atlas(), Layer("tracts", frame)
    chooser, pieces = Chooser(atlas, source, amounts, [town.by_homes]), atlas.pieces(source, town.target)
    for column in amounts:
        shares = chooser.spread(column, chooser.choose(column, method).parameters).shares(atlas, town.target, pieces)
        np.testing.assert_allclose(np.delete(pieces.per_source(shares), 3), 1, rtol=1e-9)


@pytest.mark.parametrize("method", ["smooth", "pycnophylactic", "kriging", "dasymetric"])
def test_each_method_beats_area_where_its_assumption_holds(town, method):
    chooser = town.chooser(town.by_homes)
    assert town.error(chooser, method) < 0.9 * town.error(chooser, "area")


def test_longitude_and_latitude_give_nearly_the_same(town, move):
    source, blocks = (Layer(layer.name, layer.frame().to_crs(4326)) for layer in (town.source, town.by_homes.data))
    for ancillaries, same in ([], []), ([Ancillary("blocks", blocks, town.by_homes.amounts)], [town.by_homes]):
        here = move(Chooser(Atlas(), source, town.amounts, ancillaries), "pop", town.target)
        there = move(town.chooser(*same), "pop", town.target)
        assert np.abs(here - there).sum() < 0.005 * there.sum()


def test_parameters_that_name_what_is_gone_are_refused(town):
    spreader = Spreader(Atlas(), town.source, town.amounts, [town.by_homes])
    with pytest.raises(Refusal, match=r"(?s)draws on home, which is no longer.*Plan again"):
        spreader.spread("pop", {"method": "dasymetric", "weights": [{"layer": "blocks", "column": "home"}]})
    with pytest.raises(Refusal, match="no longer a column of classes"):
        spreader.spread(
            "pop", {"method": "dasymetric", "weights": [{"layer": "blocks", "column": "use", "label": "a"}]}
        )
    tied = {"method": "area", "lead": "pop", "tied": ["men"], "leans": {"men": {"strength": 1, "guide": "boys"}}}
    with pytest.raises(Refusal, match="boys, which is no longer"):
        spreader.spread("men", tied)
    with pytest.raises(Refusal, match="not the parameters"):
        spreader.spread("pop", {"method": "smooth"})
