import pytest
import shapely

from tensity.planner import ask
from toys import MOSAIC, answer, close, layer, mosaic, refusal


@pytest.mark.parametrize("want", ["rate", "100 * poor / pop", "pop per km2", "rate + 100 * poor / pop"])
def test_a_zones_mean_is_that_of_the_merged_zone(want):
    regions, declare = mosaic(30, seed=1).assign(zone=list("abc") * 10), MOSAIC | {"zone": "nominal"}
    merged = answer(want, regions, "by:zone", declare)
    assert answer(f"composite({want}, zone)", regions, declare=declare) == close(merged * 10)


def test_weights_by_hand():
    strips = layer([(0, 1), (1, 4), (4, 5)], rate=[10, 20, 7], pop=[90, 10, 5], zone=["a", "a", "b"])
    declare = {"rate": "intensive", "pop": "extensive", "zone": "nominal"}
    assert answer("composite(rate, zone, of=pop)", strips, declare=declare) == close([11, 11, 7])
    assert answer("composite(rate, zone, of=km2)", strips, declare=declare) == close([17.5, 17.5, 7])
    assert answer("composite(pop, zone)", strips, declare=declare) == close([25, 25, 5])
    assert answer("composite(of_goal(rate, 100), zone)", strips, declare=declare) == close([15, 15, 7])
    assert (
        refusal("composite(rate, zone)", strips, declare=declare | {"rate": "intensive per cars"}).code
        == "unknown-base"
    )
    assert refusal("composite(rate, zone)", strips, declare=declare | {"rate": "order_statistic"}).code == "meaningless"


def test_clumps_and_their_means(field):
    soils = field(soil=[list("abb"), list("baa"), list("bbb")], p=[[1, 2, 4], [5, 3, 8], [6, 7, 2]])
    assert list(soils.ask("clumps(soil)").z) == ["a 1", "b 1", "b 1", "b 1", "a 1", "a 1", "b 1", "b 1", "b 1"]
    by_edges = "clumps(soil, neighbours=rook)"
    assert list(soils.ask(by_edges).z) == ["a 2", "b 2", "b 2", "b 1", "a 1", "a 1", "b 1", "b 1", "b 1"]
    found = soils.ask(f"composite(p, {by_edges})")
    assert list(found.z) == close([1, 3, 3, 5, 5.5, 5.5, 5, 5, 5])
    assert found.table[0] == ["a 1", 2, close(5.5), 2.5, 3, 5.5, 8]


def test_a_template_from_another_layer_on_a_grid():
    sources = {"p": layer([(0, 1), (1, 2), (2, 3)], p=[2, 4, 9]), "soils": layer([(0, 1.9), (1.9, 3)], soil=list("ab"))}
    declare = {"p": "intensive per area", "soil": "nominal"}
    found = ask("z = composite(p, majority(soil))", sources, on="grid:1km", declare=declare, method="area")
    assert found["z"].tolist() == close([3, 3, 9])


def test_samples_count_once_each():
    samples = layer(shapely.points([0, 1, 5], 0), p=[1, 4, 9], soil=list("aab"))
    declare = {"p": "intensive per area", "soil": "nominal"}
    assert answer("composite(p, soil)", samples, declare=declare) == close([2.5, 2.5, 9])
