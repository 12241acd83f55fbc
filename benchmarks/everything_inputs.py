"""The made-up files of `everything.py`. Each is known by its name, and made at any size."""

import json
import re
from functools import cache
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from peers import tiling
from pyproj import CRS

from tensity.catalog.data.rasters import write_geotiff
from tensity.planner import plan

WEST, SOUTH, SIDE = 400_000, 6_300_000, 500_000


def wave(xy, number):
    """A smooth surface between -1 and 1."""
    x, y = (xy - [WEST, SOUTH]).T / SIDE * (7 + 2 * number)
    return np.sin(x + number) * np.cos(y - number)


def shapes(n, seed=2):
    return tiling(max(n, 9), 20, seed).to_frame("geometry")


@cache
def tracts(n):
    layer, random = shapes(n, seed=1), np.random.default_rng(0)
    xy, count = shapely.get_coordinates(layer.centroid), len(layer)
    a, b, c = (20 + 8 * wave(xy, number) + random.normal(size=count) for number in range(3))
    pop = random.poisson(2000 * np.exp(wave(xy, 3)))
    low, middle, high = random.multinomial(pop, [0.3, 0.5, 0.2]).T
    across, up = ((xy - [WEST, SOUTH]) // (4 * SIDE / count**0.5)).astype(int).T
    return layer.assign(
        tract_id=[f"T{number:06}" for number in range(count)],
        county=[f"C{x}_{y}" for x, y in zip(across, up, strict=True)],
        **{"pop": pop, "poor": random.binomial(pop, a / 100), "pop_moe": 3 * pop**0.5},
        **{"low": low, "middle": middle, "high": high, "a": a, "b": b, "c": c, "rate": (a + b) / 2},
        use=np.array(["farm", "town", "wood"])[np.digitize(a, [18, 22])],
        soil=np.array(["farm", "town", "wood"])[np.digitize(b, [18, 22])],
    )


def table(n):
    return pd.DataFrame(tracts(n).drop(columns="geometry"))


def counties(n):
    return tracts(n)[["county", "pop", "geometry"]].dissolve("county", "sum", as_index=False)


def factors(n):
    ids = tracts(n)["tract_id"].repeat(2).to_numpy()
    return pd.DataFrame({"tract_id": ids, "ward": [f"W{(k + 1) // 8}" for k in range(len(ids))], "afact": 0.5})


def cores(n):
    random = np.random.default_rng(1)
    xy = random.uniform(0.01, 0.99, (n, 2)) * SIDE + [WEST, SOUTH]
    zinc = np.exp(3 + wave(xy, 0) + 0.3 * wave(xy, 1) + random.normal(0, 0.1, n))
    return gpd.GeoDataFrame({"zinc": zinc}, geometry=shapely.points(xy), crs=2154)


def write_heights(n, path):
    side = int(n**0.5)
    xy = (np.indices((side, side))[::-1].reshape(2, -1).T + 0.5) * [1, -1] * SIDE / side + [WEST, SOUTH + SIDE]
    bands = {"elevation": 500 + 400 * wave(xy, 0), "rainfall": 900 + 300 * wave(xy, 1)}
    bands = {name: band.reshape(side, side) for name, band in bands.items()}
    write_geotiff(path, bands, (SIDE / side, 0, WEST, 0, -SIDE / side, SOUTH + SIDE), CRS(2154))


def wide(n, seed=1, prefix="count"):
    """Counts and, as every fifth column, a percentage of two of them."""
    layer, random = shapes(400, seed), np.random.default_rng(seed)
    pop = random.lognormal(8, 1, len(layer)).astype(int) + 50
    columns = {f"{prefix}_{k}": random.binomial(pop, random.beta(4, 12, len(pop))) for k in range(n)}
    columns |= {f"pct_{prefix}_{k}": 100 * columns[f"{prefix}_{k}"] / pop for k in range(0, n, 5)}
    return layer.join(pd.DataFrame({f"{prefix}_total": pop, **columns}))


def write_folder(n, path, tables=False):
    path.mkdir()
    for k in range(n):
        layer = wide(5, k + 3, f"count{k}")
        if tables:
            layer.drop(columns="geometry").assign(tract_id=tracts(400)["tract_id"]).to_csv(
                path / f"{k}.csv", index=False
            )
        else:
            layer.assign(pop=1000).to_parquet(path / f"layer{k}.parquet")


def question(n):
    write_inputs("tracts.parquet wards.parquet", n)
    return {"wants": ["pop"], "sources": ["tracts.parquet"], "on": "wards.parquet", "method": "area"}


def write_request(n, path):
    path.write_text(json.dumps({"command": "run", "form": "geojson", **question(n)}))


def write_workflow(n, path):
    plan(**question(n)).save(path)


FRAMES = {
    "tracts": tracts,
    "table": table,
    "outlines": lambda n: tracts(n)[["tract_id", "geometry"]],
    "degrees": lambda n: tracts(n).to_crs(4326),
    "wards": lambda n: shapes(n // 4),
    "parcels": lambda _: shapes(100),
    "outlines400": lambda _: tracts(400)[["tract_id", "geometry"]],
    "counties": counties,
    "districts": lambda n: tracts(n)[["county", "use", "geometry"]].dissolve("county", as_index=False),
    "zones": lambda n: counties(n)[["geometry"]],
    "known": lambda n: tracts(n)[["pop", "geometry"]].iloc[1:],
    "blocks": lambda n: shapes(2 * n, seed=3).pipe(lambda f: f.assign(homes=np.arange(len(f)) % 90 + 10)),
    "land": lambda _: tracts(100)[["use", "geometry"]],
    "factors": factors,
    "cores": cores,
    "fires": lambda n: cores(n)[["geometry"]],
    "sites": lambda n: cores(n // 10)[["geometry"]],
    "wide": wide,
}
WRITERS = {
    ".parquet": lambda frame, path: frame.to_parquet(path),
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
} | dict.fromkeys([".gpkg", ".shp", ".geojson", ".fgb"], lambda frame, path: frame.to_file(path))
FILES = {
    "heights.tif": write_heights,
    "covariates.tif": lambda _, path: write_heights(10_000, path),
    "layers": write_folder,
    "tables": lambda n, path: write_folder(n, path, tables=True),
    "request.json": write_request,
    "workflow.json": write_workflow,
}


def write_inputs(command, n):
    """Write the files that a command names, at size `n`, unless the current folder has them."""
    for path in map(Path, re.findall(r"[\w.]+", command)):
        if path.exists():
            continue
        if path.name in FILES:
            FILES[path.name](n, path)
        elif path.stem in FRAMES and path.suffix in WRITERS:
            WRITERS[path.suffix](FRAMES[path.stem](n), path)
