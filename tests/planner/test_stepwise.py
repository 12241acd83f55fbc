import pytest

from tensity.planner import Refusal, Stepwise, ask
from toys import MOSAIC, NA, close, layer, mosaic

TRACTS = layer([(0, 1), (1, 4), (4, 5)], pop=[900, 300, NA], rate=[10.0, 50.0, 5.0])
WARDS = layer([(0, 2), (2, 4), (3, 5)])


def work(*wants):
    declare = {"pop": "extensive", "rate": "intensive per pop"}
    return Stepwise(wants, {"tracts": TRACTS}, WARDS, declare=declare, method="area")


def test_a_chain_of_ones_own_is_run_and_masked():
    question = (mine := work("pop")).question("pop")
    area, pieces = (question.step("measure", on=f"{part} of tracts") for part in ("regions", "pieces"))
    density = question.step("intensify", question.step("read", of="tracts.pop"), area)
    assert density.values.tolist() == close([900, 100, NA])
    question.answer(
        question.step("mereoSum", question.step("extensify", question.step("interpolate", density), pieces))
    )
    assert mine.result()["pop"].tolist() == close([1000, 200, NA])
    assert mine.plan().chain == ["intensify", "interpolate", "extensify", "mereoSum"]


def test_a_question_without_steps_is_planned():
    assert work("rate").result()["rate"].tolist() == close([14, 50, NA])


def test_a_method_that_is_asked_for_is_used():
    question, options = (["pop"], mosaic(12, seed=1), "grid:4km"), {"declare": MOSAIC, "method": "pycnophylactic"}
    assert Stepwise(*question, **options).result()["pop"].tolist() == close(ask(*question, **options)["pop"].tolist())


def test_a_rate_cannot_be_summed():
    question = work("rate").question("rate")
    on_pieces = question.step("interpolate", question.step("read", of="tracts.rate"))
    with pytest.raises(Refusal, match=r"(?s)mereoSum takes: extensive.*go on with:.*weightedAverage"):
        question.step("mereoSum", on_pieces)


def test_slips_are_refused_with_what_to_write():
    mine = work("pop", "rate")
    question = mine.question("pop")
    pop = question.step("read")
    slips = {
        "Did you mean mereoSum": lambda: question.step("mereosum", pop),
        "on='pieces of tracts'": lambda: question.step("measure"),
        "of='tracts.pop'": lambda: question.step("read", of="tracts.rate"),
        "asks for": lambda: question.answer(pop),
        "its own earlier steps": lambda: mine.question("rate").step("interpolate", pop),
        "Did you mean rate": lambda: mine.question("rat"),
        "no answer": mine.result,
    }
    for message, slip in slips.items():
        with pytest.raises(Refusal, match=message):
            slip()
