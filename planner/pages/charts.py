"""The figures in a run's record, such as a variogram, drawn for the report."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

from ..pictures.markup import printable, tag
from ..pictures.sheet import lettering

_COLOURS = ("#2171b5", "#d95f02", "#117733", "#882255", "#6b7785")
_MOST_VECTORS = 2000


def chart(described: Mapping[str, Any]) -> Element:
    """`described` has a title, the labels `x` and `y`, and series of a label, x, y and `as`: the kind of mark."""
    figure = Figure((5.6, 3.6), layout="constrained")
    axes, drawn = figure.add_subplot(), {}
    for at, series in enumerate(described["series"]):
        x, y = series["x"], np.array(series["y"], float)
        look = {"color": _COLOURS[at % len(_COLOURS)], "rasterized": len(y) > _MOST_VECTORS}
        match series.get("as", "points"):
            case "line":
                marks = axes.plot(x, y, **look)[0]
            case "bars":
                marks = axes.bar(x, y, **look)
            case "boxes":  # Each y is five numbers: the least, the quartiles and the greatest.
                boxes = [dict(zip(("whislo", "q1", "med", "q3", "whishi"), five, strict=True)) for five in y]
                marks = axes.bxp(boxes, showfliers=False, medianprops={"color": look["color"], "linewidth": 2})[
                    "boxes"
                ][0]
                axes.set_xticklabels(map(printable, x), rotation=90 * (sum(map(len, x)) > 60))
            case _:
                marks = axes.scatter(x, y, np.clip(6000 / max(len(y), 1), 2, 22), linewidths=0, alpha=0.8, **look)
        if series.get("label"):
            drawn[printable(series["label"])] = marks
    axes.set(xlabel=printable(described.get("x", "")), ylabel=printable(described.get("y", "")))
    axes.spines[["top", "right"]].set_visible(False)
    if drawn:
        figure.legend(drawn.values(), drawn, frameon=False, loc="outside upper right", ncols=3)
    for text in figure.findobj(Text):
        text.set(**lettering())
    figure.savefig(svg := io.BytesIO(), format="svg", dpi=150, metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return tag(
        "figure", tag("figcaption", tag("b", described["title"])), tag("img", src=source, alt=described["title"])
    )
