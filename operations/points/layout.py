"""Samples and target on one plane, with their covariates: all that a predictor is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.layers import Layer
from ...catalog.points import coordinates
from ...catalog.quantities import Column
from ..prediction.samples import Places, Samples
from .covariates import Search
from .fields import Within, distortion, never_near, pixel_size
from .gathering import Covariates, Spots
from .method import Fit
from .stations import Plane, stations_of

_NEEDED = 5000
_NODES_BETWEEN_SAMPLES = 3


class Layout:
    """The ground that samples cover lies within their own diameter of one of them, or has a covariate."""

    def __init__(
        self, column: Column, catalog: Catalog, target: Layer, within: Within, named: Sequence[str], saved: Fit | None
    ) -> None:
        self.layer, values = catalog.layer(column), catalog.values(column)
        self.plane = plane = Plane(self.layer, coordinates(self.layer))
        xy = plane.of(coordinates(self.layer), self.layer)
        self.spots = Spots(str(column), self.layer, xy, values)
        bare = self.spots.samples(values)

        spacing = bare.index.spacing
        self.step = saved.step if saved else spacing / _NODES_BETWEEN_SAMPLES
        self._search = Search(catalog, column, target, plane, xy, stations_of(target, plane, self.step))
        named = list(saved.nominal or ["none"]) if saved else named
        candidates = [] if "none" in named else self._search.candidates(named)
        pixel = min((pixel_size(each.raster, plane) for each in candidates if each.raster), default=np.inf)
        if self._search.stations.are_nodes and pixel < self.step and not saved:
            self.step, self._search = pixel, replace(self._search, stations=stations_of(target, plane, pixel))
            candidates = self._search.candidates(named)
        stations = self._search.stations
        if not len(stations):
            raise never_near(self.layer, target)
        covariates = Covariates(candidates, self.spots, bare, saved.nominal if saved else {}, bool(named))

        distance = bare.index.nearest(stations.xy, 1)[0][:, 0]
        kept = ((distance <= bare.index.diagonal) | covariates.known_at(len(stations))) & within(stations.xy, plane)
        if not kept.any():
            raise never_near(self.layer, target)
        self.stations = stations = stations.where(kept)
        there = {name: each[kept] for name, each in covariates.there.items()}
        self.places = Places(stations.xy, covariates.filled(there, stations.xy, "places of the target"))
        self.samples = Samples(bare.xy, covariates.filled(covariates.here, bare.xy, "samples"), values=bare.values)
        self.needed = np.random.default_rng(0).choice(distance[kept], _NEEDED, p=stations.share / stations.share.sum())
        """Distances from the target to its nearest samples."""
        self.notes = [*self.spots.notes, *covariates.notes, *distortion(plane, self.layer)]

    def spelled(self, typed: Sequence[str]) -> list[str]:
        """Covariates by the names that the samples know them by."""
        return [each.name for each in self._search.candidates(typed)] if typed and "none" not in typed else []
