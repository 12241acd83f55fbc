"""Errors on transfers with known truth, as ratios to those of tobler's defaults, and how often the intervals hold.

python benchmarks/accuracy.py CASES [METHOD]

CASES is a folder of cases. Each has source.parquet, target.parquet, truth.csv, case.json and perhaps ancillary.parquet.
A count's error is Σ|estimate − truth| / Σ truth, and a rate's the mean absolute error weighted by the true
denominator, with a missing estimate taken as 0. Ratios are averaged geometrically within a case, then over cases.
"""

import json
import sys
import warnings
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
from tobler.area_weighted import area_interpolate

from tensity.planner import ask


def with_tensity(case, source, target, ancillary, method):
    """Each count and rate with its 90% interval. Nothing is declared: the labeller finds the kinds and bases."""
    layers = {"source": source} | ({} if ancillary is None else {"ancillary": ancillary})
    return ask([*case["extensive"], *case["intensive"]], layers, target, method=method, interval=0.9)


def with_tobler(case, source, target):
    """It takes missing rates as 0, but fails to write those zeros under pandas 3."""
    rates = list(case["intensive"])
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return area_interpolate(source.fillna(dict.fromkeys(rates, 0)), target, case["extensive"], rates)


def error(case, name, result, truth):
    missed = (result[name].fillna(0).to_numpy() - truth[name]).abs()
    if name in case["extensive"]:
        return missed.sum() / truth[name].sum()
    base = truth[case["intensive"][name]["denominator"]]
    return (missed * base).sum() / base.sum()


def scores(folder, method):
    """One row for each count and rate of a case."""
    case, truth = json.loads((folder / "case.json").read_text()), pd.read_csv(folder / "truth.csv")
    source, target = (gpd.read_parquet(folder / f"{name}.parquet") for name in ("source", "target"))
    ancillary = gpd.read_parquet(folder / "ancillary.parquet") if case["ancillary_weight"] else None
    ours, theirs = with_tensity(case, source, target, ancillary, method), with_tobler(case, source, target)
    for kind, names in {"counts": case["extensive"], "rates": case["intensive"]}.items():
        for name in names:
            held = truth[name].between(ours[f"{name}_low"] - 1e-6, ours[f"{name}_high"] + 1e-6)
            ratio = error(case, name, ours, truth) / error(case, name, theirs, truth)
            yield {"case": folder.name, "kind": kind, "ratio": ratio, "held": held.sum(), "of": truth[name].count()}


def main(cases, method="auto"):
    rows = pd.DataFrame(
        row for found in sorted(Path(cases).glob("*/case.json")) for row in scores(found.parent, method)
    )
    rows["ratio"] = np.log(rows["ratio"])
    by_case = rows.pivot_table(index="case", columns="kind", aggfunc={"ratio": "mean", "held": "sum", "of": "sum"})
    by_case = pd.concat([by_case, by_case.mean().to_frame("all").T])
    ratios, held = np.exp(by_case["ratio"]), by_case["held"] / by_case["of"]
    print("| Case | Counts | Rates | Counts within interval | Rates within interval |\n|" + " --- |" * 5)
    for name in by_case.index:
        cells = [name, *ratios.loc[name].map("{:.2f}".format), *held.loc[name].map("{:.0%}".format)]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
