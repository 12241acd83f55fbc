import json
import shlex

import pytest
from click.testing import CliRunner

from tensity.interfaces.cli import main
from toys import mosaic

DATA = "--from a.parquet --on b.parquet --declare pop=extensive --declare 'rate=intensive per pop' --method area"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mosaic(12, 1).to_parquet("a.parquet")
    mosaic(4, 2)[["geometry"]].to_parquet("b.parquet")
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "status", "said", "key"),
    [
        (f"explain rate {DATA} --verify --trace row:1", 0, "they agree on the 4 targets", "answers"),
        (f"explain rate {DATA} --methods", 0, "We estimated rate", "methods"),
        (f"explain rate {DATA} --recipe QGIS", 0, "processing.run", "script"),
        (f"explain 'rate -> average' 'rate -> weightedAverage' {DATA} --verify", 0, "they disagree", "verified"),
        ("explain mereoDiv 'intensify -> interpolate -> extensify'", 0, "law 2", "proof"),
        ("explain 'coarse ERA' 'fine ERA'", 0, "intensify → interpolate → extensify", "groups"),
        ("explain mereoSum average --verify", 3, "needs data", "refusal"),
        (f"explain rate {DATA} --recipe mapinfo", 3, "arcgis", "refusal"),
        ("check 'r -> mereoSum' --declare 'r=intensive per pop'", 3, "Repaired: r → weightedAverage(pop)", "ok"),
        (f"check 'pop -> mereoDiv -> mereoSum' {DATA}", 0, "No faults", "ok"),
        ("check 'intensify -> extensify'", 0, "1 warning", "ok"),
        ("check absent.json", 3, "cannot be read", "refusal"),
        ("operations", 0, "weightedAverage", "operations"),
        ("operations mereoSum", 0, "Dissolve", "operations"),
        ("operations --system arcgis", 0, "Overdispersed Poisson", "tools"),
        ("operations a.parquet --declare pop=extensive", 0, "proportionalSymbols", "columns"),
        ("operations mereoSun", 3, "Did you mean mereoSum", "refusal"),
    ],
)
def test_each_use_replies_in_text_and_in_json(run, line, status, said, key):
    text, data = run(line), run(f"{line} --json")
    assert (text.exit_code, data.exit_code) == (status, status)
    assert said in text.output and key in json.loads(data.stdout)


@pytest.mark.parametrize("line", ["explain", "explain pop", "check w.json --on whole", "check mereoSum -o w.json"])
def test_wrong_usage(run, line):
    assert run(line).exit_code == 2


def test_a_repaired_workflow_passes(run):
    run("plan rate --from a.parquet --on whole --declare rate=extensive -o theirs.json")
    assert run("check theirs.json --declare 'rate=intensive per pop' -o ours.json").exit_code == 3
    assert run("check ours.json").exit_code == 0
    assert "weightedAverage" in run("explain ours.json").output
