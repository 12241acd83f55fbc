"""What is known both at the samples and at the target: bands, terrain, columns of polygons, and shared columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...catalog.catalog import Catalog
from ...catalog.data.datasets import Dataset
from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.data.points import PointTable, containing
from ...catalog.labels import Kind, Label
from ...catalog.quantities import Column
from ...catalog.refusal import Refusal, suggestion
from ...catalog.values.censoring import imputation
from ..prediction.terrain import DERIVATIVES
from .pixels import MOST_FOR_TERRAIN, terrain_of
from .plane import Plane
from .stations import Stations

_HEIGHTS = re.compile(r"(^|[\W_\d])(dem|dtm|dgm|srtm|elev(ation)?|alt(itude)?)($|[\W_\d])", re.IGNORECASE)
_MOST_CODES = 12
"""A band or column of whole numbers with no more distinct values than this holds classes."""

Values = tuple[np.ndarray, np.ndarray]
"""At the samples' rows and at the stations. Numbers are floats, and anything else objects."""


class Candidate(NamedTuple):
    name: str
    read: Callable[[], Values]
    label: Callable[[], Label | None]
    raster: RasterLayer | None = None
    is_shared: bool = False
    """Whether it is two columns of one name, which may not hold the same thing."""


@dataclass(frozen=True)
class CandidateSearch:
    """`xy` holds the place on the `plane` of each row of the samples."""

    catalog: Catalog
    column: Column
    target: Layer
    plane: Plane
    xy: np.ndarray
    stations: Stations

    def candidates(self, named: Sequence[str] = ()) -> list[Candidate]:
        """All there are or, with names, those. A name is qualified by its layer only where it has to be."""
        found: dict[str, Candidate] = {}
        for origin, candidate in self._all():
            name = f"{origin}.{candidate.name}" if candidate.name.lower() in map(str.lower, found) else candidate.name
            found[name] = candidate._replace(name=name)
            found.setdefault(f"{origin}.{candidate.name}", found[name])
        distinct = list({candidate.name: candidate for candidate in found.values()}.values())
        by_lower = {name.lower(): candidate for name, candidate in found.items()}
        for name in named:
            if name.lower() not in by_lower:
                cause = f"{name} is not known both at the samples of {self.column.dataset} and on {self.target.name}."
                fix = suggestion(name, [each.name for each in distinct]) if found else "Add its layer: --from FILE"
                raise Refusal("unknown-covariate", cause, [fix])
        chosen = [by_lower[name.lower()] for name in named]
        return list({each.name: each for each in chosen}.values()) or distinct

    def _all(self) -> Iterator[tuple[str, Candidate]]:
        own = self.catalog.datasets[self.column.dataset]
        datasets = [each for each in self.catalog.datasets.values() if each is not own]
        there = next((each for each in datasets if each.rows is self.target), None) or self.catalog.beside(self.target)
        if isinstance(self.target, RasterLayer):
            datasets = list(dict.fromkeys([*datasets, there]))
        mapped = [(each.name, candidate) for each in datasets for candidate in self._of_layer(each)]
        taken = {candidate.name.lower() for _, candidate in mapped}
        shared = [(own.name, each) for each in self._shared(own, there) if each.name.lower() not in taken]
        asked = re.compile(rf"{re.escape(self.column.name)}(_se|_low|_high|_uncertainty)?|coverage", re.IGNORECASE)
        return (pair for pair in [*mapped, *shared] if not asked.fullmatch(pair[1].name))

    def _of_layer(self, dataset: Dataset) -> Iterator[Candidate]:
        try:
            layer = dataset.layer
        except Refusal:  # A table that nothing joins is no covariate.
            return
        if isinstance(layer, RasterLayer):
            yield from self._of_raster(layer, dataset)
        elif layer.is_at_hand and layer.is_regions:
            rows = cache(lambda: [self._rows_under(layer, xy) for xy in (self.xy, self.stations.xy)])

            def read(name: str) -> Values:
                values, label = _column(dataset, name), dataset.label(name)
                if label.kind is Kind.EXTENSIVE and label.settled and values.dtype != object:
                    values = values / np.where(layer.area > 0, layer.area, np.nan)
                here, there = (np.append(values, np.nan)[each] for each in rows())
                return here, there

            for name in _unpredicted(dataset):
                yield Candidate(name, partial(read, name), partial(dataset.label, name))

    def _rows_under(self, layer: Layer, xy: np.ndarray) -> np.ndarray:
        place, row = containing(layer, xy / self.plane.scale, self.plane.crs)
        rows = np.full(len(xy), -1)
        rows[place[::-1]] = row[::-1]
        return rows

    def _of_raster(self, layer: RasterLayer, dataset: Dataset) -> Iterator[Candidate]:
        raster, places = layer.raster, cache(lambda: self.plane.into(np.vstack([self.xy, self.stations.xy]), layer))
        units = {band: stated.unit for band, stated in dataset.declared.items()}
        terrain = cache(lambda band: terrain_of(layer, band, raster.values(band), units.get(band)))

        def read(band: str, derivative: str | None = None) -> Values:
            if derivative:
                rows, columns = raster.pixels(places())
                values = np.where(rows >= 0, DERIVATIVES[derivative](terrain(band))[rows, columns], np.nan)
            else:
                values = raster.sample(band, places())
            return values[: len(self.xy)], values[len(self.xy) :]

        def label(band: str) -> Label | None:
            return dataset.declared.get(band) or (Label(band, Kind.NOMINAL) if band in raster.paletted else None)

        for band in _unpredicted(dataset):
            yield Candidate(band, partial(read, band), partial(label, band), layer)
            if _HEIGHTS.search(band) and np.prod(raster.shape) <= MOST_FOR_TERRAIN and not raster.transform.b:
                for name in (name for name in DERIVATIVES if name != "aspect"):
                    yield Candidate(f"{name}({band})", partial(read, band, name), partial(Label, name, Kind.INTENSIVE))

    def _shared(self, own: Dataset, there: Dataset) -> Iterator[Candidate]:
        theirs = {name.lower(): name for name in there.columns}
        places = own.rows.coordinate_columns if isinstance(own.rows, PointTable) else []

        def read(name: str) -> Values:
            return _column(own, name), _column(there, theirs[name.lower()])[self.stations.row]

        for name in own.columns:
            if name.lower() in theirs and name not in places:
                yield Candidate(name, partial(read, name), partial(own.label, name), is_shared=True)


def _unpredicted(dataset: Dataset) -> list[str]:
    """Its columns, less earlier predictions. Those may hold the very samples that cross-validation leaves out."""
    names = dataset.columns
    predicted = [name for name in names if f"{name}_se" in names and dataset.saved.is_estimate(name)]
    return [name for name in names if not {name, name.rpartition("_")[0]} & set(predicted)]


def _column(dataset: Dataset, name: str) -> np.ndarray:
    """Limits that cannot be estimated are gaps, which are judged as any others."""
    with suppress(Refusal):
        if imputed := imputation(dataset, name):
            return imputed.values
    try:
        return dataset.values(name)
    except Refusal:
        return dataset.classes(name)


def kind_of(candidate: Candidate, known: np.ndarray) -> Kind:
    """Nominal, intensive for any number, or else why it says nothing. A guess serves, as cross-validation judges it."""
    label, present = candidate.label(), pd.Series(known).dropna()
    distinct, kind = present.nunique(), label.kind if label else None
    if known.dtype == object:
        return Kind.NOMINAL if distinct <= len(present) / 2 else Kind.IDENTIFIER
    if label and label.evidence == ("declared",) and kind in (Kind.IDENTIFIER, Kind.COORDINATE, Kind.OTHER):
        return label.kind
    if kind is Kind.NOMINAL and label and label.settled:
        return Kind.NOMINAL
    whole, repeats = bool((present % 1 == 0).all()), distinct <= len(present) / 2
    counts_rows = whole and distinct == len(present) > 2 and (present.diff()[1:] == 1).mean() > 0.5
    if whole and repeats and (kind in (Kind.NOMINAL, Kind.IDENTIFIER) or (not kind and distinct <= _MOST_CODES)):
        return Kind.NOMINAL
    if counts_rows or (kind is Kind.IDENTIFIER and whole):
        return Kind.IDENTIFIER
    return Kind.COORDINATE if kind is Kind.COORDINATE and label and label.settled else Kind.INTENSIVE
