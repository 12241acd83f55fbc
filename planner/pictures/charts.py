"""A figure in a run's record, such as a variogram or a Moran scatter plot, drawn on matplotlib axes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from .markup import printable
from .sheet import lettering

_COLOURS = ("#2171b5", "#d95f02", "#117733", "#882255", "#6b7785")
_MOST_VECTORS = 2000


def plot(described: Mapping[str, Any], axes: Axes, size: float = 10) -> None:
    """`described` has the labels `x` and `y`, and series of a label, x, y, `as` (the mark) and perhaps a colour."""
    drawn, points = {}, sum(len(series["y"]) for series in described["series"])
    for at, series in enumerate(described["series"]):
        x = [printable(each) if isinstance(each, str) else each for each in series["x"]]
        look = {"color": series.get("colour", _COLOURS[at % len(_COLOURS)]), "rasterized": points > _MOST_VECTORS}
        marks = _marks(axes, series.get("as", "points"), x, np.array(series["y"], float), points, look)
        if series.get("label"):
            drawn[printable(series["label"])] = marks
        if x and isinstance(x[0], str) and sum(map(len, x)) > 60:
            axes.tick_params("x", labelrotation=90)
    axes.set_xlabel(printable(described.get("x", "")), size=size)
    axes.set_ylabel(printable(described.get("y", "")), size=size)
    axes.tick_params(labelsize=size)
    axes.spines[["top", "right"]].set_visible(False)
    for axis, limits in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
        if max(map(abs, limits)) >= 10_000 and np.ptp(limits) > 100:
            axis.set_major_formatter("{x:,.0f}")
            axis.set_major_locator(MaxNLocator(5 if axis is axes.xaxis else "auto", steps=[1, 2, 5]))
    if drawn:
        place = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0, "columnspacing": 1}
        axes.legend(drawn.values(), drawn, frameon=False, ncols=3, fontsize=size, handletextpad=0.4, **place)
    for text in axes.findobj(Text):
        text.set(**lettering())


def _marks(axes: Axes, kind: str, x: list[Any], y: np.ndarray, points: int, look: dict[str, Any]) -> Any:
    match kind:
        case "line":
            return axes.plot(x, y, **look)[0]
        case "bars":
            apart = np.diff(np.unique([each for each in x if not isinstance(each, str)]))
            return axes.bar(x, y, 0.9 * min(apart, default=1), **look)
        case "spans":  # Each y is three numbers: low, middle and high.
            return axes.errorbar(x, y[:, 1], np.abs(y[:, [0, 2]] - y[:, [1]]).T, fmt="o", capsize=4, **look)
        case "boxes":  # Each y is five numbers: the least, the quartiles and the greatest.
            boxes: Any = [dict(zip(("whislo", "q1", "med", "q3", "whishi"), five, strict=True)) for five in y]
            marks = axes.bxp(boxes, showfliers=False, medianprops={"color": look["color"], "linewidth": 2})
            axes.set_xticklabels(x)
            return marks["boxes"][0]
    return axes.scatter(x, y, np.clip(6000 / max(points, 1), 2, 22), linewidths=0, alpha=0.8, **look)
