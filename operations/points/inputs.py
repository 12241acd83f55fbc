"""Samples and target on one plane, with their covariates: all that a predictor is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.quantities import Column
from .candidates import Candidate, CandidateSearch
from .covariates import Covariates
from .fit import Fit
from .locations import Locations
from .pixels import pixel_size
from .plane import Within, on_plane
from .sources import no_overlap
from .stations import stations_of

_NODES_BETWEEN_SAMPLES = 3


class PredictorInputs:
    """The ground that samples cover lies within their own diameter of one of them, or has a covariate."""

    def __init__(
        self, column: Column, catalog: Catalog, target: Layer, within: Within, named: Sequence[str], saved: Fit | None
    ) -> None:
        self.layer, values = catalog.layer(column), catalog.values(column)
        self.plane, xy = on_plane(self.layer)
        self.locations = Locations(str(column), self.layer, xy, values)
        bare = self.locations.samples(values)

        self.step = saved.step if saved else bare.index.spacing / _NODES_BETWEEN_SAMPLES
        """Metres between the nodes in a region."""
        stations = stations_of(target, self.plane, self.step)
        self._search = CandidateSearch(catalog, column, target, self.plane, xy, stations)
        if saved:
            named = list(saved.nominal) or ["none"]
        elif stations.are_nodes and (pixel := self._finest_pixel(named)) < self.step:
            self.step, stations = pixel, stations_of(target, self.plane, pixel)
            self._search = replace(self._search, stations=stations)
        if not len(stations):
            raise no_overlap(self.layer, target)
        kinds = saved.nominal if saved else {}
        covariates = Covariates(self._candidates(named), self.locations, bare, kinds, bool(named))

        distance, gaps = bare.index.distance(stations.xy), covariates.gaps()
        covered = np.logical_or.reduce([distance <= bare.index.diagonal, *(~each for each in gaps.values())])
        kept = covered & within(stations.xy, self.plane)
        if not kept.any():
            raise no_overlap(self.layer, target)
        self.stations = stations.where(kept)
        self.places, self.samples = covariates.places(self.stations.xy, kept), covariates.samples()
        self.distance = distance[kept]
        """From each station to its nearest sample."""
        self._gaps = {name: each[kept] for name, each in gaps.items()}
        self.notes = [*self.locations.notes, *covariates.notes, *self.plane.notes]

    def lacking(self, covariates: Sequence[str]) -> np.ndarray:
        """The stations at which any of these covariates was filled in."""
        return np.logical_or.reduce([np.zeros(len(self.stations), bool), *(self._gaps[name] for name in covariates)])

    def _candidates(self, named: Sequence[str]) -> list[Candidate]:
        return [] if "none" in named else self._search.candidates(named)

    def _finest_pixel(self, named: Sequence[str]) -> float:
        rasters = [each.raster for each in self._candidates(named) if each.raster]
        return min((pixel_size(raster, self.plane) for raster in rasters), default=np.inf)

    def covariate_names(self, typed: Sequence[str]) -> list[str]:
        """The names by which the samples know the covariates that a user typed."""
        return [each.name for each in self._candidates(typed)] if typed else []
