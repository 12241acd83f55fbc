"""A quick proof that a polygon is valid, so that GEOS need only judge the few that escape it.

A shape is proved valid if it is a single ring whose edges stay clear of one another beyond any doubt from rounding.
"""

import numpy as np

from .jit import compiled, inner
from .rings import Rings

DOUBT = 1e-14  # of a determinant's terms: thirty times what rounding can do to it
SMALLEST, LARGEST = 1e-100, 1e100  # past these, products of coordinates may underflow or overflow


def surely_valid(rings: Rings, count: int) -> np.ndarray:
    """Which of `count` shapes are certainly valid. The others may or may not be."""
    lone = np.bincount(rings.owners, minlength=count)[rings.owners] == 1
    valid = np.zeros(count, bool)
    valid[rings.owners] = _simple_rings(rings.points, rings.starts, lone, np.diff(rings.starts).max(initial=0))
    return valid


@compiled
def _simple_rings(points: np.ndarray, starts: np.ndarray, wanted: np.ndarray, longest: int) -> np.ndarray:
    simple = np.empty(len(wanted), np.bool_)
    ring, boxes = np.empty((longest, 2)), np.empty((4 * longest, 4))
    headings, stack = np.empty(4 * longest, np.uint8), np.empty((256, 2), np.int64)
    for r in range(len(wanted)):
        simple[r] = False
        if wanted[r]:
            edges = _copy_distinct(points[starts[r] : starts[r + 1]], ring) - 1
            if edges == 3:
                simple[r] = _side(ring, 0, 2) != 0
            elif edges > 3:
                simple[r] = _stays_clear(ring, edges, boxes, headings, stack)
    return simple


@inner
def _copy_distinct(points: np.ndarray, ring: np.ndarray) -> int:
    """Copy points without immediate repeats and count them; 0 if one is not an ordinary number."""
    count = 0
    for k in range(len(points)):
        x, y = points[k, 0], points[k, 1]
        size = abs(x) + abs(y)
        if not (size == 0 or SMALLEST < size < LARGEST):
            return 0
        if k == 0 or x != points[k - 1, 0] or y != points[k - 1, 1]:
            ring[count, 0], ring[count, 1] = x, y
            count += 1
    return count


@inner
def _stays_clear(ring: np.ndarray, edges: int, boxes: np.ndarray, headings: np.ndarray, stack: np.ndarray) -> bool:
    """Whether no edge meets any but its two neighbours. (One that doubles back on a neighbour also meets another.)

    Runs of consecutive edges form a binary tree of boxes, in which node `u` has children `2u` and `2u + 1`.
    Any two edges are under the two children of exactly one node. A run that keeps a heading cannot meet itself.
    """
    leaves = _fill_tree(ring, edges, boxes, headings)
    for node in range(1, leaves // 2):
        if headings[node]:
            continue
        stack[0, 0], stack[0, 1] = 2 * node, 2 * node + 1
        top = 1
        while top:
            top -= 1
            u, v = stack[top, 0], stack[top, 1]
            if u >= leaves:
                e, f = u - leaves, v - leaves
                if f - e != edges - 1 and not (_beside(ring, e, f) or _beside(ring, f, e)):
                    return False
                continue
            for child in range(4):
                p, q = 2 * u + child // 2, 2 * v + child % 2
                stack[top, 0], stack[top, 1] = p, q
                one_clear_run = (q == p + 1) & ((p >= leaves) | (headings[p] & headings[q] != 0))
                top += _boxes_meet(boxes, p, q) & (not one_clear_run)  # no branch to mispredict
    return True


@inner
def _fill_tree(ring: np.ndarray, edges: int, boxes: np.ndarray, headings: np.ndarray) -> int:
    """Give each node its box and the headings that all its edges keep, and return the node of the first edge.

    Leaves past the last edge are empty.
    """
    leaves = 4
    while leaves < edges:
        leaves *= 2
    leaf_boxes, leaf_headings = boxes[leaves:], headings[leaves:]
    for e in range(edges):
        x0, y0, x1, y1 = ring[e, 0], ring[e, 1], ring[e + 1, 0], ring[e + 1, 1]
        leaf_boxes[e, 0], leaf_boxes[e, 2] = (x0, x1) if x0 < x1 else (x1, x0)
        leaf_boxes[e, 1], leaf_boxes[e, 3] = (y0, y1) if y0 < y1 else (y1, y0)
        leaf_headings[e] = _headings(x0, y0, x1, y1)
    for e in range(edges, leaves):
        leaf_boxes[e, 0], leaf_boxes[e, 1], leaf_boxes[e, 2], leaf_boxes[e, 3] = np.inf, np.inf, -np.inf, -np.inf
        leaf_headings[e] = 255
    width = leaves // 2
    while width:
        parents, children = boxes[width:], boxes[2 * width :]
        for u in range(width):
            for side in range(2):
                one, other = children[2 * u, side], children[2 * u + 1, side]
                parents[u, side] = one if one < other else other
                one, other = children[2 * u, side + 2], children[2 * u + 1, side + 2]
                parents[u, side + 2] = one if one > other else other
        kept, of_children = headings[width:], headings[2 * width :]
        for u in range(width):
            kept[u] = of_children[2 * u] & of_children[2 * u + 1]
        width //= 2
    return leaves


@inner
def _headings(x0: float, y0: float, x1: float, y1: float) -> int:
    """A bit for each of eight compass directions in which an edge surely advances. Rounding never reverses an order."""
    sum0, sum1, gap0, gap1 = x0 + y0, x1 + y1, x0 - y0, x1 - y1
    straight = (x0 < x1) | (x0 > x1) << 1 | (y0 < y1) << 2 | (y0 > y1) << 3
    return straight | (sum0 < sum1) << 4 | (sum0 > sum1) << 5 | (gap0 < gap1) << 6 | (gap0 > gap1) << 7


@inner
def _boxes_meet(boxes: np.ndarray, p: int, q: int) -> bool:
    in_x = (boxes[p, 0] <= boxes[q, 2]) & (boxes[q, 0] <= boxes[p, 2])
    return in_x & (boxes[p, 1] <= boxes[q, 3]) & (boxes[q, 1] <= boxes[p, 3])


@inner
def _beside(ring: np.ndarray, e: int, f: int) -> bool:
    """Whether edge `f` is surely all on one side of the line through edge `e`."""
    return _side(ring, e, f) * _side(ring, e, f + 1) > 0


@inner
def _side(ring: np.ndarray, e: int, k: int) -> int:
    """1 if point `k` is surely left of edge `e`, −1 if surely right, else 0."""
    left = (ring[e + 1, 0] - ring[e, 0]) * (ring[k, 1] - ring[e, 1])
    right = (ring[e + 1, 1] - ring[e, 1]) * (ring[k, 0] - ring[e, 0])
    doubt = DOUBT * (abs(left) + abs(right)) + SMALLEST**2
    return int(left - right > doubt) - int(right - left > doubt)
