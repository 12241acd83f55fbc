"""The area that tiles share, from their edges alone.

Give an edge the sign +1 if it runs west, with its tile below it, and −1 if it runs east. Then

    area(A ∩ B) = −Σ sign(e) · sign(f) · ∫ max(f(x) − e(x), 0) dx

over the edges e of A and f of B, and the x-range that they share. Nothing is decided about how borders meet, so
shared and vertical borders need no special case. Each area comes with a bound on its rounding noise.
"""

import numpy as np

from .jit import compiled, inner
from .tiles import Tiles

ROUNDING = 4 * np.finfo(float).eps
WEST, EAST, HEIGHT, SLOPE, SIGN, TOTAL = range(6)  # the rows of a table of edges; HEIGHT is at the west end

Box = tuple[float, float, float, float]


def edge_tables(*layers: tuple[Tiles, np.ndarray]) -> np.ndarray:
    """Four tables, each with room for twice the edges of any of the chosen tiles of any layer."""
    longest = max((tiles.starts[chosen + 1] - tiles.starts[chosen]).max(initial=0) for tiles, chosen in layers)
    return np.zeros((4, 6, 2 * longest + 4))


@compiled
def pair_areas(a: Tiles, b: Tiles, p: np.ndarray, q: np.ndarray, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signed area common to tiles `p[k]` of `a` and `q[k]` of `b`, and its noise."""
    areas, noises = np.empty(len(p)), np.empty(len(p))
    e, f = tables[0], tables[1]
    for k in range(len(p)):
        areas[k], noises[k] = _pair_area(a, b, p[k], q[k], e, f)
    return areas, noises


@compiled
def triple_areas(
    a: Tiles, b: Tiles, c: Tiles, p: np.ndarray, q: np.ndarray, r: np.ndarray, tables: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As `pair_areas`, with tiles `r[k]` of `c` as well."""
    areas, noises = np.empty(len(p)), np.empty(len(p))
    for k in range(len(p)):
        areas[k], noises[k] = _triple_area(a, b, c, p[k], q[k], r[k], tables)
    return areas, noises


@compiled
def add_box_areas(
    a: Tiles,
    b: Tiles,
    p: np.ndarray,
    q: np.ndarray,
    grids: np.ndarray,
    tables: np.ndarray,
    place: np.ndarray,
    areas: np.ndarray,
) -> None:
    """Add to `areas[place[k]]`, by column and row, what tiles `p[k]` and `q[k]` share of each box of a grid.

    `grids[k]` has the grid's corner and the sides of a box. It covers the first tile.
    """
    e, f, lower = tables[0], tables[1], tables[3]
    for k in range(len(p)):
        x, y = a.origins[p[k], 0], a.origins[p[k], 1]
        dx, dy = b.origins[q[k], 0] - x, b.origins[q[k], 1] - y
        box = _box(a.boxes, p[k], 0.0, 0.0)
        west, south, east, north = window = _common(box, _box(b.boxes, q[k], dx, dy))
        if west >= east or south >= north:
            continue
        in_b, crossed = _gather(b, q[k], dx, dy, _deepened(window, box), 1.0, f)
        if not crossed and _winding(f, in_b, west) == 0:
            continue
        in_a, _ = _gather(a, p[k], 0.0, 0.0, (west, -np.inf, east, north), 1.0, e)
        in_a, in_b = _flatten(e, in_a, window), _flatten(f, in_b, window)
        grid = grids[k, 0] - x, grids[k, 1] - y, grids[k, 2], grids[k, 3]
        for edge in range(in_a):
            _add_under(lower, _add_lower(e, edge, f, in_b, lower, 0), grid, south, areas, place[k])


@inner
def _add_under(edges: np.ndarray, count: int, grid: Box, south: float, areas: np.ndarray, at: int) -> None:
    """Add the signed area under each edge to the boxes of a grid. What lies below `south` would cancel."""
    x, y, width, height = grid
    last = areas.shape[1] - 1
    lowest = min(max(int((south - y) / height), 0), last)
    for k in range(count):
        left, column = edges[WEST, k], min(max(int((edges[WEST, k] - x) / width), 0), last)
        while left < edges[EAST, k]:
            right = edges[EAST, k] if column == last else max(min(edges[EAST, k], x + (column + 1) * width), left)
            one, other = _height(edges, k, left) - y, _height(edges, k, right) - y
            low, high, run = min(one, other), max(one, other), edges[SIGN, k] * (right - left)
            above = _mean_above(low - lowest * height, high - lowest * height)
            for row in range(lowest, last + 1):
                under, above = above, _mean_above(low - (row + 1) * height, high - (row + 1) * height)
                areas[at, column, row] += run * (under - above)
                if above == 0:
                    break
            left, column = right, column + 1


@inner
def _mean_above(low: float, high: float) -> float:
    """The mean of max(y, 0) along a line."""
    return 0.0 if high <= 0 else (low + high) / 2 if low >= 0 else high * high / (high - low) / 2


@inner
def _flatten(edges: np.ndarray, count: int, window: Box) -> int:
    """Put one level edge in place of each run of edges over or under the window, and give the number left."""
    kept, level, start, end = 0, np.nan, 0.0, 0.0
    for k in range(count):
        one, other, runs_west = edges[HEIGHT, k], _height(edges, k, edges[EAST, k]), edges[SIGN, k] > 0
        here = window[3] if min(one, other) >= window[3] else window[1] if max(one, other) <= window[1] else np.nan
        first, second = (edges[EAST, k], edges[WEST, k]) if runs_west else (edges[WEST, k], edges[EAST, k])
        if here == level and first == end:
            kept, first = kept - 1, start
        level, start, end = here, first, second
        edges[HEIGHT, kept], edges[SLOPE, kept] = (one, edges[SLOPE, k]) if np.isnan(here) else (here, 0.0)
        edges[WEST, kept], edges[EAST, kept] = min(start, end), max(start, end)
        edges[SIGN, kept] = 1.0 if end < start else -1.0
        kept += 1
    return kept


@inner
def _pair_area(a: Tiles, b: Tiles, p: int, q: int, e: np.ndarray, f: np.ndarray) -> tuple[float, float]:
    dx, dy = b.origins[q, 0] - a.origins[p, 0], b.origins[q, 1] - a.origins[p, 1]
    box_a, box_b = _box(a.boxes, p, 0.0, 0.0), _box(b.boxes, q, dx, dy)
    west, south, east, north = window = _common(box_a, box_b)
    if west >= east or south >= north:
        return 0.0, 0.0

    # An edge of B under all of A adds nothing, nor does an edge of A over all of B.
    n, crossed = _gather(b, q, dx, dy, (west, box_a[1], east, north), 1.0, f)
    if not crossed:
        winding = _winding(f, n, west)
        if winding == 0 or window == box_a:
            return winding * a.areas[p], ROUNDING * abs(winding * a.areas[p])
    m, crossed = _gather(a, p, 0.0, 0.0, (west, south, east, box_b[3]), -1.0, e)
    if not crossed:
        winding = -_winding(e, m, west)
        if winding == 0 or window == box_b:
            return winding * b.areas[q], ROUNDING * abs(winding * b.areas[q])
    m, n = _flatten(e, m, window), _flatten(f, n, window)
    rise = _rise(e, m, f, n, 1.0) if m < n else _rise(f, n, e, m, -1.0)
    return -rise, _noise(window, _reach(box_a) + _reach(box_b))


@inner
def _triple_area(a: Tiles, b: Tiles, c: Tiles, p: int, q: int, r: int, tables: np.ndarray) -> tuple[float, float]:
    """The lower of each edge of A and each of B, with the product of their signs, are the edges of A ∩ B."""
    e, f, g, lower = tables[0], tables[1], tables[2], tables[3]
    bx, by = b.origins[q, 0] - a.origins[p, 0], b.origins[q, 1] - a.origins[p, 1]
    cx, cy = c.origins[r, 0] - a.origins[p, 0], c.origins[r, 1] - a.origins[p, 1]
    box_a, box_b, box_c = _box(a.boxes, p, 0.0, 0.0), _box(b.boxes, q, bx, by), _box(c.boxes, r, cx, cy)
    west, south, east, north = window = _common(box_a, _common(box_b, box_c))
    if west >= east or south >= north:
        return 0.0, 0.0

    in_b, b_crosses = _gather(b, q, bx, by, _deepened(window, box_a), 1.0, f)
    if not b_crosses and _winding(f, in_b, west) == 0:
        return 0.0, 0.0
    in_c, c_crosses = _gather(c, r, cx, cy, _deepened(window, box_a), 1.0, g)
    if not c_crosses and _winding(g, in_c, west) == 0:
        return 0.0, 0.0
    in_a, _ = _gather(a, p, 0.0, 0.0, (west, -np.inf, east, north), 1.0, e)
    in_a, in_b, in_c = _flatten(e, in_a, window), _flatten(f, in_b, window), _flatten(g, in_c, window)
    area, count = 0.0, 0
    for k in range(in_a):
        count = _add_lower(e, k, f, in_b, lower, count)
        if k == in_a - 1 or count + 2 * in_b > lower.shape[1] - 4:
            area, count = area - _rise(g, in_c, lower, count, -1.0), 0
    return area, _noise(window, _reach(box_a) + _reach(box_b) + _reach(box_c))


@inner
def _add_lower(e: np.ndarray, k: int, f: np.ndarray, n: int, lower: np.ndarray, count: int) -> int:
    """Add to a table the lower of edge `k` of `e` and each edge of `f`, in two parts where they cross."""
    for j in range(n):
        left, right = max(e[WEST, k], f[WEST, j]), min(e[EAST, k], f[EAST, j])
        if left < right:
            gap0, gap1 = _height(f, j, left) - _height(e, k, left), _height(f, j, right) - _height(e, k, right)
            turn = left + (right - left) * (gap0 / (gap0 - gap1)) if (gap0 > 0) != (gap1 > 0) else right
            for west, east, gap in ((left, turn, gap0), (turn, right, gap1)):
                lower[WEST, count], lower[EAST, count], lower[SIGN, count] = west, east, e[SIGN, k] * f[SIGN, j]
                lower[HEIGHT, count] = _height(e, k, west) if gap > 0 else _height(f, j, west)
                lower[SLOPE, count] = e[SLOPE, k] if gap > 0 else f[SLOPE, j]
                count += west < east
    return count


@inner
def _height(edges: np.ndarray, k: int, x: float) -> float:
    return edges[HEIGHT, k] + edges[SLOPE, k] * (x - edges[WEST, k])


@inner
def _box(boxes: np.ndarray, t: int, dx: float, dy: float) -> Box:
    return boxes[t, 0] + dx, boxes[t, 1] + dy, boxes[t, 2] + dx, boxes[t, 3] + dy


@inner
def _common(p: Box, q: Box) -> Box:
    return max(p[0], q[0]), max(p[1], q[1]), min(p[2], q[2]), min(p[3], q[3])


@inner
def _deepened(window: Box, first: Box) -> Box:
    """Edges under a window add nothing, but for the floor of the tile that ends it, unless that is the first."""
    return window[0], max(window[1] - (window[3] - window[1]), first[1]), window[2], window[3]


@inner
def _reach(box: Box) -> float:
    return max(abs(box[0]), abs(box[1]), abs(box[2]), abs(box[3]))


@inner
def _noise(window: Box, reach: float) -> float:
    """Rounding moves a border by a few units in the last place of the largest coordinate, all across the window."""
    return ROUNDING * reach * (window[2] - window[0] + window[3] - window[1])


@inner
def _gather(tiles: Tiles, t: int, dx: float, dy: float, window: Box, up: float, edges: np.ndarray) -> tuple[int, bool]:
    """Table the edges of a tile, moved by `(dx, dy)`, that are in the window or above it (below, if `up` is −1).

    Gives their number, and whether any may enter the window.
    """
    west, south, east, north = window
    path = tiles.points[tiles.starts[t] : tiles.starts[t + 1]]
    count, crossed = 0, False
    x1, y1 = path[0, 0] + dx, path[0, 1] + dy
    for k in range(1, len(path)):
        x0, y0, x1, y1 = x1, y1, path[k, 0] + dx, path[k, 1] + dy
        left, right = min(x0, x1), max(x0, x1)
        reaches_up, reaches_down = max(y0, y1) > south, min(y0, y1) < north
        if (right > west) & (left < east) & (reaches_up if up > 0 else reaches_down):
            crossed |= reaches_up & reaches_down
            slope, left = (y1 - y0) / (x1 - x0), max(left, west)
            edges[WEST, count], edges[EAST, count] = left, min(right, east)
            edges[HEIGHT, count], edges[SLOPE, count] = y0 + slope * (left - x0), slope
            edges[SIGN, count] = 1.0 if x1 < x0 else -1.0
            count += abs(slope) < np.inf  # a vertical edge has no area under it
    return count, crossed


@inner
def _winding(edges: np.ndarray, count: int, west: float) -> float:
    """The sum of the signs of the edges at a window's west side. Those above it give 1 inside a shell, 0 outside."""
    winding = 0.0
    for k in range(count):
        winding += edges[SIGN, k] * (edges[WEST, k] == west)
    return winding


@inner
def _rise(few: np.ndarray, m: int, many: np.ndarray, n: int, up: float) -> float:
    """Σ sign · sign · ∫ max(up · (many − few), 0) dx.

    The inner loop has no branch and keeps a total for each edge, so that it compiles to vector instructions.
    """
    wests, easts, heights, slopes, totals = many[WEST], many[EAST], many[HEIGHT], many[SLOPE], many[TOTAL]
    for k in range(n):
        totals[k] = 0.0
    padded = (n + 3) // 4 * 4  # whole vectors; what the spare columns come to is never read
    for e in range(m):
        west, east, height, slope, sign = few[WEST, e], few[EAST, e], few[HEIGHT, e], few[SLOPE, e], few[SIGN, e]
        for k in range(padded):
            left, right = max(west, wests[k]), min(east, easts[k])
            gap0 = up * (heights[k] + slopes[k] * (left - wests[k]) - (height + slope * (left - west)))
            gap1 = up * (heights[k] + slopes[k] * (right - wests[k]) - (height + slope * (right - west)))
            rise = max(gap0, 0.0) + max(gap1, 0.0)
            twice = (right - left) * rise * (rise / (abs(gap0) + abs(gap1)))
            totals[k] += sign * twice if (right > left) & (rise > 0) else 0.0
    total = 0.0
    for k in range(n):
        total += many[SIGN, k] * totals[k]
    return total / 2
