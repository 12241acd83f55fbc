"""The figures in a run's record, as pictures for the report."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from matplotlib.figure import Figure

from ..pictures.charts import plot
from ..pictures.markup import tag


def chart(described: Mapping[str, Any]) -> Element:
    figure = Figure((5.6, 3.6), layout="constrained")
    plot(described, figure.add_subplot())
    figure.savefig(svg := io.BytesIO(), format="svg", dpi=150, metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return tag(
        "figure", tag("figcaption", tag("b", described["title"])), tag("img", src=source, alt=described["title"])
    )
