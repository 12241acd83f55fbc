"""Area-to-area kriging of averages (Gaussian), rates (binomial) and counts (Poisson), with standard errors.

The three differ in the sampling noise of a source's value: none, p(1 − p)/n, and m/n for a mean rate m. The variogram
c·h^power is fitted to the differences between neighbouring sources, allowing for their shapes and that noise.
Kriging says how the value varies within each source; the source's own mean is kept, so totals hold.
"""

from __future__ import annotations

from typing import Literal

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from ...catalog.refusal import Refusal
from .cells import Spots, divided
from .lattice import lattice_of
from .neighbourhoods import Neighbourhoods, Quartered
from .ranges import damping_to_limits
from .spread import Spread, evenly

Form = Literal["gaussian", "binomial", "poisson"]
_POWERS = (0.3, 0.7, 1.1, 1.5)
_FEWEST = 3


class Kriging:
    """`values` are averages over area in the Gaussian form, and counts in the others.

    `base` is the number of trials (binomial) or the exposure (Poisson; km² if left out). It lies evenly in each source,
    or as `over` says. `limits` are the least and most that a cell may get, if the form does not say.
    """

    def __init__(
        self,
        layer: Layer,
        values: np.ndarray,
        form: Form,
        base: np.ndarray | None = None,
        over: Spread | None = None,
        *,
        name: str | None = None,
        limits: tuple[float, float] | None = None,
    ) -> None:
        over = over or evenly(lattice_of(layer))
        self.cells, self._over = over.cells, over
        self._base = layer.area if base is None else np.nan_to_num(base)
        self.rate = values if form == "gaussian" else divided(values, self._base, np.nan)
        known = ~np.isnan(self.rate) & (self._base > 0) & (layer.area > 0)
        _check(name or layer.name, self.rate[known], form)
        mean = np.average(self.rate[known], weights=self._base[known])
        self._noise = divided({"gaussian": 0, "binomial": mean * (1 - mean), "poisson": mean}[form], self._base)

        source = self.cells.source
        mass = over.share * (self._base * known)[source]
        tried = (Neighbourhoods(source, self.cells.spots, mass, len(layer), power) for power in _POWERS)
        _, self.scale, self._near = min((self._fit(near) for near in tried), key=lambda fit: fit[0])
        self.power = self._near.power
        self._inverse = self._near.inverse(self._noise / self.scale)
        departures = self._near.departures(self.rate, self._inverse) * known[source]
        limits = limits or (-np.inf if (self.rate[known] < 0).any() else 0, 1 if form == "binomial" else np.inf)
        self.on_cells = self.rate[source] + departures * damping_to_limits(source, self.rate, departures, *limits)

    def _fit(self, near: Neighbourhoods) -> tuple[float, float, Neighbourhoods]:
        """The variogram's `c` by moments, after the misfit of the differences, which are taken as normal."""
        live = np.flatnonzero(near.mass > 0)
        one, other = np.repeat(live, near.near.shape[1] - 1), near.near[live, 1:].ravel()
        within = near.to_regions(np.arange(len(near.mass)), near, np.arange(len(near.mass)))
        apart = np.maximum(2 * near.to_regions(one, near, other) - within[one] - within[other], 1e-3 * within[one])
        squares, noise = (self.rate[one] - self.rate[other]) ** 2, self._noise[one] + self._noise[other]
        scale = most = squares.sum() / apart.sum() + 1e-100
        for _ in range(5):
            weight = apart / (apart + noise / scale) ** 2
            scale = max((weight * (squares - noise)).sum() / (weight * apart).sum(), 1e-3 * most)
        variance = scale * apart + noise
        return float((np.log(variance) + squares / variance).sum()), float(scale), near

    @property
    def spread(self) -> Spread:
        """Of the counts or, in the Gaussian form, of the amount of which the values are the density."""
        relative = divided(np.maximum(self.on_cells, 0), self.rate[self.cells.source], 1)
        return Spread(self.cells, self._over.share * relative)

    def on(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> tuple[np.ndarray, np.ndarray]:
        """Each target's average or rate over its pieces, and the standard error. Pieces err independently."""
        near, source = self._near, pieces.source
        cell, piece, inside = self.cells.in_pieces(atlas, target, pieces)
        spots = self.cells.spots.take(cell)
        cut = Quartered(
            piece, Spots(spots.centre, spots.extent * inside), near.share[cell] * inside, len(pieces), self.power
        )
        is_cut, rows = (pieces.share < 1) & (cut.mass > 0), np.arange(len(pieces))
        value = np.where(is_cut, cut.mean(self.on_cells[cell]), self.rate[source])

        own = cut.to_regions(rows, near, source)
        variance = 2 * own - cut.to_regions(rows, cut, rows) - near.to_regions(source, near, source)
        contrast = cut.to_regions(rows[:, None], near, near.near[source])
        contrast -= near.to_regions(source[:, None], near, near.near[source])
        variance += np.einsum("pi,pij,pj->p", contrast, self._inverse[source], contrast)
        sampling = self._noise[source] * divided(np.maximum(1 - cut.mass, 0), cut.mass)
        variance = self.scale * np.maximum(variance, 0) + sampling

        mass = self._base[source] * np.where(pieces.share < 1, cut.mass, 1)
        total = pieces.per_target(mass)
        estimate = divided(pieces.per_target(np.where(mass > 0, mass * value, 0)), total, np.nan)
        return estimate, divided(np.sqrt(pieces.per_target(mass**2 * variance * is_cut)), total, np.nan)


def form_of_counts(counts: np.ndarray, base: np.ndarray) -> Form:
    return "poisson" if (counts > base).any() else "binomial"


def _check(name: str, rates: np.ndarray, form: Form) -> None:
    if len(rates) < _FEWEST:
        cause = f"Kriging needs values for at least {_FEWEST} regions, and {name} has {len(rates)}."
        raise Refusal("too-few-regions", cause, ["Use --method area"])
    if form != "gaussian" and (rates < 0).any():
        cause = f"Kriging in the {form} form takes counts, and {name} has negative values."
        raise Refusal("not-counts", cause, [f"Ask for {name} in another run, without --method"])
    if form == "binomial" and (rates > 1).any():
        cause = f"The binomial form takes a part of its base, and in {name} some counts exceed theirs."
        raise Refusal("not-counts", cause, ["Use the Poisson form."])
