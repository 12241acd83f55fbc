"""The spread of each amount: named by the user, pinned by a workflow, or chosen by back-test."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...catalog.caching import remembered
from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.quantities import AREA, Column, Count, Implied, Weights
from ...catalog.refusal import listed
from ..spreading import BAND, Ancillary, Choice, Chooser, Evidence, Parameters, Spread
from ..spreading.backtest import FEWEST
from ..spreading.parameters import lead_key
from .amounts import LayerAmounts
from .ancillaries import ancillaries, ancillary, local_name
from .saved import saved_choice

_FOLLOWING = ("dasymetric", "fitted", "blend")


@dataclass(frozen=True, eq=False)
class Chosen:
    """`size` is None where the amount is spread by area. `column` is its name among the layer's amounts."""

    size: Weights | None
    column: str
    choice: Choice
    chooser: Chooser
    key: str
    """Under which a workflow pins it."""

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
        return [f"Back-test error for {name}: {_errors(evidence)}" for name, evidence in tests.items() if evidence]


def _errors(evidence: tuple[Evidence, ...]) -> str:
    """Those of the chosen candidates, of the simplest, and of the best other."""
    shown = sorted(evidence, key=lambda each: (not each.chosen, each is not evidence[0], each.error))[:3]

    def verdict(each: Evidence) -> str:
        return ", chosen" if each.chosen else ", no clear gain" if each.error < shown[0].error else ""

    return "; ".join(f"{each.candidate} {each.error:.1%}{verdict(each)}" for each in shown)


class Methods:
    """`weights` is the layer, or the column, that the user named. With `pinned`, nothing is chosen anew."""

    def __init__(
        self, catalog: Catalog, method: str, weights: Layer | Column | None, pinned: Mapping[str, Any] | None
    ) -> None:
        self.catalog, self.method, self._weights, self._pinned = catalog, method, weights, pinned

    @remembered
    def of(self, amount: Column | Implied) -> Chosen | None:
        """None for an amount that has no spread of its own: it follows its base, or area."""
        column = amount.rate if isinstance(amount, Implied) else amount
        key = _pin_key(amount)
        if isinstance(amount, Count) or (self._pinned is not None and key not in self._pinned):
            return None
        if self.method == "auto" and not self.catalog.layer(column).is_at_hand:
            return None
        held, chooser = self._amounts_and_chooser(self.catalog.layer(column))
        if self._pinned is None and self.method == "auto" and not chooser.has_choice:
            return None
        name = held.behind(column) if isinstance(amount, Implied) else str(column)
        if name is None or name not in held.amounts:
            return None
        is_mean = isinstance(amount, Implied) and amount.base == AREA and name not in held.counts
        ignores_weights = is_mean and self.method in _FOLLOWING and not self.catalog.label(column).is_density
        method = "auto" if ignores_weights else self.method  # Rain does not fall where the houses are.
        choice = chooser.choose(name, method) if self._pinned is None else saved_choice(key, self._pinned[key])
        if isinstance(amount, Implied) and amount.base != AREA and not _ties(choice.parameters, name, str(amount.base)):
            return None
        return Chosen(self._size(name, choice.parameters, held.layer), name, choice, chooser, key)

    @remembered
    def beside(self, amount: Column, other: Column) -> Chosen | None:
        """The spread of an amount in an expression with another layer's amount, if that layer calls for its own.

        Only the ground of both counts. Where the other layer leaves out empty ground, as a population grid does,
        spreading by area would put much of the amount there, and the two would not be comparable.
        """
        layer, theirs = self.catalog.layer(amount), self.catalog.layer(other)
        key, name = f"{_pin_key(amount)} beside {other}", str(amount)
        if self._pinned is None:
            are_mapped = all(each.is_at_hand and each.is_measurable and each.is_regions for each in (layer, theirs))
            if not (are_mapped and self.method == "auto" and self._weights is None):
                return None
            if (usual := self.of(amount)) and usual.choice.parameters["method"] == "dasymetric":
                return None
        elif key not in self._pinned:
            return None
        held = self._amounts_and_chooser(layer)[0]
        if name not in held.amounts:
            return None
        weights = Ancillary(theirs.name, theirs, {local_name(str(other), theirs): self.catalog.values(other)})
        chooser = Chooser(self.catalog.atlas, layer, held.amounts, [weights], held.means)
        choice = chooser.confined_to(weights, name) if self._pinned is None else saved_choice(key, self._pinned[key])
        return choice and Chosen(self._size(name, choice.parameters, layer), name, choice, chooser, key)

    @remembered
    def _amounts_and_chooser(self, layer: Layer) -> tuple[LayerAmounts, Chooser]:
        catalog, held, named = self.catalog, LayerAmounts(self.catalog, layer), self._weights
        if named is None:
            wanted = self.method in _FOLLOWING or (self.method == "auto" and len(layer) >= FEWEST)
            found = ancillaries(held) if wanted else []
        else:
            under, only = (catalog.layer(named), named) if isinstance(named, Column) else (named, None)
            found = [] if under is layer else [ancillary(catalog, under, only)]
        return held, Chooser(catalog.atlas, layer, held.amounts, found, held.means)

    def _size(self, name: str, parameters: Parameters, layer: Layer) -> Weights | None:
        tied = name in parameters.get("tied", ())
        if parameters["method"] == "area" and "tied" not in parameters:
            return None
        method = "smooth" if parameters["method"] == "area" else _method(parameters)
        how = _in_words(parameters)
        if tied:
            how = f"as a varying share of {parameters['lead']}, which is spread {how},"
        return Weights(method, layer.name, name if tied else _lead(parameters), how)


def _pin_key(amount: Column | Implied) -> str:
    return f"spread of {amount}"


def _ties(parameters: Parameters, part: str, base: str) -> bool:
    """A share has a spread of its own only if it is reconciled with its base's. Otherwise it could pass 100%."""
    return part in parameters.get("tied", ()) and base in (parameters["lead"], *parameters["tied"])


def _method(parameters: Parameters) -> str:
    followed = {(weight["layer"], weight.get("column")) for weight in parameters.get("weights", ())}
    return "fitted" if len(followed) > 1 or parameters.get("per_km2") else parameters["method"]


def _lead(parameters: Parameters) -> str:
    """What tells this spread from the layer's others."""
    if parameters["method"] in ("dasymetric", "blend"):
        return hashlib.sha256(lead_key(parameters).encode()).hexdigest()[:6]
    return parameters["lead"]


def _column(weight: Parameters) -> str | None:
    return None if "label" in weight and weight["column"] == BAND else weight.get("column")


def _in_words(parameters: Parameters) -> str:
    match parameters:
        case {"method": "area"}:
            return "evenly"
        case {"method": "blend", "of": parts}:
            return " and ".join(f"half {_in_words(part)}" for part in parts)
        case {"weights": weights}:
            names = (".".join(filter(None, [weight["layer"], _column(weight)])) for weight in weights)
            return f"like {listed(dict.fromkeys(names))}"
        case {"method": "kriging"}:
            return "as kriging predicts"
        case {"method": "smooth"}:
            return "smoothly"
    return "smoothly (pycnophylactic)"
