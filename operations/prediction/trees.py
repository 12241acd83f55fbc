"""The compiled loops of a regression forest.

Cross-validation grows thousands of trees on a few hundred samples, where a library's overhead for each tree is twenty
times the work. Each feature is sorted once, and every node owns one stretch of each sorted order.
"""

import numpy as np

from ...catalog.overlap.jit import compiled, inner

FEATURE, THRESHOLD, LEFT, MEAN = range(4)
"""The columns of a tree, with a row for each node. A leaf has 0 for its left child. The right child is next."""


@inner
def _best_cut(
    feature: np.ndarray, rows: np.ndarray, values: np.ndarray, counts: np.ndarray, weight: float, mean: float, leaf: int
) -> tuple[float, int]:
    """The greatest fall in squared error, and how many of the sorted `rows` go left for it."""
    best, size, left_weight, left_sum = 0.0, 0, 0.0, 0.0
    for at in range(len(rows) - leaf):
        left_weight += counts[rows[at]]
        left_sum += counts[rows[at]] * (values[rows[at]] - mean)
        gain = left_sum * left_sum / (left_weight * (weight - left_weight))
        if gain > best and at + 1 >= leaf and feature[rows[at]] < feature[rows[at + 1]]:
            best, size = float(gain), at + 1
    return best, size


@inner
def _partition(rows: np.ndarray, feature: np.ndarray, threshold: float, spare: np.ndarray) -> None:
    """Put the rows at or below the threshold first, keeping the order on each side."""
    left = right = 0
    for at in range(len(rows)):
        row = rows[at]
        goes_left = feature[row] <= threshold
        rows[left] = spare[right] = row
        left, right = left + goes_left, right + 1 - goes_left
    for at in range(right):
        rows[left + at] = spare[at]


@compiled
def grow(
    features: np.ndarray, values: np.ndarray, order: np.ndarray, counts: np.ndarray, draws: np.ndarray, leaf: int
) -> np.ndarray:
    """One tree on the rows that a bootstrap drew, `counts` times each. `order` sorts those rows by each feature.

    `draws` has a row for each possible node, with a uniform random number for each feature that is to be tried there.
    """
    tree, stretches = np.zeros((len(draws), 4)), np.zeros((len(draws), 2), np.int64)
    shuffled, spare = np.arange(len(features)), np.empty(order.shape[1], np.int64)
    stretches[0, 1], node, nodes = order.shape[1], 0, 1
    while node < nodes:
        start, end = stretches[node, 0], stretches[node, 1]
        weight = total = 0.0
        for row in order[0, start:end]:
            weight, total = weight + float(counts[row]), total + float(counts[row] * values[row])
        tree[node, MEAN] = mean = total / weight
        best, size, chosen = 0.0, 0, 0
        for at in range(len(features) if end - start >= 2 * leaf else 0):
            other = at + int(draws[node, at % draws.shape[1]] * (len(features) - at))
            shuffled[at], shuffled[other] = shuffled[other], shuffled[at]
            gain, left = _best_cut(
                features[shuffled[at]], order[shuffled[at], start:end], values, counts, weight, mean, leaf
            )
            if gain > best:
                best, size, chosen = gain, left, shuffled[at]
            if size and at + 1 >= draws.shape[1]:
                break
        if size:
            feature = features[chosen]
            below, above = feature[order[chosen, start + size - 1]], feature[order[chosen, start + size]]
            for each in range(len(features)):
                _partition(order[each, start:end], feature, below, spare)
            tree[node, FEATURE], tree[node, THRESHOLD], tree[node, LEFT] = chosen, (below + above) / 2, nodes
            stretches[nodes, 0], stretches[nodes, 1] = start, start + size
            stretches[nodes + 1, 0], stretches[nodes + 1, 1] = start + size, end
            nodes += 2
        node += 1
    return tree[:nodes]


@compiled
def add_predictions(tree: np.ndarray, places: np.ndarray, sums: np.ndarray) -> None:
    """`places` has a row of features for each of `sums`."""
    for place in range(len(places)):
        node = 0
        while tree[node, LEFT]:
            node = int(tree[node, LEFT]) + (places[place, int(tree[node, FEATURE])] > tree[node, THRESHOLD])
        sums[place] += tree[node, MEAN]
