import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tensity.catalog.labelling.labeller import label_columns
from tensity.catalog.labels import Kind, Label


@pytest.mark.parametrize("rows", [2, 3, 5, 12, 200])
@pytest.mark.parametrize("seed", range(3))
def test_plain_columns_settle_at_any_size(make_regions, rows, seed):
    made = make_regions(rows, seed)
    columns = {
        "population": (made.people, Kind.EXTENSIVE),
        "households": (made.count(0.4), Kind.EXTENSIVE),
        "pop_density": ((made.people / made.area).round(1), Kind.INTENSIVE),
        "pct_poverty": (made.level(15).round(1), Kind.INTENSIVE),
        "median_income": (made.level(50_000).round(), Kind.ORDER_STATISTIC),
        "name": ([f"Ward {at}" for at in range(rows)], Kind.IDENTIFIER),
    }
    labels = made.label({name: values for name, (values, _) in columns.items()})
    assert {name: label.settled and label.kind for name, label in labels.items()} == {
        name: kind for name, (_, kind) in columns.items()
    }
    assert (labels["pop_density"].per, labels["pop_density"].per_settled) == ("area", True)
    assert not labels["pct_poverty"].per_settled


@pytest.mark.parametrize("name", ["Einwohner", "población total", "liczba ludności", "人口", "B01003_001E", "AANT_INW"])
def test_counts_in_other_languages_and_codes(make_regions, name):
    made = make_regions(8)
    label = made.label({name: made.people})[name]
    assert (label.kind, label.settled) == (Kind.EXTENSIVE, True)


def test_the_remaining_kinds(regions):
    labels = regions.label(
        {
            "fips": np.arange(37001, 37401, 2),
            "latitude": regions.level(52, 0.01),
            "land_use": regions.random.choice(["farm", "town", "wood"], 200),
            "deprivation_decile": regions.random.integers(1, 11, 200),
            "pop": regions.people,
            "pop_moe": np.sqrt(regions.people).round(),
            "surveyed": pd.date_range("2020-01-01", periods=200),
        }
    )
    kinds = ["identifier", "coordinate", "nominal", "ordinal", "extensive", "other", "other"]
    assert [label.kind for label in labels.values()] == kinds
    assert labels["pop_moe"].margin_of == "pop"


def test_a_density_on_equal_cells_is_not_mistaken_for_its_count(regions):
    regions.area = np.full(200, 0.25)
    label = regions.beside_people("pop_density", regions.people * 4)
    assert (label.kind, label.settled, label.per) == (Kind.INTENSIVE, True, "area")


def test_row_order_does_not_matter(make_regions):
    made = make_regions(4000)
    table = pd.DataFrame({"a": made.people, "b": made.count(), "c": made.level(20).round(1)})
    assert label_columns(table, made.area) == label_columns(table[::-1], made.area[::-1])


def test_a_declaration_is_kept_and_its_base_is_found(regions):
    poor = regions.count()
    declared = {"c": Label("c", Kind.INTENSIVE), "d": Label("d", Kind.ORDINAL, unit="stars")}
    columns = {"a": regions.people, "b": poor, "c": poor / regions.people, "d": regions.count()}
    labels = regions.label(columns, declared=declared)
    assert labels["d"] == declared["d"]
    assert (labels["c"].per, labels["c"].per_settled) == ("a", True)


@pytest.mark.parametrize("rows", [0, 1, 40])
@pytest.mark.filterwarnings("error")
def test_degenerate_columns_are_labelled_and_empty_ones_stay_open(rows):
    cells = {"population": np.nan, "zero": 0, "huge": 1e308, "infinite": np.inf, "": None, "nested": [1, 2]}
    labels = label_columns(pd.DataFrame({name: [cell] * rows for name, cell in cells.items()}), np.zeros(rows))
    assert list(labels) == list(cells)
    assert not labels["population"].settled
    assert label_columns(pd.DataFrame(index=range(rows)), None) == {}


def test_labelling_imports_no_heavy_library():
    script = (
        "import sys, pandas; from tensity.catalog.labelling.labeller import label_columns;"
        "label_columns(pandas.DataFrame({'pop': [1, 2]}), None);"
        "print(*{'sklearn', 'scipy', 'geopandas', 'shapely', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
