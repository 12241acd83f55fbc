"""Against gstat and geosimilarity."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely

from tensity.operations.prediction.nearby import InverseDistance
from tensity.operations.prediction.nodes import nodes_of
from tensity.operations.prediction.samples import Places, Samples
from tensity.operations.prediction.similarity import Similarity
from tensity.operations.prediction.systems import krige
from tensity.operations.prediction.trend import Trend, design
from tensity.operations.prediction.validation import without
from tensity.operations.prediction.variogram import Variogram, fit, sample_variogram


def reference(folder, *tables):
    return json.loads((folder / "expected.json").read_text()), *(pd.read_csv(folder / f"{name}.csv") for name in tables)


def variogram_of(given):
    return Variogram(given["model"].partition(",")[0], given["nugget"], given["partial_sill"], given["range"])


@pytest.fixture(scope="module")
def meuse(shared):
    expected, table, grid, gstat = reference(shared / "reference/meuse", "samples", "grid", "expected_grid")
    here, there = ((each[["x", "y"]].to_numpy(float), {"root": each.dist.to_numpy() ** 0.5}) for each in (table, grid))
    return expected, Samples(*here, values=np.log(table.zinc.to_numpy())), Places(*there), gstat


def test_meuse_variograms(meuse):
    published, samples = meuse[0]["published"], meuse[1]
    lags, theirs = sample_variogram(samples), published["sample_variogram_log_zinc"]
    assert lags.pairs.tolist() == theirs["pairs"]
    assert lags.distance == pytest.approx(theirs["distance"], rel=1e-6)
    assert lags.semivariance == pytest.approx(theirs["semivariance"], rel=1e-6)
    assert fit(lags)[1:] == pytest.approx(variogram_of(published["ordinary_variogram"])[1:], rel=1e-3)
    residuals = samples.of(Trend(samples, design(samples, samples, ["root"])).residuals)
    found = fit(sample_variogram(residuals), ["exponential"])
    assert found[1:] == pytest.approx(variogram_of(published["universal_variogram"])[1:], rel=1e-3)


@pytest.mark.parametrize(("kind", "short", "names"), [("ordinary", "ok", []), ("universal", "uk", ["root"])])
def test_meuse_kriging_grids(meuse, kind, short, names):
    expected, samples, grid, gstat = meuse
    variogram = variogram_of(expected["published"][f"{kind}_variogram"])

    def kriged(known, at):
        return krige(known, variogram, at.xy, drift=(known.matrix(names), at.matrix(names)))

    assert pytest.approx(gstat.filter(like=short).to_numpy(), abs=1e-8) == kriged(samples, grid).T
    left_out = [kriged(without(samples, rows), samples.take(rows))[0, 0] for rows in np.arange(len(samples))[:, None]]
    rmse = np.sqrt(np.mean((left_out - samples.values) ** 2))
    assert rmse == pytest.approx(expected["computed"]["leave_one_out_rmse"][kind], rel=1e-8)


def test_meuse_inverse_distance(meuse):
    _, samples, grid, gstat = meuse
    found = InverseDistance(power=2).predict(samples.of(np.exp(samples.values)), grid)
    assert found.value == pytest.approx(gstat.idw_zinc.to_numpy(), rel=1e-8)


def test_meuse_block(meuse):
    block, samples = meuse[0]["published"]["block_kriging"], meuse[1]
    xy, blocks = nodes_of(np.array([shapely.Point(block["centre"]).buffer(20, cap_style="square")]), step=100)
    found = krige(samples.of(np.exp(samples.values)), variogram_of(block), xy, nearest=40, blocks=blocks)
    assert found[:, 0] == pytest.approx([block["prediction"], block["variance"]], rel=1e-6)


def test_jura_ordinary_kriging(shared):
    expected, known, tested = reference(shared / "reference/jura", "prediction", "validation")
    for metal, theirs in expected["computed"]["metals"].items():
        samples = Samples(known[["Xloc", "Yloc"]].to_numpy(), values=known[metal].to_numpy())
        errors = (
            krige(samples, variogram_of(theirs["variogram"]), tested[["Xloc", "Yloc"]].to_numpy())[0] - tested[metal]
        )
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(theirs["ordinary_kriging_rmse"], rel=1e-6)


def test_geosimilarity_grid(shared):
    expected, table, grid, theirs = reference(shared / "reference/geosimilarity_zn", "samples", "grid", "expected_grid")
    names, table = expected["covariates"], table.drop(expected["computed"]["outlier_rows_from_zero"])
    here, there = ((each[["Lon", "Lat"]].to_numpy(), {n: each[n].to_numpy() for n in names}) for each in (table, grid))
    # That package takes the spread over the grid too, and divides D² by the grid's rows.
    spreads, width = pd.concat([table, grid])[names].std().to_dict(), np.sqrt(len(grid) / len(table))
    likeness = Similarity(Samples(*here, values=np.log(table.Zn.to_numpy())), names, width, spreads)
    found = likeness.predict(Places(*there), share=0.08)
    differences = np.sort(np.abs(found.value - theirs.prediction))
    assert differences[-5] < 1e-8
    assert differences[-1] < 0.01, "in four cells two samples tie at the cut: both count here, and one there"
    assert (found.uncertainty <= theirs.uncertainty99 + 1e-9).all()
