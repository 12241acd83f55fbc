from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensity.planner import Refusal, ask
from toys import answer, close, layer, refusal

COLUMNS = {"a": [6.0], "b": [3.0], "pop 2020": [4.0], "2020": [5.0], "r": [0.5], "pct": [20.0], "kwh": [1], "eur": [1]}
TOWN = layer([(0, 2)], **COLUMNS, m=[9.0], mwh=[2], area=[7.0])
KINDS = dict.fromkeys(["a", "b", "`pop 2020`", "2020", "area"], "extensive") | {
    "r": "intensive per a",
    "pct": "intensive per 100 a",
    "kwh": "extensive in kWh",
    "mwh": "extensive in MWh",
    "eur": "extensive in EUR",
    "m": "order_statistic",
}


@pytest.mark.parametrize(
    ("want", "expected"),
    [
        ("A", 6),
        ("source.a", 6),
        ("a - b - b", 0),
        ("a + 2 * b", 12),
        ("-a + b", -3),
        ("(a + b) per 1,000 b", 3000),
        ("a / b / 4", 0.5),
        ("a / (2 * b)", 1),
        ("a per b - b per a", 1.5),
        ("1 - r", 0.5),
        ("pct - 100 * r", -30),
        ("a / b * b", 6),
        ("1 / r", 2),
        ("km2 per b", 2 / 3),
        ("a per area", 3),
        ("a / area", 6 / 7),
        ("pop 2020", 4),
        ("2020", 5),
        ("`pop 2020` × 2", 8),
        ("sum(a)", 6),
        ("(1 - pct / 100) * a", 4.8),
        ("(100 - pct) * a / 100", 4.8),
        ("a * (100 - pct)", 4.8),
        ("m - m", 0),
        ("100 * b / a - pct", 30),
        ("kwh + 1000 * mwh", 2001),
        ("kwh / 1000 + mwh", 2.001),
        ("kwh + 2 * kwh", 3),
        ("m / 3", 3),
    ],
)
def test_meaning(want, expected):
    assert answer(want, TOWN, None, KINDS) == close([expected])


@pytest.mark.parametrize(
    ("want", "code"),
    [
        ("a + r", "meaningless"),
        ("a + 1", "meaningless"),
        ("a * b", "meaningless"),
        ("r per km2", "meaningless"),
        ("m + m", "meaningless"),
        ("mean(m)", "meaningless"),
        ("r * b", "wrong-base"),
        ("kwh + eur", "mixed-units"),
        ("pct + r", "mixed-units"),
        ("kwh / a + eur / a", "mixed-units"),
        ("r - 2020", "bad-question"),
        ("b / a - pct", "mixed-units"),
        ("b / a + a per km2", "mixed-units"),
        ("a per km2 + a per ha", "mixed-units"),
        ("a per km2 + b per km2 - a per ha", "mixed-units"),
        ("r + r + pct", "mixed-units"),
        ("a per 1.000 b", "ambiguous-number"),
        ("2 * kwh + eur", "mixed-units"),
        ("kwh + mwh", "mixed-units"),
        ("kwh + mwh / 1000", "mixed-units"),
        ("sum(r)", "sum-of-intensive"),
        ("a / 0", "bad-question"),
        ("a +", "bad-question"),
        ("a b", "bad-question"),
        ("(a", "bad-question"),
        ("mean(a, b)", "bad-question"),
        ("3", "bad-question"),
        ("__import__('os')", "bad-question"),
        ("meen(a)", "unknown-function"),
        ("kw", "unknown-column"),
        ("(" * 40 + "a" + ")" * 40, "too-large"),
        ("+".join("a" * 300), "too-large"),
    ],
)
def test_what_has_no_meaning_is_refused(want, code):
    assert refusal(want, TOWN, None, KINDS).code == code


def test_the_longest_sum_is_answered():
    assert answer("+".join("a" * 200), TOWN, layer([(0, 1)]), KINDS) == close([600])


def test_adding_unknown_units_is_a_listed_assumption():
    [note] = ask("a + b", TOWN, declare=KINDS).attrs["tensity"]["answers"]["a + b"]["assumptions"]
    assert note == "source.a, source.b: in one and the same unit"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"declare": {"a": "extensiv"}}, "Did you mean extensive"),
        ({"declare": {"aa": "extensive"}}, "Did you mean a"),
        ({"declare": ["a"]}, "COLUMN=KIND"),
        ({"declare": {"r": "intensive per m", "m": "nominal"}}, "must be an amount"),
        ({"same_extant": True}, "Did you mean same_extent"),
        ({"missing": "drop"}, "'keep' or 'skip'"),
        ({"crs": "nowhere"}, "not a known CRS"),
    ],
)
def test_bad_options_are_explained(options, words):
    with pytest.raises(Refusal, match=words):
        ask("r", TOWN, **options)


def test_an_unsure_label_is_refused_with_the_declaration_that_settles_it():
    refused = refusal("q7", layer([(0, 1), (1, 2)], q7=[12.5, 31.0]), "whole", {})
    assert refused.code == "unsettled-label" and "--declare q7=extensive" in str(refused)


WORDS = [*"abrm()+-*/,=`'[].0 ", "pct", "per", "km2", "mean", "1e308", "100", "source.", " in ", "intensive", "same as"]
texts = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join) | st.text(max_size=12)


@settings(max_examples=300)
@given(texts, texts)
def test_any_text_is_answered_or_refused(want, declaration):
    with suppress(Refusal):
        assert len(ask(want, TOWN, declare=KINDS)) == 1
    with suppress(Refusal):
        assert len(ask("b", TOWN, declare=KINDS | {"b": declaration})) == 1
