"""A result to a file, in the format its extension names, with nothing cut or lost."""

from __future__ import annotations

import io
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..refusal import Refusal, listed
from .datafile import METADATA_KEY
from .whole import check_target, whole_file

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_FORMATS = {
    ".gpkg": "GPKG",
    ".parquet": "Parquet",
    ".geoparquet": "Parquet",
    ".geojson": "GeoJSON",
    ".json": "GeoJSON",
    ".fgb": "FlatGeobuf",
    ".shp": "ESRI Shapefile",
    ".zip": "ESRI Shapefile",
    ".csv": "CSV",
    ".tif": "GTiff",
    ".tiff": "GTiff",
}
_POINTS_A_GROUP = 500_000
_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[-+](?![\d.,]*([eE][-+]?\d+)?\s*%?$)")


def check_output(path: str | Path, overwrite: bool, columns: Iterable[str] = ()) -> None:
    """Refuse now what `write_result` would refuse after the work. `columns` are the names known so far."""
    driver = _driver(path)
    target = check_target(path, overwrite)
    _check_names([str(name) for name in columns], driver)
    if driver == "GPKG" and target.exists():
        _check_geopackage(target)


def write_result(frame: GeoDataFrame, path: str | Path, *, overwrite: bool, metadata: str | None = None) -> bool:
    """Write `frame` whole or not at all; return whether the file holds `metadata`."""
    driver = _driver(path)
    if driver == "GTiff":
        from .writing_grid import write_grid

        write_grid(frame, path, overwrite=overwrite, metadata=metadata)
        return metadata is not None
    table = _storable(frame)
    shapes = _geometry_columns(table)
    check_output(path, overwrite, [str(name) for name in table.columns if name not in shapes])
    if not shapes and driver not in ("CSV", "Parquet"):
        raise Refusal("no-geometry", f"The result has no geometry for {path}.", ["Write a .csv or .parquet file."])
    with whole_file(path, overwrite) as temporary:
        if driver == "CSV":
            _write_csv(pd.DataFrame(table.drop(columns=shapes)), temporary)
        elif driver == "Parquet":
            _write_parquet(table, temporary, metadata)
        else:
            from .writing_vector import write_vector

            write_vector(table, temporary, driver, metadata)
    return metadata is not None and driver not in ("CSV", "ESRI Shapefile")


def _driver(path: str | Path) -> str:
    if driver := _FORMATS.get(Path(path).suffix.lower()):
        return driver
    cause = f"The extension of {path} names no format that Tensity writes."
    raise Refusal("unknown-format", cause, [f"End it in one of {', '.join(_FORMATS)}."])


def _check_names(names: list[str], driver: str) -> None:
    rename = "Or give shorter, distinct names: `name = ...` names a result's column."
    fold = str.lower if driver in ("GPKG", "ESRI Shapefile") else str
    counts = Counter(map(fold, names))
    if alike := [name for name in names if counts[fold(name)] > 1]:
        cause = f"The format cannot tell the columns {listed(alike)} apart."
        raise Refusal("name-clash", cause, ["Write a .parquet file, which minds letter case.", rename])
    if driver == "ESRI Shapefile" and (long := [name for name in names if len(name.encode()) > 10]):
        cause = f"A shapefile would cut these names to 10 characters: {listed(long)}."
        raise Refusal("name-too-long", cause, ["Write a .gpkg or .parquet file.", rename])


def _check_geopackage(target: Path) -> None:
    """`--overwrite` is consent to replace one result, not a project's other layers or unsaved edits."""
    if target.with_name(f"{target.name}-wal").exists():
        cause = f"{target} is open in another program, or was not closed cleanly."
        raise Refusal("cannot-write", cause, ["Close it there, or write to another file."])
    try:
        with closing(sqlite3.connect(f"{target.as_uri()}?immutable=1", uri=True)) as database:
            query = "SELECT table_name FROM gpkg_contents WHERE table_name != 'layer_styles'"
            layers = [name for (name,) in database.execute(query)]
    except sqlite3.DatabaseError:
        return  # not a GeoPackage, so it has no layers to lose
    if len(layers) > 1:
        cause = f"Replacing {target} would destroy its layers {listed(layers)}."
        raise Refusal("other-layers", cause, ["Write to a new file."])


def _geometry_columns(table: pd.DataFrame) -> list[str]:
    return [str(name) for name, dtype in table.dtypes.items() if dtype.name == "geometry"]


def _storable(frame: GeoDataFrame) -> Any:
    """A shallow copy with a named index as columns, text for names, and one type in each column."""
    table: Any = frame.copy(deep=False)
    table.attrs = {}
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = (table.reset_index(levels) if levels else table).reset_index(drop=True).rename(columns=str)
    for at, (_, column) in enumerate(table.items()):
        if column.dtype == object:
            try:
                pa.array(column, from_pandas=True)
            except (pa.ArrowException, OverflowError):
                table.isetitem(at, column.map(str, na_action="ignore"))
    return table


def _write_parquet(table: Any, path: Path, metadata: str | None) -> None:
    """Shapes go a row group at a time, since writing holds them three times over."""
    import pyarrow.parquet

    shapes = _geometry_columns(table)
    described = {} if metadata is None else {METADATA_KEY: metadata}
    plain = pa.Table.from_pandas(pd.DataFrame(table).assign(**dict.fromkeys(shapes, b"")), preserve_index=False)
    geo = {"geo": _geo_metadata(table, shapes)} if shapes else {}
    schema = plain.schema.with_metadata({**plain.schema.metadata, **geo, **described})
    for name in shapes:
        schema = schema.set(schema.get_field_index(name), pa.field(name, pa.binary()))
    points = sum((table[name].count_coordinates().to_numpy(np.int64) for name in shapes), np.ones(len(table), int))
    cuts = np.flatnonzero(np.diff(np.cumsum(points) // _POINTS_A_GROUP)) + 1
    others: Any = [name for name in schema.names if name not in shapes]
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=others, write_statistics=others) as writer:
        for start, end in pairwise([0, *cuts.tolist(), len(table)]):
            encoded = {name: pa.array(table[name].iloc[start:end].to_wkb(flavor="iso"), pa.binary()) for name in shapes}
            columns = [encoded[name] if name in shapes else plain[name][start:end] for name in schema.names]
            writer.write_table(pa.table(columns, schema=schema))


def _geo_metadata(table: Any, shapes: list[str]) -> str:
    """As geopandas writes it for one row of each type of shape, with the bounds of all."""
    import pyarrow.parquet

    types = pd.concat([each for name in shapes for each in (table[name].geom_type, table[name].has_z)], axis=1)
    table.loc[~types.duplicated(), shapes].to_parquet(sample := io.BytesIO(), index=False)
    geo = json.loads(pyarrow.parquet.read_metadata(sample).metadata[b"geo"])
    for name, about in geo["columns"].items():
        about.pop("bbox", None)
        if np.isfinite(bounds := table[name].total_bounds).all():
            about["bbox"] = bounds.tolist()
    return json.dumps(geo)


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    """An apostrophe keeps a spreadsheet from running text as a formula."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    for name, column in table.items():
        if column.dtype.kind in "OU":
            table[name] = column.astype(object).map(inert, na_action="ignore")
    table.rename(columns=inert).to_csv(path, index=False, lineterminator="\r\n")
