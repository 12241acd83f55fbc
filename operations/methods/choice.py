"""The spread of each amount: named by the user, pinned by a workflow, or chosen by back-test."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...catalog.caching import remembered
from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.quantities import AREA, Column, Count, Implied, Weights
from ...catalog.refusal import Refusal
from ..spreading import Ancillary, Choice, Chooser, Evidence, Parameters, Spread
from ..spreading.backtest import FEWEST
from ..spreading.parameters import REPLAN
from .amounts import LayerAmounts
from .ancillaries import ancillaries, ancillary, local_name
from .numerators import Numerators, is_circular, without
from .saved import amounts_in, checked, for_today
from .sizes import followed, size_of

_FOLLOWING = ("dasymetric", "fitted", "blend")
_PIN = "spread of "


@dataclass(frozen=True, eq=False)
class Chosen:
    """`size` is None where the amount is spread by area. `column` is its name among the layer's amounts."""

    size: Weights | None
    column: str
    choice: Choice
    chooser: Chooser
    pins: dict[str, Parameters]
    """What a workflow keeps of it."""
    shunned: str = ""
    """The numerator that it would otherwise follow."""

    @property
    def spread(self) -> Spread:
        return self.chooser.spread(self.column, self.choice.parameters)

    @property
    def error(self) -> float:
        """The back-test's error as a share of that of area weights. What was chosen is taken to be a little better."""
        error = 0.999
        for evidence in (self.choice.evidence, self.choice.share_evidence):
            if chosen := [each.error for each in evidence if each.chosen]:
                error *= min(sum(chosen) / len(chosen) / max(evidence[0].error, 1e-12), 1)
        return error

    def evidence(self) -> list[str]:
        lead = self.choice.lead or self.column
        tests = {
            lead: self.choice.evidence,
            f"{self.column} as a share of {lead}": self.choice.share_evidence,
        }
        lines = [f"Back-test error for {name}: {_errors(evidence)}" for name, evidence in tests.items() if evidence]
        if self.shunned:
            why = "that would even out the ratio within each region. If it is nearly even, name that with --weights"
            lines.append(f"{lead} does not follow the values of {self.shunned}, as {why}")
        return lines


def _errors(evidence: tuple[Evidence, ...]) -> str:
    """Those of the choice, which may be a blend of two, of the simplest, and of the best other."""
    chosen = [each for each in evidence if each.chosen]
    others = sorted((each for each in evidence if not each.chosen), key=lambda e: (e is not evidence[0], e.error))
    least = min((each.error for each in chosen), default=0)
    halves = " and ".join(f"{each.candidate} {each.error:.1%}" for each in chosen)
    shown = [f"{halves}, chosen{' as a blend' if chosen[1:] else ''}"] if chosen else []
    for each in others[: 3 - len(chosen)]:
        shown.append(f"{each.candidate} {each.error:.1%}{', no clear gain' if each.error < least else ''}")
    return "; ".join(shown)


class Methods:
    """`weights` is the layer, or the column, that the user named. With `pinned`, nothing is chosen anew."""

    def __init__(
        self, catalog: Catalog, method: str, weights: Layer | Column | None, pinned: Mapping[str, Any] | None
    ) -> None:
        self.catalog, self.method, self._weights = catalog, method, weights
        self._pinned = pinned and {key: checked(key, pin) for key, pin in pinned.items() if key.startswith(_PIN)}

    @remembered
    def of(self, amount: Column | Implied, numerators: Numerators = ()) -> Chosen | None:
        """None for an amount that has no spread of its own: it follows its base, or area."""
        column = amount.rate if isinstance(amount, Implied) else amount
        key = f"{_PIN}{amount}" + (f" under {', '.join(map(str, numerators))}" if numerators else "")
        if isinstance(amount, Count) or (self._pinned is not None and key not in self._pinned):
            return None
        if self.method == "auto" and not self.catalog.layer(column).is_at_hand:
            return None
        held, chooser = self._amounts_and_chooser(self.catalog.layer(column))
        if self._pinned is None and self.method == "auto" and not chooser.has_choice:
            return None
        name = held.behind(column) if isinstance(amount, Implied) else str(column)
        if self._pinned is not None:
            return self._as_pinned(self._pinned[key], column, name, chooser, key)
        if name is None or name not in held.amounts:
            return None
        is_mean = isinstance(amount, Implied) and amount.base == AREA and name not in held.counts
        ignores_weights = is_mean and self.method in _FOLLOWING and not self.catalog.label(column).is_density
        method = "auto" if ignores_weights else self.method  # Rain does not fall where the houses are.
        choice, shunned = chooser.choose(name, method), ""
        if self._weights is None and is_circular(choice.parameters, self.catalog, chooser, numerators):
            shunned, chooser = followed(choice.parameters), self._chooser_without(held.layer, numerators)
            choice = chooser.choose(name, method)
        if isinstance(amount, Implied) and amount.base != AREA and not _ties(choice.parameters, name, str(amount.base)):
            return None
        pin = choice.parameters | ({"column": name} if isinstance(amount, Implied) else {})
        return Chosen(size_of(name, choice.parameters, held.layer), name, choice, chooser, {key: pin}, shunned)

    @remembered
    def beside(self, amount: Column, other: Column, numerators: Numerators) -> Chosen | None:
        """The spread of an amount in an expression with another layer's amount, if that layer calls for its own.

        Only the ground of both counts. Where the other layer leaves out empty ground, as a population grid does,
        spreading by area would put much of the amount there, and the two would not be comparable.
        """
        layer, theirs = self.catalog.layer(amount), self.catalog.layer(other)
        key, name = f"{_PIN}{amount} {'under' if other in numerators else 'beside'} the ground of {other}", str(amount)
        usual = None
        if self._pinned is None:
            are_mapped = all(each.is_at_hand and each.is_measurable and each.is_regions for each in (layer, theirs))
            if not (are_mapped and self.method == "auto" and self._weights is None):
                return None
            if (usual := self.of(amount, numerators)) and usual.choice.parameters["method"] == "dasymetric":
                return None
        elif key not in self._pinned:
            return None
        held = self._amounts_and_chooser(layer)[0]
        if name not in held.amounts:
            return None
        values = {} if other in numerators else {local_name(str(other), theirs): self.catalog.values(other)}
        weights = Ancillary(theirs.name, theirs, values)
        chooser = Chooser(self.catalog.atlas, layer, held.amounts, [weights], held.means)
        if self._pinned is not None:
            return self._as_pinned(self._pinned[key], amount, name, chooser, key)
        if not (choice := chooser.confined_to(weights, name)):
            return None
        size, shunned = size_of(name, choice.parameters, layer), "" if values else str(other)
        return Chosen(size, name, choice, chooser, {key: choice.parameters}, shunned)

    def _as_pinned(self, pin: Parameters, column: Column, name: str | None, chooser: Chooser, key: str) -> Chosen:
        """The size keeps the name that the workflow's steps know it by."""
        if name is None or name not in chooser.amounts:
            cause = f"The workflow's method spreads the amount behind {column}, whose values no longer give one."
            raise Refusal("ill-typed", cause, ["If it is a share, see that it lies between 0 and its whole.", REPLAN])
        size = size_of(pin.get("column", name), pin, chooser.layer)
        return Chosen(size, name, Choice(for_today(pin, name, chooser.amounts)), chooser, {key: pin})

    @remembered
    def _amounts_and_chooser(self, layer: Layer) -> tuple[LayerAmounts, Chooser]:
        catalog, named = self.catalog, self._weights
        held = LayerAmounts(catalog, layer, {name for pin in (self._pinned or {}).values() for name in amounts_in(pin)})
        if named is None:
            wanted = self._pinned or self.method in _FOLLOWING or (self.method == "auto" and len(layer) >= FEWEST)
            found = ancillaries(held) if wanted else []
        else:
            under, only = (catalog.layer(named), named) if isinstance(named, Column) else (named, None)
            found = [] if under is layer else [ancillary(catalog, under, only, held.pinned)]
        return held, Chooser(catalog.atlas, layer, held.amounts, found, held.means)

    @remembered
    def _chooser_without(self, layer: Layer, numerators: Numerators) -> Chooser:
        held, usual = self._amounts_and_chooser(layer)
        left = (without(each, self.catalog, numerators) for each in usual.ancillaries.values())
        return Chooser(self.catalog.atlas, layer, held.amounts, list(filter(None, left)), held.means)


def _ties(parameters: Parameters, part: str, base: str) -> bool:
    """A share has a spread of its own only if it is reconciled with its base's. Otherwise it could pass 100%."""
    return part in parameters.get("tied", ()) and base in (parameters["lead"], *parameters["tied"])
