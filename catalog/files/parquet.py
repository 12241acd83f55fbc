"""Parquet and GeoParquet, as one file or a folder of parts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet

from .datafile import DataFile, damaged, from_wkb, reading, to_frame, with_geometry

if TYPE_CHECKING:
    from pyproj import CRS

_BYTES_A_READ = 2_000_000
_DESCRIPTION_KEYS = (b"description", b"comment", b"label", b"title", b"long_name", b"unit", b"units")
_OWN_KEYS = (b"geo", b"pandas", b"ARROW:schema")


class ParquetFile(DataFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, path.stem)
        self._dataset = _folder(path) if path.is_dir() else pyarrow.dataset.dataset(path.resolve(), format="parquet")
        schema = self._dataset.schema
        self.rows = self._dataset.count_rows()
        stored = schema.metadata or {}
        self.metadata = {
            key.decode(errors="replace"): value.decode(errors="replace")
            for key, value in stored.items()
            if key not in _OWN_KEYS
        }
        with reading(path, KeyError, TypeError, AttributeError):
            hidden = self._find_geometry(json.loads(stored[b"geo"])) if b"geo" in stored else set()
        self.columns = [name for name in schema.names if name not in hidden and not name.startswith("__index_level_")]
        for name in self.columns:
            about = schema.field(name).metadata or {}
            if texts := [about[key].decode(errors="replace") for key in _DESCRIPTION_KEYS if about.get(key)]:
                self.descriptions[name] = "; ".join(texts)

    @property
    def parts(self) -> list[str]:
        """The files, in the order of their rows."""
        return list(self._dataset.files)

    def _find_geometry(self, geo: dict[str, Any]) -> set[str]:
        """Take the primary geometry's description, and return the columns that are not attributes."""
        self.geometry_column = geo["primary_column"]
        shapes = {name: about for name, about in geo["columns"].items() if name in self._dataset.schema.names}
        if self.geometry_column in shapes:
            self.has_geometry = True
            self.is_wkb = shapes[self.geometry_column]["encoding"].upper() == "WKB"
            self.crs = _crs(geo)
        for part in self._dataset.get_fragments():
            own = (part.physical_schema.metadata or {}).get(b"geo")
            if self.has_geometry and own and _crs(json.loads(own)) != self.crs:
                raise damaged(self.path, "its parts are not all in one CRS")
        self.notes += [
            f"Left out the second geometry column `{name}`." for name in shapes if name != self.geometry_column
        ]
        boxes = {about["covering"]["bbox"]["xmin"][0] for about in shapes.values() if "covering" in about}
        return {*shapes, *boxes}

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        frame = to_frame(self._dataset.to_table(columns)) if columns else pd.DataFrame(index=pd.RangeIndex(self.rows))
        if not geometry:
            return frame
        shapes = self._wkb_shapes() if self.is_wkb else self._native_shapes()
        return with_geometry(frame, shapes, self.crs, self.geometry_column)

    def _wkb_shapes(self) -> np.ndarray:
        """A little at a time: the whole column, as Arrow and again as bytes, would outweigh the shapes."""
        shapes, done = np.full(self.rows, None), 0
        for path in self.parts:
            with streamed(path) as file:
                for batch in batches(file, self.geometry_column):
                    start, done = done, done + len(batch)
                    shapes[start:done] = from_wkb(batch, self.path, range(start, done))
        pa.default_memory_pool().release_unused()
        return shapes

    def _native_shapes(self) -> np.ndarray:
        import geopandas

        parts = [geopandas.read_parquet(part, columns=[self.geometry_column]) for part in self._dataset.files]
        return pd.concat(parts)[self.geometry_column].to_numpy()


def streamed(path: str | Path) -> pyarrow.parquet.ParquetFile:
    """A Parquet file whose pages are read only as its batches are asked for."""
    return pyarrow.parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)


def batches(
    file: pyarrow.parquet.ParquetFile, column: str, groups: list[int] | None = None
) -> Iterator[pa.ChunkedArray]:
    """One column of these row groups, or of all, about 2 MB at a time."""
    footer = file.metadata
    sized = (footer.row_group(group) for group in groups or range(footer.num_row_groups))
    densest = max((group.total_byte_size / max(group.num_rows, 1) for group in sized), default=1)
    rows = min(int(_BYTES_A_READ / max(densest, 1)) + 1, 10_000)
    return (pa.chunked_array([batch[0]]) for batch in file.iter_batches(rows, groups, [column], use_threads=False))


def _crs(geo: dict[str, Any]) -> CRS | None:
    """GeoParquet reads an absent `crs` as longitude and latitude, and a null one as unknown."""
    crs = geo["columns"][geo["primary_column"]].get("crs", "OGC:CRS84")
    return None if crs is None else _parse_crs(crs if isinstance(crs, str) else json.dumps(crs))


@lru_cache(maxsize=16)
def _parse_crs(text: str) -> CRS:
    from pyproj import CRS

    return CRS.from_user_input(text)


def _folder(path: Path) -> pyarrow.dataset.Dataset:
    """Parts in counting order (9 before 10), with `state=01` folders as text so that codes keep their zeros."""
    root = path.resolve()
    parts = [part.relative_to(root) for part in root.rglob("*") if part.is_file()]
    parts = [part for part in parts if not any(name.startswith((".", "_")) for name in part.parts)]
    if not parts:
        raise damaged(path, "the folder holds no Parquet parts")
    parts.sort(key=lambda part: re.sub(r"\d+", lambda digits: digits[0].zfill(20), part.as_posix()))
    files = [str(root / part) for part in parts]
    schemas = [part.physical_schema for part in pyarrow.dataset.dataset(files, format="parquet").get_fragments()]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    keys = [name.partition("=")[0] for name in parts[0].parent.parts if "=" in name]
    fields = [pa.field(key, pa.string()) for key in keys if key not in schema.names]
    hive = pyarrow.dataset.partitioning(pa.schema(fields), flavor="hive")
    schema = pa.schema([*schema, *fields], schema.metadata)
    return pyarrow.dataset.dataset(files, schema, "parquet", partitioning=hive, partition_base_dir=str(root))
