from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_array_equal

from tensity.catalog.refusal import Refusal
from tensity.catalog.values.numbers import censored, decimal_mark, not_numeric, numbers


def read(cells, dtype=None, **options):
    return numbers(pd.Series(cells, dtype=dtype, name="pop"), **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", " 2 ", "", None], [1, 2, nan, nan]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1.234", "0.125"], [1.234, 0.125]),
        (["1\u202f234,567", "1\xa0000", "2'000"], [1234.567, 1000, 2000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["−3.5", "+2", ".5", "1e3", "1.5E-02"], [-3.5, 2, 0.5, 1000, 0.015]),
        (["12.5%", "7 %"], [12.5, 7]),
        (["$1,200.50", "-$3", "$-4", "($5)", "(6)"], [1200.5, -3, -4, -5, -6]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12.5 p", "7 bep", ": c", "3*", "4 [r]"], [12.5, 7, nan, 3, 4]),
        (["250,000+", "2,500-", "<5", "60000"], [nan, nan, nan, 60000]),
        (["5 e@C", ": @C", "12.3 (Unreliable)", "Unreliable"], [5, nan, 12.3, nan]),
        (["9,5", "s", "ns", "so", "N/A - secret statistique"], [9.5, nan, nan, nan, nan]),
        (["120-", "4-", "１２．５"], [-120, -4, 12.5]),
        (["26201(r12345)", "±185", "confidential"], [26201, 185, nan]),
        (["10.0-", "10.0", "-666666666"], [nan, 10, nan]),
        (["100-", "1,23,45,678"], [nan, 12345678]),
        (["1,5", "2.5"], [1.5, 2.5]),
        ([1.234, "x", 7, None], [1.234, nan, 7, nan]),
        ([Decimal("1.234"), None], [1.234, nan]),
        ([True, False, None], [1, 0, nan]),
        (["(X)", "(X)"], [nan, nan]),
    ],
)
def test_spellings(cells, expected):
    assert_array_equal(read(cells).values, expected)


@pytest.mark.parametrize("mark", ["-", "N", "(X)", "**", ".", "x", ":", "[c]", "!", "n/a", "#N/A", "250,000+"])
def test_marks_are_counted(mark):
    found = read(["4", mark, f" {mark}", ""])
    assert_array_equal(found.values, [4, nan, nan, nan])
    assert found.decoded == {mark: 2}


@pytest.mark.parametrize(
    "cells",
    [
        ["Ann", "Bo"],
        ["01001", "10003"],
        ["2020-01-02"],
        ["01.02.2020"],
        ["12b", "14"],
        ["2 bed", "3 bed"],
        ["12345678901234567890"],
        ["N", "S"],
        ["$5", "€5"],
        ["(12)", "340"],
        ["3.1-", "0.5", "12"],  # no lower bound, with a value under it
        ["2,500-", 12],
        ["1,234.5", "2,000.5", "1,23"],
        [[1, 2], [3]],
        pd.to_datetime(["2020-01-01"]),
    ],
)
def test_not_numbers(cells):
    assert read(cells) is None
    assert "`pop`" in not_numeric(pd.Series(cells, name="pop")).cause


@pytest.mark.parametrize(
    "dtype", ["Int64", "Float32", "category", object, "int64[pyarrow]", pd.ArrowDtype(pa.decimal128(12, 1))]
)
def test_dtypes(dtype):
    found = read([3, None, -99997], dtype)
    assert_array_equal(found.values, [3, nan, nan])
    assert found.decoded == {"-99997": 1}


@pytest.mark.parametrize("dtype", ["string", "category", object, pd.ArrowDtype(pa.string())])
def test_text_dtypes(dtype):
    assert_array_equal(read(["3,5", None, "x"], dtype).values, [3.5, nan, nan])


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("code", [-666666666, -999999999, -99999999, -99997, -9999, -999.9, np.inf, -np.inf])
def test_codes(code, dtype):
    found = read([5, code, -2], dtype)
    assert_array_equal(found.values, [5, nan, -2])
    assert found.decoded == {str(code): 1}


@pytest.mark.parametrize("cells", [[-999, -420, 35], [-999, -12, 800], [-99, -98.5], [-1e8, 3e8], [-99, 5, 7]])
def test_real_negatives_stay(cells):
    assert_array_equal(read(cells).values, cells)


def test_a_code_that_recurs_stands_out_from_real_negatives():
    assert read([-999, -999, -999, -420, 35]).decoded == {"-999": 3}
    assert read([-999, -999, -999, -998, -1003, -990]).decoded == {}


@pytest.mark.parametrize("cells", [[-555555555, -222222222, 4], ["*****", "**", "4"], ["-555555555", "N", "4"]])
def test_a_controlled_estimate_has_no_error(cells):
    assert_array_equal(read(cells, margin=True).values, [0, nan, 4])
    assert sum(read(cells, margin=True).decoded.values()) == 1
    assert_array_equal(read(cells).values, [nan, nan, 4])


def test_the_input_is_left_alone():
    series = pd.Series([1.0, -99999999.0])
    numbers(series).values[0] = 7
    assert series.tolist() == [1, -99999999]


def test_ambiguity_is_refused_until_settled():
    with pytest.raises(Refusal, match=r"(?s)`pop` holds `1,234` in row 2.*--decimal \..*--decimal ,"):
        read(["12", "1,234"])
    assert read(["1,234"], decimal=".").values == [1234]
    assert read(["1,234"], decimal=",").values == [1.234]


def test_one_column_settles_another():
    table = pd.DataFrame({"pop": ["1.234"], "name": ["St. Ives"], "rate": ["2,5"]})
    assert decimal_mark(table) == ","
    assert decimal_mark(table.assign(other="2.5")) is None
    assert decimal_mark(table[["pop"]]) is None


@pytest.mark.parametrize(
    ("cell", "is_below", "limit"),
    [
        *[(cell, True, 0.5) for cell in ("<0.5", "< 0,5", "≤0.5", "<=.5", "<5e-1", "<0.5 %", "＜0.5")],
        *[(cell, False, 1000) for cell in (">1000", "≥ 1 000", ">1.000,0", "1000+", "> $1,000.00")],
        *[(cell, True, nan) for cell in ("<LOD", "< loq", "<L.Q.", "<MDL", "BDL", "not detected")],
        (">ULOQ", False, nan),
        ("<-2", True, -2),
    ],
)
def test_a_censored_cell_is_missing_and_gives_its_limit(cell, is_below, limit):
    found = censored(pd.Series(["7", cell, "n/a"]))
    assert_array_equal([found.rows, found.is_below, found.limits], [[1], [is_below], [limit]])
    assert_array_equal(read(["7", cell]).values, [7, nan])
    assert sum(read(["7", cell]).decoded.values()) == 1


def test_limits_and_values_share_a_decimal_mark():
    assert read(["1,234", "<0,5"]).values[0] == 1.234
    assert censored(pd.Series(["2,5", "<1,000"])).limits == [1]
    assert read(["7", "<1,000"]).values[0] == 7  # The limit's doubt does not touch the values.
    with pytest.raises(Refusal, match="may be 1000 or"):
        censored(pd.Series(["7", "<1,000"]))
    assert censored(pd.Series(["7", "x"])) is censored(pd.Series([7.0])) is None


def test_a_stray_word_is_named():
    series = pd.Series(["1"] * 5000 + ["about 7"], name="pop")
    assert numbers(series) is None
    assert "row 5001 holds `about 7`" in not_numeric(series).cause


@given(st.lists(st.integers(0, 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_formatted_numbers_come_back(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert_array_equal(read(cells).values, np.array(cents) / 100)


@pytest.mark.parametrize("cells", [["10%", "0.2"], ["10 %", 0.2], ["10%", "1"], ["10%", "20‰"]])
def test_percentages_beside_fractions_are_refused(cells):
    with pytest.raises(Refusal, match=r"in row 1 and .* in row 2, which may not be on one scale"):
        numbers(pd.Series(cells))


def test_percentages_beside_what_can_only_be_percentages():
    assert numbers(pd.Series(["10%", "20", "0", "0.2%"])).values.tolist() == [10, 20, 0, 0.2]
    assert numbers(pd.Series(["0.5", "12", "<0.1%"])).values[:2].tolist() == [0.5, 12]
