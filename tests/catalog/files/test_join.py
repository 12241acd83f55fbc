import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensity.catalog.files import join_rows, key_text
from tensity.catalog.refusal import Refusal

LAYER = pd.DataFrame(
    {
        "OBJECTID": [1, 2, 3, 4],
        "GEOID": ["01003", "01001", "10005", "02010"],
        "NAME": ["Zoë", "Ash End", "Elm", "Oak"],
        "pop": [300, 100, 500, 200],
    }
)


def join(key=None, layer=LAYER, **columns):
    return join_rows(pd.DataFrame(columns), layer, key)


@pytest.mark.parametrize(
    "cells",
    [
        ["01001", "01003", "10005"],
        [1001, 1003, 10005],
        [1001.0, 1003.0, 10005.0],
        ["1001,0", " 1003.0", "'10005"],
        ["1,001", "1.003", "10\u202f005"],
        ["01001", 1003, 10005.0],
        ["0500000US01001", "0500000US01003", "0500000US10005"],
        ["ASH  END", "zoe\u0308 ", "elm"],
        pd.Categorical(["Ash End", "Zoë", "Elm"]),
    ],
)
def test_spellings_of_a_key(cells):
    found = join(row=[1, 2, 3], where=cells, cars=[4, 2, 1])
    assert (found.rows.tolist(), found.table_key, found.matched) == ([1, 0, 2, -1], "where", 0.75)


def test_a_code_and_a_name_in_one_cell():
    layer = pd.DataFrame({"LSOA11CD": ["E01011969", "E01011954"]})
    assert join(layer=layer, Area=["lsoa2011:E01011954 : Ash 1A", "E01011969 : Ash 1B"]).rows.tolist() == [1, 0]


@pytest.mark.parametrize(("cells", "first"), [([7.0, None], "7"), ([" 07", ""], "07"), (pd.array([7, None]), "7")])
def test_key_text(cells, first):
    assert key_text(pd.Series(cells)).fillna("none").tolist() == [first, "none"]


def test_unmatched_rows_are_named():
    found = join(code=["01001", "Total", "01003", None, "10005"])
    assert found.unmatched_table.tolist() == [1, 3]
    assert "Total, (empty)" in found.notes[1]
    assert "02010" in found.notes[2]


@pytest.mark.parametrize(
    "columns",
    [
        {"OBJECTID": [1, 2, 3, 4]},
        {"id": [1, 2, 3, 4]},
        {"schools": [3, 1, 4, 2]},
        {"pop": [100, 200, 300, 500]},
        {"cars": ["100", "200", "300", "500"]},
        {"name": ["Elm", "Fir", "Yew", "Box"]},
        {"code": []},
    ],
)
def test_no_join_on_a_coincidence(columns):
    assert join(**columns) is None


def test_small_numbers_join_only_under_one_telling_name():
    layer = pd.DataFrame({"id": [1, 2, 3], "ward": [1, 2, 3]})
    assert join(layer=layer, ward=[3, 1, 2]).rows.tolist() == [1, 2, 0]
    assert join(layer=layer, id=[1, 2, 3]) is None
    assert join("id", layer, id=[1, 2, 3]).rows.tolist() == [0, 1, 2]


def test_rival_keys():
    columns = {"home": ["01001", "01003", "10005"], "work place": ["01003", "10005", "01001"]}
    with pytest.raises(Refusal, match=r'(?s)--key home=GEOID.*--key "work place=GEOID"'):
        join(**columns)
    assert join("work place=geoid", **columns).rows.tolist() == [0, 2, 1, -1]
    assert join("home", **columns).rows.tolist() == [1, 0, 2, -1]


def test_duplicate_keys_are_named():
    with pytest.raises(Refusal, match="table's key `code` repeats 01001; the first is in rows 1, 3"):
        join(code=["01001", "01003", "1001"], name=["Ash End", "Zoë", "Ash End (part)"])
    with pytest.raises(Refusal, match="table's key `code` repeats"):
        join(code=LAYER.GEOID.tolist() * 10)
    with pytest.raises(Refusal, match="layer's key `GEOID` repeats 01003"):
        join(layer=pd.concat([LAYER, LAYER[:1]]), code=LAYER.GEOID)


def test_a_code_overrules_names_that_recur():
    found = join(name=["Elm", "Elm", "Oak"], fips=["55001", "10005", "02010"])
    assert found.rows.tolist() == [-1, -1, 1, 2]


def test_keys_that_differ_only_in_zeros_stay_apart():
    layer = pd.DataFrame({"code": ["01", "001", "0001"]})
    assert join("code", layer, code=["001", "0001", "01"]).rows.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("key", "message"),
    [("cod", "Did you mean code"), ("code=GEOD", "Did you mean GEOID"), ("code=NAME", "holds 01001.*holds Zoë")],
)
def test_a_wrong_key(key, message):
    with pytest.raises(Refusal, match=message):
        join(key, code=["01001"])


@given(st.integers(20, 30_000), st.floats(0.01, 1), st.integers(0, 99))
def test_any_subset_in_any_order(size, share, seed):
    random = np.random.default_rng(seed)
    codes = random.choice(10**7, size, replace=False) + 10**6
    layer = pd.DataFrame({"fid": range(size), "GEOID": pd.Series(codes).astype(str).str.zfill(8)})
    chosen = random.permutation(size)[: max(5, int(share * size))]
    found = join(layer=layer, n=range(len(chosen)), area=codes[chosen], cars=random.integers(0, size, len(chosen)))
    assert found.rows[chosen].tolist() == list(range(len(chosen)))
    assert (found.rows >= 0).sum() == len(chosen)


def test_a_key_of_round_thousands_written_with_a_point():
    layer = LAYER.assign(GEOID=["01003", "01001", "11000", "02000"])
    assert join(layer=layer, code=["1.001", "1.003", "2.000", "11.000"]).rows.tolist() == [1, 0, 3, 2]
