"""Columns that look like one kind and are another must not settle as what they look like."""

import pytest

from tensity.catalog.labels import Kind


def settled_as(label):
    return label.kind if label.settled else None


def test_scores_that_add_up_are_not_counts(regions):
    ability = regions.level(1, 0.06)
    verbal, maths = ((ability * regions.level(typical, 0.02)).round() for typical in (450, 500))
    labels = regions.label({"verbal": verbal, "maths": maths, "both": verbal + maths})
    assert Kind.EXTENSIVE not in map(settled_as, labels.values())


@pytest.mark.parametrize("name", ["income", "rent", "price_m2", "crime", "spend"])
def test_whole_levels_are_not_counts(regions, name):
    assert settled_as(regions.beside_people(name, regions.level(3000).round())) is not Kind.EXTENSIVE


def test_an_income_may_be_a_mean_or_a_median(regions):
    assert not regions.beside_people("income", regions.level(30_000).round(2)).settled


@pytest.mark.parametrize("name", ["rate", "pct_x", "density"])
def test_a_count_named_as_a_rate_is_not_settled_as_one(regions, name):
    assert settled_as(regions.beside_people(name, regions.count())) is not Kind.INTENSIVE


@pytest.mark.parametrize("name", ["total", "n_cars", "count"])
def test_a_rate_named_as_a_count_is_not_settled_as_one(regions, name):
    assert settled_as(regions.beside_people(name, regions.level(20).round(1))) is not Kind.EXTENSIVE


def test_a_measured_amount_that_follows_area_is_not_a_rate(regions):
    assert settled_as(regions.beside_people("q", (regions.area * regions.level(3)).round(1))) is not Kind.INTENSIVE


def test_a_numbering_needs_a_name_to_be_a_code(regions):
    numbers = regions.random.permutation(200) + 1
    assert not regions.beside_people("wealth", numbers).settled
    assert settled_as(regions.beside_people("poly_id", numbers)) is Kind.IDENTIFIER


def test_a_few_nameless_rows_settle_nothing(make_regions):
    made = make_regions(4)
    assert not any(label.settled for label in made.label({"a": made.people, "b": made.level(20)}).values())


@pytest.mark.parametrize("name", ["cases_upper", "Population lower bound", "CI90LBAll_2018", "pop_sd", "AREA_NUMBE"])
def test_bounds_errors_and_codes_that_grow_with_size_are_not_counts(regions, name):
    assert settled_as(regions.beside_people(name, regions.count())) is not Kind.EXTENSIVE


@pytest.mark.parametrize("name", ["rate_sd", "pop_cv", "Coefficient of variation", "p95_pm25", "Peak ozone"])
def test_errors_and_quantiles_are_not_rates(regions, name):
    assert settled_as(regions.beside_people(name, regions.level(20).round(1))) is not Kind.INTENSIVE


def test_one_variable_in_two_years_does_not_vouch_for_itself(regions):
    per_head = regions.level(9000, 0.5)
    labels = regions.label({"gdp60": per_head.round(), "gdp85": (per_head * regions.level(2, 0.15)).round()})
    assert Kind.EXTENSIVE not in map(settled_as, labels.values())


def test_a_flag_named_after_a_measurement_is_not_a_rate(regions):
    assert settled_as(regions.beside_people("speed", 0 * regions.people)) is not Kind.INTENSIVE
