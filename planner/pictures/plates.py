"""What a sheet holds besides maps of one value: charts, and maps that paint themselves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Plate:
    title: str
    subtitle: str
    frame: np.ndarray
    """Bounds, which give the plate its shape."""
    paint: Callable[[Axes], None]
    legend_title: str = ""
    colours: Mapping[str, str] = field(default_factory=dict)
    margins: tuple[float, float, float] = (0, 0, 0)
    """The inches that lettering needs to the left of the axes, below and above them."""


def chart_plate(described: Mapping[str, Any], subtitle: str) -> Plate:
    def paint(axes: Axes) -> None:
        from .charts import plot

        plot(described, axes, size=8)

    labels = sum(bool(series.get("label")) for series in described["series"])
    above = 0.05 + 0.19 * -(-labels // 3)
    return Plate(described["title"], subtitle, np.array([0, 0, 1, 0.85]), paint, margins=(0.8, 0.45, above))
