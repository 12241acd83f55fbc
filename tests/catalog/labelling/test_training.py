import json

import pandas as pd
import pytest
from click.testing import CliRunner

from tensity.catalog.labelling.model import load_model
from tensity.catalog.labelling.training import train
from tensity.catalog.labels import Kind
from tensity.catalog.refusal import Refusal
from tensity.interfaces.cli import main


@pytest.fixture
def scores(regions):
    return {f"s{at}": regions.level(500, 0.1).round() for at in range(12)}


@pytest.fixture
def layer(tmp_path, scores):
    pd.DataFrame(scores).to_parquet(tmp_path / "schools.parquet")
    return tmp_path / "schools.parquet"


def test_own_labels_change_the_answer_and_keep_the_rest(tmp_path, regions, scores, layer):
    rows = "".join(f"schools;{name};Ordinal\r\n" for name in scores)
    (tmp_path / "labels.csv").write_text(f"\ufeffLayer;Column;Kind\r\n{rows}", encoding="utf-8")
    train([tmp_path], model := tmp_path / "model.json", synthesise=False)
    assert regions.label(scores)["s0"].kind is not Kind.ORDINAL
    assert regions.label(scores, model=model)["s0"].kind is Kind.ORDINAL
    assert regions.label({"population": regions.people}, model=model)["population"].kind is Kind.EXTENSIVE


def test_the_command_learns_from_a_sidecar_and_inspect_uses_the_model(tmp_path, scores, layer):
    sidecar, model = layer.with_name("schools.parquet.labels.toml"), str(tmp_path / "model.json")
    sidecar.write_text("[labels]\n" + "".join(f'{name} = "ordinal"\n' for name in scores))
    assert "12 labelled" in CliRunner().invoke(main, ["train", str(layer), "-o", model, "--no-synthesise"]).output
    sidecar.unlink()
    shown = CliRunner().invoke(main, ["inspect", str(layer), "--json", "--model", model])
    assert {column["kind"] for column in json.loads(shown.stdout)["attributes"]} == {"ordinal"}


def test_synthesised_attributes_alone_teach_a_new_model(tmp_path, regions, layer):
    model = tmp_path / "model.json"
    assert train([layer], model, from_scratch=True).startswith("Trained on 0 labelled")
    labels = regions.label({"a": regions.people, "b": regions.level(20).round(1)}, model=model)
    assert [label.kind for label in labels.values()] == [Kind.EXTENSIVE, Kind.INTENSIVE]


@pytest.mark.parametrize(
    ("labels", "code"),
    [
        ("layer,column,sort\nschools,s0,ordinal", "bad-labels"),
        ("layer,column,kind\nschools,s0,big", "bad-labels"),
        ("layer,column,kind\nschools,s0,ordinal\nschools,s0,nominal", "bad-labels"),
        ("layer,column,kind\nshools,s0,ordinal", "unknown-layer"),
        ("layer,column,kind\nschools,t0,ordinal", "unknown-column"),
        (None, "no-labels"),
    ],
)
def test_bad_labels_are_refused_and_nothing_is_written(tmp_path, layer, labels, code):
    if labels:
        (tmp_path / "labels.csv").write_text(labels)
    with pytest.raises(Refusal) as raised:
        train([tmp_path], tmp_path / "model.json", synthesise=False)
    assert raised.value.code == code
    assert not (tmp_path / "model.json").exists()


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", load_model(None).as_json().replace("labeller-1", "labeller-9")], ids=len
)
def test_a_damaged_model_is_refused(tmp_path, text):
    (tmp_path / "model.json").write_text(text)
    with pytest.raises(Refusal, match="not a labelling model"):
        load_model(tmp_path / "model.json")
