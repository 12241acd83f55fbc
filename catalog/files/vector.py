"""GeoPackage, shapefile, FlatGeobuf and GeoJSON, through GDAL's Arrow stream."""

from __future__ import annotations

import json
import re
import shutil
import struct
import warnings
import weakref
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pandas as pd
import pyarrow as pa
import pyogrio
import pyogrio.errors
from pyproj import CRS

from ..refusal import Refusal
from .datafile import METADATA_KEY, DataFile, Stored, damaged, from_wkb, reading, stem, to_frame, with_geometry

_DESCRIPTION_KEYS = (b"GDAL:OGR:alternative_name", b"GDAL:OGR:comment")
_ROW_NUMBERS = ("", "fid", "ogc_fid", "objectid")
_STYLE_TABLES = ("layer_styles", "qgis_projects")


def vector_layers(path: Path, file: Stored) -> dict[str, Callable[[], DataFile]]:
    suffix = file.suffix.lower()
    if suffix != ".gpkg":
        return {file.stem: partial({".shp": Shapefile, ".fgb": VectorFile}.get(suffix, GeoJson), path, file)}
    with _quietly():
        names = [name for name, _ in pyogrio.list_layers(_gdal_source(file)) if name not in _STYLE_TABLES]
    return {name: partial(VectorFile, path, file, name) for name in names}


@contextmanager
def _quietly() -> Iterator[None]:
    """GDAL warns of what it has already dealt with, such as rings wound the wrong way."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _gdal_source(file: Stored) -> str | bytes:
    """A path for GDAL or, where pyogrio would take it for an address into an archive, the content."""
    if isinstance(file, zipfile.Path):
        return f"/vsizip/{{{Path(str(file.root.filename)).resolve()}}}/{file.at}"
    name = str(file.absolute())
    return name if pyogrio.util.vsi_path(name) == name else file.read_bytes()  # pyright: ignore[reportAttributeAccessIssue]


class VectorFile(DataFile):
    def __init__(self, path: Path, file: Stored, layer: str | None = None) -> None:
        super().__init__(path, stem(path))
        self._source, self._layer = _gdal_source(file), layer
        with _quietly(), reading(file, IndexError):  # pyogrio's error when a broken header leaves no layer
            info = pyogrio.read_info(self._source, layer=layer, force_feature_count=True)
            self._encoding = None if info["encoding"] == "UTF-8" else info["encoding"]
            with pyogrio.open_arrow(self._source, layer, self._encoding, use_pyarrow=True) as (_, reader):
                self._describe(info, reader.schema)
        self.rows = int(info["features"])
        self.metadata = {**(info["dataset_metadata"] or {}), **(info["layer_metadata"] or {})}
        # A GeoPackage may hold its regions' codes as the primary key, which GDAL does not list among the fields.
        self._key = info["fid_column"] if info["fid_column"].lower() not in _ROW_NUMBERS else None
        if self._key and self._key not in self.columns:
            self.columns.insert(0, self._key)

    def _describe(self, info: dict[str, Any], schema: Any) -> None:
        self.columns = [str(name) for name in info["fields"]]
        self.has_geometry = info["geometry_type"] is not None
        crs = CRS.from_user_input(info["crs"]) if info["crs"] else None
        self.crs = None if crs is None or crs.name.lower().startswith("undefined") else crs
        for field in schema:
            if texts := [text.decode() for key in _DESCRIPTION_KEYS if (text := (field.metadata or {}).get(key))]:
                self.descriptions[field.name] = "; ".join(dict.fromkeys(texts))

    def _table(self, columns: list[str], geometry: bool) -> Any:
        """The columns asked for, with the geometry last."""
        options = {"columns": columns, "read_geometry": geometry, "return_fids": self._key in columns}
        return pyogrio.read_arrow(self._source, self._layer, self._encoding, **options)[1]

    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame:
        frame = pd.DataFrame(index=pd.RangeIndex(self.rows))
        if not columns and not geometry:
            return frame
        with _quietly():
            table = self._table(columns, geometry)
            if table.num_rows != self.rows:
                raise damaged(self.path, f"only {table.num_rows:,} of its {self.rows:,} rows are there")
            if columns:
                attributes = table.remove_column(table.num_columns - 1) if geometry else table
                attributes.validate(full=True)  # GDAL passes on text that is not in the encoding the file names
                frame = to_frame(attributes.select(columns))
            return with_geometry(frame, self._shapes(table.columns[-1]), self.crs) if geometry else frame

    def _shapes(self, column: Any) -> Any:
        try:
            column.validate(full=True)
            return from_wkb(column, self.path)
        except (NotImplementedError, pa.ArrowInvalid):
            # Only GDAL's row-by-row reader turns arcs into lines, and gets a FlatGeobuf's absent shapes right.
            return pyogrio.read_dataframe(self._source, self._layer, columns=[], use_arrow=False).geometry.to_numpy()


class GeoJson(VectorFile):
    """Nothing can be known of GeoJSON without parsing all of it, so it is parsed once and kept."""

    def __init__(self, path: Path, file: Stored) -> None:
        DataFile.__init__(self, path, path.stem)
        content = file.read_bytes()
        text = content.decode("utf-8-sig")
        leads_elsewhere = re.search("<OGRVRTDataSource|gdal_streamed_alg", text[:2000], re.IGNORECASE)  # to GDAL
        if leads_elsewhere or not re.match(r"\s*\{", text) or not re.search(r'"(coordinates|features|arcs)"\s*:', text):
            raise damaged(file, "it is not GeoJSON")
        named = _crs_names(file, text)
        self._source, self._layer = content, None
        with _quietly():
            info, self._whole = pyogrio.read_arrow(content, DATE_AS_STRING="YES")
        self._describe(info, self._whole.schema)
        self.rows = self._whole.num_rows
        if named and self.crs and self.crs.equals(4326, ignore_axis_order=True):
            self._check_crs(named[0])
        if self._whole.columns[-1].null_count or text.count('"geometry"') != self.rows:
            self._check_features(json.loads(text).get("features") or [])
        if stored := re.search(rf'"{METADATA_KEY}":\s*(?=")', text[: max(text.find('"features":'), 0)]):
            self.metadata[METADATA_KEY] = json.JSONDecoder().raw_decode(text, stored.end())[0]

    def _check_crs(self, name: Any) -> None:
        """GDAL takes a CRS that it does not know for longitude and latitude."""
        if not re.search(r"\b4326\b|(CRS|WGS)[\W_]*(19)?84\W*$", str(name), re.IGNORECASE):
            self.crs = None
            self.notes.append(f"{self.name} names a CRS that is not known: `{str(name)[:60]}`.")

    def _check_features(self, features: Any) -> None:
        """GDAL passes over a malformed feature or geometry without a word."""
        absent = self._whole.columns[-1].is_null().to_pylist()
        for row, feature in enumerate(features):
            if not isinstance(feature, dict) or (len(features) != self.rows and feature.get("type") != "Feature"):
                raise damaged(self.path, f'feature {row + 1} does not have the type "Feature"')
            shape = feature.get("geometry")
            if len(features) == self.rows and absent[row] and isinstance(shape, dict) and shape.get("coordinates"):
                raise damaged(self.path, f"the geometry of feature {row + 1} is malformed")

    def _table(self, columns: list[str], geometry: bool) -> Any:
        positions = [self.columns.index(name) for name in columns]
        return self._whole.select([*positions, self._whole.num_columns - 1] if geometry else positions)


def _crs_names(file: Stored, text: str) -> list[Any]:
    """The names in `crs` members. The 2008 format also let one be a link, which GDAL would fetch."""
    names = []
    for member in re.finditer(r'"crs"\s*:\s*(?=\{)', text, re.IGNORECASE):
        crs = json.JSONDecoder().raw_decode(text, member.end())[0]
        if any(key.lower() == "type" and str(kind).lower().startswith(("link", "url")) for key, kind in crs.items()):
            fixes = ['Remove its "crs" member, and name the CRS with --crs.']
            raise Refusal("not-local", f"{file} gives its CRS as a link, which Tensity does not follow.", fixes)
        if crs.get("type") == "name" and isinstance(crs.get("properties"), dict):
            names.append(crs["properties"].get("name"))
    return names


class Shapefile(VectorFile):
    """GDAL reads a shapefile that was cut short as empty shapes and cells, so its parts are checked first."""

    def __init__(self, path: Path, file: Stored) -> None:
        folder: Any = file.parent
        beside = [part for part in folder.iterdir() if part.stem.lower() == file.stem.lower()]
        parts = {part.suffix.lower(): part for part in sorted(beside, key=lambda part: part.stem == file.stem)}
        parts = {suffix: parts[suffix] for suffix in (".shp", ".shx", ".dbf", ".prj", ".cpg") if suffix in parts}
        records = {
            suffix: _checked_records(part) for suffix, part in parts.items() if suffix in (".shp", ".shx", ".dbf")
        }
        if ".shx" in parts and _ends_in_zeros(parts[".shp"], parts[".shx"]):
            raise damaged(path, "its last shapes are blank, as after a download that did not finish")
        found_by_gdal = all(part.stem == file.stem for part in parts.values())
        if ".shx" not in parts or not found_by_gdal or isinstance(_gdal_source(file), bytes):
            file = self._mended_copy(parts)
        try:
            super().__init__(path, file)
        except Refusal as refusal:
            if not isinstance(refusal.__cause__, pyogrio.errors.CRSError) or ".prj" not in parts:
                raise
            fixes = ["Export the layer again, or remove that file and name the CRS with --crs."]
            raise Refusal("unreadable-file", f"{parts['.prj']} does not hold a whole CRS.", fixes) from refusal
        if records.get(".dbf", self.rows) != self.rows:
            raise damaged(path, f"it has {self.rows:,} shapes, but its .dbf has {records['.dbf']:,} rows")
        if self._encoding and self.columns:
            self.notes.append(f"{self.name} has no .cpg file to name its encoding, so it was read as {self._encoding}.")
        effects = {".shx": "its index was rebuilt", ".dbf": "it has no columns", ".prj": "its CRS is unknown"}
        self.notes += [f"{self.name} has no {part} file, so {so}." for part, so in effects.items() if part not in parts]

    def _mended_copy(self, parts: dict[str, Stored]) -> Path:
        """GDAL rebuilds an index beside the file, and the user's folder is not ours to write in."""
        folder = Path(mkdtemp(prefix="tensity-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        for suffix, part in parts.items():
            with part.open("rb") as source, (folder / f"layer{suffix}").open("wb") as copy:
                shutil.copyfileobj(source, copy)
        before = pyogrio.get_gdal_config_option("SHAPE_RESTORE_SHX")
        pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": True})
        try:
            pyogrio.list_layers(folder / "layer.shp")
        finally:
            pyogrio.set_gdal_config_options({"SHAPE_RESTORE_SHX": before})
        return folder / "layer.shp"


def _ends_in_zeros(shapes: Stored, index: Stored) -> bool:
    """Whether the last record has zeros for its number and length, which both count from 1."""
    entries = index.read_bytes()[100:]
    with shapes.open("rb") as stream:
        stream.seek(2 * int.from_bytes(entries[-8:-4], "big"))
        return stream.read(8) == bytes(8)


def _checked_records(part: Stored) -> int:
    """Refuse a part shorter than its header says; return the number of rows if it is the .dbf."""
    size = part.root.getinfo(part.at).file_size if isinstance(part, zipfile.Path) else part.stat().st_size
    with part.open("rb") as stream:
        header = stream.read(32).ljust(32, b"\xff")
    rows, start, width = struct.unpack_from("<IHH", header, 4)
    promised = start + rows * width if part.suffix.lower() == ".dbf" else 2 * int.from_bytes(header[24:28], "big")
    if size < promised:
        raise damaged(part, "it is cut short")
    return rows
