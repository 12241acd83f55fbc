import pytest

from tensity.planner import Refusal
from tensity.planner.checking import check_chain
from toys import MOSAIC, mosaic

DECLARE = {
    "pop": "extensive",
    "rate": "intensive per 100 pop",
    "share": "intensive per pop",
    "loose": "intensive",
    "income": "order_statistic",
    "use": "nominal",
    "kwh": "extensive in kWh",
    "mwh": "extensive in MWh",
    "euros": "extensive in EUR",
}


def outcome(report):
    [answer] = report["answers"]
    return [fault["code"] for fault in answer["faults"]], answer["repaired"]


@pytest.mark.parametrize(
    ("chain", "codes", "repaired"),
    [
        ("rate -> mereoSum", ["sum-of-intensive"], "rate → weightedAverage(pop)"),
        ("rate -> average", ["unweighted-mean"], "rate → weightedAverage(pop)"),
        ("rate -> weightedAverage(regions)", ["unweighted-mean"], "rate → weightedAverage(pop)"),
        ("rate -> weightedAverage(area)", ["wrong-base"], "rate → weightedAverage(pop)"),
        ("rate -> extensify(homes) -> average(homes)", ["wrong-base"], "rate → extensify(pop) → average(pop)"),
        ("income -> weightedAverage(pop)", ["averaged-median"], None),
        ("income -> mereoSum", ["median-moved"], None),
        ("use -> average", ["ill-typed"], None),
        ("pop -> moran", ["statistic-of-counts"], "pop → intensify(area) → moran"),
        ("share -> scale(100) -> mereoSum", ["sum-of-intensive"], "share → scale(100) → weightedAverage(pop)"),
        ("rate -> divide(share) -> mereoSum", ["sum-of-intensive"], None),
        ("loose -> weightedAverage(area)", ["no-base"], None),
        ("loose -> mereoSum", ["sum-of-intensive"], None),
        ("kwh -> add(mwh)", ["mixed-units"], "kwh → add(1000 × mwh)"),
        ("rate -> subtract(share)", ["mixed-units"], "rate → subtract(100 × share)"),
        ("kwh -> add(euros)", ["mixed-units"], None),
        ("pop -> add(rate)", ["meaningless"], None),
        ("pop -> intensify(rate)", ["ill-typed"], None),
        ("pop -> choropleth", ["choropleth-of-counts"], "pop → intensify(area) → choropleth"),
        ("rate -> proportionalSymbols", ["symbols-of-rate"], "rate → choropleth"),
        ("pop -> intensify -> extensify -> mereoSum", ["redundant"], "pop → mereoSum"),
        ("pop -> average(area) -> extensify", ["redundant"], "pop → mereoSum"),
        ("pop -> mereoDiv -> mereoSum on source", ["redundant"], "pop"),
        ("pop -> arcgis.Intersect -> arcgis.Dissolve(SUM)", ["copied-amount"], "pop → mereoDiv(area) → mereoSum"),
        (
            "rate -> sf.st_interpolate_aw(extensive = TRUE)",
            ["split-of-intensive", "sum-of-intensive"],
            "rate → interpolate → weightedAverage(pop)",
        ),
        (
            "pop -> tobler.area_interpolate(intensive_variables)",
            ["copied-amount", "averaged-amount"],
            "pop → mereoDiv(area) → mereoSum",
        ),
    ],
)
def test_a_fault_is_named_and_its_repair_is_sound(chain, codes, repaired):
    report = check_chain(chain, declare=DECLARE)
    assert outcome(report) == (codes, repaired)
    assert report["ok"] == (codes == ["redundant"])
    if repaired:
        assert outcome(check_chain(repaired, declare=DECLARE)) == ([], None)


@pytest.mark.parametrize(
    "chain",
    [
        "intensify ∘ interpolate ∘ extensify",
        "pop→MEREOSUM→intensify(km2)→scale(100)→choropleth",
        "rate => extensify => mereoSum => intensify(pop)",
        "pop -> average",
        "rate -> weightedAverage -> localMoran -> categorical",
        "income -> choropleth",
        "use -> interpolate",
    ],
)
def test_sound_chains_pass(chain):
    assert outcome(check_chain(chain, declare=DECLARE)) == ([], None)


def test_types_are_propagated():
    steps = check_chain("kwh -> mereoDiv -> average(area)", declare=DECLARE)["answers"][0]["steps"]
    assert [step["type"] for step in steps] == [
        "kwh (extensive in kWh) on source",
        "kwh (extensive in kWh) on pieces",
        "kwh per area (intensive in kWh/km²) on target",
    ]


def test_a_quoted_name_may_hold_an_arrow():
    assert outcome(check_chain("`a -> b` -> mereoSum", declare={"a -> b": "extensive"})) == ([], None)


@pytest.mark.parametrize(
    ("chain", "on", "codes", "repaired"),
    [
        ("pop -> mereoSum", mosaic(3, 2), ["not-nested"], "a.pop → mereoDiv(area) → mereoSum"),
        ("rate -> interpolate", mosaic(3, 2), ["unfinished"], "a.rate → interpolate → weightedAverage(a.pop)"),
        ("pop -> mereoDiv -> mereoSum", "whole", ["redundant"], "a.pop → mereoSum"),
        ("rate -> mereoSum", None, ["sum-of-intensive"], "a.rate → weightedAverage(a.pop)"),
    ],
)
def test_moves_are_checked_against_the_regions(chain, on, codes, repaired):
    assert outcome(check_chain(chain, {"a": mosaic(8, 1)}, on, declare=MOSAIC)) == (codes, repaired)


@pytest.mark.parametrize(
    ("chain", "code"),
    [
        ("", "bad-chain"),
        ("pop ->", "bad-chain"),
        ("pop -> -> mereoSum", "bad-chain"),
        ("`pop -> mereoSum", "bad-chain"),
        ("pop -> mereoSum(area)", "bad-chain"),
        ("pop -> add", "bad-chain"),
        ("pop -> scale(pop)", "bad-chain"),
        ("rate -> moran(k=3)", "bad-chain"),
        ("pop -> mereosun", "unknown-operation"),
        ("pop -> tobler.area_interpolate", "unknown-tool"),
        ("pop -> mapinfo.sum", "unknown-system"),
        ("cars -> mereoSum", "unsettled-label"),
        ("pop" + " -> mereoSum" * 51, "too-large"),
    ],
)
def test_bad_chains_are_refused(chain, code):
    with pytest.raises(Refusal) as raised:
        check_chain(chain, declare=DECLARE)
    assert raised.value.code == code
