"""A map as a goal: the search finds the steps from an answer to a style of map, or shows that there are none."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Applied, Column, Constant, Quantity, Ratio, quoted
from ...catalog.refusal import Refusal, suggestion
from ...catalog.types import Type
from ...catalog.wording import spoken
from ...operations import REGISTRY
from ...operations.maps import Drawn
from ...operations.points.analyses import is_charted
from ...operations.statistics.declaring import DECLARED
from ...operations.statistics.terms import Statistic, outermost
from ..question.meaning import noun
from ..question.situation import Situation
from ..search.graph import Search
from ..search.routes import Route
from ..search.states import PaperScope
from ..search.steps import Step

STYLES = ("charts", "cartogram", "sweep", "alternatives")
"""Those of memberships, which `memberships.py` draws. The others are declared operations."""


def styles(kind: Kind | None = None) -> list[str]:
    """The declared styles of map, or those that take this kind as it is. The first is the usual one."""
    maps = [operation for operation in REGISTRY if isinstance(operation.gives.quantity, Drawn)]
    return [operation.name for operation in maps if kind is None or kind in operation.takes[0].kinds]


def is_one_value(route: Route) -> bool:
    """Whether the answer is made of statistics of the whole map, which a map of it would only repeat."""
    terms = [term for term in outermost(route.reading.goal.quantity) if not isinstance(term, Constant)]
    summarised = route.reading.setting.summarised
    return is_charted(route.reading.goal.quantity) or all(
        term in summarised or (isinstance(term, Statistic) and DECLARED[term.function].extent == "map-wide")
        for term in terms
    )


def mapped(route: Route, situation: Situation, style: str | None = None) -> Route:
    """The route with the steps added that end in a map. An amount that the style cannot take becomes a density."""
    answer, name, target = route.step.type.quantity, situation.name_of(route.reading.want), situation.target
    style = _known(style) if style else next(iter(styles(answer.kind)), None)
    if style is None:
        raise Refusal("unmappable", f"{name} is {noun(answer)}, which no map shows.", [_mappable_instead(answer)])
    if step := _steps_to(Drawn(style, answer), route):
        return replace(route, step=step, search=None)

    setting, density = route.reading.setting, Ratio(answer, AREA)
    if answer.kind is Kind.EXTENSIVE and target.is_regions and (step := _steps_to(Drawn(style, density), route)):
        if not setting.has_area(setting.target):
            fixes = ["If a layer lacks a CRS, name it: --crs EPSG:CODE", "Or ask for it per another column: A per B"]
            raise Refusal("no-crs", f"{name} is an amount, so {style} shows it per km², and no areas are known.", fixes)
        renamed = replace(route.reading.want, name=f"{name} per km²")
        reading = replace(route.reading, want=renamed, goal=Type(density, step.type.support))
        return replace(route, reading=reading, step=step, search=None)
    fixes = [f"Draw it --as {' or '.join(fitting)}"] if (fitting := styles(answer.kind)) else []
    fixes += ["Or ask for its amount: RATE * BASE"] if answer.kind is Kind.INTENSIVE else []
    fixes += ["Or ask for it per another column: A per B"] if answer.kind is Kind.EXTENSIVE else []
    raise Refusal("wrong-map", f"{name} is {noun(answer)}, which the style {style} cannot show.", fixes)


def _mappable_instead(answer: Quantity) -> str:
    if isinstance(answer, Column):
        return f"If it is a class: {declare_flag(quoted(answer.name), 'nominal')}"
    if isinstance(answer, Applied) and answer.function == "aspect":
        heights = spoken(answer.arguments[0])
        return f"Directions wrap round at north. Draw their two parts: 'northness({heights})' 'eastness({heights})'"
    return "`tensity run` gives its values."


def _known(typed: str) -> str:
    known = {style.lower(): style for style in styles()} | {"symbols": "proportionalSymbols"}
    if typed.lower() not in known:
        raise Refusal("unknown-map", f"There is no style of map {typed}.", [suggestion(typed, [*styles(), *STYLES])])
    return known[typed.lower()]


def _steps_to(goal: Drawn, route: Route) -> Step | None:
    """The search starts from the answer, so a map shows the numbers of the plan it was asked of and no others."""
    answer, setting = route.step, route.reading.setting
    found = Search(Type(goal, setting.target), _Answered(answer.type), REGISTRY).classes
    steps: dict[Step, Step] = {}
    for step in found[0].walk() if found else ():
        inputs = (steps[each] for each in step.inputs)
        steps[step] = answer if step.type == answer.type else step.with_inputs(inputs, setting)
    return steps[found[0]] if found else None


def style_of(route: Route) -> str:
    return cast(Drawn, route.step.type.quantity).style


class _Answered(PaperScope):
    """The scope in which nothing moves: there is one answer on the target, and the target's area."""

    def __init__(self, answer: Type) -> None:
        super().__init__("fine", "fine", intensive=False)
        self.given, self.start, self.target = answer.quantity, answer.support, answer.support
