"""Layers read through GDAL's Arrow stream. GeoPackage and FlatGeobuf need no more than this."""

from __future__ import annotations

import warnings
import zipfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pyogrio.util
from pyproj import CRS

from .datafile import DataFile, Stored, damaged, from_wkb, reading, stem, to_frame, with_geometry

_DESCRIPTION_KEYS = (b"GDAL:OGR:alternative_name", b"GDAL:OGR:comment")
_ROW_NUMBERS = ("", "fid", "ogc_fid", "objectid")
_STYLE_TABLES = ("layer_styles", "qgis_projects")


def geopackage_layers(file: Stored) -> list[str]:
    with quietly():
        return [name for name, _ in pyogrio.list_layers(gdal_source(file)) if name not in _STYLE_TABLES]


@contextmanager
def quietly() -> Iterator[None]:
    """GDAL warns of what it has already dealt with, such as rings wound the wrong way."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def gdal_source(file: Stored) -> str | bytes:
    """A path for GDAL or, where pyogrio would take it for an address into an archive, the content."""
    if isinstance(file, zipfile.Path):
        return f"/vsizip/{{{Path(str(file.root.filename)).resolve()}}}/{file.at}"
    name = str(file.absolute())
    return name if pyogrio.util.vsi_path(name) == name else file.read_bytes()


class GdalFile(DataFile):
    """What the formats share: GDAL's description of a layer, and a frame from its Arrow table."""

    def __init__(self, path: Path, source: str | bytes, layer: str | None) -> None:
        super().__init__(path, stem(path))
        self._source, self._layer = source, layer

    def _describe(self, info: dict[str, Any], schema: pa.Schema) -> None:
        self.columns = [str(name) for name in info["fields"]]
        self.has_geometry = info["geometry_type"] is not None
        crs = CRS.from_user_input(info["crs"]) if info["crs"] else None
        self.crs = None if crs is None or crs.name.lower().startswith("undefined") else crs
        for field in schema:
            if texts := [text.decode() for key in _DESCRIPTION_KEYS if (text := (field.metadata or {}).get(key))]:
                self.descriptions[field.name] = "; ".join(dict.fromkeys(texts))

    @abstractmethod
    def _table(self, columns: list[str], geometry: bool) -> pa.Table:
        """The columns asked for, with the geometry last."""

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        frame = pd.DataFrame(index=pd.RangeIndex(self.rows))
        if not columns and not geometry:
            return frame
        with quietly():
            table = self._table(columns, geometry)
            if table.num_rows != self.rows:
                raise damaged(self.path, f"only {table.num_rows:,} of its {self.rows:,} rows are there")
            if columns:
                attributes = table.remove_column(table.num_columns - 1) if geometry else table
                attributes.validate(full=True)  # GDAL passes on text that is not in the encoding the file names
                frame = to_frame(attributes.select(columns))
            return with_geometry(frame, self._shapes(table.columns[-1]), self.crs) if geometry else frame

    def _shapes(self, column: pa.ChunkedArray) -> np.ndarray:
        try:
            column.validate(full=True)
            return from_wkb(column, self.path)
        except (NotImplementedError, pa.ArrowInvalid):
            # Only GDAL's row-by-row reader turns arcs into lines, and gets a FlatGeobuf's absent shapes right.
            return pyogrio.read_dataframe(self._source, self._layer, columns=[], use_arrow=False).geometry.to_numpy()


class VectorFile(GdalFile):
    """A layer whose columns are read from the file when they are asked for."""

    def __init__(self, path: Path, file: Stored, layer: str | None = None) -> None:
        super().__init__(path, gdal_source(file), layer)
        with quietly(), reading(file, IndexError):  # pyogrio's error when a broken header leaves no layer
            info = pyogrio.read_info(self._source, layer=layer, force_feature_count=True)
            self._encoding = None if info["encoding"] == "UTF-8" else info["encoding"]
            with pyogrio.open_arrow(self._source, layer, self._encoding, use_pyarrow=True) as (_, reader):
                self._describe(info, reader.schema)
                self._times = {field.name for field in reader.schema if pa.types.is_timestamp(field.type)}
        self.rows = int(info["features"])
        self.metadata = {**(info["dataset_metadata"] or {}), **(info["layer_metadata"] or {})}
        # A GeoPackage may hold its regions' codes as the primary key, which GDAL does not list among the fields.
        self._key = info["fid_column"] if info["fid_column"].lower() not in _ROW_NUMBERS else None
        if self._key and self._key not in self.columns:
            self.columns.insert(0, self._key)

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        """The Arrow stream gives a whole column one zone or none, whatever its cells say. The row reader does not."""
        frame = super()._read(columns, geometry)
        if times := [name for name in columns if name in self._times]:
            with quietly():
                frame[times] = pyogrio.read_dataframe(
                    self._source, self._layer, self._encoding, times, read_geometry=False, use_arrow=False
                )[times]
        return frame

    def _table(self, columns: list[str], geometry: bool) -> pa.Table:
        options = {"columns": columns, "read_geometry": geometry, "return_fids": self._key in columns}
        return pyogrio.read_arrow(self._source, self._layer, self._encoding, **options)[1]
