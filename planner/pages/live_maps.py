"""The report's maps: their markup and legends, and the data from which `report.js` draws them."""

from __future__ import annotations

import json
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from ..pictures.flat import Flat
from ..pictures.keys import GAIN, LOSS, NO_VALUE, Circles, Ranges, edge_texts, steady
from ..pictures.markup import Content, tag
from ..pictures.panels import Panel
from ..pictures.words import figures
from .parts import value_text

_GRID = 50_000
"""Coordinates are whole numbers, with this many along the longer side of a layer."""
_DETAIL = 5000
_LEGEND = 520


class LiveMaps:
    """Collects the maps of a page. The outlines of a layer are stored once, however many maps use them."""

    def __init__(self, result: pd.DataFrame) -> None:
        self._result = result
        self._places: dict[Flat, int] = {}
        self._layers: list[dict[str, Any]] = []
        self._maps: list[dict[str, Any]] = []

    def add(self, panel: Panel, *, is_result: bool) -> Element:
        if panel.flat not in self._places:
            self._places[panel.flat] = len(self._layers)
            self._layers.append(_outlines(panel.flat) | self._rows(panel, is_result))
        key, (origin, unit) = panel.key, _grid(panel.flat)
        left, bottom, right, top = (panel.frame - np.tile(origin, 2)) / unit
        described: dict[str, Any] = {"layer": self._places[panel.flat], "frame": [left, -top, right, -bottom]}
        if isinstance(key, Circles):
            sizes = np.nan_to_num(key.radii(panel.values) / unit)
            described["radii"] = np.round(sizes, 1).tolist()
            described["colours"] = [GAIN, LOSS]
            classes = np.where(np.isnan(numbers := steady(panel.values)), -1, numbers < 0)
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


def _grid(flat: Flat) -> tuple[np.ndarray, float]:
    return flat.bounds[:2], ((flat.bounds[2:] - flat.bounds[:2]).max() or 1000.0) / _GRID


def _outlines(flat: Flat) -> dict[str, Any]:
    """Each vertex is a step from the one before, with y running down. `rings` are lengths and `rows` their owners."""
    origin, unit = _grid(flat)
    xy, rings, rows = flat.outlines(unit * _GRID / _DETAIL)
    on_grid = [np.round(np.nan_to_num(each - origin) / unit * [1, -1]).astype(int) for each in (xy, flat.anchors)]
    return {
        "dimension": flat.dimension,
        "steps": np.diff(on_grid[0], axis=0, prepend=0).ravel().tolist(),
        "rings": np.bincount(rings, minlength=len(rows)).tolist(),
        "rows": rows.tolist(),
        "anchors": on_grid[1].ravel().tolist(),
    }


def _legend(panel: Panel) -> Element:
    key, entries = panel.key, []
    if isinstance(key, Ranges):
        texts = edge_texts(key)
        spans = [low if low == high else f"{low} to {high}" for low, high in pairwise(texts)]
        entries = list(zip(spans, key.colours, strict=True))
    elif not isinstance(key, Circles):
        entries = list(zip(key.labels, key.colours, strict=True))
    elif key.signed:
        entries = [("Positive", GAIN), ("Negative", LOSS)]
    items = [tag("li", tag("i", style=f"background-color: {colour}"), label) for label, colour in entries]
    if blank := int(panel.lacking.sum()):
        items.append(tag("li", tag("i", class_="missing"), f"{NO_VALUE} ({blank:,})"))
    circles = _circles(panel, key) if isinstance(key, Circles) else None
    return tag("div", tag("div", panel.legend_title), circles, tag("ul", items), class_="legend")


def _circles(panel: Panel, key: Circles) -> Content:
    """The drawing is as wide as the map, so its circles shrink with the map's."""
    width, height = panel.frame[2:] - panel.frame[:2]
    radii = key.radii(key.samples) * _LEGEND / max(width, height / 1.1)
    x, middle, parts = 1.0, float(max(radii[-1], 9) + 2), []
    for radius, text in zip(radii.tolist(), figures(key.samples), strict=True):
        parts.append(tag("circle", cx=x + radius, cy=middle, r=radius, fill=GAIN, opacity=0.7))
        parts.append(tag("text", text, x=x + 2 * radius + 5, y=middle + 4, font_size=12))
        x += 2 * radius + 22 + 7 * len(text)
    return tag("svg", parts, viewBox=f"0 0 {_LEGEND} {2 * middle:.0f}")
