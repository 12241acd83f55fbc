"""The report's maps: their markup and legends, and the data from which `report.js` draws them."""

from __future__ import annotations

import json
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from ..pictures.keys import GAIN, LOSS, NO_VALUE, SHADES, Circles, Ranges, Shades, denoised, edge_texts
from ..pictures.markup import Content, tag
from ..pictures.panels import Panel
from ..pictures.projection import Projected
from ..pictures.words import number_texts, value_text

_GRID = 50_000
"""Coordinates are whole numbers, with this many along the longer side of a layer."""
_DETAIL = 5000
_LEGEND = 520


class LiveMaps:
    """Collects the maps of a page. The outlines of a layer are stored once, however many maps use them."""

    def __init__(self, result: pd.DataFrame) -> None:
        self._result = result
        self._places: dict[Projected, int] = {}
        self._layers: list[dict[str, Any]] = []
        self._maps: list[dict[str, Any]] = []

    def add(self, panel: Panel, *, is_result: bool) -> Element:
        if panel.projected not in self._places:
            self._places[panel.projected] = len(self._layers)
            self._layers.append(_outlines(panel.projected) | self._rows(panel, is_result))
        key, (origin, unit) = panel.key, _grid(panel.projected)
        left, bottom, right, top = (panel.frame - np.tile(origin, 2)) / unit
        described: dict[str, Any] = {"layer": self._places[panel.projected], "frame": [left, -top, right, -bottom]}
        if isinstance(key, Circles):
            sizes = np.nan_to_num(key.radii(panel.values) / unit)
            described["radii"] = np.round(sizes, 1).tolist()
            described["colours"] = [GAIN, LOSS]
            classes = np.where(np.isnan(numbers := denoised(panel.values)), -1, numbers < 0)
        else:
            described["colours"], classes = key.colours, key.classes_of(panel.values)
        text = str if panel.style == "categorical" else value_text
        texts = [NO_VALUE if at < 0 else text(value) for at, value in zip(classes, panel.values, strict=True)]
        self._maps.append(described | {"classes": classes.tolist(), "texts": texts, "unit": panel.unit})

        shape = f"aspect-ratio: {right - left:.0f} / {min(top - bottom, 1.1 * (right - left)):.0f}"
        canvas = tag("canvas", data_map=len(self._maps) - 1, style=shape, role="img", aria_label=panel.title)
        return tag(
            "figure", tag("figcaption", tag("b", panel.title), tag("br"), panel.subtitle), canvas, _legend(panel)
        )

    def _rows(self, panel: Panel, is_result: bool) -> dict[str, Any]:
        """What a tooltip says of a region besides its value."""
        key = panel.layer.naming_column
        names = key and (self._result[key] if is_result and key in self._result else panel.layer.column(key))
        return {
            "names": None if names is None else [str(name) for name in names],
            "coverage": np.round(100 * self._result["coverage"].to_numpy()).tolist() if is_result else None,
        }

    def data(self) -> Element:
        """With `<` escaped, nothing in the data can end the element."""
        text = json.dumps({"layers": self._layers, "maps": self._maps}, separators=(",", ":"), allow_nan=False)
        return tag("script", text.replace("<", "\\u003c"), type="application/json", id="maps")


def _grid(projected: Projected) -> tuple[np.ndarray, float]:
    return projected.bounds[:2], ((projected.bounds[2:] - projected.bounds[:2]).max() or 1000.0) / _GRID


def _outlines(projected: Projected) -> dict[str, Any]:
    """Each vertex is a step from the one before, with y running down. `rings` are lengths and `rows` their owners."""
    origin, unit = _grid(projected)
    xy, rings, rows = projected.outlines(unit * _GRID / _DETAIL)
    on_grid = [np.round(np.nan_to_num(each - origin) / unit * [1, -1]).astype(int) for each in (xy, projected.anchors)]
    return {
        "dimension": projected.dimension,
        "steps": np.diff(on_grid[0], axis=0, prepend=0).ravel().tolist(),
        "rings": np.bincount(rings, minlength=len(rows)).tolist(),
        "rows": rows.tolist(),
        "anchors": on_grid[1].ravel().tolist(),
    }


def _legend(panel: Panel) -> Element:
    key, title, circles = panel.key, panel.legend_title, None
    if isinstance(key, Ranges):
        spans = [low if low == high else f"{low} to {high}" for low, high in pairwise(edge_texts(key))]
        items = [_item(span, colour) for span, colour in zip(spans, key.colours, strict=True)]
    elif isinstance(key, Circles):
        circles = _circles(panel, key)
        items = [_item("Positive", GAIN), _item("Negative", LOSS)] if key.signed else []
    elif isinstance(key, Shades):
        title += f" · darker from {', '.join(f'{edge:g}' for edge in SHADES[1:-1])}"
        items = [_item(name, *ramp) for name, ramp in key.ramps.items()]
    else:
        items = [_item(label, colour) for label, colour in zip(key.labels, key.colours, strict=True)]
    if blank := int(panel.lacking.sum()):
        items.append(tag("li", tag("i", class_="missing"), f"{NO_VALUE} ({blank:,})"))
    return tag("div", tag("div", title), circles, tag("ul", items), class_="legend")


def _item(label: str, *colours: str) -> Element:
    return tag("li", (tag("i", style=f"background-color: {colour}") for colour in colours), label)


def _circles(panel: Panel, key: Circles) -> Content:
    """The drawing is as wide as the map, so its circles shrink with the map's."""
    width, height = panel.frame[2:] - panel.frame[:2]
    radii = key.radii(key.samples) * _LEGEND / max(width, height / 1.1)
    x, middle, parts = 1.0, float(max(radii[-1], 9) + 2), []
    for radius, text in zip(radii.tolist(), number_texts(key.samples), strict=True):
        parts.append(tag("circle", cx=x + radius, cy=middle, r=radius, fill=GAIN, opacity=0.7))
        parts.append(tag("text", text, x=x + 2 * radius + 5, y=middle + 4, font_size=12))
        x += 2 * radius + 22 + 7 * len(text)
    return tag("svg", parts, viewBox=f"0 0 {_LEGEND} {2 * middle:.0f}")
