"""The back-test: merge neighbouring sources, split the merged amounts again, and compare with the known values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyproj import Proj

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.geometry import planes
from .cells import Spots, divided, metres_per_xy, source_cells
from .neighbourhoods import Neighbourhoods, nearest
from .parameters import Parameters

FEWEST, FEWEST_TO_SMOOTH = 12, 25
"""With fewer sources, the evidence is too thin to leave area weights."""
_MERGED = 3
_MOST_ROUNDS, _ROWS = 12, 3000
"""Few sources are merged many times over, so that the luck of one merging does not decide."""


@dataclass(frozen=True)
class Evidence:
    candidate: str
    error: float
    """Σ|recovered − known| / Σ known."""
    chosen: bool = False


@dataclass(frozen=True)
class Choice:
    parameters: Parameters
    """From these `Spreader.spread` makes the same spread without a back-test."""
    evidence: tuple[Evidence, ...] = ()
    """For the family's `lead`. That of area comes first, unless a method was named."""
    share_evidence: tuple[Evidence, ...] = ()
    """For this column's share of the lead."""
    lead: str | None = None


@dataclass(frozen=True, eq=False)
class Merging:
    """The sources in groups of neighbours."""

    group: np.ndarray
    groups: int

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values, self.groups).astype(float, copy=False)

    def shares(self, weights: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """Each source's share of its group's weight, or of `otherwise` where the group has none."""
        weights = np.where(self.sum(weights)[self.group] > 0, weights, otherwise)
        return divided(weights, self.sum(weights)[self.group])


@remembered
def _places(layer: Layer) -> Spots:
    """The sources on a plane that is the same whatever their CRS, so that the choice is too."""
    spots, has_area = source_cells(layer).spots, layer.area > 0
    if not planes.on_earth(layer.plane) or not has_area.any():
        return spots
    xy = spots.centre[has_area] / metres_per_xy(layer)
    lon, lat = planes.transformer(layer.plane, planes.LONLAT).transform(*xy.T)
    middle = np.angle(np.exp(1j * np.radians(lon)).sum(), deg=True)
    centre = np.zeros_like(spots.centre)
    centre[has_area] = np.transpose(Proj(proj="laea", lon_0=round(middle, 3), lat_0=round(lat.mean(), 3))(lon, lat))
    return Spots(centre, layer.area * 1e6 / 6) if np.isfinite(centre).all() else spots


class Backtest:
    """Several mergings of the sources that have an area and a value. All arrays are for `rows`, in that order."""

    def __init__(self, layer: Layer, amounts: np.ndarray) -> None:
        spots, rows = _places(layer), np.flatnonzero(np.isfinite(amounts) & (layer.area > 0))
        # The order comes from the data, so that shuffling the rows changes nothing.
        self.rows = rows[np.lexsort([*spots.centre[rows].T, amounts[rows]])]
        self.spots, self.area, self.amounts = spots.take(self.rows), layer.area[self.rows], np.abs(amounts[self.rows])
        self.mergings: list[Merging] = []
        random, groups = np.random.default_rng(0), max(len(rows) // _MERGED, 1)
        for _ in range(min(_ROWS // len(rows) + 1, _MOST_ROUNDS) if len(rows) else 0):
            seeds = self.spots.centre[random.permutation(len(rows))[:groups]]
            self.mergings.append(Merging(nearest(seeds, self.spots.centre, 1)[:, 0], groups))

    def neighbourhoods(self, mass: np.ndarray) -> dict[Merging, Neighbourhoods]:
        return {merging: Neighbourhoods(merging.group, self.spots, mass, merging.groups) for merging in self.mergings}

    def misses(self, amounts: np.ndarray, shares: Callable[[Merging], np.ndarray]) -> np.ndarray:
        """By how much each source's amount is missed on average, as a share of the layer's total."""
        missed = [np.abs(merging.sum(amounts)[merging.group] * shares(merging) - amounts) for merging in self.mergings]
        return divided(np.mean(missed, axis=0), amounts.sum())

    @cached_property
    def misses_by_area(self) -> np.ndarray:
        return self.misses(self.amounts, lambda merging: merging.shares(self.area, self.area))


def beats(misses: np.ndarray, simpler: np.ndarray, by: float, standard_errors: float) -> bool:
    """Whether the error is at least the share `by` smaller, and by `standard_errors` standard errors.

    The gains are damped so that no few large sources decide. Sources merged together miss together, and count as one.
    """
    gain = divided(simpler - misses, np.sqrt(simpler + misses))
    clear = gain.mean() * np.sqrt(len(gain) / 2) > standard_errors * gain.std()
    return bool(clear and misses.sum() < (1 - by) * simpler.sum() - 1e-6)
