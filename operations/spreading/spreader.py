"""From a method's parameters, as a saved workflow holds them, to the spread of a column."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.refusal import Refusal
from .cells import Cells
from .dasymetric import Ancillary, cells_of, dasymetric, is_amount, sources_with_blanks, weights_of
from .features import PolygonCells
from .gaps import with_gaps_filled
from .kriging import Kriging, form_of_counts
from .lattice import lattice_of
from .neighbourhoods import Neighbourhoods
from .parameters import REPLAN, Parameters, key_of, lead_key
from .part_shares import DENSITY, PartShares
from .pycnophylactic import pycnophylactic
from .ranges import in_range
from .reconciling import reconciled
from .smoothing import smoothed
from .spread import Spread, blend, by_area, evenly

_MOST_GUIDES = 40


class Spreader:
    """`amounts` are all the layer's extensive columns, as floats with NaN for missing. The mapping may be lazy.

    `means` names those that are a mean over land, such as rainfall, times area.
    """

    def __init__(
        self,
        atlas: Atlas,
        layer: Layer,
        amounts: Mapping[str, np.ndarray],
        ancillaries: Sequence[Ancillary] = (),
        means: Collection[str] = (),
    ) -> None:
        self.atlas, self.layer, self.amounts, self.means = atlas, layer, amounts, means
        self.ancillaries = {ancillary.name: ancillary for ancillary in sorted(ancillaries, key=lambda one: one.name)}

    def spread(self, column: str, parameters: Parameters) -> Spread:
        """Columns with equal parameters and no `tied` get the very same object."""
        if column in parameters.get("tied", ()):
            return self._tied(key_of(parameters))[column]
        return self.under_parts(parameters) if "tied" in parameters else self._lead(lead_key(parameters))

    def under_parts(self, parameters: Parameters) -> Spread:
        """The lead's spread, on cells within which its parts can vary."""
        return evenly(lattice_of(self.layer)) if parameters["method"] == "area" else self._lead(lead_key(parameters))

    def parts(self, parameters: Parameters) -> PartShares:
        spread, guides = self.under_parts(parameters), {}
        if len(layers := {weight["layer"] for weight in parameters.get("weights", ())}) == 1:
            ancillary = self._ancillary(layers.pop())
            if isinstance(cells := cells_of(self.atlas, self.layer, ancillary), PolygonCells):
                unused = set(ancillary.amounts) - {weight.get("column") for weight in parameters["weights"]}
                for column in unused if len(unused) <= _MOST_GUIDES else ():
                    weights = weights_of(cells, ancillary, {"layer": ancillary.name, "column": column})
                    guides[column] = np.pad(weights, (0, len(spread.share) - len(weights)))
                guides[DENSITY] = spread.cells.size
        return PartShares(spread, self._column(parameters["lead"]), guides)

    def table(self, columns: Sequence[str]) -> np.ndarray:
        return np.column_stack([self._column(column) for column in columns])

    @remembered
    def kriging(self, column: str) -> Kriging:
        """Of a count over area."""
        return Kriging(self.layer, self._column(column), "poisson", name=column)

    @remembered
    def _lead(self, key: str) -> Spread:
        match parameters := json.loads(key):
            case {"method": "area"}:
                return by_area(self.layer)
            case {"method": "dasymetric", "weights": weights}:
                options = {name: parameters.get(name, 0) for name in ("per_km2", "doubt", "floor")}
                return self._with_gaps(dasymetric(self.layer, self._weighted(weights), **options), parameters)
            case {"method": "smooth", "lead": lead, "strength": strength}:
                cells = lattice_of(self.layer)
                near = Neighbourhoods(cells.source, cells.spots, cells.size, len(self.layer))
                return self._in_range(Spread(cells, smoothed(near, np.abs(self._column(lead)), strength)), lead)
            case {"method": "pycnophylactic", "lead": lead}:
                return self._in_range(pycnophylactic(self.layer, self._column(lead)), lead)
            case {"method": "kriging", "lead": lead}:
                return self._in_range(self.kriging(lead).spread, lead)
            case {"method": "blend", "of": spreads, "parts": parts}:
                return blend([self._lead(lead_key(one)) for one in spreads], parts)
        raise Refusal("unknown-method", f"These are not the parameters of a method: {key}", [REPLAN])

    def _with_gaps(self, spread: Spread, parameters: Parameters) -> Spread:
        """With a part of the amount on the ground that the weights say nothing about."""
        followed = [(self._ancillary(weight["layer"]), weight) for weight in parameters["weights"]]
        cells = [cells_of(self.atlas, self.layer, ancillary) for ancillary, _ in followed]
        lacking = [sources_with_blanks(some, *each) for some, each in zip(cells, followed, strict=True)]
        spread = replace(spread, with_gaps=np.unique(np.concatenate(lacking)))
        if "gaps_from" not in parameters:
            return spread
        amounts = np.abs(self._column(parameters["gaps_from"]))
        return with_gaps_filled(self.atlas, spread, cells[0], amounts, by_amount=is_amount(parameters["weights"][0]))

    def _in_range(self, spread: Spread, column: str) -> Spread:
        return in_range(spread, self._column(column), is_mean=column in self.means)

    def _weighted(self, weights: list[Any]) -> dict[Cells, np.ndarray]:
        weighted: dict[Cells, np.ndarray] = {}
        for weight in weights:
            ancillary = self._ancillary(weight["layer"])
            if is_amount(weight):
                _require(weight["column"], ancillary.amounts, f"an amount in {ancillary.name}")
            elif "column" in weight:
                _require(weight["column"], ancillary.classes, f"a column of classes in {ancillary.name}")
            cells = cells_of(self.atlas, self.layer, ancillary)
            weighted[cells] = weighted.get(cells, 0) + weight.get("factor", 1) * weights_of(cells, ancillary, weight)
        return weighted

    @remembered
    def _tied(self, key: str) -> dict[str, Spread]:
        parameters = json.loads(key)
        lead, columns = self.under_parts(parameters), [parameters["lead"], *parameters["tied"]]
        values, shares = self.table(columns), np.tile(lead.share[:, None], len(columns))
        if parameters["method"] == "kriging":
            for at in range(1, len(columns)):
                if not (values[:, at] < 0).any():
                    form = form_of_counts(values[:, at], values[:, 0])
                    shares[:, at] = Kriging(self.layer, values[:, at], form, values[:, 0], lead).spread.share
        else:
            parts = self.parts(parameters)
            for column, lean in parameters.get("leans", {}).items():
                if "guide" in lean:
                    _require(lean["guide"], parts.guides, "an amount among the weights")
                shares[:, columns.index(column)] = parts.shares(self._column(column), lean)
        shares = reconciled(lead.cells.source, values, shares)
        return {column: replace(lead, share=share) for column, share in zip(columns, shares.T, strict=True)}

    def _column(self, name: str) -> np.ndarray:
        _require(name, self.amounts, f"an amount in {self.layer.name}")
        return self.amounts[name]

    def _ancillary(self, name: str) -> Ancillary:
        _require(name, self.ancillaries, "among the layers given")
        return self.ancillaries[name]


def _require(name: str, known: Collection[str], where: str) -> None:
    if name not in known:
        cause = f"The workflow's method draws on {name}, which is no longer {where}."
        raise Refusal("unknown-weights", cause, [f"Put {name} back.", REPLAN])
