"""Which ancillary weights one column should follow, judged by back-test."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import SLIVER
from ...catalog.refusal import Refusal
from .backtest import FEWEST, Backtest, Choice, Evidence, beats
from .candidates import MOST_CLASSES, Candidate, best_of, candidates_from, shortlist, together
from .dasymetric import Ancillary, cells_of, is_amount
from .features import FeatureCells, PointOrLineCells, PolygonCells
from .gaps import is_tiling, mapped_sources, omits_empty_ground
from .parameters import Parameters, halves
from .point_pattern import evenness
from .ranges import is_an_area
from .raster import RasterCells

_FEWEST_TO_CONFINE = 4


@dataclass(frozen=True, eq=False)
class Following:
    """`amounts` are the values of the column `lead`, and there is at least one ancillary."""

    atlas: Atlas
    layer: Layer
    lead: str
    amounts: np.ndarray
    ancillaries: Sequence[Ancillary]

    def if_better_than(self, simpler: Choice, test: Backtest) -> Choice:
        """The best weights, if they clearly beat area and the simpler choice. A narrow win earns half."""
        choice = self._against(simpler, test, share_tested=1)
        if choice.parameters["method"] == "dasymetric" or not (mapped := self._test_where_mapped(FEWEST)):
            return choice
        where_mapped = self._against(simpler, mapped, share_tested=float(mapped.amounts.sum() / test.amounts.sum()))
        return choice if where_mapped.parameters == simpler.parameters else where_mapped

    def as_named(self, *, fitted: bool) -> Choice:
        """The best weights, or a fit of several, however they do against area."""
        test = self._test_where_mapped(MOST_CLASSES) or Backtest(self.layer, self.amounts)
        if not len(test.rows):
            return Choice({"method": "area"})
        if not (candidates := shortlist(self._candidates(test, named=True), test)):
            names = " or ".join(each.name for each in self.ancillaries)
            cause = (
                f"There are too many classes in {names} to fit a density to each class. "
                f"That takes a source region per class, and at most {MOST_CLASSES} classes."
            )
            fix = "Name a column or raster of weights, such as 1 where the amount may lie and 0 elsewhere."
            raise Refusal("no-weights", cause, [fix])
        winner, tried = best_of([together(candidates)] if fitted else candidates, test, mixed=False)
        parameters, cells = winner.parameters(test), self._cells(winner)
        # Features that the user named are a mask. A raster, or a tiling of amounts, may have gaps.
        if isinstance(cells, RasterCells) or (is_amount(winner.covariates[0]) and is_tiling(cells)):
            parameters["gaps_from"] = self.lead
        elif len(winner.covariates) > 1 or "missing" in winner.covariates[0]:
            parameters["lead"] = self.lead  # to whose values the weights were fitted
        evidence = tuple(Evidence(one.name, float(missed.sum()), one is winner) for one, missed in tried.items())
        return Choice(parameters, evidence if len(test.rows) >= FEWEST else ())

    def if_gaps_are_empty(self) -> Choice | None:
        """The first ancillary's polygons as weights, if the ground that they leave of the sources seems empty.

        It does if the layer is of a sort that omits empty ground, or if following it halves the error of area weights.
        """
        cells = cells_of(self.atlas, self.layer, self.ancillaries[0])
        assert isinstance(cells, PolygonCells)
        is_met = (cells.cover > SLIVER) | (cells.per_source(cells.share) > 0.5)
        amounts = np.where(is_met, np.abs(self.amounts), np.nan)
        in_gaps = np.nansum(amounts * (1 - cells.cover))
        if in_gaps <= SLIVER * np.nansum(amounts) or is_an_area(amounts, self.layer.area):
            return None
        is_sparse, test = omits_empty_ground(cells.polygons), Backtest(self.layer, amounts)
        if is_sparse:
            test = self._test_where_mapped(_FEWEST_TO_CONFINE) or test
        elif len(test.rows) < _FEWEST_TO_CONFINE:
            return None
        winner, tried = best_of(self._candidates(test, named=False), test, mixed=False)
        if is_sparse or beats(tried[winner], test.misses_by_area, by=0.5, standard_errors=1):
            return Choice(winner.parameters(test) | {"gaps_from": self.lead})
        return None

    def _against(self, simpler: Choice, test: Backtest, share_tested: float) -> Choice:
        """What the back-test leaves out of the amount is taken to be missed as it is by area."""
        if not (candidates := self._candidates(test, named=False)):
            return simpler
        winner, tried = best_of(shortlist(candidates, test), test, mixed=True)
        by_area, luck = test.misses_by_area, np.log(len(candidates)) / 4
        errors = {one: simpler.evidence[0].error - share_tested * float((by_area - tried[one]).sum()) for one in tried}
        wins = beats(tried[winner], by_area, by=0.1, standard_errors=1.5 + luck)
        wins &= all(errors[winner] < each.error for each in simpler.evidence if each.chosen)
        evidence = tuple(Evidence(one.name, max(errors[one], 0), wins and one is winner) for one in tried)
        if not wins:
            return Choice(simpler.parameters, simpler.evidence + evidence)
        weights = self._hedged(winner, test, float(tried[winner].sum())) | {"gaps_from": self.lead}
        if beats(tried[winner], by_area, by=0.4, standard_errors=2 + luck):
            return Choice(weights, tuple(replace(each, chosen=False) for each in simpler.evidence) + evidence)
        return Choice(halves(weights, simpler.parameters), simpler.evidence + evidence)

    def _hedged(self, winner: Candidate, test: Backtest, error: float) -> Parameters:
        """The worse an ancillary did, the more goes by area. Targets it calls empty then still have a rate."""
        doubt = 4 * error / test.misses_by_area.sum() if winner.is_points else 0
        cells = self._cells(winner)
        if winner.is_points and isinstance(cells, PointOrLineCells) and "column" not in winner.covariates[0]:
            doubt = max(doubt, evenness(cells))
        return winner.parameters(test) | {"doubt": round(float(doubt), 3), "floor": round(error / 50, 6)}

    def _candidates(self, test: Backtest, *, named: bool) -> list[Candidate]:
        found = (candidates_from(self.atlas, self.layer, each, test, only_named=named) for each in self.ancillaries)
        return [candidate for some in found for candidate in some]

    def _cells(self, candidate: Candidate) -> FeatureCells | RasterCells:
        first = next(each for each in self.ancillaries if each.name == candidate.covariates[0]["layer"])
        return cells_of(self.atlas, self.layer, first)

    def _test_where_mapped(self, fewest: int) -> Backtest | None:
        """A back-test of only the sources that the ancillaries map, if those are enough and are not nearly all."""
        mapped = np.any([mapped_sources(cells_of(self.atlas, self.layer, each)) for each in self.ancillaries], axis=0)
        holding = np.abs(self.amounts) > 0
        if not fewest <= (holding & mapped).sum() < 0.9 * holding.sum():
            return None
        return Backtest(self.layer, np.where(mapped, self.amounts, np.nan))
