"""The setting of a question that draws on points: which of its terms are events, samples, or read off a raster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
import shapely

from ...catalog.grids import RasterLayer
from ...catalog.labels import Kind
from ...catalog.layers import Layer
from ...catalog.points import containing, coordinates, holds_points
from ...catalog.quantities import AREA, Applied, Column, Implied, Quantity, Ratio, published_rate, spoken
from ...catalog.refusal import Refusal, suggestion
from ...catalog.targets.groups import Grouping
from ...catalog.unsettled import declare_flag
from ...operations.operands import CLASSES
from ...operations.points.analyses import CALLS, OF_EVENTS, OF_SAMPLES
from ...operations.points.falls import Falls
from ...operations.points.fields import Density, Pixels
from ...operations.points.lookup import Lookup
from ...operations.points.method import AVERAGE, Wishes, method_named, predictor_of
from ...operations.points.setting import Parts, PointSetting
from ...operations.points.stations import Plane, is_group_of_points, no_area
from ...operations.points.survey import Survey
from ...operations.prediction.contest import PREDICTORS
from ...operations.setting import Setting
from ...operations.weights import METHODS
from ..question.calls import plain
from ..question.references import References
from ..question.situation import Situation
from ..question.syntax import Call, parse

Maker = Callable[[Quantity, References, Situation], list[Setting]]


def with_points(usual: Maker, goal: Quantity, references: References, situation: Situation) -> list[Setting]:
    """`usual` answers a goal that has no such term, and moves the other terms of one that has."""
    terms = list(dict.fromkeys(_terms(goal, situation)))
    if not (mine := [term for term in terms if _is_on_points(term, situation)]):
        return usual(goal, references, situation)
    _suggest_crs(mine, situation)
    if is_group_of_points(situation.target) and AREA in goal.leaves():
        raise no_area(situation.target)
    wishes, inners = _wishes(situation), []
    if others := tuple(term for term in terms if term not in mine):
        between = copy(situation)
        between.options = situation.options.model_copy(update={"method": None} if wishes.method else {})
        inners = usual(Applied("", others, (), Kind.OTHER), references, between)
    parts = _Reader(situation, wishes, inners[0] if inners else None, goal).read(mine)
    return [
        PointSetting(parts, situation.catalog, situation.target, inner, wishes.skip_missing)
        for inner in inners or [None]
    ]


def _terms(goal: Quantity, situation: Situation) -> Iterator[Quantity]:
    """The columns, published rates, their amounts and the calls on points that a goal is made of."""
    if (
        published_rate(goal)
        or _is_looked_up(goal, situation)
        or isinstance(goal, Column | Implied)
        or (isinstance(goal, Applied) and goal.function in CALLS)
    ):
        yield goal
    else:
        for operand in goal.operands:
            yield from _terms(operand, situation)


def _is_looked_up(term: Quantity, situation: Situation) -> bool:
    """Whether the target is points, and the term is a class or rate of one layer's regions."""
    if not (isinstance(term, Ratio) or (isinstance(term, Column) and term.kind in CLASSES)):
        return False
    rate = published_rate(term)
    if not (columns := [rate] if rate else term.columns()) or any(isinstance(each, Applied) for each in term.walk()):
        return False
    layer, *others = dict.fromkeys(map(situation.catalog.layer, columns))
    if others or layer is situation.target or (rate and isinstance(layer, RasterLayer)):
        return False
    return holds_points(situation.target) and layer.is_regions


def _is_on_points(term: Quantity, situation: Situation) -> bool:
    layer, target = situation.catalog.layer(term.columns()[0]), situation.target
    if _is_looked_up(term, situation):
        return True
    if isinstance(term, Column | Implied) and layer is not target and holds_points(target) and layer.is_regions:
        raise _not_at_points(term, layer, situation)
    if isinstance(term, Applied):
        of_points = term.function in (*OF_SAMPLES, *OF_EVENTS)
        if not (holds_points(layer) if of_points else isinstance(layer, RasterLayer)):
            cause = f"{term.function} takes {'points' if of_points else 'a raster'}, and {layer.name} is not that."
            raise Refusal("meaningless", cause)
        return True
    if isinstance(layer, RasterLayer):
        return term.kind is Kind.INTENSIVE and holds_points(target)
    return layer is not target and holds_points(layer)


def _not_at_points(term: Column | Implied, layer: Layer, situation: Situation) -> Refusal:
    name, file = situation.catalog.short(term.columns()[0]), situation.target.file
    if term.kind is not Kind.EXTENSIVE:
        cause = f"{name} is of the kind `{term.kind}`, which holds for a whole region of {layer.name} and for no point."
        return Refusal("immovable", cause, [f"To copy it to the points as a class: {declare_flag(name, 'nominal')}"])
    cause = f"{spoken(term)} is an amount of whole regions of {layer.name}, and a point holds no part of it."
    rate = f"{name} per km2" if isinstance(term, Column) else name
    fixes = [
        f"For the value of the region that each point lies in, ask for: '{rate}'",
        f"For the ground around them: --on buffer:{file.address if file else 'FILE'}:500m",
    ]
    return Refusal("not-regions", cause, fixes)


def _suggest_crs(terms: list[Quantity], situation: Situation) -> None:
    """A table's x and y have no CRS. None is assumed, but that of a layer in which they lie is named."""
    others = [situation.target, *situation.catalog.boundaries]
    for layer in (situation.catalog.layer(term.columns()[0]) for term in terms):
        if (
            layer.crs is None
            and holds_points(layer)
            and layer.geometry.crs is None
            and not isinstance(situation.target, Grouping)
        ):
            box = shapely.box(*np.nan_to_num(layer.total_bounds))
            for other in (other for other in others if other.crs and box.intersects(shapely.box(*other.total_bounds))):
                if code := other.require_crs().to_authority():
                    fix = f"Its coordinates fit {other.name}. If it is in that CRS too: --crs {':'.join(code)}"
                    raise Refusal("no-crs", f"This needs areas or distances, and {layer.name} has no CRS.", [fix])


def _wishes(situation: Situation) -> Wishes:
    options, parameters = situation.options, {}
    typed = options.method or "auto"
    method = method_named(typed.partition("(")[0])
    if method is None and typed.lower() not in ("auto", *METHODS):
        fixes = [suggestion(typed.partition("(")[0], [*PREDICTORS, AVERAGE])]
        raise Refusal("unknown-method", f"There is no method {typed} for points.", fixes)
    if method and "(" in typed:
        call = parse(method + typed[typed.index("(") :], lambda _: False).expression
        if not isinstance(call, Call) or call.arguments:
            fixes = ["Write, for example: --method 'inverseDistance(power=2)'"]
            raise Refusal("bad-option", f"The parameters in {typed} are not of the form NAME=VALUE.", fixes)
        parameters = {name: plain(node) for name, node in call.keywords}
        if isinstance(lone := parameters.get("covariates"), str):
            parameters["covariates"] = (lone,)
        predictor_of(method, parameters)
    covariates = tuple(name.strip() for text in options.covariates for name in text.split(",") if name.strip())
    avoid, skip = frozenset(map(str.lower, options.avoid)), options.missing == "skip"
    return Wishes(method, parameters, covariates, avoid, options.interval, skip, situation.pinned)


class _Reader:
    def __init__(self, situation: Situation, wishes: Wishes, inner: Setting | None, goal: Quantity) -> None:
        self.catalog, self.target, self.wishes, self.parts = situation.catalog, situation.target, wishes, Parts()
        self._situation = situation
        transfers = inner.ground.transfers.values() if inner else ()
        self._known = [(each.layer, each.footprint.known) for each in transfers if each.layer.is_regions]
        self._made: dict[Any, Survey] = {} if inner else vars(self.target).setdefault("_surveys", {})
        self._goal, self._is_to_be_predicted = goal, wishes.method and len(situation.wants) == 1

    def read(self, terms: list[Quantity]) -> Parts:
        parts = self.parts
        for term in terms:
            column = term.columns()[0]
            parts.columns.append(column)
            layer = self.catalog.layer(column)
            if _is_looked_up(term, self._situation):
                self._look_up(term, layer)
            elif isinstance(layer, RasterLayer):
                parts.sources[term] = Pixels(term, layer, self.target, self._within)
            elif isinstance(term, Applied):
                self._call(term, column, layer)
            elif isinstance(term, Column):
                self._event(term)
            else:
                self._measured(term, column, layer)
        parts.columns = list(dict.fromkeys(parts.columns))
        moving = [*parts.summed, *(each.columns()[0] for each in parts.averaged)]
        for layer in dict.fromkeys(self.catalog.layer(column) for column in parts.columns if column in moving):
            blank = [self._blank(column) for column in moving if self.catalog.layer(column) is layer]
            on_ground = (
                self._on_ground(coordinates(layer), layer.require_crs()) if self._known else np.ones(len(layer), bool)
            )
            parts.falls[layer.name] = Falls(layer, self.target, np.logical_or.reduce(blank), on_ground)
        return parts

    def _look_up(self, term: Quantity, layer: Layer) -> None:
        self._situation.atlas.check_stacking(layer)
        columns = [column for column in term.columns() if self.catalog.layer(column) is layer]
        self.parts.columns += columns
        self.parts.looked_up.update(columns)
        self.parts.sources[term] = Lookup(term, layer, self.target)

    def _call(self, call: Applied, column: Column, layer: Layer) -> None:
        if call.function == "density":
            if (blank := self._blank(column)).any() and not self.wishes.skip_missing:
                cause = (
                    f"{column} is missing in {layer.name_rows(np.flatnonzero(blank))}, which would lower its density."
                )
                raise Refusal("missing-amounts", cause, ["To use the known ones: --missing skip"])
            pinned = dict(self.wishes.pinned or {})
            self.parts.sources[call] = Density(call, layer, self.target, self._within, pinned)
        elif call.function == "sample_next":
            self._survey(call.arguments[0], Wishes(covariates=self.wishes.covariates))

    def _event(self, column: Column) -> None:
        name = self.catalog.short(column)
        if column.kind is not Kind.EXTENSIVE and not (column.kind in CLASSES and self._is_tallied(column)):
            fixes = [f"For the commonest class in each region: majority({name}, of={column.dataset})"]
            fixes = fixes * (column.kind in CLASSES) + [
                f"If it is measured, as a height is: {declare_flag(name, 'intensive')}"
            ]
            raise Refusal("immovable", f"{name} is {column.kind}, which is neither summed nor interpolated.", fixes)
        if holds_points(self.target) or (self._is_to_be_predicted and self._goal == column):
            cause = f"{name} is an amount at points, which is summed in regions and never interpolated."
            fixes = [f"For a smooth surface: density({name})", "For the ground around each: --on buffer:FILE:500m"]
            fixes += [f"If it is measured, as a height is: {declare_flag(name, 'intensive')}"] * bool(column.name)
            raise Refusal("events-interpolated", cause, fixes)
        self.parts.summed.add(column)

    def _is_tallied(self, classes: Column) -> bool:
        calls = (term for term in self._goal.walk() if isinstance(term, Applied))
        return any(call.arguments[:1] == (classes,) and AREA not in call.arguments for call in calls)

    def _measured(self, term: Quantity, column: Column, layer: Layer) -> None:
        """A rate whose base lies at the same points is weighted by it. Any other intensive value samples a field."""
        amount = term if isinstance(term, Implied) else next(each for each in term.walk() if isinstance(each, Implied))
        base, method = amount.base, self.wishes.method
        beside = isinstance(base, Column) and self.catalog.layer(base) is layer
        if isinstance(base, Column) and beside and (term is amount or not (method or holds_points(self.target))):
            self.parts.columns.append(base)
            self._event(base)
            self.parts.summed.add(column)
            return
        if term is amount and base != AREA:
            cause = f"{column} is sampled at points, and cannot be multiplied by {spoken(base)} of other regions."
            raise Refusal("meaningless", cause, [f"Ask for {self.catalog.short(column)} alone, and then multiply."])
        rate = Ratio(amount, base)
        if method == AVERAGE or is_group_of_points(self.target):
            self.parts.averaged.add(rate)
        else:
            self.parts.sources[rate] = self._survey(rate, self.wishes)

    def _survey(self, rate: Quantity, wishes: Wishes) -> Survey:
        """The questions of one run share it, and its cross-validation."""
        key = self.catalog, rate, wishes is self.wishes
        if key not in self._made:
            self._made[key] = Survey(rate, self.catalog, self.target, self._within, wishes)
        self.parts.surveys[rate] = self._made[key]
        return self._made[key]

    def _blank(self, column: Column) -> np.ndarray:
        if column.kind in CLASSES:
            return np.asarray(pd.isna(self.catalog.datasets[column.dataset].classes(column.name)))
        blank = np.isnan(self.catalog.values(column))
        for amount in self._goal.walk():
            if isinstance(amount, Implied) and amount.rate == column and amount.base in self.parts.summed:
                blank &= self.catalog.values(amount.base.columns()[0]) != 0
        return blank

    def _within(self, xy: np.ndarray, plane: Plane) -> np.ndarray:
        return self._on_ground(xy / plane.scale, plane.crs)

    def _on_ground(self, xy: np.ndarray, crs: Any) -> np.ndarray:
        """Where the operands from regions are known."""
        kept = np.ones(len(xy), bool)
        for layer, known in self._known:
            place, row = containing(layer, xy, crs)
            kept &= np.bincount(place, known[row], len(xy)) > 0
        return kept
