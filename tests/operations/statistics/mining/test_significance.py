import numpy as np
import pytest
from scipy import ndimage, stats

from tensity.operations.statistics.mining.dependence import design_effect
from toys import close


def test_the_textbook_figures_are_scipys(noisy):
    a, b, c, clay = noisy.cells["a"], noisy.cells["b"], noisy.cells["c"], noisy.cells["soil"] == "clay"
    expected = {
        "t_test(a, c)": stats.ttest_rel(a, c),
        "t_test(a, by=soil)": stats.ttest_ind(a[clay], a[~clay], equal_var=False),
        "f_test(a, by=soil)": stats.f_oneway(a[clay], a[~clay]),
        "f_test(a, b)": (a.var() / b.var(), stats.pearsonr(a + b, a - b).pvalue),
        "correlation(a, c)": stats.pearsonr(a, c),
    }
    for want, (value, p) in expected.items():
        found = noisy.ask(want, on="whole")
        assert [*found.z, *found.p_independent] == close([value, p])
        assert found.effective_regions[0] > 100


def test_cutting_regions_into_cells_makes_nothing_significant(noisy):
    for want in ("t_test(a, c)", "correlation(a, c)", "f_test(a, by=soil)", "t_test(a, by=soil)"):
        own, cut = noisy.ask(want), noisy.ask(want, on="grid:200m")
        assert cut.p_independent[0] < 0.05 < own.p[0]
        assert cut.p[0] == pytest.approx(own.p[0], abs=0.15)


def test_the_design_effect_of_a_smoothed_field():
    """Gaussian smoothing by σ gives ρ(d) = exp(−d² / 4σ²), which sums to 4πσ², and its square to half of that."""
    noise = np.random.default_rng(0).normal(size=(2, 150, 150))
    a, b = (ndimage.gaussian_filter(each, 1.5, mode="wrap").ravel() for each in noise)
    places = np.indices((150, 150)).reshape(2, -1).T.astype(float)
    assert design_effect(places, a) == pytest.approx(4 * np.pi * 1.5**2, rel=0.2)
    assert design_effect(places, a * b) == pytest.approx(2 * np.pi * 1.5**2, rel=0.2)
    assert design_effect(places, noise[0].ravel()) == pytest.approx(1, abs=0.1)


def test_tests_need_no_crs_and_not_every_shape(noisy):
    with_crs = noisy.ask("correlation(a, b)", a="intensive", b="intensive")
    noisy.cells = noisy.cells.set_crs(None, allow_override=True)
    noisy.cells.loc[3, "geometry"] = None
    assert noisy.ask("correlation(a, b)", a="intensive", b="intensive").z == close(with_crs.z)


def test_classes_made_from_the_values_are_pointed_out(noisy):
    assert "made from a" in noisy.ask("f_test(a, by=unusual(a))").notes
    assert not noisy.ask("f_test(a, by=unusual(b))").notes
