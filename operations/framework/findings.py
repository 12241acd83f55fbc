"""What a step gives beside its one value for each region."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Findings:
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    """By suffix: `se` becomes the column `<name>_se`. Only those of a plan's last step reach the result."""
    tables: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figures: list[dict[str, Any]] = field(default_factory=list)
    """Charts as plain data, in the form that docs/extending.md gives."""
    colours: dict[str, str] = field(default_factory=dict)
    """Fixed colours, and the order, of the classes that the step gives."""
    legend: dict[str, str] = field(default_factory=dict)
    """Where the step gives codes or a few set numbers: the words for each, by the number as text, in order."""

    def table(self, title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """A small table for the terminal, the JSON reply and the report."""
        self.tables.append({"title": title, "columns": list(columns), "rows": [list(map(_plain, row)) for row in rows]})


def _plain(cell: Any) -> Any:
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return None if isinstance(cell, float) and not np.isfinite(cell) else cell
