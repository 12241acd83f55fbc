"""Shapefiles, whose parts may be absent, cut short, or named in another letter case."""

from __future__ import annotations

import shutil
import struct
import weakref
import zipfile
from pathlib import Path
from tempfile import mkdtemp

import pyogrio
import pyogrio.errors

from ..refusal import Refusal
from .datafile import Stored, damaged
from .vector import VectorFile, gdal_source

_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


class Shapefile(VectorFile):
    """GDAL reads a shapefile that was cut short as empty shapes and cells, so its parts are checked first."""

    def __init__(self, path: Path, file: Stored) -> None:
        parts = _parts(file)
        records = {suffix: _checked_records(parts[suffix]) for suffix in (".shp", ".shx", ".dbf") if suffix in parts}
        if ".shx" in parts and _ends_in_zeros(parts[".shp"], parts[".shx"]):
            raise damaged(path, "its last shapes are blank, as after a download that did not finish")
        found_by_gdal = all(part.stem == file.stem for part in parts.values())
        if ".shx" not in parts or not found_by_gdal or isinstance(gdal_source(file), bytes):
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


def _parts(file: Stored) -> dict[str, Stored]:
    """By extension. A part spelled exactly as the file is goes before one in another letter case."""
    folder = file.parent if isinstance(file, Path) else zipfile.Path(file.root, file.at.removesuffix(file.name))
    beside = [part for part in folder.iterdir() if part.stem.lower() == file.stem.lower()]
    parts = {part.suffix.lower(): part for part in sorted(beside, key=lambda part: part.stem == file.stem)}
    return {suffix: parts[suffix] for suffix in _PARTS if suffix in parts}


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
