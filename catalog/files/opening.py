"""From what a user types to the layers and tables it names."""

from __future__ import annotations

import os
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..refusal import Refusal, listed, suggestion
from .access import admit, inside
from .datafile import LARGEST_UNPACKED, DataFile, Stored, damaged, reading, stem, too_large_to_unpack

_SIGNATURES = {".gpkg": b"SQLite format 3\0", ".fgb": b"fgb\3fgb", ".shp": b"\0\0\x27\x0a", ".parquet": b"PAR1"}
_PARQUET = (".parquet", ".geoparquet", ".pq")
_VECTOR = (".gpkg", ".shp", ".fgb", ".geojson", ".json")
_MAYBE_TEXT = (".txt", ".dat")
_TEXT = (".csv", ".tsv", ".tab", ".csv.gz", ".tsv.gz", *_MAYBE_TEXT)
_WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_RASTER = (".tif", ".tiff")
_READABLE = (*_VECTOR, *_PARQUET, *_TEXT, *_WORKBOOK, *_RASTER, ".zip")
_FOLDER_DEPTH = 3
_LONGEST_PATH = 4096

Layers = dict[str, Callable[[], DataFile]]
"""A file's layers by name, each opened only when called."""


def open_file(path: str | Path) -> DataFile:
    """The one layer or table that `FILE` or `FILE:LAYER` names."""
    found = find_files(path, skipped=[])
    if len(found) > 1:
        cause = f"{path} holds {len(found)} layers: {listed((each.name for each in found), 20)}."
        raise Refusal("several-layers", cause, [f"Name one, as in {found[0].address}"])
    return found[0]


def find_files(path: str | Path, skipped: list[str] | None = None) -> list[DataFile]:
    """Every layer and table of a file or folder.

    What cannot be read is passed over, and a sentence on each goes to `skipped` or, without it, the first's notes.
    """
    file, layer = _locate(path)
    passed: list[str] = []
    found = _open_folder(file, passed) if _is_folder(file) else _open_layers(file, layer, passed)
    (found[0].notes if skipped is None else skipped).extend(f"Passed over: {cause}" for cause in passed)
    return found


def _locate(typed: str | Path) -> tuple[Path, str | None]:
    text = str(typed)
    if len(text) > _LONGEST_PATH:
        raise Refusal("bad-path", f"A path of {len(text):,} characters is too long: {text[:40]}…")
    if re.match(r"[A-Za-z][\w+.-]+:/|[/\\]vsi\w+[/\\?]", text):
        raise Refusal("not-local", f"{text} is not a file on this computer.", ["Download it, and give its path."])
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == ":"]
    for name, layer in [(text, None), *splits]:
        inside(name)
        file = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises on an unknown user
        if name and os.path.exists(file) and (layer is None or not _is_folder(file)):  # noqa: PTH110 - as above
            return file, layer or None
    file = Path(next((name for name, _ in splits if name.lower().endswith(_READABLE)), text))
    with reading(file):
        beside = file.parent.iterdir() if file.parent.is_dir() else ()
        near = [each.name for each in sorted(beside) if _suffix(each) in _READABLE]
    fix = suggestion(file.name, near) if near else f"Check the path; it is taken from {Path.cwd()}."
    raise Refusal("no-such-file", f"There is no file {file}.", [fix])


def _suffix(file: Stored) -> str:
    return "".join(Path(file.name.lower()).suffixes[-2:]) if file.suffix.lower() == ".gz" else file.suffix.lower()


def _is_folder(file: Path) -> bool:
    return file.is_dir() and file.suffix.lower() not in _PARQUET


def _is_clutter(name: str) -> bool:
    """Hidden files, macOS resource forks, Excel's lock files, and the ACS's copy of a table's descriptions."""
    return name.startswith((".", "~$", "__")) or name.endswith("-Column-Metadata.csv")


def _open_folder(folder: Path, passed: list[str]) -> list[DataFile]:
    found = []
    for file in _data_files(folder, _FOLDER_DEPTH, passed):
        try:
            found += _open_layers(file, None, passed)
        except Refusal as refusal:
            passed.append(refusal.cause)
    if not found:
        cause = " ".join([f"The folder {folder} holds no layer or table that can be read.", *passed[:3]])
        raise Refusal("empty-folder", cause, [f"Tensity reads {', '.join(_READABLE)}."])
    return found


def _data_files(folder: Path, depth: int, passed: list[str]) -> list[Path]:
    """Plain text is left out: in a folder it is a read-me far more often than a table."""
    inside(folder)
    if not os.access(folder, os.R_OK | os.X_OK):
        passed.append(f"You may not read {folder}.")
        return []
    files = []
    for entry in sorted(folder.glob("*")):
        if _is_clutter(entry.name):
            continue
        if not _is_folder(entry):
            files += [entry] if _suffix(entry) in _READABLE and _suffix(entry) not in _MAYBE_TEXT else []
        elif depth and not entry.is_symlink():
            files += _data_files(entry, depth - 1, passed)
        else:
            passed.append(f"{entry} is a link or lies more than {_FOLDER_DEPTH} folders down.")
    return files


def _open_layers(file: Path, wanted: str | None, passed: list[str]) -> list[DataFile]:
    admit(file)
    with reading(file):
        layers = _layers(file, file)
    names = list(layers)
    if wanted is not None:
        names = [wanted] if wanted in layers else [name for name in layers if name.lower() == wanted.lower()]
        if not names:
            raise Refusal("no-such-layer", f"{file} has no layer `{wanted}`.", [suggestion(wanted, layers)])
    if not names:
        raise Refusal("empty-file", f"{file} holds no layer or table.", ["Export it again."])
    found, refusals = [], []
    for name in names:
        try:
            with reading(file):
                found.append(layers[name]())
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        if len(layers) > 1:
            found[-1].name, found[-1].layer = name.rpartition("/")[2], name
    if not found:
        raise refusals[0]
    passed += [refusal.cause for refusal in refusals]
    if len(found) == 1 and wanted is None:
        found[0].name = stem(file)
    return found


def _layers(path: Path, file: Stored) -> Layers:
    """Each format's module is imported here, so that nobody waits for a library their file does not need."""
    suffix = _suffix(file)
    if suffix not in _READABLE:
        is_part = suffix in (".dbf", ".shx", ".prj")
        fixes = ["Give the .shp file beside it." if is_part else f"Save it as one of {', '.join(_READABLE)}."]
        raise Refusal("unknown-format", f"The extension of {file} names no format that Tensity reads.", fixes)
    if not (suffix in _PARQUET and file.is_dir()):
        _check_start(file, suffix)
    if suffix == ".zip":
        return _archive_layers(path)
    if suffix in _RASTER:
        from ..data.grids import RasterFile

        return {file.stem: partial(RasterFile, path)}
    if suffix in _PARQUET:
        from .parquet import ParquetFile

        return {file.stem: partial(ParquetFile, path)}
    if suffix in _VECTOR:
        return _vector_layers(path, file, suffix)
    from .tables import TextTable, sheets

    return sheets(path) if suffix in _WORKBOOK else {file.stem: partial(TextTable, path, file)}


def _vector_layers(path: Path, file: Stored, suffix: str) -> Layers:
    from .geojson import GeoJson
    from .shapefile import Shapefile
    from .vector import VectorFile, geopackage_layers

    if suffix == ".gpkg":
        return {name: partial(VectorFile, path, file, name) for name in geopackage_layers(file)}
    return {file.stem: partial({".shp": Shapefile, ".fgb": VectorFile}.get(suffix, GeoJson), path, file)}


def _check_start(file: Stored, suffix: str) -> None:
    """GDAL picks its driver by content, and some drivers follow links: only the named format may reach it."""
    if not file.is_file():
        raise damaged(file, "it is not an ordinary file")
    with file.open("rb") as stream:
        start = stream.read(16)
    if not start:
        raise Refusal("empty-file", f"{file} is empty.", ["Download or export it again."])
    if not start.startswith(_SIGNATURES.get(suffix, b"")) or (suffix == ".fgb" and b"\0" not in start):
        raise damaged(file, f"it is not a {suffix} file, though named as one")


def _archive_layers(path: Path) -> Layers:
    """The layers in a zip archive or, if it has none, its text tables."""
    archive = zipfile.ZipFile(path)
    if any(member.file_size > LARGEST_UNPACKED for member in archive.infolist()):
        raise too_large_to_unpack(path)
    names = [name for name in sorted(archive.namelist()) if not any(map(_is_clutter, name.split("/")))]
    for suffixes in ((".gpkg", ".shp", ".fgb", ".geojson"), (".csv", ".tsv"), (".json",)):
        if members := [zipfile.Path(archive, name) for name in names if name.lower().endswith(suffixes)]:
            break
    else:
        raise Refusal("empty-file", f"{path} holds no layer or CSV table.", ["Unpack it, and give a file inside."])
    found = [(member, name, layer) for member in members for name, layer in _layers(path, member).items()]
    distinct = len({name for _, name, _ in found}) == len(found)
    return {name if distinct else f"{member.at}/{name}": layer for member, name, layer in found}
