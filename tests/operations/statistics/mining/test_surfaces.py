import numpy as np
import pytest

from toys import NA, answer, close, lonlat

Y, X = np.indices((6, 6))


def test_percent_difference(field):
    maps = field(a=[10, 20, 0, -10], b=[15, 19, 3, -5])
    assert list(maps.ask("percent_difference(a, b)").z) == close([50, -5, NA, 50])
    whole = maps.ask("percent_difference(a, b)", on="whole")
    assert [*whole.z, *whole.mean, *whole.mean_absolute] == close([50, 95 / 3, 35])


@pytest.mark.parametrize("call", ["percent_difference", "t_test", "f_test"])
def test_surfaces_in_different_units_are_not_compared(field, call):
    maps, want = field(a=[1, 2, 4], b=[3, 1, 2], pop=[5, 6, 9]), f"{call}(a, b)"
    assert maps.refusal(want, a="intensive per 100 pop", b="intensive per 1000 pop").code == "mixed-units"
    assert maps.refusal(want, a="extensive in kWh", b="extensive in GJ").code == "mixed-units"
    assert maps.refusal(want, a="extensive", b="intensive per 100 pop").code == "mixed-units"


@pytest.mark.parametrize(("b", "angle"), [(7 * X + 3, 0), (X + Y, 45), (Y, 90), (-X, 180)])
def test_the_configuration_of_planes(field, b, angle):
    found = field(a=X, b=b).ask("configuration(a, b)")
    assert found.aspect == pytest.approx(angle, abs=1e-3) and found.slope == pytest.approx(0, abs=1e-3)
    assert found.z == pytest.approx(angle / 3.6, abs=1e-3)


def test_slopes_are_compared_in_standard_deviations(field):
    a, b = X, np.maximum(X, 2) ** 2
    found = field(a=a, b=b).ask("configuration(a, b)")
    gentler, steeper = 1 / a.std(), (25 - 9) / 2 / b.std()
    assert found.slope.reshape(6, 6)[2, [1, 4]] == close([100, 100 * (1 - gentler / steeper)], rel=1e-5)
    assert found.aspect.reshape(6, 6)[2, 1] == 90


def test_aspects_are_true_in_degrees_of_longitude():
    x, y = X.ravel() / 100, 60 + Y.ravel() / 100  # Here a degree east is half a degree north.
    cells = lonlat(zip(x, y, x + 0.01, y + 0.01, strict=True), a=x, b=x / 2 + y)
    found = np.array(answer("configuration(a, b)", cells, declare={"a": "intensive", "b": "intensive"}))
    slopes = 1 / x.std(), 2**0.5 / 2 / (x / 2 + y).std()
    assert found == pytest.approx((100 * (1 - slopes[1] / slopes[0]) + 45 / 1.8) / 2, abs=0.2)
