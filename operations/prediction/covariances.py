"""The compiled loops of variograms and kriging. `shape` numbers one of `variogram.MODELS`, and the range is 1."""

import numpy as np

from ...catalog.overlap.jit import compiled, inner

JITTER = 1e-12
"""Added to the diagonal, as a share of it, so that samples a hair apart leave the system solvable."""
_RANGES = 24
"""Steps between the least and the greatest range that one round of a fit tries."""


@inner
def _correlation(shape: int, squared: float) -> float:
    if shape == 0:
        h = min(np.sqrt(squared), 1.0)
        return 1 - h * (1.5 - 0.5 * h * h)
    return np.exp(-np.sqrt(squared) if shape == 1 else -squared)


@compiled
def correlations(shape: int, squared: np.ndarray) -> np.ndarray:
    found = np.empty(len(squared))
    for i in range(len(squared)):
        found[i] = _correlation(shape, squared[i])
    return found


@compiled
def between(shape: int, sill: float, nugget: float, at: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Covariances with a row for each of `at`. The nugget counts where two places are the same."""
    found = np.empty((len(at), len(x)))
    for i in range(len(at)):
        for j in range(len(x)):
            squared = (at[i, 0] - x[j]) ** 2 + (at[i, 1] - y[j]) ** 2
            found[i, j] = sill * _correlation(shape, squared) + (nugget if squared == 0 else 0.0)
    return found


@compiled
def within_blocks(shape: int, at: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The mean correlation between two nodes of each block."""
    found = np.zeros(len(starts) - 1)
    for block in range(len(found)):
        for i in range(starts[block], starts[block + 1]):
            total = weights[i] / 2
            for j in range(starts[block], i):
                total += weights[j] * _correlation(shape, (at[i, 0] - at[j, 0]) ** 2 + (at[i, 1] - at[j, 1]) ** 2)
            found[block] += 2 * weights[i] * total
    return found


@compiled
def whitened_products(
    shape: int, sill: float, nugget: float, xy: np.ndarray, rows: np.ndarray, sides: np.ndarray
) -> np.ndarray:
    """For each neighbourhood of `rows`, with its covariances C and its own matrix S of `sides`: S C⁻¹ Sᵀ.

    C is factored row by row, and the rows of S follow as further rows of the factor.
    """
    count, extra = rows.shape[1], sides.shape[1]
    factor, inverse = np.empty((count, count + extra)), np.empty(count)
    found = np.zeros((len(rows), extra, extra))
    for target in range(len(rows)):
        for i in range(count):
            a, row = rows[target, i], factor[i]
            row[i] = (sill + nugget) * (1 + JITTER)
            for j in range(i + 1, count):
                b = rows[target, j]
                row[j] = sill * _correlation(shape, (xy[a, 0] - xy[b, 0]) ** 2 + (xy[a, 1] - xy[b, 1]) ** 2)
            for j in range(extra):
                row[count + j] = sides[target, j, i]
            for k in range(i):
                scale = factor[k, i] * inverse[k]
                for j in range(np.uint64(i), np.uint64(count + extra)):
                    factor[i, j] -= scale * factor[k, j]
            inverse[i] = 1 / max(row[i], (sill + nugget) * JITTER)
            for j in range(extra):
                for k in range(extra):
                    found[target, j, k] += row[count + j] * row[count + k] * inverse[i]
    return found


@compiled
def binned_pairs(xy: np.ndarray, values: np.ndarray, width: float, bins: int, sectors: int, stride: int) -> np.ndarray:
    """By sector and bin: the pairs, their distances and their squared differences, summed. `xy` is sorted by x."""
    sums = np.zeros((3, sectors, bins))
    for i in range(0, len(xy), stride):
        for j in range(i + 1, len(xy)):
            dx, dy = xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1]
            if dx > width * bins:
                break
            distance = np.sqrt(dx * dx + dy * dy)
            if 0 < distance <= width * bins:
                place = min(int(np.ceil(distance / width)), bins) - 1
                sector = int(np.arctan2(dx, dy) / np.pi * sectors + 0.5) % sectors if sectors > 1 else 0
                sums[0, sector, place] += 1
                sums[1, sector, place] += distance
                sums[2, sector, place] += (values[i] - values[j]) ** 2
    return sums


@inner
def _nugget_and_sill(curve: np.ndarray, gamma: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """The weighted least squares of gamma on a curve, with neither coefficient negative: misfit, nugget and sill."""
    mean_curve = mean = squares = products = misfit = 0.0
    for i in range(len(curve)):
        mean_curve, mean = mean_curve + weights[i] * curve[i], mean + weights[i] * gamma[i]
    for i in range(len(curve)):
        squares += weights[i] * (curve[i] - mean_curve) ** 2
        products += weights[i] * (curve[i] - mean_curve) * gamma[i]
    sill = max(products / max(squares, 1e-12), 0.0)
    if sill * mean_curve > mean:
        sill = (products + mean_curve * mean) / (squares + mean_curve**2)
    nugget = max(mean - sill * mean_curve, 0.0)
    for i in range(len(curve)):
        misfit += weights[i] * (nugget + sill * curve[i] - gamma[i]) ** 2
    return misfit, nugget, sill


@compiled
def least_squares(
    shape: int, distance: np.ndarray, gamma: np.ndarray, weights: np.ndarray, low: float, high: float, rounds: int
) -> tuple[float, float, float, float]:
    """Misfit, nugget, sill and range. The two are linear given the range, which each round seeks on a finer scale."""
    curve, best = np.empty(len(distance)), (np.inf, 0.0, 0.0, low)
    for _ in range(rounds):
        factor = (high / low) ** (1 / _RANGES)
        for step in range(_RANGES + 1):
            reach = low * factor**step
            for i in range(len(distance)):
                curve[i] = 1 - _correlation(shape, (distance[i] / reach) ** 2)
            misfit, nugget, sill = _nugget_and_sill(curve, gamma, weights)
            if misfit < best[0]:
                best = misfit, nugget, sill, reach
        low, high = max(best[3] / factor, low), min(best[3] * factor, high)
    return best
