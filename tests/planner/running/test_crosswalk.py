"""Writing a plan's pieces as a crosswalk, and taking that in place of the geometry."""

import pandas as pd
import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main
from tensity.planner import Refusal, ask, plan
from toys import MOSAIC, NA, POP, close, layer, mosaic

WANTS = ["pop", "rate", "pop per km2", "poor / pop"]
TRACTS = layer([(0, 2), (2, 6)], tract=["01", "02"], pop=[100, 200])
WARDS = layer([(0, 3), (3, 5)], name=["North", "South"], ward_id=[11, 12])


def test_the_table_has_ids_shares_areas_and_remainders():
    table = plan("pop", TRACTS, WARDS, declare=POP, method="area").crosswalk()
    assert table.fillna({"target_ward_id": -1}).to_dict("list") == {
        "source_tract": ["01", "02", "02", "02"],
        "target_ward_id": [11, 11, 12, -1],
        "source_share": close([1, 0.25, 0.5, 0.25]),
        "target_share": close([2 / 3, 1 / 3, 1, NA]),
        "km2": close([2, 1, 2, 1]),
    }


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("case", ["crossing", "overlapping", "same extent", "grid"])
def test_a_written_crosswalk_gives_the_answers_of_the_geometry(tmp_path, suffix, case):
    sources = mosaic(40, seed=1).assign(code=lambda frame: [f"{n:04}" for n in frame.index])
    sources.loc[3, "poor"] = NA
    targets = mosaic(9, seed=2, side=8)[["geometry"]].assign(ward=list("abcdefghi"))
    if case == "overlapping":
        targets = targets.set_geometry(targets.buffer(700))
    on = "grid:3km" if case == "grid" else targets
    found = plan(WANTS, sources, on, declare=MOSAIC, method="area", same_extent=case == "same extent")
    found.crosswalk(path := tmp_path / f"weights{suffix}")
    direct, again = found.run(), ask(WANTS, pd.DataFrame(sources.drop(columns="geometry")), via=path, declare=MOSAIC)
    key = again.columns[0]
    columns = [key, *WANTS, "coverage"]
    pd.testing.assert_frame_equal(
        again[columns], pd.DataFrame(direct[columns]).sort_values(key, ignore_index=True), check_dtype=False, rtol=1e-9
    )
    for mine, theirs in zip(again.attrs["tensity"]["account"], direct.attrs["tensity"]["account"], strict=True):
        assert mine | {"wants": 0} == pytest.approx(theirs | {"wants": 0})


def test_other_weights_than_area_are_written_and_read_back():
    published = pd.DataFrame(
        {"tract": ["01", "02", "02"], "ward": list("AAB"), "afact": [1, 0.1, 0.9], "land": [2, 2, 2]}
    )
    table = plan("pop", TRACTS, via=published, weight=["afact", "land in km2"], declare=POP).crosswalk()
    assert table["weight_pop"].tolist() == close([1, 0.1, 0.9])
    assert ask("pop", TRACTS, via=table, declare=POP)["pop"].tolist() == close([120, 180])


def test_a_chosen_spread_is_carried_by_the_crosswalk():
    sources, targets = mosaic(30, seed=1).assign(code=lambda frame: [f"{n:04}" for n in frame.index]), mosaic(6, seed=2)
    found = plan("pop", sources, targets[["geometry"]], declare=POP, method="pycnophylactic")
    again = ask("pop", sources, via=found.crosswalk(), declare=POP)["pop"].tolist()
    assert again == close(found.run()["pop"].tolist())
    assert again != close(ask("pop", sources, targets[["geometry"]], declare=POP, method="area")["pop"].tolist())


def test_it_is_not_used_backwards():
    table = plan("pop", TRACTS, WARDS, declare=POP, method="area").crosswalk()
    with pytest.raises(Refusal, match="other direction"):
        ask("pop", WARDS.assign(pop=1), via=table, via_ids="ward_id,tract", declare=POP)


def test_the_command_writes_one_and_runs_by_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TRACTS.to_parquet("tracts.parquet")
    WARDS.to_parquet("wards.parquet")
    pd.DataFrame({"tract": ["02", "01"], "pop": [40, 7]}).to_csv("later.csv", index=False)

    def run(line):
        return CliRunner().invoke(main, f"run pop --declare pop=extensive {line}".split()).exit_code

    first = "--from tracts.parquet --on wards.parquet --method area --crosswalk"
    assert run(f"{first} weights.csv") == 0
    assert run("--from later.csv --via weights.csv --on wards.parquet -o answer.csv") == 0
    assert pd.read_csv("answer.csv")["pop"].tolist() == close([17, 20])
    for refused in ("weights.csv", "w.gpkg", "tracts.parquet --overwrite", "same.csv -o same.csv"):
        assert run(f"{first} {refused}") == 3
    assert run("--from later.csv --via weights.csv -o weights.csv --overwrite") == 3
