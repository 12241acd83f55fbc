"""The pieces that the report and the notebook view share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from ...operations.framework.assumptions import sentences
from ..pictures.diagrams import steps_of
from ..pictures.markup import Content, tag
from ..pictures.sketch import Sketch
from ..pictures.svg import drawn
from ..pictures.words import value_text
from ..search.routes import Route
from ..search.steps import arrows

if TYPE_CHECKING:
    from ..plans import Plan

MOST_ANSWERS, MOST_DRAWN, _SPELLINGS = 40, 6, 3


def table(columns: Sequence[object], rows: Iterable[Sequence[object]], numeric: Sequence[int] | None = None) -> Element:
    """Columns of numbers, or those listed as `numeric`, are aligned to the right."""
    rows = list(rows)
    if numeric is None:
        numeric = [at for row in rows for at, value in enumerate(row) if isinstance(value, Real) and value == value]
    right = set(numeric)

    def line(name: str, values: Sequence[object]) -> Element:
        cells = (value if isinstance(value, Element) else value_text(value) for value in values)
        sides = (f"vertical-align: top; text-align: {'right' if at in right else 'left'}" for at in range(len(values)))
        return tag("tr", (tag(name, cell, style=side) for cell, side in zip(cells, sides, strict=True)))

    body = tag("tbody", (line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", columns)), body), style="overflow-x: auto")


def picture(sketch: Sketch) -> Element:
    """A diagram shrinks a little to fit, and beyond that it scrolls."""
    svg = drawn(sketch)
    svg.set("style", f"max-width: 100%; height: auto; min-width: {int(svg.attrib['width']) * 2 // 3}px")
    return tag("div", svg, style="overflow-x: auto")


def steps_picture(plan: Plan) -> Content:
    return picture(steps_of(plan.routes[:MOST_DRAWN], plan.names[:MOST_DRAWN])), only_first(MOST_DRAWN, plan.routes)


def only_first(most: int, things: Sequence[object], called: str = "answers") -> Content:
    return tag("p", f"The first {most:,} of {len(things):,} {called} are shown.") if len(things) > most else None


def rankings(plan: Plan) -> Content:
    """For each question the chosen chain, and under it those that would compute something else."""
    for name, chosen, ranked in list(zip(plan.names, plan.routes, plan.ranked, strict=True))[:MOST_ANSWERS]:
        others = [route for route in ranked if not route.computes_as(chosen)]
        rows = [_ranked(place, route) for place, route in enumerate([chosen, *others], 1)]
        yield tag("h4", f"{name} on {plan.situation.target.name}")
        yield table(["", "Chain", "From", "Assumes", "Same numbers as"], rows)
    yield only_first(MOST_ANSWERS, plan.routes)


def _ranked(place: int, route: Route) -> list[object]:
    step = route.step
    chain = tag("b" if place == 1 else "span", arrows(step.chain))
    same = [arrows(other.step.chain) for other in route.equivalents]
    return [
        f"{place}.",
        _lines([chain, "exact" if step.exact else "estimate"]),
        _lines(f"{layer}, {lies}" for layer, lies in route.reading.setting.origins().items()),
        _lines([*(sentences(step.assumed) or ["nothing"]), *(tag("i", line) for line in route.evidence)]),
        _lines([*same[:_SPELLINGS], f"and {len(same) - _SPELLINGS} more" if same[_SPELLINGS:] else ""]),
    ]


def _lines(lines: Iterable[Content]) -> Element:
    return tag("div", (tag("div", line, style="padding-left: 1em; text-indent: -1em") for line in lines))
