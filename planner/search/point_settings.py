"""The settings of a question that draws on points."""

from __future__ import annotations

from copy import copy

import numpy as np
import shapely

from ...catalog.data.points import holds_points
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Applied, Quantity
from ...catalog.refusal import Refusal, suggestion
from ...catalog.targets.groups import Grouping
from ...operations.points.method import PointOptions, method_named, predictor_of
from ...operations.points.setting import PointSetting
from ...operations.points.stations import is_group_of_points, no_area
from ...operations.points.terms import AVERAGE
from ...operations.prediction.registry import PREDICTORS
from ...operations.transfer.setting import Setting
from ...operations.weights import METHODS
from ..question.calls import plain
from ..question.references import References
from ..question.situation import Situation
from ..question.syntax import Call, parse
from .point_terms import TermReader
from .points import Maker


def point_settings(
    usual: Maker,
    goal: Quantity,
    on_points: list[Quantity],
    on_regions: list[Quantity],
    references: References,
    situation: Situation,
) -> list[Setting]:
    """One for each setting that `usual` gives to the terms on regions."""
    _suggest_crs(on_points, situation)
    if is_group_of_points(situation.target) and AREA in goal.leaves():
        raise no_area(situation.target)
    options, inners = _point_options(situation), []
    if on_regions:
        between = copy(situation)
        between.options = situation.options.model_copy(update={"method": None} if options.method else {})
        inners = usual(Applied("", tuple(on_regions), (), Kind.OTHER), references, between)
    terms = TermReader(goal, situation, options, inners[0] if inners else None).read(on_points)
    catalog, target = situation.catalog, situation.target
    return [PointSetting(terms, catalog, target, inner, options.skip_missing) for inner in inners or [None]]


def _suggest_crs(terms: list[Quantity], situation: Situation) -> None:
    """A table's x and y have no CRS. None is assumed, but that of a layer in which they lie is named."""
    if isinstance(situation.target, Grouping):
        return
    for layer in (situation.catalog.layer(term.columns()[0]) for term in terms):
        if layer.crs or not holds_points(layer) or layer.geometry.crs:
            continue
        box = shapely.box(*np.nan_to_num(layer.total_bounds))
        for other in (situation.target, *situation.catalog.boundaries):
            if other.crs and box.intersects(shapely.box(*other.total_bounds)) and (code := other.crs.to_authority()):
                fix = f"Its coordinates fit {other.name}. If it is in that CRS too: --crs {':'.join(code)}"
                raise Refusal("no-crs", f"This needs areas or distances, and {layer.name} has no CRS.", [fix])


def _point_options(situation: Situation) -> PointOptions:
    options = situation.options
    typed = options.method or "auto"
    name, bracket, arguments = typed.partition("(")
    method = method_named(name)
    if method is None and typed.lower() not in ("auto", *METHODS):
        fixes = [suggestion(name, [*PREDICTORS, AVERAGE])]
        raise Refusal("unknown-method", f"There is no method {typed} for points.", fixes)
    return PointOptions(
        method,
        parameters=_parameters(method, arguments) if method and bracket else {},
        covariates=tuple(name.strip() for text in options.covariates for name in text.split(",") if name.strip()),
        avoid=frozenset(map(str.lower, options.avoid)),
        interval=options.interval,
        skip_missing=options.missing == "skip",
        pinned=situation.pinned,
    )


def _parameters(method: str, arguments: str) -> dict[str, object]:
    """`arguments` is what follows the opening bracket."""
    call = parse(f"{method}({arguments}", lambda _: False).expression
    if not isinstance(call, Call) or call.arguments:
        fixes = ["Write, for example: --method 'inverseDistance(power=2)'"]
        raise Refusal("bad-option", f"The parameters in {method}({arguments} are not of the form NAME=VALUE.", fixes)
    parameters: dict[str, object] = {name: plain(node) for name, node in call.keywords}
    if isinstance(lone := parameters.get("covariates"), str):
        parameters["covariates"] = (lone,)
    predictor_of(method, parameters)
    return parameters
