"""What the planner prints can be typed back, on points too."""

import numpy as np
import pytest
import shapely

from tensity.planner import Refusal, plan
from tensity.planner.checking import check_chain
from tensity.planner.explaining.advice import advice
from tensity.planner.explaining.reasons import explanation
from toys import layer, mosaic

PLACES = np.random.default_rng(0).uniform(0, 10, (40, 2))
SOURCES = {
    "cores": layer(shapely.points(PLACES), zinc=100 + 10 * PLACES[:, 0] + 9 * np.sin(PLACES[:, 1])),
    "tracts": mosaic(12, 1),
}
WARDS = mosaic(5, 2)[["geometry"]]
DECLARE = {"zinc": "intensive", "pop": "extensive", "poor": "extensive", "rate": "intensive per pop"}


def checked(chain, on=WARDS):
    [answer] = check_chain(chain, SOURCES, on, declare=DECLARE)["answers"]
    return [fault["code"] for fault in answer["faults"]], answer["repaired"]


def compared(planned, chain):
    return explanation(planned, [chain], verify=True)["answers"][0]["comparisons"][0]


@pytest.mark.parametrize(
    ("want", "on", "method"),
    [
        ("zinc", WARDS, "kriging"),
        ("zinc", WARDS, "sampleAverage"),
        ("moran(zinc)", WARDS, "idw"),
        ("cores per km2", WARDS, "area"),
        ("density(cores)", WARDS, "area"),
        ("pop per cores", WARDS, "area"),
        ("rate", SOURCES["cores"][["geometry"]], "area"),
        ("pop", WARDS, "pycnophylactic"),
        ("1 - rate", WARDS, "area"),
        ("rate - 2 * poor per pop", WARDS, "area"),
        ("moran(pop)", "whole", "area"),
        ("correlation(rate, pop)", None, "area"),
        ("clumps(strata(rate, [0.2]))", None, "area"),
        ("majority(cluster(rate, pop, k=2))", WARDS, "area"),
        ("typicality(cluster(rate, pop, k=2), of=pop)", WARDS, "area"),
    ],
)
def test_a_plan_s_own_chain_is_valid_and_is_the_plan(want, on, method):
    planned = plan(f"x = {want}", SOURCES, on, declare=DECLARE, method=method)
    chain = explanation(planned)["answers"][0]["spelled"]
    assert checked(chain, on) == ([], None)
    assert compared(planned, chain)["verdict"] == "equivalent"


@pytest.mark.parametrize(
    ("chain", "codes", "repaired"),
    [
        ("cores -> mereoSum", [], None),
        ("zinc -> mereoSum", ["sum-of-intensive"], "cores.zinc → ordinaryKriging → blockKriging"),
        ("zinc -> ordinaryKriging", ["unfinished"], "cores.zinc → ordinaryKriging → blockKriging"),
        ("zinc -> inverseDistance -> blockKriging", ["wrong-reader"], "cores.zinc → inverseDistance → zonalMean"),
        ("cores -> average(area)", ["no-area"], "count(cores) → mereoSum → intensify(area)"),
        ("cores -> ordinaryKriging -> blockKriging", ["events-interpolated"], None),
        ("rate -> ordinaryKriging -> blockKriging", ["ill-typed"], None),
        ("zinc -> zonalMean", ["ill-typed"], None),
        ("100 -> subtract(pop)", ["meaningless"], None),
    ],
)
def test_faults_on_points_are_named_and_repaired(chain, codes, repaired):
    assert checked(chain) == (codes, repaired)
    assert not repaired or checked(repaired) == ([], None)


def test_a_chain_on_points_is_compared_with_the_plan():
    planned = plan("zinc", SOURCES, WARDS, declare=DECLARE, method="kriging")
    assert compared(planned, "zinc -> ordinaryKriging -> blockKriging")["verified"]["agree"]
    for other in ("zinc -> sampleAverage", "zinc -> inverseDistance -> zonalMean"):
        assert not compared(planned, other)["verified"]["agree"]
    with pytest.raises(Refusal, match="mereoSum takes"):
        compared(planned, "zinc -> mereoSum")


def test_a_chain_follows_the_attribute_and_not_a_number():
    planned = plan("1 - rate", SOURCES, "whole", declare=DECLARE)
    assert planned.chain == ["weightedAverage", "subtract"]
    assert ["extensify", "mereoSum", "intensify", "subtract"] in planned.equivalents
    values = [planned.by(route).run()["1 - rate"].item() for route in planned.routes[0].equivalents]
    assert values == pytest.approx([planned.run()["1 - rate"].item()] * len(values))


@pytest.mark.parametrize(
    ("operation", "columns"),
    [
        ("ordinaryKriging", {"zinc"}),
        ("kernelDensity", {"cores"}),
        ("moran", {"zinc", "pop", "poor", "rate"}),
        ("mereoSum", {"cores", "pop", "poor"}),
        ("interpolate", {"rate"}),
        ("slope", set()),
        ("blockKriging", set()),
    ],
)
def test_advice_tells_points_from_regions(operation, columns):
    assert {each["column"] for each in advice(SOURCES, operation, declare=DECLARE)["columns"]} == columns
