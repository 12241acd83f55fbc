"""Whether near regions are alike: Moran's I over the map, in each region and by distance, and hot spots."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ...catalog.labels import Kind
from ...catalog.refusal import Refusal, listed
from .declaring import statistic
from .neighbours import Neighbours, counts, links, row_standardised, with_self
from .parameters import Probability, Rate, Seed, Takes
from .permutations import local_p_values, moran_draws, p_value
from .study import Study, library, series

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Permutations = Annotated[int, Field(ge=19, le=999_999)]
Adjustment = Literal["fdr", "none"]

ISLAND, UNREMARKABLE = "No neighbours", "Not significant"
CLUSTERS = {"High-High": "#d7191c", "Low-Low": "#2c7bb6", "High-Low": "#fdae61", "Low-High": "#abd9e9"}
SPOTS = {"Hot spot": "#d7191c", "Cold spot": "#2c7bb6"}
_NEITHER = {UNREMARKABLE: "#eeede8", ISLAND: "#6b7785"}


def z_scores(at: Study, x: np.ndarray) -> np.ndarray:
    """The variance of Moran's I is defined from four regions."""
    at.require(4)
    at.require_spread(x, at.name("x"))
    return (x - x.mean()) / x.std()


def moran_of(z: np.ndarray, weights: csr_matrix) -> Any:
    """esda's result, with `.I`, its expectation `.EI`, and `.z_rand` and `.p_rand` under randomisation."""
    pysal_weights = library("libpysal").weights.WSP(weights).to_W(silence_warnings=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        return library("esda").Moran(z, pysal_weights, transformation="O", permutations=0)


def _scatter_plot(at: Study, z: np.ndarray, matrix: csr_matrix, classes: np.ndarray | None = None) -> None:
    linked, around = counts(matrix) > 0, row_standardised(matrix) @ z
    groups = {"": linked} if classes is None else {name: classes == name for name in [UNREMARKABLE, *CLUSTERS]}
    colours = CLUSTERS | {UNREMARKABLE: "#b4b9bf", "": "#2171b5"}
    drawn = [
        series(name, z[rows], around[rows]) | {"colour": colours[name]} for name, rows in groups.items() if rows.any()
    ]
    if np.ptp(z[linked]) > 0:
        (slope, height), ends = np.polyfit(z[linked], around[linked], 1), np.array([z.min(), z.max()])
        drawn.append(series(f"slope {slope:.3f}", ends, height + slope * ends, "line") | {"colour": "#3d4852"})
    at.figure(f"Moran scatter plot of {at.name('x')}", "z-score", "mean z-score of the neighbours", *drawn)


@statistic("moran", formula="n / ΣW · Σ w(i, j) · z(i) · z(j) / Σ z²", extent="map-wide")
def moran(
    at: Study,
    x: Rate,
    *,
    neighbours: Neighbours = "queen",
    weights: Literal["row", "binary"] = "row",
    permutations: Permutations = 999,
    seed: Seed = 0,
) -> float:
    """Moran's I: near 1 where neighbours are alike, near 0 where values lie at random, negative where they differ."""
    z, matrix = z_scores(at, x), links(at, neighbours)
    weighted = row_standardised(matrix) if weights == "row" else matrix
    found = moran_of(z, weighted)
    sharing = at.sharing(matrix)
    drawn = moran_draws(z, weighted, permutations, seed, sharing and sharing.weights)
    expected, score = (drawn.mean(), (found.I - drawn.mean()) / drawn.std()) if sharing else (found.EI, found.z_rand)
    p, each = p_value(found.I, drawn), counts(matrix)
    if sharing and 0 < found.I < expected:  # Less alike than sharing would make them is no sign of a pattern.
        p = 1.0
    at.columns |= {"z": score, "p": p}
    at.table(
        f"Moran's I of {at.name('x')} ({neighbours} neighbours, {permutations:,} permutations)",
        ["I", "expected", "z", "p", "regions", "mean neighbours", "islands"],
        [[found.I, expected, score, p, len(at), each.mean(), (each == 0).sum()]],
    )
    _scatter_plot(at, z, matrix)
    return found.I


def _local_test(
    at: Study, z: np.ndarray, matrix: csr_matrix, permutations: int, seed: int, *, of_others: bool
) -> np.ndarray:
    """The p-value of the mean of each region's neighbours, which unless `of_others` include the region itself."""
    members = matrix if of_others else with_self(matrix)
    sizes, means = counts(members), row_standardised(members) @ z
    if sharing := at.sharing(matrix):
        sizes, of_others = sharing.independent_counts(members), False
    sizes = np.where(counts(matrix) > 0, sizes, 0)
    p = local_p_values(z, means * sizes, sizes, permutations, seed, of_others=of_others)
    if sharing and np.median(sizes) <= 2:
        sources = listed(layer.name for layer in at.estimated_from)
        at.note(
            f"Most neighbourhoods hold only one or two values of {sources}: choose wider neighbours or larger regions."
        )
    return p


def _classified(
    at: Study, named: np.ndarray, p: np.ndarray, alpha: float, adjust: str, colours: dict[str, str], x: np.ndarray
) -> np.ndarray:
    """Regions keep their class where p is low enough, after the adjustment of Benjamini and Hochberg."""
    from scipy.stats import false_discovery_control

    tested, judged = ~np.isnan(p), p.copy()
    if adjust == "fdr":
        judged[tested] = false_discovery_control(p[tested])
    classes = np.where(tested, np.where(judged <= alpha, named, UNREMARKABLE), ISLAND).astype(object)
    if lost := int(((p <= alpha) & (judged > alpha)).sum()):
        at.note(f"With adjust=none, which ignores the number of tests, {at.call.function} marks {lost:,} more regions.")
    at.columns["p"] = p
    at.findings.colours = {
        name: hue for name, hue in (colours | _NEITHER).items() if name != ISLAND or not tested.all()
    }
    rule = f"at a false discovery rate of {alpha:g}" if adjust == "fdr" else f"at p ≤ {alpha:g}, unadjusted"
    held = {name: x[classes == name] for name in at.findings.colours}
    at.table(
        f"{at.short(at.call)}, {rule}",
        ["class", "regions", "median"],
        [[name, len(values), np.median(values) if len(values) else None] for name, values in held.items()],
    )
    return classes


@statistic("local_moran", formula="z(i) · Σ w(i, j) · z(j)", gives=Kind.NOMINAL)
def local_moran(
    at: Study,
    x: Rate,
    *,
    neighbours: Neighbours = "queen",
    alpha: Probability = 0.05,
    adjust: Adjustment = "fdr",
    permutations: Permutations = 9999,
    seed: Seed = 0,
) -> np.ndarray:
    """Clusters (High-High, Low-Low) and outliers (High-Low, Low-High) by local Moran's I, which is `<name>_i`."""
    z, matrix = z_scores(at, x), links(at, neighbours)
    around = np.where(counts(matrix) > 0, row_standardised(matrix) @ z, np.nan)
    at.columns["i"] = z * around * (len(z) - 1) / len(z)
    p = _local_test(at, z, matrix, permutations, seed, of_others=True)
    quadrant = np.char.add(np.where(z > 0, "High-", "Low-"), np.where(around > 0, "High", "Low"))
    classes = _classified(at, quadrant, p, alpha, adjust, CLUSTERS, x)
    _scatter_plot(at, z, matrix, classes)
    return classes


@statistic("hot_spots", formula="Gi* = Σ z / √(k · (n − k) / (n − 1)), over k regions", gives=Kind.NOMINAL)
def hot_spots(
    at: Study,
    x: Rate,
    *,
    neighbours: Neighbours = "queen",
    alpha: Probability = 0.05,
    adjust: Adjustment = "fdr",
    permutations: Permutations = 9999,
    seed: Seed = 0,
) -> np.ndarray:
    """Where a region and its neighbours together are high or low, by Getis and Ord's Gi*, which is `<name>_z`."""
    z, matrix = z_scores(at, x), links(at, neighbours)
    sums, sizes = z + matrix @ z, np.where(counts(matrix) > 0, counts(matrix) + 1, 0)
    if (sizes == len(z)).all():
        raise Refusal("no-variation", f"By {neighbours}, every region is a neighbour of every other.")
    spread = np.sqrt(sizes * (len(z) - sizes) / (len(z) - 1))
    at.columns["z"] = sums / np.where(spread > 0, spread, np.nan)
    p = _local_test(at, z, matrix, permutations, seed, of_others=False)
    return _classified(at, np.where(sums > 0, *SPOTS), p, alpha, adjust, SPOTS, x)


@statistic("lag", formula="Σ w(i, j) · x(j)")
def lag(at: Study, x: Rate, *, neighbours: Neighbours = "queen") -> np.ndarray:
    """The spatial lag: the plain mean of each region's neighbours. An island has none."""
    matrix = links(at, neighbours)
    return np.where(counts(matrix) > 0, row_standardised(matrix) @ x, np.nan)


@statistic("neighbour_count", formula="Σ [w(i, j) > 0]", gives=Kind.ORDINAL)
def neighbour_count(
    at: Study, x: Annotated[np.ndarray, Takes(tuple(Kind), "any column")], *, neighbours: Neighbours = "queen"
) -> np.ndarray:
    """How many neighbours each region has, among those where `x` is known. The layer's name stands for all."""
    from scipy.sparse.csgraph import connected_components

    matrix = links(at, neighbours)
    each, parts = counts(matrix), connected_components(matrix, directed=False)[0]
    at.table(
        f"Neighbours by {neighbours}",
        ["regions", "links", "fewest", "mean", "most", "islands", "separate parts"],
        [[len(at), matrix.nnz, each.min(), each.mean(), each.max(), (each == 0).sum(), parts]],
    )
    return each
