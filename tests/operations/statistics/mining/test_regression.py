import numpy as np
from sklearn.linear_model import LinearRegression

from toys import close


def test_the_fit_is_scikit_learns(noisy):
    x, y = noisy.cells[["a", "c"]], noisy.cells["b"]
    model, found = LinearRegression().fit(x, y), noisy.ask("regression(b, a, c)")
    assert found.z == close(model.predict(x))
    assert found.table[0][2:6] == close([model.intercept_, *model.coef_, model.score(x, y)])
    assert found.error == close(model.predict(x) - y) and noisy.ask("regression_error(b, a, c)").z == close(found.error)
    assert noisy.ask("regression(b, a, c)", on="whole").z == close([model.score(x, y)])


def test_each_stratum_has_its_own_equation(field):
    maps = field(x=[1, 2, 4, 1, 2, 4], y=[3, 5, 9, 9, 8, 6], soil=list("aaabbb"))
    found = maps.ask("regression(y, x, within=soil)")
    assert np.array([row[2:5] for row in found.table[1:]]) == close(np.array([[1, 2, 1], [10, -1, 1]]))
    assert list(maps.ask("regression_error(y, x, within=soil)").z) == [0] * 6


def test_refitting_within_strata_of_the_error(noisy):
    plain = noisy.ask("regression(b, a)", on="whole")
    refitted = noisy.ask("regression(b, a, within=unusual(regression_error(b, a)))", on="whole")
    assert refitted.z > plain.z + 0.2 and "overstates" in refitted.notes


def test_what_has_no_one_equation_is_refused(noisy, field):
    assert noisy.refusal("regression(b, a, c, a + c)").code == "collinear"
    maps = field(x=[1, 2, 4, 1, 2], y=[3, 5, 9, 9, 8], soil=list("aaabb"))
    assert "where soil is b" in maps.refusal("regression(y, x, within=soil)").cause
