"""Bases, scales and units: each is right, or open."""

import numpy as np
import pytest

from tensity.catalog.labels import Kind


def base(label):
    return (label.per, label.scale) if label.per_settled else None


@pytest.mark.parametrize(("scale", "decimals"), [(1, 3), (100, 1), (1000, 0), (100_000, 0)])
def test_arithmetic_finds_a_rounded_ratio_among_many_columns(regions, scale, decimals):
    columns = {f"v{at}": regions.count() for at in range(40)}
    labels = regions.label(columns | {"q": (scale * columns["v7"] / columns["v31"]).round(decimals)})
    assert (labels["q"].kind, base(labels["q"])) == (Kind.INTENSIVE, ("v31", scale))
    assert "`v7` / `v31`" in labels["q"].evidence[0]


def test_a_very_wide_table_is_searched_nearby_and_at_its_start(regions, monkeypatch):
    monkeypatch.setattr("tensity.catalog.labelling.sample._NEAREST", 6)
    monkeypatch.setattr("tensity.catalog.labelling.sample._LEADING", 2)
    columns = {f"v{at}": regions.count() for at in range(30)}
    rates = {"near": columns["v29"] / columns["v0"], "far": columns["v29"] / columns["v12"]}
    labels = regions.label(columns | {name: values.round(3) for name, values in rates.items()})
    assert (base(labels["near"]), base(labels["far"])) == (("v0", 1), None)


def test_an_unrounded_rate_betrays_its_base_without_its_numerator(regions):
    homes = regions.count(0.4)
    columns = {
        "population": regions.people,
        "homes": homes,
        "pct_let": 100 * (homes * regions.level(0.2)).round() / homes,
    }
    assert base(regions.label(columns)["pct_let"]) == ("homes", 100)


def test_parts_that_add_up_are_amounts(regions):
    one, other = regions.count(), regions.count()
    labels = regions.label({"a": one + other, "b": one, "c": other})
    assert all(label.kind is Kind.EXTENSIVE and label.settled for label in labels.values())
    assert "`b`, `c` add up to `a`" in labels["a"].evidence


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("doctors per 1,000 inhabitants", ("population", 1000)),
        ("per_capita_income", ("population", 1)),
        ("Einwohner je km²", ("area", 1)),
        ("pop_km2", ("area", 1)),
        ("people per hectare", ("area", 0.01)),
        ("wheat per hectare", None),
        ("births per 1000 people aged 15-44", None),
        ("age-adjusted deaths per 1000 people", None),
        ("cases_per_100k", None),
        ("unemployment_rate", None),
        ("rainfall", None),
        ("gdpPercap", ("population", 1)),
        ("cases_percap_100k", ("population", None)),
        ("urban (% of total population)", ("population", 100)),
        ("graduates (% of population aged 25+)", None),
        ("debt_pcgdp", None),
    ],
)
def test_only_an_explicit_name_settles_a_base(regions, name, expected):
    assert base(regions.beside_people(name, regions.level(30).round(1))) == expected


def test_household_size_is_per_household_unless_narrowed(regions):
    sizes = {name: regions.level(2.4, 0.1).round(2) for name in ("avg_household_size", "avg_renter_household_size")}
    labels = regions.label({"households": regions.count(0.4), **sizes})
    assert [base(labels[name]) for name in sizes] == [("households", 1), None]


def test_a_small_column_is_no_part_of_a_repeated_total(regions):
    jobs = regions.level(5e4, 2).round() + 3000
    density = (jobs / regions.area / 5e3).round(2)
    labels = regions.label({"jobs": jobs, "all_jobs": jobs, "d": density})
    assert not any("add up" in sentence for sentence in labels["d"].evidence)


def test_two_populations_leave_the_base_open(regions):
    columns = {"pop_2010": regions.people, "pop_2020": regions.count(1), "gdp_per_capita": regions.level(3e4).round()}
    assert base(regions.label(columns)["gdp_per_capita"]) is None


@pytest.mark.parametrize(
    ("name", "typical", "scale", "unit"),
    [
        ("pct_poor", 20, 100, "%"),
        ("pct_poor", 0.2, None, None),
        ("pct_poor", 0.6, None, None),
        ("share_poor", 0.2, 1, None),
        ("share_poor", 20, None, None),
        ("poverty_rate", 20, None, None),
    ],
)
def test_a_scale_needs_name_and_values_to_agree(regions, name, typical, scale, unit):
    label = regions.beside_people(name, regions.level(typical).round(2))
    assert (label.scale, label.unit) == (scale, unit)


def test_a_numerator_stored_in_millions_is_not_a_scale(regions):
    millions = (regions.people * regions.level(0.03)).round(2)
    columns = {
        "population": regions.people,
        "gdp": millions,
        "gdp_per_capita": np.round(1e6 * millions / regions.people),
    }
    assert base(regions.label(columns)["gdp_per_capita"]) == ("population", None)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("total_kwh", "kWh"),
        ("total sales (EUR)", "EUR"),
        ("total_co2_kg", "kg"),
        ("total_sales_eur_m", None),
        ("total sales (1000 EUR)", None),
        ("total sales (dollars)", None),
        ("pop_eur", None),
        ("number of shops at 5 km", None),
    ],
)
def test_a_unit_is_given_only_when_sure(regions, name, unit):
    label = regions.beside_people(name, regions.count())
    assert (label.kind, label.unit) == (Kind.EXTENSIVE, unit)
