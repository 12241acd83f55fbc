"""The settings of statistics that are not computed over the target: on `whole`, or moved from the source's regions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from ...catalog.grids import RasterLayer
from ...catalog.layers import Layer
from ...catalog.quantities import AREA, Constant, Quantity, Weights, published_rate
from ...catalog.refusal import Refusal, listed
from ...catalog.types import Support
from ...operations.numeric import NumericSite
from ...operations.operands import CLASSES
from ...operations.patterns import Bindings
from ...operations.setting import Setting
from ...operations.statistics.declaring import DECLARED
from ...operations.statistics.terms import Statistic, outermost
from ..question.references import References
from ..question.situation import Situation


def for_statistics(
    usual: Callable[[Quantity, References, Situation], list[Setting]],
    goal: Quantity,
    references: References,
    situation: Situation,
) -> list[Setting]:
    """`usual` makes the settings in which the statistic's inputs are brought together."""
    if not (calls := [term for term in goal.walk() if isinstance(term, Statistic)]):
        return []
    for layer in _layers(goal, situation):  # A repeated row or a total's row would count as one more region.
        if layer.has_geometry and layer.is_regions and not isinstance(layer, RasterLayer):
            situation.atlas.check_stacking(layer)
    if isinstance(situation.on, str) and situation.on == "whole":
        summarised = [_summarised(term) for term in outermost(goal) if not isinstance(term, Constant)]
        over = situation.moved_to(_coarsest(_layers(goal, situation)))
        return [cast(Setting, _Whole(setting, summarised)) for setting in usual(goal, references, over)]
    if not (movable := [call for call in calls if DECLARED[call.function].moves_by]):
        return []
    settings, layers = usual(goal, references, situation), _layers(goal, situation)
    elsewhere = any(setting.splits or setting.merges for setting in settings)
    if not (moved := [call for call in movable if DECLARED[call.function].is_moved(call)]):
        if elsewhere and not layers[1:]:
            name = movable[0].function
            cause = f"{name} is of the regions of {layers[0].name}, and reaches others only weighted by their people."
            raise Refusal("no-base", cause, [f"Name the population: {name}(..., {DECLARED[name].moves_by}=COLUMN)"])
        return settings
    if elsewhere and layers[1:]:
        cause = (
            f"{moved[0].function} is computed on one layer's regions, not on {listed(each.name for each in layers)}."
        )
        raise Refusal("mixed-supports", cause, ["Bring the columns onto one layer first, and ask of that result."])
    return [cast(Setting, _FromSources(setting)) for setting in settings]


def _summarised(term: Quantity) -> Statistic:
    if not isinstance(term, Statistic):
        cause = f"On `whole` a statistic is one number, and cannot be combined with each region's {term}."
        raise Refusal("not-map-wide", cause, ["Leave out --on whole, or ask for the two apart."])
    if DECLARED[term.function].extent == "local" and term.kind not in CLASSES:
        cause = f"{term.function} gives a value for each region, and none for the whole."
        raise Refusal("not-map-wide", cause, ["Leave out --on whole."])
    return term


def _layers(goal: Quantity, situation: Situation) -> list[Layer]:
    """Those that hold the named columns. A rate's base may lie elsewhere."""
    columns = (column for leaf in goal.leaves() for column in (published_rate(leaf) or leaf).columns()[:1])
    return list(dict.fromkeys(map(situation.catalog.layer, columns)))


def _coarsest(layers: list[Layer]) -> Layer:
    """Values copied down to smaller regions would count as so many more observations."""
    if not layers[1:]:
        return layers[0]
    return max(layers, key=lambda layer: np.median(layer.area) if layer.has_geometry and layer.is_regions else 0)


class _Around:
    """Any setting, with a few of its answers changed."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    def __getattr__(self, name: str) -> Any:
        return getattr(self._setting, name)

    def site(self, bound: Bindings, here: Support) -> NumericSite:
        site = self._setting.site(bound, here)
        around = object.__new__(type(self))  # The site may be that of a setting within this one.
        vars(around).update(vars(self), _setting=site.setting)
        site.setting = cast(Setting, around)
        return site


class _Whole(_Around):
    """The plan runs on a source's regions, where the `summarised` statistics give all of them one value."""

    def __init__(self, setting: Setting, summarised: Sequence[Statistic]) -> None:
        super().__init__(setting)
        self.summarised = summarised

    def on_rows(self, values: np.ndarray) -> np.ndarray:
        """Only shares of the regions, such as coverage, still vary."""
        known = values[~pd.isna(values)]
        if not len(known):
            return values[:1]
        return known[:1] if (known == known[0]).all() else known.mean(keepdims=True)

    def origins(self) -> dict[str, str]:
        over = f"over its {len(self._setting.operands.target):,} regions"
        return {name: over if how == "itself" else how for name, how in self._setting.origins().items()}


class _FromSources(_Around):
    def divides(self, amount: Quantity, size: Quantity) -> bool:
        """A rate on the source's regions is not moved here, so it loses nothing by being undefined in some."""
        return not (size == AREA or isinstance(size, Weights)) or self._setting.divides(amount, size)
