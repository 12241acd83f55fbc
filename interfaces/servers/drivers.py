"""GDAL picks a driver by a file's content, whatever its name, and some drivers follow links to other files and URLs.

A worker keeps only the drivers of the formats that Tensity reads. pyogrio and rasterio may each have their own GDAL.
"""

from __future__ import annotations

import os
from functools import cache
from typing import Any

_VECTOR = {"GPKG", "ESRI Shapefile", "FlatGeobuf", "GeoJSON", "ESRIJSON", "TopoJSON", "JSONFG"}
_KEPT = {*_VECTOR, "GTiff", "MEM", "Memory"}


@cache
def other_raster_drivers() -> set[str]:
    """Asked in the server's own process: to list its drivers, rasterio loads them for good."""
    try:
        import rasterio.env
    except ImportError:
        return set()
    with rasterio.env.Env() as environment:
        return set(environment.drivers()) - _KEPT


def keep_known_drivers(other_raster: set[str]) -> None:
    """GDAL drops the drivers named in GDAL_SKIP whenever it registers them all."""
    import pyogrio

    vector: Any = pyogrio
    vector.set_gdal_config_options({"GDAL_SKIP": ",".join(set(vector.list_drivers()) - _KEPT)})
    vector._ogr._register_drivers()
    vector.set_gdal_config_options({"GDAL_SKIP": None})
    os.environ["GDAL_SKIP"] = ",".join(other_raster)
