"""Tests of values that were split or predicted run on their sources."""

import numpy as np
import pytest
import shapely

from tensity.planner import ask
from toys import close, layer

RATES = dict.fromkeys("ab", "intensive per area")
SMOOTH = "movingAverage(nearest=20)"


def samples(seed=0, hill=0):
    random = np.random.default_rng(seed)
    xy, (a, b) = 10 * random.random((100, 2)), random.normal(50, 5, (2, 100))
    return layer(shapely.points(xy), a=a + hill * np.exp(-((xy - 3) ** 2).sum(axis=1) / 6), b=b)


def squares(**columns):
    return layer([shapely.box(x, y, x + 1, y + 1) for x, y in np.ndindex(10, 10)], **columns)


def hill():
    return np.array([10 * np.exp(-((x - 3) ** 2 + (y - 3) ** 2) / 6) for x, y in np.ndindex(10, 10)])


def notes(result):
    return " ".join(result.attrs["tensity"]["notes"])


@pytest.mark.parametrize("method", ["nearestNeighbour", "kriging", "area"])
def test_a_hill_is_a_hot_spot_on_cells_far_smaller_than_the_sources(method):
    source = squares(a=hill(), b=hill()) if method == "area" else samples(hill=40)
    result = ask(["h = hot_spots(a)", "l = local_moran(a)"], source, "grid:300m", declare=RATES, method=method)
    top = result["h_z"].idxmax()
    assert (result["h"][top], result["l"][top]) == ("Hot spot", "High-High")
    assert 0.03 < (result["h"] == "Hot spot").mean() < 0.3


def test_the_predictor_has_no_say_in_whether_noise_is_a_pattern():
    wants = ["m = moran(a, permutations=199)", "r = correlation(a, b)"]
    rough, smooth = (
        ask(wants, samples(1), "grid:700m", declare=RATES, method=method).iloc[0]
        for method in ("nearestNeighbour", SMOOTH)
    )
    assert smooth["m"] > rough["m"] and smooth["m_z"] == close(rough["m_z"]) and abs(smooth["m_z"]) < 2
    assert smooth["r_p_independent"] < 0.05 < min(smooth["m_p"], smooth["r_p"])


@pytest.mark.parametrize("want", ["correlation(a, b)", "t_test(a, b)", "f_test(a, b)"])
def test_two_fields_are_compared_at_their_samples(want):
    points = samples(hill=20)
    points["b"] += points["a"] / 2 - 30
    own = ask(f"t = {want}", points, declare=RATES)
    cells = ask(f"t = {want}", points, "grid:150m", declare=RATES, method="nearestNeighbour")
    assert np.log(cells["t_p"][0]) == pytest.approx(np.log(own["t_p"][0]), rel=0.2)


def test_a_field_is_compared_between_classes_of_regions():
    sources = [samples(hill=40), squares(near=np.where(hill() > 2, "yes", "no"), odd=list("xy" * 50))]
    wants = ["n = t_test(a, by=near)", "o = f_test(a, by=odd)"]
    result = ask(wants, sources, sources[1], declare=RATES | {"near": "nominal", "odd": "nominal"}, method=SMOOTH)
    assert result["n_p"][0] < 0.01 and result["o_p"][0] > 0.05


def test_arithmetic_on_amounts_is_worked_out_at_the_sources():
    pop = np.random.default_rng(0).integers(100, 900, 100)
    source = squares(pop=pop, poor=pop * hill() / 20, a=5 * hill())
    declare = {"pop": "extensive", "poor": "extensive", "a": "intensive per area"}
    result = ask(["x = moran(100 * poor per pop)", "y = moran(a)"], source, "grid:400m", declare=declare, method="area")
    assert result["x_z"][0] == close(result["y_z"][0]) and result["x_p"][0] < 0.01


def test_where_the_sources_cannot_be_tested_there_is_no_p():
    wants = ["m = moran(lag(a))", "h = hot_spots(lag(a))", "l = local_moran(lag(a))"]
    result = ask(wants, samples(), "grid:700m", declare=RATES, method="idw")
    assert result[["m_p", "h_p"]].isna().all(axis=None) and result[["m", "h_z"]].notna().all(axis=None)
    assert (result[["h", "l"]] == "Not tested").all(axis=None) and "has no p" in notes(result)


def test_a_regression_of_fields_has_no_standard_errors():
    result = ask("s = spatial_lag(a, b)", samples(), "grid:1km", declare=RATES, method="nearestNeighbour")
    assert {row[4] for row in result.attrs["tensity"]["tables"][-3]["rows"]} == {None}
    assert "fit it at the points" in notes(result)


def test_ground_far_from_every_sample_is_not_tested():
    points = samples(hill=40)
    cells = layer([shapely.box(x, y, x + 1, y + 1) for x in range(-8, 10) for y in range(10)])
    result = ask("h = hot_spots(a)", points, cells, declare=RATES, method="nearestNeighbour")
    assert set(result["h"][:30]) == {"Not tested"} and "Hot spot" in set(result["h"][80:])


def test_a_field_is_set_against_a_rate_of_regions_at_its_samples():
    regions = squares(c=hill())
    declare = RATES | {"c": "intensive per area"}
    result = ask("r = correlation(a, c)", [samples(hill=40), regions], regions, declare=declare, method=SMOOTH)
    assert result["r_p"][0] < 0.05 and "comes from the" in notes(result)
