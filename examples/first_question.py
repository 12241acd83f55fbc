"""Save two real layers in demo/, and ask the README's question of one.

The data ships with libpysal: births and sudden infant deaths in North Carolina's counties (Cressie, 1993), and the
1990 census of Georgia's counties (Fotheringham, Brunsdon and Charlton, 2002).
"""

import shlex
from pathlib import Path

import geopandas as gpd
from libpysal.examples import get_path

from tensity.interfaces.cli import main

QUESTION = "run BIR74 SIDR74 --from demo/carolina.gpkg --on hex:300km"


def save_layers(folder=Path("demo")):
    """Neither shapefile has a .prj, so the CRS is added here."""
    folder.mkdir(exist_ok=True)
    carolina = gpd.read_file(get_path("sids2.shp")).set_crs(4267)
    carolina[["NAME", "BIR74", "SID74", "SIDR74", "geometry"]].to_file(folder / "carolina.gpkg")
    georgia = gpd.read_file(get_path("G_utm.shp")).set_crs(26916)
    georgia[["AreaKey", "geometry"]].to_file(folder / "georgia.gpkg")
    georgia[["AreaKey", "TotPop90", "PctPov"]].to_csv(folder / "census.csv", index=False)


if __name__ == "__main__":
    save_layers()
    print(f"$ tensity {QUESTION}")
    main(shlex.split(QUESTION), prog_name="tensity")
