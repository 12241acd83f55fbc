"""Which terms of a question lie on points, or are read at points or off a raster. Most questions have none."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.data.points import holds_points
from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import Applied, Column, Implied, Quantity, Ratio, published_rate
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ...operations.points.analyses import CALLS, OF_EVENTS, OF_SAMPLES
from ...operations.transfer.operands import CLASSES
from ...operations.transfer.setting import Setting
from ..question.references import References
from ..question.situation import Situation

Maker = Callable[[Quantity, References, Situation], list[Setting]]


def with_points(usual: Maker, goal: Quantity, references: References, situation: Situation) -> list[Setting]:
    """`usual` answers a goal that has no such term, and moves the other terms of one that has."""
    terms = list(dict.fromkeys(_terms(goal, situation)))
    if not (on_points := [term for term in terms if _is_on_points(term, situation)]):
        return usual(goal, references, situation)
    from .point_settings import point_settings

    return point_settings(
        usual, goal, on_points, [term for term in terms if term not in on_points], references, situation
    )


def _terms(goal: Quantity, situation: Situation) -> Iterator[Quantity]:
    """The columns, published rates, their amounts and the calls on points that a goal is made of."""
    if (
        published_rate(goal)
        or is_looked_up(goal, situation)
        or isinstance(goal, Column | Implied)
        or (isinstance(goal, Applied) and goal.function in CALLS)
    ):
        yield goal
    else:
        for operand in goal.operands:
            yield from _terms(operand, situation)


def is_looked_up(term: Quantity, situation: Situation) -> bool:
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
    if is_looked_up(term, situation):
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
        f"To answer on those regions: --on {layer.file.address if layer.file else layer.name}",
        f"For the value of the region that each point lies in, ask for: '{rate}'",
        f"For the ground around them: --on buffer:{file.address if file else 'FILE'}:500m",
    ]
    return Refusal("not-regions", cause, fixes)
