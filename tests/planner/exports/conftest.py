import os
import shutil
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

from tensity.planner import load, plan
from toys import MOSAIC, mosaic

ODD = "a'b\"c\\ $(touch hacked) `x` {y} ${z}; -- é\n#"
"""A name that would break out of every format, if it were not kept as text."""
ODD_FILE = "it's $(touch hacked) {x} é"


@pytest.fixture(scope="session")
def outside():
    """Run an outside program, found beside Python or on the PATH, and give what it printed."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(program, *arguments, cwd):
        if not (found := shutil.which(program, path=path)):
            pytest.skip(f"needs {program} on the PATH")
        done = subprocess.run(
            [found, *map(str, arguments)], cwd=cwd, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        assert not list(Path(cwd).rglob("hacked"))
        return done.stdout

    return run


@pytest.fixture
def awkward(tmp_path):
    """Saves and loads workflows on awkward files: odd names, codes, a table by key, lon/lat and a shapefile."""
    (data := tmp_path / "data").mkdir()
    tracts = mosaic(30, seed=1).assign(code=[f"T{row:03}" for row in range(30)], use=["farm", "town", None] * 10)
    tracts.loc[3, "pop"], tracts.loc[8, ["pop", "poor", "rate"]] = -666666666, [0, 0, np.nan]
    pd.DataFrame({"code": tracts["code"], "cars": np.arange(30) * 7})[::-1].to_csv(data / "cars.csv", index=False)
    tracts.assign(**{ODD: tracts["poor"] * 2}).to_crs(4326).to_parquet(data / f"{ODD_FILE}.parquet")
    mosaic(9, seed=2)[["geometry"]].assign(ward=list("abcdefghi")).to_file(data / "the wards.shp")

    def saved(*wants, on=data / "the wards.shp", **options):
        declare = MOSAIC | {"cars": "extensive", "use": "nominal", saved.odd: "extensive"}
        sources = [data / f"{ODD_FILE}.parquet", data / "cars.csv"]
        made = plan(wants, sources, on=on, declare=declare, **{"method": "area"} | options)
        made.save(tmp_path / "workflow.json", overwrite=True)
        return load(tmp_path / "workflow.json")

    saved.odd = "`" + ODD.replace("`", "``") + "`"
    return saved


@pytest.fixture(scope="session")
def same():
    """Check that the result file in a folder holds what running the plan gives."""

    def check(folder, made):
        [file] = folder.glob("*.result.gpkg")
        got, expected = gpd.read_file(file), made.run()
        assert expected[made.names].notna().any().all()
        pd.testing.assert_frame_equal(
            pd.DataFrame(got.drop(columns="geometry")),
            pd.DataFrame(expected.drop(columns="geometry")),
            check_dtype=False,
            rtol=1e-12,
        )

    return check
