"""A rate is weighted by its own base."""

import pytest
import shapely

from tensity.planner import ask, plan
from toys import NA, answer, close, layer, refusal

RATE = {"pop": "extensive", "rate": "intensive per pop"}
TOWNS = layer([(0, 2), (2, 8)], pop=[300, 100], rate=[20.0, 60.0])
BOTH = layer([(0, 8)])


def test_by_its_base_and_not_by_area():
    assert answer("rate", TOWNS, BOTH, RATE) == close([30])
    assert answer("rate", TOWNS, BOTH, {"rate": "intensive per area"}) == close([50])


def test_across_crossing_regions():
    assert answer("rate", TOWNS, layer([(1, 5), (5, 8)]), RATE) == close([(150 * 20 + 50 * 60) / 200, 60])


def test_naming_a_base_makes_it_an_amount():
    assert answer("rate", TOWNS, BOTH, {"rate": "intensive per pop"}) == close([30])


def test_the_base_may_lie_on_another_layer():
    sources = {"a": TOWNS.drop(columns="pop"), "b": layer([(0, 1), (1, 3), (3, 8)], pop=[10, 80, 50])}
    assert answer("rate", sources, layer([(0, 3), (3, 8)]), RATE) == close([(50 * 20 + 40 * 60) / 90, 60])
    assert answer("rate * pop", sources, sources["a"], RATE) == close([50 * 20, 90 * 60])


def test_a_base_from_another_layer_with_the_same_extent_declared():
    sources = {"a": layer([(0, 4), (5, 6)], rate=[20.0, 60.0]), "b": layer([(0, 2), (5, 6)], pop=[30, 10])}
    assert answer("rate", sources, layer([(0, 1), (1, 4)]), RATE, same_extent=True) == close([20, 36])


def test_a_base_on_the_target_itself():
    wards = layer([(0, 4), (4, 8)], pop=[40, 0])
    assert answer("rate * pop", {"a": TOWNS.drop(columns="pop"), "w": wards}, wards, RATE) == close([1600, 0])


def test_a_blank_rate_where_another_layer_has_nobody_is_not_missing():
    sources = {"a": layer([(0, 2), (2, 8)], rate=[NA, 60.0]), "b": layer([(0, 2), (2, 5), (5, 8)], pop=[0, 5, 5])}
    assert answer("rate", sources, BOTH, RATE) == close([60])


def test_an_absent_base_is_refused_with_candidates():
    declare = {"rate": "intensive per pop", "people": "extensive"}
    refused = refusal("rate", TOWNS.rename(columns={"pop": "people"}), BOTH, declare)
    assert refused.code == "no-base"
    assert "--declare 'rate=intensive per people'" in str(refused)


def test_copying_down_needs_no_base_even_over_slivers():
    inside = layer([(0, 1), (1, 2.001), (3, 4)])
    assert answer("rate", TOWNS.drop(columns="pop"), inside, {"rate": "intensive"}) == close([20, 20, 60])


def test_a_missing_base_matters_only_where_sources_mix():
    towns = TOWNS.assign(pop=[NA, 100])
    assert answer("rate", towns, layer([(0, 1), (1, 3)]), RATE) == close([20, NA])
    assert answer("rate", towns, layer([(0, 1)]), RATE) == close([20])


def test_a_base_of_zero_has_no_rate_and_no_weight():
    towns = TOWNS.assign(pop=[0, 100], rate=[0.0, 60.0])
    assert answer("rate", towns, layer([(0, 1), (1, 3)]), RATE) == close([NA, 60])
    assert answer("rate * pop", towns.assign(rate=[NA, 60]), layer([(0, 1), (0, 8)]), RATE) == close([0, 6000])


@pytest.mark.parametrize("want", ["pct * pop", "pop * pct", "pct / 100 * pop", "0.01 * pop * pct", "(pct * pop) / 100"])
def test_a_percentage_times_its_base_is_a_count(want):
    towns = TOWNS.rename(columns={"rate": "pct"})
    assert answer(want, towns, BOTH, {"pct": "intensive per 100 pop"}) == close([120])


def test_the_amount_behind_a_rate_is_in_the_account():
    result = ask("rate * pop", TOWNS, layer([(0, 5)]), declare={"rate": "intensive per 100 pop"})
    line = result.attrs["tensity"]["account"][-1]
    assert (line["column"], [line["total"], line["outside"]]) == ("source.rate × source.pop", close([120, 30]))


def test_the_amount_behind_a_rate_takes_another_base():
    towns = TOWNS.assign(homes=[100, 100])
    assert answer("rate * pop / homes", towns, BOTH, RATE | {"homes": "extensive"}) == close([60])


@pytest.mark.parametrize(("want", "expected"), [("km2", 50), ("ha", 0.5), ("10 km2", 500), ("m2", 5e-5)])
def test_units_of_area(want, expected):
    assert answer(f"pop per {want}", TOWNS, BOTH) == close([expected])


@pytest.mark.parametrize("unit", ["km2", "ha", "area"])
def test_a_density_times_any_unit_of_area_is_its_amount(unit):
    assert answer(f"rate * {unit}", TOWNS, BOTH, {"rate": "intensive per ha"}) == close([200 * 20 + 600 * 60])


def test_a_mean_over_land_times_an_area_keeps_that_unit():
    assert answer("rate * ha", TOWNS, BOTH, {"rate": "intensive per area"}) == close([200 * 20 + 600 * 60])


def test_a_ratio_is_moved_as_its_two_parts():
    towns = TOWNS.assign(poor=[60, 60])
    assert answer("poor per 100 pop", towns, layer([(1, 5)]), RATE | {"poor": "extensive"}) == close([30])


def test_a_negative_base_is_refused():
    assert refusal("rate", TOWNS.assign(pop=[100, -50]), BOTH, RATE).code == "negative-base"


def test_the_plain_mean():
    assert answer("mean(pop)", TOWNS, BOTH) == close([200])
    assert answer("mean(rate)", TOWNS, BOTH, RATE) == close([30])


def test_the_papers_example_of_energy_per_household():
    energy = layer([(0, 4), (4, 8)], kwh=[8000, 2000])
    homes = layer([shapely.box(0, 0, 8, 0.5), shapely.box(0, 0.5, 8, 1)], homes=[16, 64])
    wards = layer([(0, 2), (2, 8)])
    declare = {"kwh": "extensive in kWh", "homes": "extensive"}
    result = ask("kwh per homes", {"energy": energy, "homes": homes}, wards, declare=declare, method="area")
    assert result["kwh per homes"].tolist() == close([200, 100])


def test_classes_are_copied_down_and_never_averaged():
    uses = layer([(0, 2), (2, 8)], use=["wood", "town"])
    assert answer("use", uses, layer([(0, 1), (3, 4)]), {"use": "nominal"}) == ["wood", "town"]
    assert refusal("mean(use)", uses, BOTH, {"use": "nominal"}).code == "meaningless"


@pytest.mark.parametrize("kind", ["order_statistic", "identifier", "coordinate", "other"])
@pytest.mark.parametrize("on", [BOTH, layer([(0, 1)])])
def test_medians_and_codes_do_not_move(kind, on):
    assert refusal("rate", TOWNS, on, {"rate": kind}).code in ("median-moved", "immovable")
    assert plan("rate", TOWNS, declare={"rate": kind}).run()["rate"].tolist() == [20, 60]


@pytest.mark.parametrize("want", ["rate", "100 - rate", "rate / other"])
@pytest.mark.parametrize("missing", ["keep", "skip"])
def test_a_target_within_one_source_needs_no_base_whatever_else_is_asked(want, missing):
    sources = {"towns": TOWNS.drop(columns="pop").assign(other=[2.0, 4.0]), "people": layer([(0, 5)], pop=[500])}
    targets, declare = layer([(6, 7), (4, 6), (1, 3)]), RATE | {"other": "intensive per pop"}
    together = ask(f"x = {want}", sources, targets, declare=declare, missing=missing).drop(columns="geometry")
    for row in range(2):
        alone = ask(f"x = {want}", sources, targets.iloc[[row]], declare=declare, missing=missing)
        assert together.iloc[row].tolist() == close(alone.drop(columns="geometry").iloc[0].tolist())
    assert together["coverage"].tolist() == [1, 1, 1] and together["x"].notna().all()


@pytest.mark.parametrize("want", ["pop per km2 - 100 * pop per ha", "pop per hectare - 2 * pop per ha + pop per ha"])
def test_densities_in_one_unit_combine(want):
    assert answer(want, TOWNS, BOTH) == close([0])


def test_a_declaration_is_refused_rather_than_cut_short():
    assert refusal("rate", TOWNS, BOTH, ["rate=intensive per pop" + " " * 1000 + "in kg"]).code == "too-large"


def test_a_column_of_areas_is_a_base_like_any_area():
    towns, want = TOWNS.assign(land=[200, 600]), "pop per land - pop per ha"
    assert "land=extensive in ha" in str(refusal(want, towns, BOTH, RATE | {"land": "extensive"}))
    assert answer(want, towns, BOTH, RATE | {"land": "extensive in ha"}) == close([0])
    assert refusal(want, towns, BOTH, RATE | {"land": "extensive in km2"}).code == "mixed-units"


@pytest.mark.parametrize(
    ("want", "expected"),
    [
        ("(rate * pop + rate * pop) / 100", 240),
        ("rate * pop + rate * pop / 100", 240),
        ("sum(rate * pop) / 100", 120),
        ("(100 * pop - rate * pop) / 100", 280),
        ("(100 - rate) * pop", 280),
        ("(1 - rate / 100) * pop", 280),
        ("rate * pop / (100 * pop)", 0.3),
        ("100 * rate * pop / pop", 30),
        ("pop / (rate * pop)", 400 / 120),
    ],
)
def test_a_percentages_hundred_is_divided_out_once(want, expected):
    assert answer(want, TOWNS, BOTH, {"pop": "extensive", "rate": "intensive per 100 pop"}) == close([expected])


@pytest.mark.parametrize("want", ["100 * pop / sum(pop)", "rate - mean(rate)", "moran(rate / mean(rate))"])
def test_a_sum_within_each_target_does_not_pass_for_the_grand_total(want):
    assert "--on whole" in str(refusal(want, TOWNS, None, RATE))


@pytest.mark.parametrize("want", ["100 - rate", "rate + rate / 2", "share(use, a)", "share(use, a, of=pop)"])
def test_an_answer_keeps_its_base_as_a_source(want):
    towns, declare = TOWNS.assign(use=["a", "b"]), RATE | {"use": "nominal"}
    first = ask(["pop", f"x = {want}"], towns, layer([(0, 3), (3, 8)]), declare=declare)
    assert answer("x", first, BOTH, {}) == close(answer(want, towns, BOTH, declare))


def test_deeply_nested_means_are_answered():
    want = "pop"
    for _ in range(20):
        want = f"mean({want}) * source + pop"
    assert answer(want, TOWNS, BOTH) == close([21 * 400])
