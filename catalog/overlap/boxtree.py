"""A packed R-tree over bare boxes. shapely's needs a geometry for each box, and making those costs more than this."""

import numpy as np

from .jit import compiled

FAN = 8


class BoxTree:
    """Sort-tile-recursive leaves under levels of `FAN` consecutive nodes each, with the root last."""

    def __init__(self, boxes: np.ndarray) -> None:
        column = np.empty(len(boxes), np.int64)
        column[np.argsort(boxes[:, 0] + boxes[:, 2])] = np.arange(len(boxes)) // (FAN * int(len(boxes) ** 0.5 / 2 + 1))
        self.order = np.lexsort((boxes[:, 1] + boxes[:, 3], column))
        levels, children, offset = [boxes[self.order]], [np.empty((0, 2), np.int64)], 0
        while len(level := levels[-1]) > 1:
            firsts = np.arange(0, len(level), FAN)
            corners = np.minimum.reduceat(level[:, :2], firsts), np.maximum.reduceat(level[:, 2:], firsts)
            levels.append(np.hstack(corners))
            children.append(offset + np.column_stack([firsts, np.minimum(firsts + FAN, len(level))]))
            offset += len(level)
        self.nodes, self.children = np.concatenate(levels), np.concatenate(children)

    def query(self, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every pair of one of `boxes` and one of the tree's that meet, in the order of `boxes`."""
        leaves, counts = _search(self.nodes, self.children, boxes)
        return np.repeat(np.arange(len(boxes)), counts), self.order[leaves]


@compiled
def _search(nodes: np.ndarray, children: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    leaves = len(nodes) - len(children)
    found, counts = [], np.empty(len(boxes), np.int64)
    stack = np.empty(32 * FAN, np.int64)
    for q in range(len(boxes)):
        west, south, east, north = boxes[q, 0], boxes[q, 1], boxes[q, 2], boxes[q, 3]
        before, top = len(found), 0
        first, stop = max(len(nodes) - 1, 0), len(nodes)
        while True:
            for node in range(first, stop):
                stack[top] = node
                in_x = (nodes[node, 0] <= east) & (west <= nodes[node, 2])
                top += in_x & (nodes[node, 1] <= north) & (south <= nodes[node, 3])
            while top and stack[top - 1] < leaves:
                top -= 1
                found.append(stack[top])
            if not top:
                break
            top -= 1
            first, stop = children[stack[top] - leaves, 0], children[stack[top] - leaves, 1]
        counts[q] = len(found) - before
    hits = np.empty(len(found), np.int64)
    for k in range(len(found)):
        hits[k] = found[k]
    return hits, counts
