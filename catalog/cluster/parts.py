"""The geometry column of partitioned GeoParquet: how it divides into parts, and reading some of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet

from ..files.datafile import from_wkb, reading
from ..files.parquet import ParquetFile, batches, streamed
from ..refusal import Refusal

PART_BYTES = 16_000_000
"""About a million points. A task needs some ten times this much memory."""
_ROW_BYTES = 300
"""What a row costs apart from its points."""


@dataclass(frozen=True, eq=False)
class Selection:
    """Some rows of a geometry column, in a form that can be sent to a worker."""

    column: str
    rows: dict[str, np.ndarray]
    """For each file its rows, rising."""

    def shapes(self) -> np.ndarray:
        chunks = [chunk for path, rows in self.rows.items() for chunk in self._read(Path(path), rows)]
        return np.concatenate([np.empty(0, object), *chunks])

    def _read(self, path: Path, rows: np.ndarray) -> Iterator[np.ndarray]:
        """A little at a time, since one row group may be larger than a worker's memory."""
        if not path.exists():
            fixes = ["Put the data on a disk that every worker has at the same path."]
            raise Refusal("unreadable-file", f"A worker cannot see {path}.", fixes)
        with reading(path), streamed(path) as file:
            starts = np.cumsum([0, *(group.num_rows for group in _groups(file.metadata))])
            for group in np.unique(np.searchsorted(starts, rows, "right") - 1):
                first, own = starts[group], rows[rows < starts[group + 1]]
                for batch in batches(file, self.column, [int(group)]):
                    low, high = np.searchsorted(own, [first, first + len(batch)])
                    if high > low:
                        yield from_wkb(batch.take(own[low:high] - first), path, own[low:high])
                    first += len(batch)
                    if high == len(own):
                        break


class Parts:
    """`starts` are the first rows of the parts, of which there are enough for all `threads`."""

    def __init__(self, file: ParquetFile, threads: int) -> None:
        self._column, self._paths = file.geometry_column, file.parts
        if not file.is_wkb:
            cause = f"A cluster reads geometry stored as WKB, and {file.name} has GeoArrow's own encoding."
            raise Refusal("not-geoparquet", cause, ['Write it again with geometry_encoding="WKB".'])
        with reading(file.path):
            footers = [pyarrow.parquet.read_metadata(path) for path in self._paths]
        self._firsts = np.cumsum([0, *(footer.num_rows for footer in footers)])
        groups = [group for footer in footers for group in _groups(footer) if group.num_rows]
        rows = np.cumsum([0, *(group.num_rows for group in groups)])
        cost = np.cumsum([0, *map(self._bytes, groups)]) + _ROW_BYTES * rows
        count = max(int(cost[-1] // PART_BYTES) + 1, 2 * threads)
        self.starts = np.unique(np.interp(np.arange(count) * cost[-1] / count, cost, rows).astype(np.int64))

    def _bytes(self, group: Any) -> int:
        columns = map(group.column, range(group.num_columns))
        return sum(column.total_uncompressed_size for column in columns if column.path_in_schema == self._column)

    def divide(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each part that has some of the rows, their places in `rows`."""
        order = np.argsort(rows, kind="stable")
        return [places for places in np.split(order, np.searchsorted(rows[order], self.starts)) if len(places)]

    def select(self, rows: np.ndarray) -> Selection:
        """The rows must rise."""
        in_files = zip(
            self._paths, np.split(rows, np.searchsorted(rows, self._firsts[1:-1])), self._firsts, strict=False
        )
        return Selection(self._column, {path: own - first for path, own, first in in_files if len(own)})


def _groups(footer: Any) -> Iterator[Any]:
    return map(footer.row_group, range(footer.num_row_groups))
