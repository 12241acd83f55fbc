"""Choosing how to spread each column of a layer, from the layer's own values. No target has a say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...catalog.caching import remembered
from ...catalog.refusal import Refusal
from .backtest import FEWEST, FEWEST_TO_SMOOTH, Backtest, Choice, Evidence, beats
from .candidates import is_usable
from .dasymetric import Ancillary
from .families import Family, families
from .following import Following
from .parameters import Parameters, halves
from .ranges import is_skewed
from .smoothing import STRENGTHS, smoothed
from .spreader import Spreader

MOST_SMOOTHED_REGIONS, MOST_SMOOTHED_POINTS, MOST_SMOOTHED_CELLS = 2000, 250_000, 150_000
"""Past these, smoothing costs several overlays, and is done only on request."""
MOST_RECONCILED = 16
"""A family with more columns shares one set of weights."""


class Chooser(Spreader):
    """A column's choice is made when first asked for, and is the same whichever others are."""

    @property
    def has_choice(self) -> bool:
        """Whether anything could be shown to beat area. Finding out reads no column."""
        return len(self.layer) >= FEWEST and (bool(self.ancillaries) or self._can_smooth())

    def choose(self, column: str, method: str = "auto") -> Choice:
        """Under a named method, the back-test only picks among the ancillaries."""
        if method == "area" or (method == "auto" and not self.has_choice):
            return Choice({"method": "area"})
        family = self._families()[column]
        choice, by_part = self._automatic(family) if method == "auto" else (self._named(family, method), {})
        return replace(choice, share_evidence=by_part.get(column, ()), lead=family.lead)

    def confined_to(self, ancillary: Ancillary, column: str) -> Choice | None:
        """A spread onto a layer's polygons, however few the sources, if the ground between them seems empty."""
        return self._following(self._families()[column].lead, [ancillary]).if_gaps_are_empty()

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

    def _following(self, lead: str, ancillaries: Sequence[Ancillary]) -> Following:
        return Following(self.atlas, self.layer, lead, self.amounts[lead], ancillaries)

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
        """Area, unless smoothing clearly beats it, or an ancillary beats both."""
        simpler = self._smooth_or_area(lead, test)
        if lead in self.means and not is_skewed(self.amounts[lead], self.layer.area):
            return simpler
        usable = [each for each in self.ancillaries.values() if is_usable(self.atlas, self.layer, each)]
        return self._following(lead, usable).if_better_than(simpler, test) if usable else simpler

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
            Evidence(f"smooth (strength {each:g})" if each else "area", float(missed.sum()), each == best)
            for each, missed in misses.items()
        )
        return Choice({"method": "smooth", "lead": lead, "strength": best} if best else {"method": "area"}, evidence)

    @remembered
    def _named(self, family: Family, method: str) -> Choice:
        if method in ("dasymetric", "fitted"):
            if not self.ancillaries:
                cause = f"The method {method} follows a more detailed layer than {self.layer.name}, and none will do."
                raise Refusal("no-weights", cause, ["Name one: --weights LAYER or --weights LAYER.COLUMN"])
            return self._following(family.lead, list(self.ancillaries.values())).as_named(fitted=method == "fitted")
        if method == "blend":
            first = self._named(family, "dasymetric" if self.ancillaries else "smooth")
            second = self._named(family, "pycnophylactic")
            return replace(first, parameters=halves(first.parameters, second.parameters))
        parameters: Parameters = {"method": method, "lead": family.lead}
        if method == "smooth":
            parameters["strength"] = 1.0
        if method == "kriging" and self._can_reconcile(family):
            parameters["tied"] = list(family.others)
        return Choice(parameters)
