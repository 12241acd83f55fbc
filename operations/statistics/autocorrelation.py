"""Whether near regions are alike: Moran's I over the map, in each region and by distance, and hot spots."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ...catalog.labels import Kind
from ...catalog.refusal import Refusal
from .declaring import statistic
from .neighbours import Neighbours, counts, links, row_standardised, with_self
from .parameters import Probability, Rate, Seed, Takes
from .permutations import arranged, local_p_values, p_value
from .study import Study, is_constant, library, series

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from .origins import Origin

Permutations = Annotated[int, Field(ge=19, le=999_999)]
Adjustment = Literal["fdr", "none"]

ISLAND, UNREMARKABLE, UNTESTED = "No neighbours", "Not significant", "Not tested"
CLUSTERS = {"High-High": "#d7191c", "Low-Low": "#2c7bb6", "High-Low": "#fdae61", "Low-High": "#abd9e9"}
SPOTS = {"Hot spot": "#d7191c", "Cold spot": "#2c7bb6"}
_NEITHER = {UNREMARKABLE: "#eeede8", ISLAND: "#6b7785", UNTESTED: "#c5cad0"}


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
    groups = (
        {"": linked} if classes is None else {name: classes == name for name in [UNTESTED, UNREMARKABLE, *CLUSTERS]}
    )
    colours = CLUSTERS | {UNREMARKABLE: "#b4b9bf", UNTESTED: "#b4b9bf", "": "#2171b5"}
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
    found, each = moran_of(z, weighted), counts(matrix)
    if origin := _shared(at, matrix):
        expected, (score, p) = None, _moran_of_sources(at, origin, weighted, found.I, permutations, seed)
    else:
        drawn = arranged(z, lambda maps: np.einsum("ij,ij->j", maps, weighted @ maps), len(z), permutations, seed)
        expected, score, p = found.EI, found.z_rand, p_value(found.I, drawn / weighted.sum())
    at.columns |= {"z": score, "p": p}
    at.table(
        f"Moran's I of {at.name('x')} ({neighbours} neighbours, {permutations:,} permutations)",
        ["I", "expected", "z", "p", "regions", "mean neighbours", "islands"],
        [[found.I, expected, score, p, len(at), each.mean(), (each == 0).sum()]],
    )
    _scatter_plot(at, z, matrix)
    return found.I


def _shared(at: Study, matrix: csr_matrix) -> Origin | None:
    """The layer that `x` was estimated from, if that alone makes neighbours alike."""
    x = at.call.given("x")[0]
    return next((each for each in at.origins if each.holds_part_of(x) and each.matters_among(matrix)), None)


def _moran_of_sources(
    at: Study, origin: Origin, weights: csr_matrix, of_regions: float, permutations: int, seed: int
) -> tuple[float, float]:
    """z and p. Sources that lean the other way are no evidence for the I of the regions."""
    if not (sources := at.sources(origin, "x")):
        return np.nan, np.nan
    likeness, z = sources.likeness(weights), sources.z
    found, drawn = likeness(z[:, None])[0], arranged(z, likeness, max(len(at), len(z)), permutations, seed)
    if is_constant(drawn):
        at.untested(origin, "too few of its values are neighbours")
        return np.nan, np.nan
    score = (found - drawn.mean()) / drawn.std()
    return score, p_value(found, drawn) if score * of_regions > 0 else 1.0


def _local_test(
    at: Study, z: np.ndarray, matrix: csr_matrix, permutations: int, seed: int, *, of_others: bool
) -> np.ndarray:
    """The p-value of the sum of each region's neighbours, which unless `of_others` include the region itself."""
    members, linked = matrix if of_others else with_self(matrix), counts(matrix) > 0
    if not (origin := _shared(at, matrix)):
        return local_p_values(z, members @ z, counts(members) * linked, permutations, seed, of_others=of_others)
    if not (sources := at.sources(origin, "x")):
        return np.full(len(z), np.nan)
    under = sources.under(members)
    if far := int((linked & (counts(under) == 0)).sum()):
        at.note(f"{far:,} regions lie too far from every value of {origin.layer.name} to be tested.")
    sums = under @ sources.z
    p = local_p_values(sources.z, sums, counts(under) * linked, permutations, seed, of_others=False)
    return np.where(~np.isnan(p) & (sums * (members @ z) <= 0), 1, p)


def _classified(
    at: Study,
    matrix: csr_matrix,
    named: np.ndarray,
    p: np.ndarray,
    alpha: float,
    adjust: str,
    colours: dict[str, str],
    x: np.ndarray,
) -> np.ndarray:
    """Regions keep their class where p is low enough, after the adjustment of Benjamini and Hochberg."""
    from scipy.stats import false_discovery_control

    tested, judged = ~np.isnan(p), p.copy()
    rest = np.where(counts(matrix) > 0, UNTESTED, ISLAND)
    if adjust == "fdr" and tested.any():
        judged[tested] = false_discovery_control(p[tested])
    classes = np.where(tested, np.where(judged <= alpha, named, UNREMARKABLE), rest).astype(object)
    if lost := int(((p <= alpha) & (judged > alpha)).sum()):
        at.note(f"With adjust=none, which ignores the number of tests, {at.call.function} marks {lost:,} more regions.")
    at.columns["p"] = p
    at.findings.colours = {
        name: hue for name, hue in (colours | _NEITHER).items() if name not in (ISLAND, UNTESTED) or name in classes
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
    classes = _classified(at, matrix, quadrant, p, alpha, adjust, CLUSTERS, x)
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
    return _classified(at, matrix, np.where(sums > 0, *SPOTS), p, alpha, adjust, SPOTS, x)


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
