"""The values of R areal, sf and tobler, and the transfer cases with known truth."""

import json

import geopandas as gpd
import numpy as np
import pytest

from tensity.planner import ask


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("section", ["published", "published_test_fixture", "computed"])
def test_areal(shared, section):
    folder = shared / "reference/areal_st_louis"
    known = expected(folder)[section]
    tracts, wards = (folder / name for name in known["inputs"])
    for rule, kind in [("weight_sum", "extensive"), ("weight_total", "extensive"), ("intensive", "intensive per area")]:
        for name, values in known.get(rule, {}).items():
            result = ask(name, tracts, wards, declare={name: kind}, method="area", same_extent=rule == "weight_sum")
            printed = {"weight_total": 0.5, "intensive": 0.05}.get(rule, 1e-3) if section == "published" else 1e-3
            got = result.set_index(result["WARD"].astype(int)).loc[known["WARD"], name]
            np.testing.assert_allclose(got, values, atol=printed, rtol=0)


@pytest.mark.parametrize(("rule", "kind"), [("extensive", "extensive"), ("intensive", "intensive per area")])
def test_sf(shared, rule, kind):
    folder = shared / "reference/sf_north_carolina"
    result = ask("BIR74", folder / "counties.parquet", folder / "grid.parquet", declare={"BIR74": kind}, method="area")
    np.testing.assert_allclose(result["BIR74"], np.array(expected(folder)["computed"][rule], float), atol=1e-3)


def test_tobler(shared):
    folder = shared / "reference/tobler_sacramento"
    tracts = gpd.read_parquet(folder / "tracts.parquet")
    tracts["pct_poverty"] = tracts["pct_poverty"].replace(np.inf, 0)
    declare = {"TOT_POP": "extensive", "pct_poverty": "intensive per area"}
    for name, same_extent in [("TOT_POP", True), ("pct_poverty", False)]:
        result = ask(
            name, tracts, folder / "zip_codes.parquet", declare=declare, method="area", same_extent=same_extent
        )
        np.testing.assert_allclose(result[name].fillna(0), expected(folder)["computed"][name], rtol=1e-4)


def test_every_transfer_case_runs_and_keeps_its_totals(shared):
    cases = sorted((shared / "transfer").glob("*/case.json"))
    assert len(cases) >= 8
    for path in cases:
        case = json.loads(path.read_text())
        declare = dict.fromkeys(case["extensive"], "extensive")
        declare |= {name: f"intensive per {r['scale']} {r['denominator']}" for name, r in case["intensive"].items()}
        layers = [path.with_name(f"{name}.parquet") for name in ("source", "target")]
        result = ask(list(declare), *layers, declare=declare, method="area")
        for line in result.attrs["tensity"]["account"]:
            total = result[line["column"].removeprefix("source.")].sum()
            assert total + line["outside"] == pytest.approx(line["total"], rel=1e-5), path.parent.name
