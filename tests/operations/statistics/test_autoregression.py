"""The spatial models, against published estimates, spreg, and data made by a known model."""

import json
import runpy
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import shapely
import spreg
from libpysal import examples, weights
from scipy import optimize, sparse

from tensity.operations.statistics import likelihood
from tensity.planner import ask
from toys import answer, close, layer, refusal

RATES = dict.fromkeys(["CRIME", "INC", "HOVAL"], "intensive")


@pytest.fixture(scope="module")
def columbus():
    frame = gpd.read_file(examples.get_path("columbus.shp"))
    queen = weights.Queen.from_dataframe(frame, use_index=False)
    queen.transform = "r"
    return frame, queen


@pytest.mark.parametrize(("model", "symbol"), [("spatial_lag", "rho"), ("spatial_error", "lambda")])
def test_the_published_columbus_estimates(model, symbol, shared):
    folder = shared / "reference" / "columbus"
    reference = json.loads((folder / "expected.json").read_text())
    sources = [folder / "neighbourhoods.parquet", folder / "neighbours.csv"]
    result = ask(f"a = {model}(CRIME, INC, HOVAL, neighbours='table:neighbours')", sources, "whole", declare=RATES)
    names = {
        symbol: "a",
        f"{symbol}_standard_error": "a_se",
        "log_likelihood": "a_log_likelihood",
        "sigma2": "a_sigma2",
    }
    published = reference["published"][model]
    assert {key: result[names.get(key, f"a_b_{key}")][0] for key in published} == pytest.approx(published, rel=4e-5)
    plain = [row[-1] for row in result.attrs["tensity"]["tables"][0]["rows"][:3]]
    assert plain == close(list(reference["computed"]["ols"].values()))


@pytest.mark.filterwarnings("ignore:::spreg")
@pytest.mark.parametrize(("model", "estimator"), [("spatial_lag", spreg.ML_Lag), ("spatial_error", spreg.ML_Error)])
def test_estimates_errors_and_residuals_are_spregs(model, estimator, columbus):
    frame, queen = columbus
    theirs = estimator(frame[["CRIME"]].to_numpy(), frame[["INC", "HOVAL"]].to_numpy(), queen)
    result = ask(f"a = {model}(CRIME, INC, HOVAL)", frame, declare=RATES)
    rows = result.attrs["tensity"]["tables"][0]["rows"]
    assert [row[1] for row in rows] == close(theirs.betas.ravel(), 1e-5)
    assert [row[2] for row in rows] == close(theirs.std_err, 1e-5)
    residuals = theirs.u if model == "spatial_lag" else theirs.e_filtered
    assert result["a_residual"].tolist() == pytest.approx(residuals.ravel(), abs=1e-4)
    assert (result["a"] + result["a_residual"]).tolist() == close(frame["CRIME"].tolist())


@pytest.mark.filterwarnings("ignore:::spreg")
def test_standard_errors_from_probes_are_near_spregs(columbus, monkeypatch):
    monkeypatch.setattr(likelihood, "_PROBED_VALUES", 0)
    frame, queen = columbus
    theirs = spreg.ML_Lag(frame[["CRIME"]].to_numpy(), frame[["INC"]].to_numpy(), queen).std_err[-1]
    ours = ask("a = spatial_lag(CRIME, INC)", frame, "whole", declare=RATES)["a_se"][0]
    assert ours == pytest.approx(theirs, rel=0.05) and ours != close(theirs)


def test_effects_are_those_of_the_multiplier(columbus):
    frame, queen = columbus
    result = ask("a = spatial_lag(CRIME, INC)", frame, "whole", declare=RATES)
    effects = result["a_b_INC"][0] * np.linalg.inv(np.eye(49) - result["a"][0] * queen.full()[0])
    direct, total = np.trace(effects) / 49, effects.sum() / 49
    assert result.attrs["tensity"]["tables"][2]["rows"][0][1:] == close([direct, total - direct, total])


def test_pure_autoregression_maximises_its_likelihood(columbus):
    y, matrix = columbus[0]["CRIME"].to_numpy(), columbus[1].full()[0]

    def unlikely(rho):
        return 49 / 2 * np.log(np.var(y - rho * matrix @ y)) - np.linalg.slogdet(np.eye(49) - rho * matrix)[1]

    rho = optimize.minimize_scalar(unlikely, bounds=(-1, 1)).x
    result = ask("a = autoregression(CRIME)", columbus[0], "whole", declare=RATES)
    assert [result["a"][0], result["a_b_intercept"][0]] == close([rho, np.mean(y - rho * matrix @ y)], 1e-4)


def test_units_and_islands_change_nothing(columbus):
    frame = columbus[0]
    other = frame.iloc[[*range(49), 0]].reset_index(drop=True).assign(INC=lambda rows: rows["INC"] * 1e9 + 1e12)
    other.loc[49, "geometry"] = shapely.box(50, 50, 51, 51)
    want = "spatial_lag(CRIME, INC, HOVAL)"
    assert answer(want, other, "whole", RATES) == close(answer(want, frame, "whole", RATES), 1e-5)


@pytest.mark.parametrize("model", ["spatial_lag", "spatial_error"])
def test_a_large_layer_gives_back_the_model_that_made_it(model):
    random, rook = np.random.default_rng(0), weights.lat2W(48, 48)
    rook.transform = "r"
    x, noise, town = random.normal(5, size=48**2), random.normal(size=48**2), random.random(48**2) < 0.5
    solve, explained = sparse.linalg.splu((sparse.eye(48**2) - 0.6 * rook.sparse).tocsc()).solve, 3 + 2 * x + town
    y = solve(explained + noise) if model == "spatial_lag" else explained + solve(noise)
    cells = layer([shapely.box(i, j, i + 1, j + 1) for i, j in np.ndindex(48, 48)], x=x, y=y)
    kinds = {"x": "intensive", "y": "intensive", "use": "nominal"}
    cells["use"] = np.where(town, "town", "farm")
    result = ask(f"a = {model}(y, x, use, neighbours='distance:1km')", cells, "whole", declare=kinds)
    table = result.attrs["tensity"]["tables"][0]
    assert np.isfinite(result["a_log_likelihood"][0])
    assert [row[0] for row in table["rows"][:3]] == ["intercept", "x", "use_town"]
    for (_, estimate, error, *_), truth in zip(table["rows"], [3, 2, 1, 0.6], strict=True):
        assert abs(estimate - truth) < 3 * error < 0.5 * truth


def test_splitting_regions_into_cells_adds_no_certainty():
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    regions = layer([shapely.box(i, j, i + 1, j + 1) for i, j in np.ndindex(10, 10)], x=x, y=y)
    kinds = {"x": "intensive", "y": "intensive"}
    own, cut = (ask("spatial_error(y, x)", regions, on, declare=kinds) for on in (None, "grid:500m"))
    errors = [result.attrs["tensity"]["tables"][0]["rows"][1][2] for result in (own, cut)]
    assert 0.9 < errors[1] / errors[0] < 1.4


def test_a_term_that_follows_from_others_is_named(columbus):
    refused = refusal("spatial_lag(CRIME, HOVAL, INC, 2 * INC)", columbus[0], declare=RATES)
    assert refused.code == "collinear" and "INC" in refused.cause and "HOVAL" not in refused.cause


def test_the_worked_example(tmp_path):
    figures, sheet = runpy.run_path(str(Path(__file__).parents[3] / "examples/columbus_crime.py"))["main"](tmp_path)
    assert figures.loc[0, ["crime", "rho", "lambda"]].tolist() == pytest.approx([0.5002, 0.4233, 0.5468], abs=1e-4)
    assert figures["crime_p"][0] < 0.01 < 0.2 < figures["left_p"][0]
    assert [panel.title.split()[0] for panel in sheet.panels] == ["clusters", "Moran", "spots", "Correlogram"]
    assert (tmp_path / "columbus.png").read_bytes().startswith(b"\x89PNG")
