"""Area-to-point kriging from each region's nearest neighbours, with a power variogram, which needs no range."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...catalog.overlap.effort import in_threads
from .cells import Spots, divided

NEIGHBOURS = 12
POWER = 0.7
NUGGET = 0.1
"""The default noise in a region's value, as a share of the variance within a region."""
_BATCH = 4096
_ALL_PAIRS = 1_000_000
"""Up to this many distances are cheaper to work out than scipy is to import."""


def nearest(places: np.ndarray, to: np.ndarray, count: int) -> np.ndarray:
    """For each point of `to`, the rows of the `count` nearest places, nearest first. Row order breaks no tie."""
    order = np.lexsort(places.T)
    places, count = places[order], min(count, len(places))
    if len(places) * len(to) > _ALL_PAIRS:
        from scipy.spatial import KDTree

        return order[np.reshape(KDTree(places).query(to, count)[1], (-1, count))]
    squares = (to[:, :1] - places[:, 0]) ** 2 + (to[:, 1:] - places[:, 1]) ** 2
    if count == 1:
        return order[squares.argmin(axis=1)][:, None]
    near = np.argpartition(squares, count - 1, axis=1)[:, :count]
    return order[np.take_along_axis(near, np.take_along_axis(squares, near, 1).argsort(axis=1), 1)]


class Quartered:
    """Regions made of cells with a mass, each reduced to the four quarters round its centre of mass."""

    def __init__(self, region: np.ndarray, spots: Spots, mass: np.ndarray, regions: int, power: float = POWER) -> None:
        self.region, self.spots, self.power = region, spots, power
        self.mass = np.bincount(region, mass, regions).astype(float, copy=False)
        self.share = divided(mass, self.mass[region])
        self.regions = spots.merged(region, mass, regions)
        lean = (spots.centre - self.regions.centre[region]) > 1e-6 * np.sqrt(self.regions.extent[region, None])
        quarter = 4 * region + lean @ [1, 2]
        self._quarters = spots.merged(quarter, mass, 4 * regions)
        self._quarter_share = np.bincount(quarter, self.share, 4 * regions).reshape(regions, 4)
        table = np.vstack([self._quarters.centre.T, self._quarters.extent, self._quarter_share.ravel()])
        self._by_quarter = np.ascontiguousarray(table.reshape(4, regions, 4).transpose(2, 0, 1), float)

    def mean(self, on_cells: np.ndarray) -> np.ndarray:
        return np.bincount(self.region, self.share * on_cells, len(self.mass)).astype(float, copy=False)

    def to_spots(self, rows: np.ndarray, spots: Spots) -> np.ndarray:
        """The mean variogram between these regions and spots, which broadcast.

        Between two spots it is the root mean square distance between their points, to the power.
        """
        total = np.zeros(np.broadcast(rows, spots.extent).shape)
        for east, north, extent, share in self._by_quarter:
            squares = (east.take(rows) - spots.centre[..., 0]) ** 2
            squares += (north.take(rows) - spots.centre[..., 1]) ** 2
            squares += extent.take(rows)
            squares += spots.extent
            total += share.take(rows) * np.power(squares, self.power / 2, out=squares)
        return total

    def to_regions(self, rows: np.ndarray, others: Quartered, their_rows: np.ndarray) -> np.ndarray:
        quarters = others._quarters.take(4 * their_rows[..., None] + np.arange(4))
        return (self.to_spots(rows[..., None], quarters) * others._quarter_share[their_rows]).sum(axis=-1)


class Neighbourhoods(Quartered):
    """A region's value is the mean over its mass. Regions without mass are nobody's neighbour."""

    @cached_property
    def near(self) -> np.ndarray:
        """Each region's neighbourhood, itself included."""
        live = np.flatnonzero(self.mass > 0)
        return live[nearest(self.regions.centre[live], self.regions.centre, NEIGHBOURS)]

    @cached_property
    def _between(self) -> np.ndarray:
        count = len(self.mass)
        one, other = self.near[:, :, None], self.near[:, None, :]
        pairs, place = np.unique(np.minimum(one, other) * count + np.maximum(one, other), return_inverse=True)
        return self.to_regions(pairs // count, self, pairs % count)[place]

    @cached_property
    def _to_cells(self) -> np.ndarray:
        batches = np.array_split(np.arange(len(self.region)), len(self.region) // _BATCH + 1)
        near = self.near
        return np.concatenate(
            in_threads(lambda rows: self.to_spots(near[self.region[rows]], self.spots.take(rows[:, None])), batches)
        )

    def inverse(self, noise: np.ndarray) -> np.ndarray:
        """Each ordinary kriging system's inverse, less its last row and column. `noise` is a variance by region."""
        count = self.near.shape[1]
        unit = self._between.mean(axis=(1, 2), keepdims=True) + 1e-30
        system = np.ones((len(self.near), count + 1, count + 1))
        system[:, :count, :count] = (self._between - np.eye(count) * noise[self.near][:, None]) / unit
        system[:, :count, :count] -= 1e-6 * np.eye(count)  # regions laid over each other would make it singular
        system[:, count, count] = 0
        return np.linalg.inv(system)[:, :count, :count] / unit

    @cached_property
    def _usual_inverse(self) -> np.ndarray:
        """The less mass a region has than its neighbours, the less its value is believed."""
        within = (2 * self.regions.extent) ** (self.power / 2)
        lightness = divided(self.mass[self.near].mean(axis=1), self.mass)
        return self.inverse(NUGGET * (within + within[self.near].mean(axis=1) * lightness))

    def contrasts(self, values: np.ndarray) -> np.ndarray:
        """Each neighbour's value less the region's own, or 0 where either is missing."""
        return np.nan_to_num(values[self.near] - values[:, None])

    def departures(self, values: np.ndarray, inverse: np.ndarray | None = None) -> np.ndarray:
        """By how much each cell's kriged value is above its region's."""
        dual = np.einsum("rij,rj->ri", self._usual_inverse if inverse is None else inverse, self.contrasts(values))
        kriged = np.einsum("ci,ci->c", self._to_cells, dual[self.region])
        return kriged - self.mean(kriged)[self.region]
