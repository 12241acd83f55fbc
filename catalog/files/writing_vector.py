"""Writing the formats that go through GDAL, around what each would silently change."""

from __future__ import annotations

import io
import json
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from ..refusal import Refusal
from .datafile import METADATA_KEY
from .shapefile import Shapefile

_OTHER_FORMAT = "Write a .gpkg or .parquet file."


def write_vector(frame: Any, path: Path, driver: str, metadata: str | None) -> None:
    frame = _plain_columns(frame, driver)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # on a missing CRS, and on losses that are checked for here
            if driver == "ESRI Shapefile":
                _write_shapefile(frame, path)
                return
            # GDAL does not report every failed write, so it fills memory and Python fills the disk.
            content = io.BytesIO()
            options = _options(frame, driver, metadata)
            layer = path.stem if not path.stem.lower().startswith(("gpkg", "sqlite_")) else f"result_{path.stem}"
            pyogrio.write_dataframe(frame, content, layer, driver, promote_to_multi=False, **options)
            path.write_bytes(content.getbuffer())
    except (DataSourceError, DataLayerError) as error:
        fixes = ["Check the free space, or write a .parquet file."]
        raise Refusal("cannot-write", f"{path.name} was not written: {str(error).rstrip('.')}.", fixes) from error


def _plain_columns(frame: Any, driver: str) -> Any:
    """Types that GDAL has a field for: decimals as floats, and further geometries as text."""
    for name, column in frame.items():
        if name == frame.geometry.name:
            continue
        if column.dtype.name == "geometry":
            frame[name] = column.to_wkt(rounding_precision=-1)
        elif column.dtype.name == "category":
            frame[name] = pd.Series(np.asarray(column)).infer_objects()
        elif column.dtype.kind == "m":
            frame[name] = column.astype(object).map(str, na_action="ignore")
        elif column.dtype.kind == "O" and pd.api.types.infer_dtype(column) == "decimal":
            frame[name] = column.astype(float)
        elif column.dtype.kind == "f" and driver == "GeoJSON" and np.isinf(column).any():
            raise Refusal("value-lost", f"GeoJSON cannot hold the infinite values of `{name}`.", [_OTHER_FORMAT])
    return frame


def _options(frame: Any, driver: str, metadata: str | None) -> dict[str, Any]:
    stored: dict[str, Any] = {} if metadata is None else {METADATA_KEY: metadata}
    if driver == "GeoJSON":
        if frame.crs and not frame.crs.to_authority(min_confidence=100):  # GDAL names only a CRS that has a code
            stored["crs"] = {"type": "name", "properties": {"name": frame.crs.to_wkt()}}
            frame.set_crs(None, inplace=True, allow_override=True)
        return {"layer_options": {"FOREIGN_MEMBERS_COLLECTION": json.dumps(stored)} if stored else {}}
    if driver == "FlatGeobuf":  # its index would sort the rows
        return {"layer_metadata": stored or None, "layer_options": {"SPATIAL_INDEX": "NO"}}
    # A column named as the GeoPackage's own key would be taken for it: hidden, and the rows sorted by it.
    taken = {name.lower() for name in frame.columns}
    key = next(name for name in ("fid", "ogc_fid", *(f"fid_{n}" for n in range(len(taken)))) if name not in taken)
    shape = next(name for name in ("geom", *(f"geom_{n}" for n in range(len(taken)))) if name not in taken)
    return {"layer_metadata": stored or None, "layer_options": {"FID": key, "GEOMETRY_NAME": shape}}


def _write_shapefile(frame: Any, path: Path) -> None:
    zipped = path.suffix.lower() == ".zip"
    main = path.with_name(f"{path.stem.removesuffix('.shp') if zipped else path.stem}.shp")
    pyogrio.write_dataframe(frame, path.with_name("layer.shp"), driver="ESRI Shapefile", encoding="UTF-8")
    _check_shapefile(frame, path.with_name("layer.shp"))
    parts = [part.replace(main.with_suffix(part.suffix)) for part in sorted(path.parent.iterdir())]
    if not zipped:
        main.replace(path)
        return
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in parts:
            archive.write(part, part.name)
            part.unlink()


def _check_shapefile(frame: Any, path: Path) -> None:
    """Read it back: a .dbf has fixed widths, and GDAL cuts what does not fit."""
    try:
        written = Shapefile(path, path)
    except Refusal as refusal:
        raise OSError("the disk took only part of it") from refusal
    if written.rows != len(frame) or (frame.crs and not written.crs):
        raise Refusal("value-lost", "The shapefile did not take all the rows, or their CRS.", [_OTHER_FORMAT])
    stored = written.read(geometry=False)
    for name, column in frame.drop(columns=frame.geometry.name).items():
        if name not in stored:
            raise Refusal("name-clash", f"A shapefile cannot have a column named `{name}`.", [_OTHER_FORMAT])
        if column.dtype.kind in "iuf":
            ours, theirs = (each.to_numpy(float, na_value=np.nan) for each in (column, stored[name]))
            noise = 1e-9 * np.fmax.reduce(np.abs(ours[np.isfinite(ours)]), initial=0)
            changed = ~np.isclose(theirs, ours, rtol=1e-9, atol=noise, equal_nan=True)
        elif pd.api.types.infer_dtype(column) == "string":
            changed = (column.str.encode("utf-8").str.len().fillna(0) > 254).to_numpy(bool)
        else:
            continue
        if changed.any():
            cause = f"A shapefile would cut the value of `{name}` in row {changed.argmax() + 1}."
            raise Refusal("value-lost", cause, [_OTHER_FORMAT])
