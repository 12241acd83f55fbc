"""Makes up a landscape for docs/samples.md: soil cores, an elevation grid, and parcels with their true organic matter.

python examples/soil_samples.py      # writes demo/cores.csv, demo/elevation.tif and demo/parcels.gpkg
"""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import CRS
from scipy.ndimage import gaussian_filter

from tensity.catalog.data.rasters import write_geotiff

WEST, NORTH, CELL, CELLS = 190_000, 320_000, 20, 100


def save_landscape(folder):
    """Organic matter gathers on low, flat ground, and has a pattern of its own too."""
    random = np.random.default_rng(3)
    hills, own = (each / each.std() for each in gaussian_filter(random.normal(size=(2, CELLS, CELLS)), (0, 7, 7)))
    heights = 120 + 12 * hills
    matter = 5 * np.exp(-0.3 * hills - 3 * np.hypot(*np.gradient(heights, CELL)) + 0.2 * own)
    write_geotiff(
        folder / "elevation.tif", {"elevation": heights}, (CELL, 0, WEST, 0, -CELL, NORTH), CRS(28992), overwrite=True
    )

    row, column = random.random((2, 90)) * CELLS
    measured = matter[row.astype(int), column.astype(int)] * random.lognormal(0, 0.05, len(row))
    cores = pd.DataFrame({"x": WEST + column * CELL, "y": NORTH - row * CELL, "om": measured})
    cores.round(2).to_csv(folder / "cores.csv", index=False)

    down, across = np.mgrid[0:5, 0:5].reshape(2, -1) * 400
    shapes = shapely.box(WEST + across, NORTH - down - 400, WEST + across + 400, NORTH - down)
    truth = matter.reshape(5, 20, 5, 20).mean(axis=(1, 3)).ravel()
    columns = {"name": [f"P{n}" for n in range(1, 26)], "true_om": truth.round(3)}
    gpd.GeoDataFrame(columns, geometry=shapes, crs=28992).to_file(folder / "parcels.gpkg")


if __name__ == "__main__":
    (demo := Path("demo")).mkdir(exist_ok=True)
    save_landscape(demo)
    print("Wrote demo/cores.csv, demo/elevation.tif and demo/parcels.gpkg")
