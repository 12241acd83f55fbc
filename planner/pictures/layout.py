"""Where the boxes of an acyclic sketch go: in rows from the top, each under its inputs (Sugiyama's method)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import pairwise
from statistics import fmean

from .sketch import Arrow, Box, Point, Sketch

_BETWEEN_BOXES, _BETWEEN_ROWS, _SWEEPS = 22, 38, 6


def lay_out(sketch: Sketch, sizes: Mapping[Box, Point]) -> tuple[dict[Box, Point], dict[Arrow, list[Point]]]:
    """The centre of each box, and for each arrow the top and bottom of its lane through the rows that it skips.

    The sketch must list every box after its inputs.
    """
    depth = _depths(sketch)
    rows: list[list[Hashable]] = [[] for _ in range(max(depth.values()) + 1)]
    for box in sketch.boxes:
        rows[depth[box]].append(box)
    above, below, lanes = defaultdict(list), defaultdict(list), {}
    for arrow in sketch.arrows:
        lanes[arrow] = [(arrow, row) for row in range(depth[arrow.start] + 1, depth[arrow.end])]
        for lane in lanes[arrow]:
            rows[lane[1]].append(lane)
        for upper, lower in pairwise([arrow.start, *lanes[arrow], arrow.end]):
            above[lower].append(upper)
            below[upper].append(lower)

    width = {each: sizes[each][0] if isinstance(each, Box) else 0 for row in rows for each in row}
    x: dict[Hashable, float] = {}
    for row in rows:
        x |= _spaced(row, dict.fromkeys(row, 0.0), width)
    for _ in range(_SWEEPS):
        for order, neighbours in ((rows[::-1], below), (rows, above)):
            for row in order:
                wished = {each: fmean(x[other] for other in neighbours[each] or [each]) for each in row}
                x |= _spaced(sorted(row, key=wished.__getitem__), wished, width)

    heights = [max(sizes[each][1] for each in row if isinstance(each, Box)) for row in rows]
    tops = [sum(heights[:row]) + row * _BETWEEN_ROWS for row in range(len(rows))]
    centres = {box: (x[box], tops[depth[box]] + heights[depth[box]] / 2) for box in sketch.boxes}
    bends = {
        arrow: [(x[lane], tops[lane[1]] + down) for lane in lanes[arrow] for down in (0, heights[lane[1]])]
        for arrow in sketch.arrows
    }
    return centres, bends


def _depths(sketch: Sketch) -> dict[Box, int]:
    """Each box goes as low as it can, just above the first that uses it."""
    users = defaultdict(list)
    for arrow in sketch.arrows:
        users[arrow.start].append(arrow.end)
    height: dict[Box, int] = {}
    for box in reversed(sketch.boxes):
        height[box] = max((height[user] + 1 for user in users[box]), default=0)
    tallest = max(height.values())
    return {box: tallest - own for box, own in height.items()}


def _spaced(
    row: list[Hashable], wished: Mapping[Hashable, float], width: Mapping[Hashable, float]
) -> dict[Hashable, float]:
    """The places nearest to those wished, in this order and without overlap. Neighbours that collide move as one."""
    offsets = [0.0]
    for left, right in pairwise(row):
        offsets.append(offsets[-1] + (width[left] + width[right]) / 2 + _BETWEEN_BOXES)
    blocks: list[list[float]] = []
    for each, offset in zip(row, offsets, strict=True):
        blocks.append([wished[each] - offset])
        while blocks[1:] and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [shift for block in blocks for shift in [fmean(block)] * len(block)]
    return {each: offset + shift for each, offset, shift in zip(row, offsets, shifts, strict=True)}
