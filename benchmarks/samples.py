"""Accuracy of prediction from samples, on the Jura and Meuse data of R's gstat and sp.

python benchmarks/samples.py FOLDER [jura] [transect] [errors] [censored]     FOLDER holds jura/ and meuse/
"""

import json
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.ndimage import gaussian_filter
from scipy.stats import spearmanr

from tensity.operations.prediction.regression import LinearRegression, RegressionKriging
from tensity.operations.prediction.samples import Samples
from tensity.operations.prediction.similarity import Ipsm
from tensity.planner import ask, plan


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def jura(folder):
    """The default plan on the 100 validation sites, which show it only their place, land use and rock."""
    known, tested = (pd.read_csv(folder / f"jura/{name}.csv") for name in ("prediction", "validation"))
    gstat = json.loads((folder / "jura/expected.json").read_text())["computed"]["metals"]
    rows = {}
    for metal, theirs in gstat.items():
        sites = tested.drop(columns=list(gstat))
        found = ask(metal, known, on=sites, declare={metal: "intensive"}, interval=0.9)
        error, inside = (
            rmse(found[metal] - tested[metal]),
            tested[metal].between(found[f"{metal}_low"], found[f"{metal}_high"]),
        )
        rows[metal] = {"RMSE": error, "of kriging": error / theirs["ordinary_kriging_rmse"], "in 90%": inside.mean()}
    table = pd.DataFrame(rows).T
    print(table.round(3), f"\ngeometric mean {np.exp(np.log(table['of kriging']).mean()):.4f}\n")


def transect(folder):
    """Zhu et al.'s experiment: organic matter from the ten samples nearest a line across the river bank.

    The predictors are called directly, so that kriging is not withheld and no value is held in range.
    """
    table = pd.read_csv(folder / "meuse/samples.csv").dropna(subset="om")
    covariates = {name: table[name].to_numpy(float) for name in ("dist", "elev")}
    meuse = Samples(table[["x", "y"]].to_numpy(float), covariates, values=table.om.to_numpy())
    along = (meuse.xy - meuse.xy.mean(axis=0)) @ np.linalg.eigh(np.cov(meuse.xy.T))[1][:, 1]
    rows = []
    for line in np.quantile(along, np.linspace(0.05, 0.95, 19)):
        order = np.argsort(np.abs(along - line))
        known, tested = meuse.take(order[:10]), meuse.take(order[10:])
        for predictor in (Ipsm(), LinearRegression(), RegressionKriging()):
            found = predictor.tuned(known).predict(known, tested)
            errors, doubt = (
                np.abs(found.value - tested.values),
                found.variance if found.uncertainty is None else found.uncertainty,
            )
            related = spearmanr(doubt, errors)[0] if np.ptp(doubt) > 1e-9 else np.nan
            rows.append((predictor.name, rmse(errors), errors.mean(), found.value.min(), related))
        frames = [table.iloc[each][["x", "y", "dist", "elev", "om"]] for each in (order[:10], order[10:])]
        chosen = plan("om", frames[0], on=frames[1].drop(columns="om"), declare={"om": "intensive"}, crs=28992)
        assert not any("riging" in name for each in [chosen, *chosen.alternatives] for name in each.chain)
        errors = np.abs((found := chosen.run().om.to_numpy()) - tested.values)
        rows.append(("default plan", rmse(errors), errors.mean(), found.min(), np.nan))
    runs = pd.DataFrame(rows, columns=["predictor", "RMSE", "MAE", "least", "related"]).groupby("predictor", sort=False)
    summary = {
        "median RMSE": runs.RMSE.median(),
        "worst RMSE": runs.RMSE.max(),
        "median MAE": runs.MAE.median(),
        "least value": runs.least.min(),
        "lines with values < 0": runs.least.agg(lambda least: (least < 0).sum()),
        "median rank correlation": runs.related.median(),
        "lines where it is > 0": runs.related.agg(lambda related: (related > 0).sum()),
    }
    print(pd.DataFrame(summary).round(2).T.to_string(), "\n")


def errors(_):
    """How often the 90% interval of the default plan holds a region's true mean, on simulated fields."""
    held = {20: [], 5: []}
    for seed in range(10):
        random = np.random.default_rng(seed)
        field = sum(gaussian_filter(random.normal(size=(100, 100)), reach) * reach for reach in (2, 8)) * 20 + 500
        xy = random.random((200, 2)) * 100
        values = field[tuple(xy.astype(int).T)] + random.normal(0, 2, len(xy))
        samples = gpd.GeoDataFrame({"z": values}, geometry=shapely.points(xy * 10 + 2e5), crs=28992)
        for side, hits in held.items():
            x, y = np.mgrid[0:100:side, 0:100:side].reshape(2, -1) * 10 + 2e5
            regions = gpd.GeoDataFrame(geometry=shapely.box(x, y, x + side * 10, y + side * 10), crs=28992)
            truth = field.reshape(-1, side, 100 // side, side).mean(axis=(1, 3)).ravel()
            found = ask("z", samples, on=regions, declare={"z": "intensive"}, interval=0.9)
            hits += list((found.z_low <= truth) & (truth <= found.z_high))
    for side, hits in held.items():
        print(f"squares of {side * 10} m: {np.mean(hits):.0%} of {len(hits):,} true means lie in the 90% interval")


def censored(folder):
    """The bias of the kriged field's mean, in percent, when the lowest or highest samples give only a limit."""
    meuse = ["meuse/samples.csv", "meuse/grid.csv", ["x", "y"], ["cadmium", "copper", "lead", "zinc", "om"]]
    jura = ["jura/prediction.csv", "jura/grid.csv", ["long", "lat"], ["Cd", "Co", "Cr", "Cu", "Ni", "Pb", "Zn"]]
    rows = []
    for samples, grid, xy, names in (meuse, jura):
        table, places = pd.read_csv(folder / samples), pd.read_csv(folder / grid)[xy][::10]
        for name in names:
            known = table.dropna(subset=name)
            truth = kriged_mean(known[xy], known[name], places)
            for side, quantile in (("<", 0.1), ("<", 0.25), ("<", 0.45), (">", 0.95), (">", 0.9), (">", 0.75)):
                values, limit = known[name], round(known[name].quantile(quantile), 4)
                beyond = values < limit if side == "<" else values > limit
                treatments = {
                    "default": values.astype(str).mask(beyond, f"{side}{limit}"),
                    "dropped": values.mask(beyond),
                    "substituted": values.astype(float).mask(beyond, limit / 2 if side == "<" else limit),
                }
                biases = {how: kriged_mean(known[xy], each, places) / truth - 1 for how, each in treatments.items()}
                rows.append({"censored": f"{side} {quantile:.0%}", **biases})
    groups = (100 * pd.DataFrame(rows).set_index("censored")).groupby("censored", sort=False)
    print("mean bias over 12 columns; substituted is half of a lower limit, or an upper limit itself")
    print(
        groups.mean().round(1), "\nmean size of the bias", groups.agg(lambda each: each.abs().mean()).round(1), sep="\n"
    )


def kriged_mean(xy, values, places):
    crs = 28992 if "x" in xy else 4326
    return ask("z", xy.assign(z=values), on=places, declare={"z": "intensive"}, crs=crs, method="kriging").z.mean()


if __name__ == "__main__":
    for experiment in (jura, transect, errors, censored):
        if experiment.__name__ in (sys.argv[2:] or [experiment.__name__]):
            experiment(Path(sys.argv[1]))
