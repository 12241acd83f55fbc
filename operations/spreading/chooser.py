"""Choosing how to spread each column of a layer, from the layer's own values. No target has a say."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...catalog.geometry.atlas import remembered
from ...catalog.geometry.pieces import SLIVER
from ...catalog.refusal import Refusal, suggestion
from .backtest import FEWEST, FEWEST_TO_SMOOTH, Backtest, Evidence, beats
from .candidates import MOST_CLASSES, Candidate, best_of, is_usable, offered, shortlist, together
from .dasymetric import Ancillary, cells_of, is_amount
from .evenness import evenness
from .families import Family, families
from .features import Marks, Patches
from .gaps import is_tiling, mapped_sources, omits_empty_ground
from .ranges import is_an_area, is_skewed
from .raster import Pixels
from .smoothing import STRENGTHS, smoothed
from .spreader import METHODS, Parameters, Spreader

MOST_SMOOTHED_REGIONS, MOST_SMOOTHED_POINTS, MOST_SMOOTHED_CELLS = 2000, 250_000, 150_000
"""Past these, smoothing costs several overlays, and is done only on request."""
MOST_RECONCILED = 16
"""A family with more columns shares one set of weights."""
_FEWEST_TO_CONFINE = 4


@dataclass(frozen=True)
class Choice:
    parameters: Parameters
    """Plain JSON, from which `Spreader.spread` makes the same spread without a back-test."""
    evidence: tuple[Evidence, ...] = ()
    """For the family's `lead`."""
    share_evidence: tuple[Evidence, ...] = ()
    """For this column's share of the lead."""
    lead: str | None = None


class Chooser(Spreader):
    """A column's choice is made when first asked for, and is the same whichever others are."""

    @property
    def has_choice(self) -> bool:
        """Whether anything could be shown to beat area. Finding out reads no column."""
        return len(self.layer) >= FEWEST and (bool(self.ancillaries) or self._can_smooth())

    def choose(self, column: str, method: str = "auto") -> Choice:
        """Under a named method, the back-test only picks among the ancillaries."""
        if method not in ("auto", *METHODS):
            raise Refusal("unknown-method", f"There is no method {method}.", [suggestion(method, ("auto", *METHODS))])
        if method == "area" or (method == "auto" and not self.has_choice):
            return Choice({"method": "area"})
        family = self._families()[column]
        choice, by_part = self._automatic(family) if method == "auto" else (self._named(family, method), {})
        return replace(choice, share_evidence=by_part.get(column, ()), lead=family.lead)

    @remembered
    def _families(self) -> dict[str, Family]:
        """A mean over land is no part of anything."""
        counts = {name: values for name, values in self.amounts.items() if name not in self.means}
        return (families(counts, self.layer.area) if counts else {}) | {name: Family(name, ()) for name in self.means}

    def _can_smooth(self) -> bool:
        in_range = FEWEST_TO_SMOOTH <= len(self.layer) <= MOST_SMOOTHED_REGIONS
        return in_range and self.layer.polygons.sizes.sum() <= MOST_SMOOTHED_POINTS

    def _can_reconcile(self, family: Family) -> bool:
        """Sums can be told from chance only with enough complete rows."""
        if not 0 < len(family.others) < MOST_RECONCILED:
            return False
        values = self.table([family.lead, *family.others])
        complete = ~np.isnan(values).any(axis=1) & (values[:, 0] > 0)
        return complete.sum() >= max(FEWEST, 2 * values.shape[1]) and not (values[:, 0] < 0).any()

    def _candidates(self, layers: list[Ancillary], test: Backtest, *, named: bool) -> list[Candidate]:
        return [found for one in layers for found in offered(self.atlas, self.layer, one, test, only_named=named)]

    def _test_where_mapped(self, lead: str, layers: list[Ancillary], fewest: int) -> Backtest | None:
        """A back-test of only the sources that the ancillaries map, if those are enough and are not nearly all."""
        amounts = self.amounts[lead]
        mapped = np.any([mapped_sources(cells_of(self.atlas, self.layer, one)) for one in layers], axis=0)
        holding = np.abs(amounts) > 0
        if not fewest <= (holding & mapped).sum() < 0.9 * holding.sum():
            return None
        return Backtest(self.layer, np.where(mapped, amounts, np.nan))

    @remembered
    def _automatic(self, family: Family) -> tuple[Choice, dict[str, tuple[Evidence, ...]]]:
        test = Backtest(self.layer, self.amounts[family.lead])
        if np.count_nonzero(test.amounts) < FEWEST:
            return Choice({"method": "area"}), {}
        choice = self._for_lead(family.lead, test)
        if not (self._can_smooth() and self._can_reconcile(family)):
            return choice, {}
        parameters = choice.parameters | {"lead": family.lead}
        if len(self.under_parts(parameters).share) > MOST_SMOOTHED_CELLS:
            return choice, {}
        parts = self.parts(parameters)
        chosen = {
            name: parts.choose(self.amounts[name]) for name in family.others if not (self.amounts[name] < 0).any()
        }
        if leans := {name: lean for name, (lean, _) in chosen.items() if lean}:
            choice = replace(choice, parameters=parameters | {"tied": list(family.others), "leans": leans})
        return choice, {name: tuple(evidence) for name, (_, evidence) in chosen.items()}

    def _for_lead(self, lead: str, test: Backtest) -> Choice:
        """Area, unless smoothing clearly beats it, or an ancillary beats both. A narrow win earns half."""
        smoothing = self._smooth_or_area(lead, test)
        if lead in self.means and not is_skewed(self.amounts[lead], self.layer.area):
            return smoothing
        if not (layers := [one for one in self.ancillaries.values() if is_usable(self.atlas, self.layer, one)]):
            return smoothing
        choice = self._following(lead, layers, test, smoothing, 1)
        if choice.parameters["method"] == "dasymetric" or not (mapped := self._test_where_mapped(lead, layers, FEWEST)):
            return choice
        where_mapped = self._following(
            lead, layers, mapped, smoothing, float(mapped.amounts.sum() / test.amounts.sum())
        )
        return choice if where_mapped.parameters is smoothing.parameters else where_mapped

    def _following(self, lead: str, layers: list[Ancillary], test: Backtest, simpler: Choice, tested: float) -> Choice:
        """`tested` is the share of the amount that the back-test holds. The rest is taken to be missed as by area."""
        if not (candidates := self._candidates(layers, test, named=False)):
            return simpler
        winner, tried = best_of(shortlist(candidates, test), test, mixed=True)
        missed, by_area, luck = tried[winner], test.misses_by_area, np.log(len(candidates)) / 4
        errors = {one: simpler.evidence[0].error - tested * float((by_area - tried[one]).sum()) for one in tried}
        wins = beats(missed, by_area, by=0.1, standard_errors=1.5 + luck)
        wins &= all(errors[winner] < each.error for each in simpler.evidence if each.chosen)
        evidence = tuple(Evidence(one.name, max(errors[one], 0), wins and one is winner) for one in tried)
        if not wins:
            return Choice(simpler.parameters, simpler.evidence + evidence)
        weights = self._hedged(winner, test, missed.sum(), by_area.sum()) | self._gaps(winner, lead)
        if beats(missed, by_area, by=0.4, standard_errors=2 + luck):
            return Choice(weights, tuple(replace(each, chosen=False) for each in simpler.evidence) + evidence)
        return Choice(_halves(weights, simpler.parameters), simpler.evidence + evidence)

    def _smooth_or_area(self, lead: str, test: Backtest) -> Choice:
        misses = {0.0: test.misses_by_area}
        if self._can_smooth() and len(test.rows) >= FEWEST_TO_SMOOTH and not (self.amounts[lead] < 0).any():
            nears = test.neighbourhoods(test.area)
            for strength in STRENGTHS:
                misses[strength] = test.misses(
                    test.amounts, lambda merging, by=strength: smoothed(nears[merging], merging.sum(test.amounts), by)
                )
        good = [each for each in misses if beats(misses[each], misses[0], by=0.025, standard_errors=1.5)]
        best = min(good, key=lambda strength: misses[strength].sum(), default=0)
        evidence = tuple(
            Evidence(f"smoothing at strength {each:g}" if each else "area", float(missed.sum()), each == best)
            for each, missed in misses.items()
        )
        return Choice({"method": "smooth", "lead": lead, "strength": best} if best else {"method": "area"}, evidence)

    def confined_to(self, ancillary: Ancillary, column: str) -> Choice | None:
        """A spread onto a layer's polygons, if the ground that they leave of the sources seems empty.

        It does if the layer is of a sort that omits empty ground, or if following it halves the error of area weights.
        """
        lead, cells = self._families()[column].lead, cells_of(self.atlas, self.layer, ancillary)
        assert isinstance(cells, Patches)
        holds_some = (cells.cover > SLIVER) | (cells.per_source(cells.share) > 0.5)
        amounts = np.where(holds_some, np.abs(self.amounts[lead]), np.nan)
        in_gaps = np.nansum(amounts * (1 - cells.cover))
        if in_gaps <= SLIVER * np.nansum(amounts) or is_an_area(amounts, self.layer.area):
            return None
        is_sparse, test = omits_empty_ground(cells.polygons), Backtest(self.layer, amounts)
        if is_sparse:
            test = self._test_where_mapped(lead, [ancillary], _FEWEST_TO_CONFINE) or test
        elif len(test.rows) < _FEWEST_TO_CONFINE:
            return None
        winner, tried = best_of(self._candidates([ancillary], test, named=False), test, mixed=False)
        if not (is_sparse or beats(tried[winner], test.misses_by_area, by=0.5, standard_errors=1)):
            return None
        return Choice(winner.parameters(test) | self._gaps(winner, lead), lead=lead)

    @remembered
    def _named(self, family: Family, method: str) -> Choice:
        if method in ("dasymetric", "fitted"):
            return self._with_ancillaries(family.lead, fitted=method == "fitted")
        if method == "blend":
            first = self._named(family, "dasymetric" if self.ancillaries else "smooth")
            return replace(
                first, parameters=_halves(first.parameters, self._named(family, "pycnophylactic").parameters)
            )
        parameters: Parameters = {"method": method, "lead": family.lead}
        if method == "smooth":
            parameters["strength"] = 1.0
        if method == "kriging" and self._can_reconcile(family):
            parameters["tied"] = list(family.others)
        return Choice(parameters)

    def _with_ancillaries(self, lead: str, *, fitted: bool) -> Choice:
        if not (layers := list(self.ancillaries.values())):
            raise self._no_weights(lead)
        test = self._test_where_mapped(lead, layers, MOST_CLASSES) or Backtest(self.layer, self.amounts[lead])
        if not len(test.rows):
            return Choice({"method": "area"})
        if not (candidates := self._candidates(layers, test, named=True)):
            raise self._no_weights(lead)
        candidates = shortlist(candidates, test)
        winner, tried = best_of([together(candidates)] if fitted else candidates, test, mixed=False)
        evidence = tuple(Evidence(one.name, float(missed.sum()), one is winner) for one, missed in tried.items())
        parameters = winner.parameters(test) | self._gaps(winner, lead, named=True)
        return Choice(parameters, evidence if len(test.rows) >= FEWEST else ())

    def _no_weights(self, lead: str) -> Refusal:
        if classed := [name for name, ancillary in self.ancillaries.items() if ancillary.classes]:
            cause = f"There are too many classes in {classed[0]} to fit the density of {lead} in each class."
            fixes = ["Name a column or raster of weights, such as 1 where it may lie and 0 elsewhere."]
            return Refusal(
                "no-weights", f"{cause} That takes a source region per class, and at most {MOST_CLASSES}.", fixes
            )
        cause = f"This method spreads {lead} like a more detailed layer, and there is none to use."
        return Refusal("no-weights", cause, ["Name one: --weights LAYER or --weights LAYER.COLUMN"])

    def _gaps(self, winner: Candidate, lead: str, *, named: bool = False) -> Parameters:
        """Features that the user named are a mask: nothing lies beyond them. A raster or a tiling may just end."""
        cells = cells_of(self.atlas, self.layer, self.ancillaries[winner.covariates[0]["layer"]])
        is_mask = named and not isinstance(cells, Pixels) and not (is_amount(winner.covariates[0]) and is_tiling(cells))
        return {} if is_mask else {"beyond": lead}

    def _hedged(self, winner: Candidate, test: Backtest, error: float, error_by_area: float) -> Parameters:
        """The worse an ancillary did, the more goes by area. Targets it calls empty then still have a rate."""
        doubt = 4 * error / error_by_area if winner.is_points else 0
        if winner.is_points and "column" not in (first := winner.covariates[0]):
            cells = cells_of(self.atlas, self.layer, self.ancillaries[first["layer"]])
            doubt = max(doubt, evenness(cells) if isinstance(cells, Marks) else 0)
        return winner.parameters(test) | {"doubt": round(float(doubt), 3), "floor": round(float(error / 50), 6)}


def _halves(first: Parameters, second: Parameters) -> Parameters:
    return {"method": "blend", "of": [first, second], "parts": [0.5, 0.5]}
