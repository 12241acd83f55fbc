"""The settings of statistics that are not computed over the target: on `whole`, or moved from the source's regions."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.quantities import Applied, Constant, Quantity, published_rate
from ...catalog.refusal import Refusal, listed
from ...catalog.wording import spoken
from ...operations.classes import TALLIES
from ...operations.statistics.declaring import DECLARED, population_of
from ...operations.statistics.terms import Statistic, outermost, statistics_in
from ...operations.transfer.operands import CLASSES
from ...operations.transfer.setting import Setting
from ..question.references import References
from ..question.situation import Situation


def for_statistics(
    usual: Callable[[Quantity, References, Situation], list[Setting]],
    goal: Quantity,
    references: References,
    situation: Situation,
) -> list[Setting]:
    """`usual` makes the settings in which the statistic's inputs are brought together."""
    if not statistics_in(goal):
        return []
    layers = _layers(goal, situation)
    for layer in layers:  # A repeated row or a total's row would count as one more region.
        if layer.has_geometry and layer.is_regions and not isinstance(layer, RasterLayer):
            situation.atlas.check_stacking(layer)
    is_whole = isinstance(situation.on, str) and situation.on == "whole"
    if is_whole and any(isinstance(term, Statistic) for term in outermost(goal)):
        summarised = [_summarised(term) for term in outermost(goal) if not isinstance(term, Constant)]
        settings = usual(goal, references, situation.moved_to(_coarsest(layers)))
        for setting in settings:
            setting.summarise(summarised)
        return settings
    settings = usual(goal, references, situation)
    if any(setting.splits or setting.merges for setting in settings) and _computed_on_source(goal, layers):
        for setting in settings:
            setting.rates_stay = True
    return settings


def _computed_on_source(goal: Quantity, layers: list[Layer]) -> bool:
    """For a target of other regions: whether a statistic's answer moves there, in place of its inputs."""
    tallied = [term.arguments[0] for term in goal.walk() if isinstance(term, Applied) and term.function in TALLIES]
    calls = statistics_in(goal)
    for call in calls:
        if call in tallied and population_of(call):
            cause = f"{call.function} with a population moves as a mean, and gives no class to count."
            raise Refusal("bad-question", cause, ["Name the population in the outer call alone."])
    staying = [call for call in calls if call in tallied or population_of(call)]
    if staying and layers[1:]:
        names = listed(layer.name for layer in layers)
        cause = f"{staying[0].function} is computed on one layer's regions, not on {names}."
        raise Refusal("mixed-supports", cause, ["Bring the columns onto one layer first, and ask of that result."])
    movable = [declared for call in calls if (declared := DECLARED[call.function]).moves_by]
    if movable and not staying and not layers[1:]:
        name, population = movable[0].name, movable[0].moves_by
        cause = f"{name} is of the regions of {layers[0].name}, and reaches others only weighted by their people."
        raise Refusal("no-base", cause, [f"Name the population: {name}(..., {population}=COLUMN)"])
    return bool(staying)


def _summarised(term: Quantity) -> Statistic:
    if not isinstance(term, Statistic):
        cause = f"On `whole` a statistic is one number, and cannot be combined with each region's {spoken(term)}."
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
