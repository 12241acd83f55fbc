"""A sketch as SVG. It uses no styles or ids, so any number of them can share a page."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element

from .layout import lay_out
from .markup import clipped, tag, wrapped
from .sketch import FAINT, INK, MARK, Arrow, Box, Point, Sketch

_LINE, _MARGIN, _LONGEST, _LETTER, _HEAD = 16, 18, 46, 6.7, 9
_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def drawn(sketch: Sketch) -> Element:
    sizes = {box: _size(box) for box in sketch.boxes}
    centres, bends = {box: box.place for box in sketch.boxes if box.place}, {}
    if centres:
        arrows = _straight_arrows(sketch.arrows, centres, sizes)
    else:
        centres, bends = lay_out(sketch, sizes)
        arrows = _falling_arrows(bends, centres, sizes)

    corners = [(x + sizes[box][0] * k, y + sizes[box][1] * k) for box, (x, y) in centres.items() for k in (-0.5, 0.5)]
    xs, ys = zip(*corners, *(point for points in bends.values() for point in points), strict=True)
    side = max([2 * _MARGIN, *(_width(arrow.label) + 30 for arrow in sketch.arrows if arrow.start is arrow.end)])
    width = max(max(xs) - min(xs) + 2 * side, 380 * bool(sketch.caption))
    left, top, bottom = (min(xs) + max(xs) - width) / 2, min(ys) - _MARGIN, max(ys) + _MARGIN
    lines = [line for text in sketch.caption for line in wrapped(text, int((width - 2 * _MARGIN) / 6.2), 3)]
    height = bottom - top + (len(lines) * _LINE + _MARGIN if lines else 0)
    return tag(
        "svg",
        tag("title", sketch.title),
        tag("rect", x=left, y=top, width=width, height=height, rx=6, fill="#ffffff"),
        arrows,
        (_box(box, centres[box], sizes[box]) for box in sketch.boxes),
        (tag("text", line, x=left + _MARGIN, y=bottom + at * _LINE, fill=FAINT) for at, line in enumerate(lines, 1)),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"{left:.1f} {top:.1f} {width:.1f} {height:.1f}",
        width=round(width),
        height=round(height),
        role="img",
        font_family=_FONT,
        font_size=12,
    )


def _width(text: str) -> float:
    """A generous guess, as the reader's font is not known."""
    return _LETTER * sum(1.9 if east_asian_width(sign) in "WF" else 1.3 if sign.isupper() else 1 for sign in text)


def _size(box: Box) -> Point:
    widths = [_width(clipped(line, _LONGEST)) * (1 if at else 1.15) for at, line in enumerate(box.lines)]
    return max(*widths, 130 if box.place else 40) + 20, len(box.lines) * _LINE + (26 if box.place else 14)


def _box(box: Box, centre: Point, size: Point) -> Element:
    (x, y), (width, height) = centre, size
    first = y - len(box.lines) * _LINE / 2 + 12
    looks = [{"font_weight": "bold", "font_size": 13}, *[{}] * len(box.lines)]
    frame = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
    return tag(
        "g",
        tag("title", " · ".join(box.lines)),
        tag("rect", **frame, rx=7, fill=box.tone.fill, stroke=box.tone.line, stroke_width=1.3),
        (
            tag("text", clipped(line, _LONGEST), x=x, y=first + at * _LINE, **looks[at])
            for at, line in enumerate(box.lines)
        ),
        fill=INK,
        text_anchor="middle",
    )


def _xy(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _stroke(path: str, tip: complex, heading: complex, marked: bool) -> list[Element]:
    colour, base = MARK if marked else FAINT, tip - heading * _HEAD
    wing = heading * 1j * (5 if marked else 3.6)
    return [
        tag("path", d=f"{path} L{_xy(base)}", fill="none", stroke=colour, stroke_width=2.6 if marked else 1.1),
        tag("polygon", points=_xy(tip, base + wing, base - wing), fill=colour),
    ]


def _falling_arrows(bends: dict[Arrow, list[Point]], centres: dict[Box, Point], sizes: dict[Box, Point]) -> list:
    """Curves from the foot of one box to the head of the next, where they arrive side by side."""
    arriving: dict[Box, list[Arrow]] = defaultdict(list)
    for arrow in sorted(bends, key=lambda arrow: [centres[arrow.start], *bends[arrow]][-1][0]):
        arriving[arrow.end].append(arrow)
    parts = []
    for box, arrows in arriving.items():
        for at, arrow in enumerate(arrows, 1):
            tip = complex(*centres[box]) + complex(sizes[box][0] * (at / (len(arrows) + 1) - 0.5), -sizes[box][1] / 2)
            start = complex(*centres[arrow.start]) + sizes[arrow.start][1] * 0.5j
            points = [start, *(complex(*point) for point in bends[arrow]), tip - _HEAD * 1j]
            curves = [f"C{_xy(a + (b - a).imag * 0.6j, b - (b - a).imag * 0.6j, b)}" for a, b in pairwise(points)]
            parts += _stroke(f"M{_xy(start)} {' '.join(curves)}", tip, 1j, arrow.marked)
    return parts


def _straight_arrows(arrows: list[Arrow], centres: dict[Box, Point], sizes: dict[Box, Point]) -> list:
    """One line for each pair of boxes and direction, with the names of all its arrows beside it."""
    bundles: dict[tuple[Box, Box], list[Arrow]] = defaultdict(list)
    for arrow in arrows:
        bundles[arrow.start, arrow.end].append(arrow)
    middle = sum(complex(*centre) for centre in centres.values()) / len(centres)
    parts = []
    for (start, end), bundle in bundles.items():
        a, b, marked = complex(*centres[start]), complex(*centres[end]), any(arrow.marked for arrow in bundle)
        if start is end:
            out = 1 if a.real > middle.real else -1
            edge = a + out * sizes[start][0] / 2
            loop = f"M{_xy(edge - 9j)} C{_xy(edge - 9j + 26 * out, edge + 9j + 26 * out, edge + 9j + _HEAD * out)}"
            parts += [*_stroke(loop, edge + 9j, -out, marked), *_labels(bundle, edge + 18 * out, out)]
            continue
        heading = (b - a) / abs(b - a)
        side = heading * -1j
        if (end, start) in bundles:
            a, b = a + 8 * side, b + 8 * side
        elif (((a + b) / 2 - middle) / side).real < -20:
            side = -side
        a, b = a + heading * _to_edge(heading, sizes[start]), b - heading * _to_edge(heading, sizes[end])
        parts += [*_stroke(f"M{_xy(a)}", b, heading, marked), *_labels(bundle, (a + b) / 2, side)]
    return parts


def _to_edge(heading: complex, size: Point) -> float:
    return 3 + min(half / abs(part) for half, part in zip(size, (heading.real, heading.imag), strict=True) if part) / 2


def _labels(bundle: list[Arrow], at: complex, side: complex) -> list[Element]:
    """The names, stacked on one side of a point."""
    at, sideways = at + 7 * side, abs(side.real) > 0.2
    anchor = "middle" if not sideways else "start" if side.real > 0 else "end"
    lift = 0.5 if abs(side.imag) < 0.2 else float(side.imag < 0)
    first = at.imag - lift * len(bundle) * _LINE + 12
    return [
        tag(
            "text",
            arrow.label,
            x=at.real,
            y=first + line * _LINE,
            text_anchor=anchor,
            font_size=13,
            fill=MARK if arrow.marked else INK,
            font_weight="bold" if arrow.marked else None,
        )
        for line, arrow in enumerate(bundle)
    ]
