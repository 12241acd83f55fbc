"""The correlogram: Moran's I among regions that lie further and further apart."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from ...catalog.refusal import Refusal
from .autocorrelation import moran_of, z_scores
from .declaring import statistic
from .neighbours import Neighbours, both_ways, km_of, links, matrix_of, row_standardised, with_self
from .parameters import Rate, Seed
from .places import Places
from .study import Study, series

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_MOST_LINKS = 400_000
"""In one band. Beyond it, distances are taken among a sample of the regions."""
_MOST_STEP_LINKS = 3_000_000


class Band(NamedTuple):
    start: float
    end: float
    rows: np.ndarray
    """The regions that take part."""
    links: csr_matrix


def _distance(text: str) -> str:
    km_of(text)
    return text


def _edges(at: Study, bands: int) -> np.ndarray:
    """To half the map's length. The first band holds the nearest regions; where that is narrow, later ones widen."""
    points = at.places.points
    nearest = at.places.distances_to_nearest(points)
    if not nearest.any():
        raise Refusal("no-neighbours", f"Every row of {at.layer.name} lies on top of another.", ["Give width=1km"])
    first = 1.5 * np.median(nearest[nearest > 0])
    outermost = points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmax()]
    last = float(at.places.over_ground(np.linalg.norm(points - outermost, axis=1).max())) / 2
    if last <= first * bands:
        return first * np.arange(max(int(last / first), 2) + 1)
    growth = np.log(last / first) / np.log(bands)
    return first * np.arange(bands + 1) ** growth


def _by_distance(at: Study, edges: np.ndarray, seed: int) -> Iterator[Band]:
    places, shuffled = at.places, np.random.default_rng(seed).permutation(len(at))
    for start, end in pairwise(edges):
        near, far = places.reach(start), places.reach(end)
        share = min(np.sqrt(_MOST_LINKS / (len(at) * places.mean_count(far))), 1)
        rows = np.sort(shuffled[: int(len(at) * share)])
        points = places.points[rows]
        pairs = Places(points).tree.query_pairs(far, output_type="ndarray").T
        beyond = np.linalg.norm(points[pairs[0]] - points[pairs[1]], axis=1) > (near or -1)
        yield Band(start, end, rows, matrix_of(len(rows), *both_ways(pairs[:, beyond])))


def _by_steps(at: Study, first: csr_matrix, bands: int) -> Iterator[Band]:
    ring, seen = first, with_self(first)
    for step in range(1, bands + 1):
        yield Band(step, step, np.arange(len(at)), ring)
        if ring.nnz > _MOST_STEP_LINKS or ring.nnz * first.nnz / len(at) > 10 * _MOST_STEP_LINKS:
            at.note(f"The correlogram ends at step {step}, where there are {ring.nnz:,} links.")
            return
        reached = matrix_of(len(at), *(ring @ first).nonzero())
        ring = matrix_of(len(at), *(reached - reached.multiply(seen)).nonzero())
        seen = seen + ring


@statistic("correlogram", formula="I(d), and the d at which it has fallen to its expectation", extent="map-wide")
def correlogram(
    at: Study,
    x: Rate,
    *,
    by: Literal["distance", "steps"] | None = None,
    bands: Annotated[int, Field(ge=2, le=50)] = 10,
    width: Annotated[str, AfterValidator(_distance)] | None = None,
    neighbours: Neighbours | None = None,
    seed: Seed = 0,
) -> float:
    """Moran's I by distance, and how far likeness reaches: in km or, without a CRS, in steps between neighbours."""
    z = z_scores(at, x)
    by = by or ("distance" if width or (at.layer.crs and not neighbours) else "steps")
    if (by == "steps" and width) or (by == "distance" and neighbours):
        raise Refusal("bad-question", "In correlogram, width goes with by=distance, and neighbours with by=steps.")
    if by == "steps":
        unit, found = "steps", _by_steps(at, links(at, neighbours or "queen"), bands)
    else:
        unit, found = "km", _by_distance(at, km_of(width) * np.arange(bands + 1) if width else _edges(at, bands), seed)
    table, middles, excess = [], [], []
    for start, end, rows, matrix in found:
        if matrix.nnz and np.ptp(z[rows]):
            each = moran_of(z[rows], row_standardised(matrix))
            test = [None, None] if at.estimated_from else [each.z_rand, each.p_rand]
            table.append([start, end, len(rows), matrix.nnz // 2, each.I, *test])
            middles.append((start + end) / 2)
            excess.append(each.I - each.EI)
    if not table:
        raise Refusal("no-neighbours", f"No two regions of {at.layer.name} lie within the bands.", ["Widen them."])
    title = f"Correlogram of {at.name('x')}"
    at.table(title, [f"from {unit}", f"to {unit}", "regions", "pairs", "I", "z", "p"], table)
    values, chance = [row[4] for row in table], [-1 / (len(at) - 1)] * len(table)
    baseline = series("expected at random", middles, chance, "line") | {"colour": "#9aa3ad"}
    at.figure(title, f"distance in {unit}", "Moran's I", series("Moran's I", middles, values, "line"), baseline)
    return _reach(at, np.array(middles), np.array(excess), unit)


def _reach(at: Study, middles: np.ndarray, excess: np.ndarray, unit: str) -> float:
    """Where the line between the middles of the bands first falls to what chance gives."""
    if (excess > 0).all():
        at.note(f"At {middles[-1]:.4g} {unit}, regions are still alike in {at.name('x')}: add bands to find its reach.")
        return np.nan
    after = int((excess <= 0).argmax())
    return float(np.interp(0, excess[[after, after - 1]], middles[[after, after - 1]])) if after else 0.0
