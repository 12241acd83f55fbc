"""The ancillary weights that are worth a back-test, and which of them, if any, to use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.refusal import Refusal
from .backtest import FEWEST, Backtest, Merging, beats
from .cells import divided
from .dasymetric import BAND, Ancillary, Covariate, cells_of, classes_of, sources_with_blanks, weights_of
from .features import PointOrLineCells, PolygonCells
from .fitting import fitted_factors
from .raster import RasterCells

MOST_CLASSES = 50
_SHORTLIST = 4
_MISSING = (0.02, 20)
_FINER = 0.15
"""Polygons say nothing about the inside of the sources unless, on average, this share lies outside the largest."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """Covariates, and their sums over the back-test's sources. The factors of several are fitted."""

    name: str
    covariates: list[Covariate]
    sums: np.ndarray
    with_area: bool = False
    is_points: bool = False

    def design(self, test: Backtest) -> np.ndarray:
        return np.column_stack([self.sums, test.area]) if self.with_area else self.sums

    def misses(self, test: Backtest) -> np.ndarray:
        """Factors are fitted on the merged sources, so that many covariates gain nothing by chance."""
        design = self.design(test)

        def shares(merging: Merging) -> np.ndarray:
            if design.shape[1] == 1:
                return merging.shares(design[:, 0], test.area)
            merged = np.column_stack([merging.sum(column) for column in design.T])
            return merging.shares(design @ fitted_factors(merging.sum(test.amounts), merged), test.area)

        return test.misses(test.amounts, shares)

    def parameters(self, test: Backtest) -> dict[str, Any]:
        design = self.design(test)
        factors = (
            fitted_factors(test.amounts, design) if design.shape[1] > 1 and len(test.rows) else np.ones(design.shape[1])
        )
        factors = [float(f"{factor:.6g}") for factor in factors]
        weights = [{**covariate, "factor": factor} for covariate, factor in zip(self.covariates, factors, strict=False)]
        return {"method": "dasymetric", "weights": weights} | ({"per_km2": factors[-1]} if self.with_area else {})


def is_usable(atlas: Atlas, layer: Layer, ancillary: Ancillary) -> bool:
    """A layer that nobody named as weights must not stop the run, as one without a CRS would."""
    try:
        cells = cells_of(atlas, layer, ancillary)
    except Refusal:
        return False
    if not isinstance(cells, PolygonCells) or not len(cells.source):
        return len(cells.source) > 0
    largest = np.zeros(len(layer))
    np.maximum.at(largest, cells.source, divided(cells.size, layer.area[cells.source]))
    return bool(1 - largest[largest > 0.01].sum() / max((largest > 0.01).sum(), 1) > _FINER)


def candidates_from(
    atlas: Atlas, layer: Layer, ancillary: Ancillary, test: Backtest, *, only_named: bool
) -> list[Candidate]:
    """Each amount and each set of classes; and the features themselves, unless only named columns will do."""
    cells, name = cells_of(atlas, layer, ancillary), ancillary.name

    def summed(covariate: Covariate) -> np.ndarray:
        return cells.per_source(weights_of(cells, ancillary, covariate))[test.rows]

    def candidate(title: str, covariates: list[Covariate]) -> Candidate:
        sums = np.column_stack([summed(covariate) for covariate in covariates])
        return Candidate(title, covariates, sums, is_points=isinstance(cells, PointOrLineCells))

    def amount(column: str) -> Candidate:
        """Values may be missing for being small, or by chance. The source values tell, if there are enough."""
        covariate: Covariate = {"layer": name, "column": column}
        if len(test.rows) >= FEWEST and len(sources_with_blanks(cells, ancillary, covariate)):
            known = summed({**covariate, "missing": 0})
            of_known, of_missing = fitted_factors(test.amounts, np.column_stack([known, summed(covariate) - known]))
            covariate["missing"] = round(float(np.clip(divided(of_missing, of_known, 1), *_MISSING)), 4)
        return candidate(f"{name}.{column}", [covariate])

    found = [amount(column) for column in sorted(ancillary.amounts)]
    found += [candidate(name, [{"layer": name}])] if ancillary.may_be_amounts else []
    # With few sources classes fit anything, so they are a last resort.
    most = min(len(test.rows) // 4 if found else len(test.rows), MOST_CLASSES)
    for column in sorted(ancillary.classes):
        if 0 < len(labels := classes_of(cells, ancillary, column).categories) <= most:
            title = f"classes of {name}" + ("" if column == BAND else f".{column}")
            found.append(candidate(title, [{"layer": name, "column": column, "label": str(one)} for one in labels]))
    if (only_named and found) or (isinstance(cells, RasterCells) and ancillary.classes):
        return found
    bare = candidate(name, [{"layer": name}])
    if (only_named and not ancillary.classes) or np.abs(bare.sums[:, 0] - test.area).sum() > 0.01 * test.area.sum():
        found.append(bare)
    if isinstance(cells, PolygonCells) and not only_named:
        found.append(candidate(f"number of {name}", [{"layer": name, "counted": True}]))
    return found


def shortlist(candidates: Sequence[Candidate], test: Backtest) -> list[Candidate]:
    """The few that explain the source values best, and all sets of classes."""

    def likeness(candidate: Candidate) -> float:
        return round(float(np.sqrt(divided(candidate.sums[:, 0], candidate.sums.sum()) * test.amounts).sum()), 6)

    single = sorted((one for one in candidates if len(one.covariates) == 1), key=likeness, reverse=True)
    return single[:_SHORTLIST] + [one for one in candidates if len(one.covariates) > 1]


def together(candidates: Sequence[Candidate]) -> Candidate:
    """A fit of all these and bare area."""
    name = " + ".join([*(one.name for one in candidates), "area"])
    covariates = [covariate for one in candidates for covariate in one.covariates]
    sums = np.column_stack([one.sums for one in candidates])
    return Candidate(name, covariates, sums, True, all(one.is_points for one in candidates))


def _handicap(candidate: Candidate) -> float:
    """Fitted classes must do clearly better than the values as they stand."""
    return 1.25 if "label" in candidate.covariates[0] else 1


def best_of(
    candidates: Sequence[Candidate], test: Backtest, *, mixed: bool
) -> tuple[Candidate, dict[Candidate, np.ndarray]]:
    """The best candidate, and the misses of all that were tried. A fit of several must clearly beat a simpler one."""
    misses = {candidate: candidate.misses(test) for candidate in candidates}
    best = min(candidates, key=lambda candidate: round(misses[candidate].sum() * _handicap(candidate), 9))
    if mixed:
        for fit in [together([best]), *([together(candidates)] if len(candidates) > 1 else [])]:
            misses[fit] = fit.misses(test)
            if beats(
                misses[fit],
                misses[best],
                by=0.03,
                standard_errors=0.5 if len(fit.covariates) == len(best.covariates) else 2,
            ):
                best = fit
    return best, misses
