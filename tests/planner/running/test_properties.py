"""What must hold on any regions."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tensity.planner import ask, plan
from toys import MOSAIC, close, mosaic

seeds, sizes = st.integers(0, 10**6), st.integers(2, 25)
mosaics = st.builds(mosaic, sizes, seeds)
WANTS = ["pop", "rate", "poor / pop", "pop per km2", "pop - poor", "rate * pop", "mean(pop)", "(pop + poor) / pop"]


def run(wants, source, target, **options):
    return ask(wants, source, target[["geometry"]], declare=MOSAIC, **options)


@given(mosaics, mosaics)
def test_amounts_are_conserved_and_means_stay_in_range(source, target):
    result = run(["pop", "rate"], source, target, method="area")
    assert result["pop"].sum() == close(source["pop"].sum())
    assert result["rate"].between(source["rate"].min() - 1e-9, source["rate"].max() + 1e-9).all()


@settings(max_examples=40)
@given(mosaics, mosaics, st.sampled_from(WANTS), st.sampled_from(["crossing", "finer", "coarser"]), st.booleans())
def test_every_member_of_a_class_gives_the_same_numbers(source, target, want, relation, gaps):
    if relation != "crossing":
        pieces = source.overlay(target[["geometry"]], keep_geom_type=True)
        source, target = (pieces, target) if relation == "finer" else (source, pieces)
    if gaps:
        source.loc[0, ["pop", "poor", "rate"]] = [0, 0, np.nan]
        source.loc[1, ["poor", "rate"]] = np.nan
    best = plan(f"x = {want}", source, target[["geometry"]], declare=MOSAIC, missing="skip")
    assert not best.alternatives or best.routes[0].step.form != best.alternatives[0].routes[0].step.form
    expected = best.run()["x"].tolist()
    for route in best.routes[0].equivalents:
        assert best.by(route).run()["x"].tolist() == close(expected), route.step.chain


@settings(max_examples=10)
@given(mosaics, mosaics, seeds)
def test_neither_row_order_nor_other_targets_matter(source, target, seed):
    whole = run(WANTS, source, target)
    some = run(WANTS, source.sample(frac=1, random_state=seed), target.sample(frac=0.6, random_state=seed))
    np.testing.assert_allclose(some[WANTS], whole.loc[some.index, WANTS], rtol=1e-7)


@given(mosaics, st.builds(mosaic, sizes, seeds, st.integers(3, 14)))
def test_the_account_adds_up(source, target):
    source.loc[0, "pop"] = np.nan
    result = run("pop", source, target)
    [line] = result.attrs["tensity"]["account"]
    assert line["allocated"] + line["outside"] + line["missing"] == close(source["pop"].sum())
    assert line["allocated"] == close(result["pop"].sum())
    assert min(line["outside"], line["missing"]) >= 0
