"""Write the manual's example data to demo/, and ask the README's question.

    carolina.gpkg             births and sudden infant deaths in North Carolina's counties, 1974-78 (Cressie, 1993)
    districts.gpkg            made-up districts: the part of North Carolina nearest to each of five cities
    census.csv, georgia.gpkg  the 1990 census of Georgia's counties, and their boundaries (Fotheringham, Brunsdon and
                              Charlton, 2002)
    counties.gpkg             more of that census, joined to the boundaries and with its labels saved
    columbus.parquet          crime, income and house values in Columbus, Ohio, in 1980 (Anselin, 1988)
    crimes.gpkg               287 crime locations in Arizona (GeoDaNet's sample data)
    request.json              a question as a JSON request

The layers, except the districts, ship with libpysal.
"""

import json
import shlex
from pathlib import Path

import geopandas as gpd
from libpysal.examples import get_path

from tensity.interfaces.cli import main

QUESTION = "run BIR74 SIDR74 --from demo/carolina.gpkg --on demo/districts.gpkg"
REQUEST = {"command": "run", "wants": ["BIR74", "SIDR74"], "sources": ["demo/carolina.gpkg"], "on": "whole"}
CITIES = {
    "Asheville": (-82.55, 35.60),
    "Charlotte": (-80.84, 35.23),
    "Greensboro": (-79.79, 36.07),
    "Raleigh": (-78.64, 35.78),
    "Wilmington": (-77.94, 34.23),
}
RATES = {"PctPov": "poverty", "PctBach": "degrees", "PctEld": "elderly", "PctRural": "rural"}


def save_carolina(folder):
    carolina = gpd.read_file(get_path("sids2.shp")).set_crs("EPSG:4267")  # The shapefile has no .prj.
    carolina[["NAME", "BIR74", "SID74", "SIDR74", "geometry"]].to_file(folder / "carolina.gpkg")

    places = gpd.points_from_xy(*zip(*CITIES.values(), strict=True), crs=carolina.crs)
    cities = gpd.GeoDataFrame({"city": list(CITIES)}, geometry=places).to_crs("EPSG:32119")
    nearest = cities.voronoi_polygons().segmentize(5000).to_frame("geometry").sjoin(cities)
    districts = nearest.to_crs(carolina.crs).clip(carolina)
    districts[["city", "geometry"]].sort_values("city").to_file(folder / "districts.gpkg", index=False)


def save_georgia(folder):
    georgia = gpd.read_file(get_path("G_utm.shp")).set_crs("EPSG:26916")  # Nor has this one.
    georgia[["AreaKey", "geometry"]].to_file(folder / "georgia.gpkg")
    georgia[["AreaKey", "TotPop90", "PctPov"]].to_csv(folder / "census.csv", index=False)

    names = {"AreaKey": "fips", "TotPop90": "people", **RATES}
    georgia[[*names, "geometry"]].rename(columns=names).to_file(folder / "counties.gpkg")
    save_labels(folder / "counties.gpkg", dict.fromkeys(RATES.values(), "intensive per 100 people"))


def save_labels(path, labels):
    lines = ["version = 1", "", "[labels]", *(f'{column} = "{label}"' for column, label in labels.items())]
    Path(f"{path}.labels.toml").write_text("\n".join(lines) + "\n")


def save_layers(folder=Path("demo")):
    folder.mkdir(exist_ok=True)
    save_carolina(folder)
    save_georgia(folder)
    columbus = gpd.read_file(get_path("columbus.shp"))
    columbus[["POLYID", "CRIME", "INC", "HOVAL", "geometry"]].to_parquet(folder / "columbus.parquet")
    save_labels(folder / "columbus.parquet", dict.fromkeys(["CRIME", "INC", "HOVAL"], "intensive"))
    gpd.read_file(get_path("crimes.shp"))[["geometry"]].to_file(folder / "crimes.gpkg")
    (folder / "request.json").write_text(json.dumps(REQUEST) + "\n")


if __name__ == "__main__":
    save_layers()
    print(f"$ tensity {QUESTION}")
    main(shlex.split(QUESTION), prog_name="tensity")
