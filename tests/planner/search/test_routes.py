import pytest

from tensity.catalog.labels import Kind
from tensity.operations import COARSE, FINE, REGISTRY, Assumption, Doubt, Q, Slot, operation
from tensity.planner import plan
from tensity.planner.search.states import state_graph
from toys import POP, answer, close, layer, refusal

RATE = {"pop": "extensive", "rate": "intensive per pop"}
FINER = layer([(0, 1), (1, 2), (2, 4)], pop=[10, 30, 60], rate=[1.0, 2.0, 3.0])
COARSER = layer([(0, 2), (2, 4)], pop=[40, 60], rate=[1.75, 3.0])
SAME_AS = {"pop": "extensive", "b.pop": "same as a.pop"}


def bare(regions):
    return regions[["geometry"]]


def test_the_state_graph_has_exactly_the_edges_of_the_diagram():
    on_each = [("ERA", "IRA", "intensify"), ("IRA", "ERA", "extensify")]
    maps = [("IRA", "choropleth"), ("IRA", "isopleth"), ("ERA", "proportionalSymbols")]
    levels = ("fine", "coarse")
    assert set(state_graph().edges(keys=True)) == {
        *((f"{start} {level}", f"{end} {level}", name) for start, end, name in on_each for level in levels),
        *((f"{start} {level}", "map", name) for start, name in maps for level in levels),
        ("ERA fine", "ERA coarse", "mereoSum"),
        ("ERA coarse", "ERA fine", "mereoDiv"),
        ("IRA fine", "IRA coarse", "weightedAverage"),
        ("IRA coarse", "IRA fine", "interpolate"),
        ("ERA fine", "IRA coarse", "average"),
    }


def test_a_count_on_finer_regions_is_one_class():
    best = plan("pop", COARSER, bare(FINER), declare=POP)
    assert (best.chain, best.equivalents) == (["mereoDiv"], [["intensify", "interpolate", "extensify"]])
    assert not best.exact and not best.alternatives
    assert best.assumptions == ["source.pop: spread evenly over the area of each region of source"]


def test_a_rate_on_coarser_regions_is_one_exact_class():
    best = plan("rate", FINER, bare(COARSER), declare=RATE)
    assert best.chain == ["weightedAverage"]
    assert best.equivalents == [["extensify", "mereoSum", "intensify"], ["extensify", "average"]]
    assert best.exact and not best.assumptions and not best.alternatives


def test_no_chain_cancels_or_has_an_unused_step():
    best = plan("rate", FINER, layer([(0.5, 3)]), declare=RATE)
    for route in [best.routes[0], *best.routes[0].equivalents]:
        assert not {("intensify", "extensify"), ("extensify", "intensify")} & set(
            zip(*[route.step.chain, route.step.chain[1:]], strict=False)
        )
        assert all(step.type not in [before.type for before in step.walk()[:-1]] for step in route.step.walk())


def test_many_questions_get_the_plans_that_each_gets_alone():
    source = COARSER.assign(a=[1, 2], b=[3, 0], base=[5, 5], none=[0, 1], r=[0.5, 0.7])
    declare = dict.fromkeys(["pop", "a", "b", "base", "none"], "extensive") | {"r": "intensive per pop"} | RATE
    wants = ["pop", "a", "a / base", "pop / base", "2 * a", "2 * b", "r", "rate", "b / pop", "pop / b", "none / b"]
    together = plan(wants, source, bare(FINER), declare=declare)
    for want, route in zip(wants, together.routes, strict=True):
        alone = plan(want, source, bare(FINER), declare=declare)
        assert sorted([alone.chain, *alone.equivalents]) == sorted(
            list(r.step.chain) for r in [route, *route.equivalents]
        )
        assert together.run()[want].tolist() == close(alone.run()[want].tolist())


def test_use_and_avoid():
    assert plan("rate", FINER, bare(COARSER), declare=RATE, use="average").chain == ["extensify", "average"]
    avoided = plan("pop", COARSER, bare(FINER), declare=POP, avoid=["mereodiv"])
    assert (avoided.chain, avoided.equivalents) == (["intensify", "interpolate", "extensify"], [])
    assert refusal("pop", FINER, bare(COARSER), use="interpolate").code == "constrained"
    assert "Did you mean mereoSum" in str(refusal("pop", FINER, bare(COARSER), avoid="mereoSun"))


def test_a_new_operation_appears_in_plans():
    @operation(
        "halve",
        takes=[Slot(Q, COARSE, (Kind.EXTENSIVE,))],
        gives=Slot(Q, FINE, (Kind.EXTENSIVE,)),
        formula="x / 2",
        assumes=lambda bound, scope: [Assumption("in halves", str(bound[Q]), Doubt.STRONG)],
    )
    def halve(at, amount):
        return at.copy(amount) / 2

    try:
        [other] = plan("pop", COARSER, bare(FINER), declare=POP).alternatives
        assert (other.chain, other.run()["pop"].tolist()) == (["halve"], [20, 20, 30])
    finally:
        REGISTRY.remove(halve)


@pytest.mark.parametrize("order", [1, -1])
def test_of_several_sources_the_exact_or_finer_one_wins(order):
    sources = dict([("a", COARSER), ("b", FINER)][::order])
    exact = plan("pop", sources, layer([(0, 1), (1, 4)]), declare=POP)
    assert exact.exact and exact.run()["pop"].tolist() == [10, 90]
    assert exact.alternatives[0].run()["pop"].tolist() == close([20, 80])
    assert answer("pop", sources, layer([(0, 0.5)])) == close([5])


def test_a_source_that_covers_less_does_not_win_by_being_exact():
    sources = {"a": COARSER, "b": FINER.iloc[:1]}
    assert answer("pop", sources, layer([(0, 1), (2, 3)]), SAME_AS) == close([10, 30])


def test_one_name_is_not_one_quantity_unless_the_sums_agree():
    refused = refusal("pop", {"a": COARSER, "b": FINER.assign(pop=[1, 2, 3])}, "whole")
    assert refused.code == "ambiguous-column" and "b.pop=same as a.pop" in str(refused)
    assert answer("b.pop", {"a": COARSER, "b": FINER.assign(pop=[1, 2, 3])}, "whole") == [6]


def test_the_remainder_is_exact():
    sources = {"a": layer([(0, 4)], pop=[100]), "b": layer([(0, 1), (1, 2)], pop=[10, 60])}
    best = plan("pop", sources, layer([(2, 4)]), declare=SAME_AS)
    assert (best.chain, best.exact, best.run()["pop"].tolist()) == (["mereoDiv"], True, close([30]))
    assert best.alternatives[0].run()["pop"].tolist() == close([50])
    shared_rest = plan("pop", sources, layer([(1, 3)]), declare=SAME_AS)
    assert (shared_rest.exact, shared_rest.run()["pop"].tolist()) == (False, close([75]))


def test_what_is_part_of_an_amount_follows_its_known_parts():
    sources = {"a": layer([(0, 4)], pop=[100], poor=[40], rate=[0.4]), "b": layer([(0, 1)], pop=[90])}
    declare, rest = SAME_AS | RATE | {"poor": "extensive"}, layer([(1, 4)])
    for want, expected in {"poor": 4, "poor / pop": 0.4, "rate * pop": 4}.items():
        assert answer(want, sources, rest, declare) == close([expected])
    assert plan("poor", sources, rest, declare=declare).run().attrs["tensity"]["account"][0]["allocated"] == close(4)


def test_parts_cannot_exceed_their_whole():
    sources = {"a": layer([(0, 4)], pop=[50]), "b": layer([(0, 1)], pop=[60])}
    assert refusal("pop", sources, layer([(1, 4)]), SAME_AS).code == "parts-exceed-whole"


def test_sources_on_different_regions_need_a_target():
    sources = {"a": COARSER, "b": layer([(0, 3)], homes=[5])}
    assert refusal("pop / homes", sources, None, POP | {"homes": "extensive"}).code == "no-target"


@pytest.mark.parametrize("on", ["whole", layer([(0, 8)]), layer([(0, 4), (4, 5)])])
def test_neighbouring_layers_of_one_quantity_are_not_half_read(on):
    sources = {"a": COARSER, "b": layer([(4, 6), (6, 8)], pop=[1, 2])}
    assert refusal("pop", sources, on, SAME_AS).code == "adjoining-sources"
    assert answer("pop", sources, layer([(4, 8)]), SAME_AS) == [3]


@pytest.mark.parametrize("method", ["area", None])
def test_a_part_over_its_whole_is_refused_and_drops_no_layer(method):
    sources = {"a": COARSER, "b": layer([(0, 1)], pop=[41])}
    assert refusal("pop", sources, bare(FINER), SAME_AS, method=method).code == "parts-exceed-whole"
