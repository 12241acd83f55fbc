"""Panels laid out on a matplotlib figure, each with its title, scale bar and legend. Lengths are in inches."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Circle, Rectangle

from .keys import GAIN, LOSS, NO_VALUE, SHADES, Circles, Ranges, Shades, edge_texts
from .marks import CIRCLE, MISSING, draw
from .markup import clipped, wrapped
from .panels import Panel
from .plates import Plate
from .projection import km_per_unit
from .sketch import FAINT, INK
from .words import number_text, number_texts

_MARGIN, _ROW, _SWATCH = 0.25, 0.2, 0.13
_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Nirmala UI", "Arial Unicode MS")


@cache
def lettering() -> dict[str, Any]:
    """Text is never read as TeX, and other scripts fall back on fonts that the system has."""
    installed = set(fontManager.get_font_names())
    return {"parse_math": False, "usetex": False, "family": [font for font in _FONTS if font in installed]}


class _Page:
    """A figure that is written from the top down, and whose height is known only at the end."""

    def __init__(self, width: float) -> None:
        self.figure, self.width = Figure(facecolor="white"), width
        self.paper = self.figure.add_axes((0, 0, 1, 1), label="text", zorder=1)
        self.paper.set_axis_off()
        self.maps: list[tuple[Panel | Plate, float, float, float, float]] = []

    def write(self, x: float, y: float, text: str, size: float = 8, color: str = INK, **more: Any) -> None:
        self.paper.text(x, y, text, size=size, color=color, va="center", **lettering(), **more)

    def paragraph(self, x: float, y: float, text: str, width: float, size: float, **more: Any) -> float:
        letter = size / 72 * (0.66 if "weight" in more else 0.56)
        for line in wrapped(text, int(width / letter), 3):
            self.write(x, y + size / 100, line, size, **more)
            y += size / 50
        return y

    def swatch(self, x: float, y: float, label: str, **look: Any) -> None:
        self.paper.add_patch(Rectangle((x, y - _SWATCH / 2), 0.2, _SWATCH, **look))
        self.write(x + 0.27, y, label)

    def finish(self, height: float) -> Figure:
        self.figure.set_size_inches(self.width, height)
        self.paper.set(xlim=(0, self.width), ylim=(height, 0))
        for panel, x, y, wide, high in self.maps:
            if isinstance(panel, Plate):
                left, below, above = panel.margins
                x, y, wide, high = x + left, y + above, wide - left, high - below - above
            axes = self.figure.add_axes((x / self.width, 1 - (y + high) / height, wide / self.width, high / height))
            (panel.paint if isinstance(panel, Plate) else partial(draw, panel))(axes)
        return self.figure


def sheet(panels: Sequence[Panel | Plate], notes: Sequence[str], across: int) -> Figure:
    across = min(across, len(panels))
    width = 6.0 if across == 1 else 4.4
    page, y = _Page(across * (width + _MARGIN) + _MARGIN), _MARGIN
    for first in range(0, len(panels), across):
        row = {_MARGIN + at * (width + _MARGIN): panel for at, panel in enumerate(panels[first : first + across])}
        y = max(page.paragraph(x, y, panel.title, width, 12, weight="bold") for x, panel in row.items())
        y = max(page.paragraph(x, y, panel.subtitle, width, 8.5, color=FAINT) for x, panel in row.items())
        sizes = {x: panel.frame[2:] - panel.frame[:2] for x, panel in row.items()}
        inches = {x: min(width / size[0], 1.1 * width / size[1]) for x, size in sizes.items()}
        tallest = max(sizes[x][1] * inches[x] for x in row)
        for x, panel in row.items():
            wide, high = sizes[x] * inches[x]
            page.maps.append((panel, x + (width - wide) / 2, y + (tallest - high) / 2, wide, high))
        y += tallest + 0.14
        y = max(_legend(page, panel, x, y, width, inches[x]) for x, panel in row.items()) + 0.12
        y += _MARGIN / 2 if first + across < len(panels) else 0
    for note in notes:
        y = page.paragraph(_MARGIN, y, note, page.width - 2 * _MARGIN, 7, color=FAINT)
    return page.finish(y + _MARGIN / 2)


def _legend(page: _Page, panel: Panel | Plate, x: float, y: float, width: float, inches: float) -> float:
    """Draw the legend from `y` down, and return where it ends."""
    if isinstance(panel, Plate):
        y = page.paragraph(x, y - 0.08, panel.legend_title, width, 8.5) + 0.06
        return _entries(page, [(name, {"facecolor": colour}) for name, colour in panel.colours.items()], x, y, width)
    key = panel.key
    _scale_bar(page, panel, x + width, y, inches)
    y = page.paragraph(x, y - 0.08, panel.legend_title, width - 1.4, 8.5) + 0.06
    entries: list[tuple[str, dict[str, Any]]] = []
    if isinstance(key, Ranges):
        y = _colour_bar(page, key, x, y, width)
    elif isinstance(key, Circles):
        y = _circles(page, key, x, y, inches)
        signs = {"Positive": GAIN, "Negative": LOSS} if key.signed else {}
        entries = [(sign, {"facecolor": colour, **CIRCLE}) for sign, colour in signs.items()]
    elif isinstance(key, Shades):
        y = _shades(page, key, x, y, width)
    else:
        entries = [(label, {"facecolor": colour}) for label, colour in zip(key.labels, key.colours, strict=True)]
    if blank := int(panel.lacking.sum()):
        entries.append((f"{NO_VALUE} ({blank:,})", MISSING))
    return _entries(page, entries, x, y, width)


def _entries(page: _Page, entries: list[tuple[str, dict[str, Any]]], x: float, y: float, width: float) -> float:
    if entries:
        labels = [clipped(label, int(width * 13)) for label, _ in entries]
        column = 0.45 + 0.068 * max(map(len, labels))
        across = max(int(width / column), 1)
        for at, (label, (_, look)) in enumerate(zip(labels, entries, strict=True)):
            page.swatch(x + at % across * column, y + (at // across + 0.5) * _ROW, label, **look)
        y += -(-len(entries) // across) * _ROW
    return y


def _shades(page: _Page, key: Shades, x: float, y: float, width: float) -> float:
    """A ramp for each class, in columns, with the bands' edges over each column."""
    bands, names = len(SHADES) - 1, [clipped(name, int(width * 8)) for name in key.ramps]
    column = 0.26 * bands + 0.4 + 0.068 * max(map(len, names))
    across = max(int(width / column), 1)
    for at, (name, ramp) in enumerate(zip(names, key.ramps.values(), strict=True)):
        left, middle = x + 0.04 + at % across * column, y + (at // across + 1.2) * _ROW
        for band, colour in enumerate(ramp):
            page.paper.add_patch(Rectangle((left + 0.26 * band, middle - _SWATCH / 2), 0.26, _SWATCH, facecolor=colour))
        page.write(left + 0.26 * bands + 0.07, middle, name)
        for band, edge in enumerate(SHADES if at < across else ()):
            page.write(left + 0.26 * band, y + 0.4 * _ROW, f"{edge:g}", 7, FAINT, ha="center")
    return y + (-(-len(names) // across) + 0.8) * _ROW


def _colour_bar(page: _Page, key: Ranges, x: float, y: float, width: float) -> float:
    texts = edge_texts(key)
    if key.edges[0] == key.edges[-1]:
        page.swatch(x, y + _ROW / 2, texts[0], facecolor=key.colours[0])
        return y + _ROW
    longest = 0.07 * max(map(len, texts)) + 0.08
    x += 0.032 * len(texts[0])
    step = min(max(0.62, longest), (width - longest) / len(key.colours))
    for at, colour in enumerate(key.colours):
        page.paper.add_patch(Rectangle((x + at * step, y), step, _SWATCH, facecolor=colour, edgecolor="white", lw=0.8))
    for at, text in enumerate(texts):
        page.write(x + at * step, y + _SWATCH + 0.11, text, 8 * min(step / longest * 1.1, 1), ha="center")
    return y + _SWATCH + 0.24


def _circles(page: _Page, key: Circles, x: float, y: float, inches: float) -> float:
    radii = key.radii(key.samples) * inches
    middle = y + max(radii[-1], _ROW / 2)
    for radius, text in zip(radii, number_texts(key.samples), strict=True):
        page.paper.add_patch(Circle((x + radius, middle), radius, facecolor=GAIN, linewidth=0, **CIRCLE))
        page.write(x + 2 * radius + 0.05, middle, text)
        x += 2 * radius + 0.25 + 0.07 * len(text)
    return 2 * middle - y + 0.05


def _scale_bar(page: _Page, panel: Panel, right: float, y: float, inches: float) -> None:
    if (km := km_per_unit(panel.projected.crs, panel.frame)) is None:
        return
    most = 0.8 * km / inches
    length = max(each for each in np.array([1, 2, 5]) * 10 ** np.floor(np.log10(most)) if each <= most)
    left = right - length / km * inches
    page.paper.plot([left, left, right, right], [y - 0.03, y + 0.02, y + 0.02, y - 0.03], color=FAINT, lw=0.8)
    page.write(
        left - 0.06,
        y,
        f"{number_text(length)} km" if length >= 1 else f"{number_text(length * 1000)} m",
        7,
        FAINT,
        ha="right",
    )
