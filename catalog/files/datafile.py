"""One layer or table in a file: what it holds, known before its rows are read."""

from __future__ import annotations

import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from ..refusal import Refusal, suggestion

if TYPE_CHECKING:
    from pyproj import CRS

METADATA_KEY = "tensity"
LARGEST_UNPACKED = 4 * 2**30
_BROKEN = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, pa.ArrowException)
_SIGNS_OF_A_CUT = ("disk image is malformed", "malformed database schema", "magic bytes not found")
"""From SQLite and Parquet, whose own words bury the cause under queries and paths."""

Stored = Path | zipfile.Path
"""A file on disk or inside a zip archive."""


class DataFile(ABC):
    """A layer or table. `layer` is set where the file holds several, and `address` then reads `FILE:LAYER`."""

    rows: int

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.layer: str | None = None
        self.columns: list[str] = []
        self.has_geometry = False
        self.crs: CRS | None = None
        self.descriptions: dict[str, str] = {}
        self.metadata: dict[str, str] = {}
        self.notes: list[str] = []
        self.separator: str | None = None
        """What stands between the cells of a text table."""

    @property
    def address(self) -> str:
        """What `open_file` takes to open this again."""
        return f"{self.path}:{self.layer}" if self.layer else str(self.path)

    def read(self, columns: Sequence[str] | None = None, geometry: bool = True) -> pd.DataFrame:
        """These columns (or all), in the order asked: a GeoDataFrame if there is geometry and it is wanted."""
        names = list(self.columns if columns is None else dict.fromkeys(columns))
        known = set(self.columns)
        for name in names:
            if name not in known:
                raise Refusal(
                    "unknown-column", f"{self.name} has no column `{name}`.", [suggestion(name, self.columns)]
                )
        with reading(self.path):
            return self._read(names, geometry and self.has_geometry)

    @abstractmethod
    def _read(self, columns: list[str], geometry: bool) -> pd.DataFrame: ...

    def __repr__(self) -> str:
        return f"<DataFile {self.address}: {self.rows:,} rows, {len(self.columns):,} columns>"


def stem(path: Path) -> str:
    """`wards` for `wards.gpkg`, `wards.shp.zip` and `wards.csv.gz`."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem.removesuffix(".shp")


def too_large_to_unpack(file: Stored) -> Refusal:
    return Refusal("too-large", f"{file} holds a file of over 4 GB.", ["Unpack it, and give the file inside."])


def damaged(file: Stored, reason: str) -> Refusal:
    fixes = ["Download or export it again, and check that its extension names its format."]
    return Refusal("unreadable-file", f"{file} cannot be read: {reason.rstrip('.')}.", fixes)


@contextmanager
def reading(file: Stored, *errors: type[Exception]) -> Iterator[None]:
    """Turn what libraries raise on a broken file into a refusal. pyogrio's errors are RuntimeErrors."""
    try:
        yield
    except PermissionError as error:
        raise Refusal("unreadable-file", f"You may not read {file}.", ["Check its permissions."]) from error
    except (*_BROKEN, *errors) as error:
        reason = str(error).partition("\n")[0].partition("; It might help")[0]
        is_cut = any(sign in reason for sign in _SIGNS_OF_A_CUT)
        raise damaged(file, "it is cut short or damaged" if is_cut else reason[:200]) from error


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Arrow to pandas. Integers with gaps stay integers, so that codes are not rounded or given a `.0`."""
    frame = table.replace_schema_metadata().to_pandas(split_blocks=False)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and pa.types.is_signed_integer(column.type):
            frame[name] = pd.Int64Dtype().__from_arrow__(column.cast(pa.int64()))
    return frame


def with_geometry(frame: pd.DataFrame, shapes: np.ndarray, crs: CRS | None, name: str = "geometry") -> pd.DataFrame:
    """Add an array of shapes under a name that no attribute has."""
    import geopandas

    while name in frame.columns:
        name += "_"
    column = geopandas.GeoSeries(geopandas.array.GeometryArray(shapes, crs), name=name)
    return geopandas.GeoDataFrame(pd.concat([frame, column], axis=1), geometry=name)


def from_wkb(column: pa.ChunkedArray, file: Stored, rows: range | np.ndarray | None = None) -> np.ndarray:
    """Shapes from an Arrow column. Rings left open are closed; anything worse is refused by row.

    `rows` are their rows in the file, if the column is only some of it.
    """
    import shapely

    if isinstance(column.type, pa.BaseExtensionType):
        column = column.cast(column.type.storage_type)
    encoded = column.to_numpy()
    shapes = shapely.from_wkb(encoded, on_invalid="fix")
    lost = shapely.is_missing(shapes) & pd.notna(encoded)
    if lost.any():
        row = lost.argmax() if rows is None else rows[lost.argmax()]
        raise damaged(file, f"the geometry in row {row + 1} is broken")
    return shapes
