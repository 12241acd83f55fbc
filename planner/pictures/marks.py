"""One panel's shapes, drawn on matplotlib axes."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, PathCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from .keys import GAIN, LOSS, Circles, Ranges, denoised
from .panels import Panel
from .projection import Projected

MISSING: dict[str, Any] = {"facecolor": "#ffffff", "edgecolor": "#9aa3ad", "hatch": "//////", "linewidth": 0.3}
CIRCLE: dict[str, Any] = {"alpha": 0.72, "edgecolor": "#ffffff"}
_LAND, _BORDER = "#eeede8", "#3d4852"
_MOST_VECTORS = 5000
"""More shapes than this are stored as an image even in SVG and PDF, which would otherwise be too heavy to open."""


def draw(panel: Panel, axes: Axes) -> None:
    projected, key, frame = panel.projected, panel.key, panel.frame
    shapes, blank = _Shapes(projected, frame, axes), panel.lacking
    known = ~blank & ~shapely.is_missing(projected.shapes)
    shapes.hatch(blank)
    if not known.any():
        return
    if isinstance(key, Circles):
        if projected.dimension:
            shapes.fill(known, np.full(len(known), _LAND), "#a9a79f")
        _circles(denoised(panel.values), projected.anchors, key, axes)
    elif panel.style == "isopleth" and isinstance(key, Ranges) and len(key.colours) > 1:
        _bands(panel, key, known, shapes, axes)
    else:
        shapes.fill(known, np.array(key.colours)[key.classes_of(panel.values)], _BORDER)


def backdrop(projected: Projected, rows: np.ndarray, frame: np.ndarray, axes: Axes) -> Path:
    """Draw those rows in a quiet colour, for other marks to lie on, and hatch the rest. Their outline is returned."""
    shapes = _Shapes(projected, frame, axes)
    shapes.hatch(~rows & ~shapely.is_missing(projected.shapes))
    shapes.fill(rows, np.full(len(rows), "#dedcd5"), "#a9a79f")
    return shapes.joined(rows)


class _Shapes:
    """Polygons, lines or points. The more there are, the finer their borders."""

    def __init__(self, projected: Projected, frame: np.ndarray, axes: Axes) -> None:
        self._projected, self._axes, self._count = projected, axes, len(projected.shapes)
        axes.set(
            xlim=frame[[0, 2]], ylim=frame[[1, 3]], rasterization_zorder=9 if self._count > _MOST_VECTORS else None
        )
        axes.set_axis_off()
        self._line = float(np.clip(3.5 / np.sqrt(self._count), 0.08, 0.7))
        self._dot = float(np.clip(9000 / self._count, 1.5, 45))
        xy, rings, rows = projected.outlines((frame[2:] - frame[:2]).max() / 5000)
        codes = np.where(np.diff(rings, prepend=-1), Path.MOVETO, Path.LINETO).astype(Path.code_type)
        if projected.dimension == 2:
            codes[np.diff(rings, append=-1) != 0] = Path.CLOSEPOLY
        self._xy, self._codes, self._rows = xy, codes, rows[rings]

    def joined(self, rows: np.ndarray) -> Path:
        return Path(self._xy[rows[self._rows]], self._codes[rows[self._rows]])

    def hatch(self, rows: np.ndarray) -> None:
        if self._projected.dimension == 0:
            x, y = self._xy[rows[self._rows]].T
            self._axes.scatter(x, y, self._dot, **MISSING)
        elif rows.any():
            look = (
                MISSING | {"linewidth": self._line}
                if self._projected.dimension == 2
                else {"fill": False, "color": "#9aa3ad", "linestyle": ":"}
            )
            self._axes.add_artist(PathPatch(self.joined(rows), **look))

    def fill(self, rows: np.ndarray, colours: np.ndarray, border: str) -> None:
        if self._projected.dimension == 0:
            at = rows[self._rows]
            x, y = self._xy[at].T
            self._axes.scatter(x, y, self._dot, colours[self._rows[at]], ec=border, lw=self._line, zorder=3)
            return
        starts = np.searchsorted(self._rows, np.arange(self._count + 1))
        order = np.flatnonzero(rows)
        order = order[np.argsort(-shapely.area(self._projected.shapes[order]), kind="stable")]
        paths = [
            Path(self._xy[starts[row] : starts[row + 1]], self._codes[starts[row] : starts[row + 1]]) for row in order
        ]
        own = colours[order].tolist()
        if self._projected.dimension == 1:
            look = {"facecolors": "none", "edgecolors": own, "linewidths": 1.4}
        elif self._count > _MOST_VECTORS:  # Borders would hide the colours.
            look = {"facecolors": own, "edgecolors": own, "linewidths": 0.15}
        else:
            look = {"facecolors": own, "edgecolors": [(border, 0.6)], "linewidths": self._line}
        self._axes.add_collection(PathCollection(paths, joinstyle="round", **look), autolim=False)


def _circles(values: np.ndarray, places: np.ndarray, key: Circles, axes: Axes) -> None:
    """Small ones lie on top of large ones."""
    rows = np.flatnonzero(np.nan_to_num(values) * np.isfinite(places[:, 0]))
    rows = rows[np.argsort(-np.abs(values[rows]), kind="stable")]
    widths = 2 * key.radii(values[rows])
    circles = EllipseCollection(
        widths,
        widths,
        0,
        units="xy",
        offsets=places[rows],
        offset_transform=axes.transData,
        facecolor=np.where(values[rows] < 0, LOSS, GAIN).tolist(),
        linewidth=np.minimum(widths / key.radius, 0.5) * (len(rows) <= _MOST_VECTORS),
        clip_on=False,
        zorder=3,
        **CIRCLE,
    )
    axes.add_collection(circles, autolim=False)


def _bands(panel: Panel, key: Ranges, known: np.ndarray, shapes: _Shapes, axes: Axes) -> None:
    """The surface is of each value's place among the classes, so that one extreme does not flood its neighbours."""
    from .surface import surface

    levels, places = np.arange(len(key.edges), dtype=float), panel.projected.anchors[known]
    heights = np.interp(denoised(panel.values)[known], key.edges, levels)
    heights = np.clip(heights, (own := key.classes_of(panel.values)[known]) + 0.1, own + 0.9)
    grid = surface(places, heights, panel.frame)
    if panel.projected.dimension == 2:
        ground = shapes.joined(known)
        axes.add_artist(PathPatch(ground, fill=False, color=_BORDER, linewidth=0.7, joinstyle="round", zorder=0))
    else:
        reach = (panel.frame[2:] - panel.frame[:2]).max() / 40
        ground = Path(shapely.get_coordinates(shapely.MultiPoint(places).convex_hull.buffer(reach)))
        shapes.fill(known, np.array(key.colours)[key.classes_of(panel.values)], _BORDER)
    bands = axes.contourf(*grid, levels=levels, colors=key.colours)
    lines = axes.contour(
        *grid, levels=levels[1:-1], colors=_BORDER, linewidths=0.35 if len(places) < 1000 else 0.15, alpha=0.7
    )
    for drawn in (bands, lines):
        drawn.set_clip_path(ground, axes.transData)
