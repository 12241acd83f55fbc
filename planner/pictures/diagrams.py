"""The two diagrams: the paper's states with a plan's path on them, and a plan's own steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from ...catalog.labels import Kind
from ...operations import COARSE, FINE
from ...operations.maps import Drawn
from ..search.routes import Route
from ..search.states import state_graph
from ..search.steps import Step, arrows
from . import sketch
from .sketch import Arrow, Box, Sketch
from .words import short_name

if TYPE_CHECKING:
    from ..plans import Plan

_STATES = {Kind.EXTENSIVE: "ERA", Kind.INTENSIVE: "IRA"}
_MEANINGS = {"ERA": "extensive", "IRA": "intensive"}
_ACROSS = {"fine": 0.0, "coarse": 440.0}
_DOWN = {"ERA": 0.0, "IRA": 190.0}
_MAPS = {"ERA": ("map of amounts", -125.0), "IRA": ("map of rates", 315.0)}
_MOST_CAPTIONS = 6


def paper_diagram(plan: Plan | None = None) -> Sketch:
    """Scheider and Huisjes' computational diagram, drawn from the declarations, with each answer's path marked."""
    routes = plan.routes if plan else []
    walked: dict[tuple[str, str], list[int]] = defaultdict(list)
    visited: dict[str, dict[str, None]] = defaultdict(dict)
    for route in routes:
        for number, (start, before, step, end) in enumerate(_path(route.step), 1):
            walked[start, step.operation.name].append(number)
            visited[start][str(before.type.support)] = visited[end][str(step.type.support)] = None

    graph, boxes = state_graph(), {}
    for state in (state for state in graph if state != "map"):
        kind, level = state.split()
        lines = (state, *(visited[state] or [_MEANINGS[kind]]))
        boxes[state] = Box(lines[:3], sketch.FINE if level == "fine" else sketch.COARSE, (_ACROSS[level], _DOWN[kind]))
    for kind, (name, down) in _MAPS.items():
        boxes[kind] = Box((name,), sketch.QUIET, (_ACROSS["coarse"] / 2, down))
    edges = []
    for start, end, name in graph.edges(keys=True):
        numbers = walked.get((start, name), [])
        label = f"{', '.join(map(str, numbers))}. {name}" if numbers and len(routes) == 1 else name
        edges.append(Arrow(boxes[start], boxes[start.split()[0] if end == "map" else end], label, bool(numbers)))
    caption = ["ERA: extensive region attribute, such as a count. IRA: intensive one, such as a rate."]
    return Sketch("The computational diagram", list(boxes.values()), edges, _chains(plan) + caption)


def _path(last: Step) -> Iterator[tuple[str, Step, Step, str]]:
    """The steps of the chain, each after its input and between two states. Crossing layers' pieces are `fine`."""
    steps = [(before, step) for before, step in pairwise(last.path()) if step.operation.listed]
    starts = [step.operation.takes[0].on for _, step in steps if step.operation.moves]
    level = "coarse" if starts[:1] == [COARSE] else "fine"
    for before, step in steps:
        operation, taken = step.operation, before.type.kind
        start = operation.takes[0].on.name if operation.takes[0].on in (FINE, COARSE) else level
        level = operation.gives.on.name if operation.moves else level
        end = "map" if isinstance(step.type.quantity, Drawn) else f"{_STATES.get(step.type.kind)} {level}"
        yield f"{_STATES.get(taken)} {start}", before, step, end


def _chains(plan: Plan | None) -> list[str]:
    answers = list(zip(plan.names, plan.routes, strict=True)) if plan else []
    lines = [f"{name}: {arrows(route.step.chain)}" for name, route in answers[:_MOST_CAPTIONS]]
    return lines + ([f"and {len(answers) - len(lines):,} more"] if answers[_MOST_CAPTIONS:] else [])


def steps_diagram(plan: Plan) -> Sketch:
    """Every step of a plan, with its formula and the type that it gives."""
    return steps_of(plan.routes, plan.names)


def steps_of(routes: Sequence[Route], names: Sequence[str]) -> Sketch:
    """A step that several answers share is drawn once."""
    boxes: dict[Hashable, Box] = {}
    marked: dict[tuple[Box, Box], bool] = {}
    for route, name in zip(routes, names, strict=True):
        own: dict[Step, Box] = {}
        for step in route.step.walk():
            inputs = tuple(own[each] for each in step.inputs)
            own[step] = boxes.setdefault((step.operation, step.type, inputs), _step_box(step))
            for each in inputs:
                marked.setdefault((each, own[step]), False)
        boxes[route] = Box((name, "exact" if route.step.exact else "estimate"), sketch.COARSE)
        step, later = route.step, boxes[route]
        while step:
            marked[own[step], later] = True
            step, later = next(iter(step.inputs), None), own[step]
    edges = [Arrow(start, end, marked=on_chain) for (start, end), on_chain in marked.items()]
    doubted = any(box.tone is sketch.DOUBTED for box in boxes.values())
    caption = "Thick arrows follow the asked attribute." + " Yellow steps rest on an assumption." * doubted
    return Sketch("The steps of the plan", list(boxes.values()), edges, [caption])


def _step_box(step: Step) -> Box:
    operation, quantity = step.operation, step.type.quantity
    tone = sketch.PLAIN if operation.listed else sketch.QUIET
    tone = sketch.DOUBTED if any(assumption.doubt for assumption in step.assumes) else tone
    heading = f"{operation.name}: {operation.formula}" if step.inputs else operation.name
    shown = quantity.shown if isinstance(quantity, Drawn) else quantity
    return Box((heading, short_name(shown), f"{step.type.kind.replace('_', ' ')}, on {step.type.support}"), tone)
