"""`map_of`: the answers of a plan as maps, each in a style that suits its type."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...catalog.files.whole import check_target, whole_file
from ...catalog.refusal import Refusal, listed, optional, suggestion
from ...operations.points.analyses import is_charted
from ...operations.statistics.terms import Statistic
from ..plans import Plan
from ..running.execution import Outcome, execute
from ..running.result import assemble
from ..search.steps import arrows
from . import memberships
from .breaks import MOST_CLASSES, SCHEMES
from .goals import STYLES, is_one_value, mapped, style_of
from .keys import DEFAULT_CLASSES
from .panels import Panel, Panels
from .plates import Plate, chart_plate
from .words import value_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
MOST_MAPS, MOST_CELLS, DOTS_PER_INCH = 12, 40, 200


@dataclass(eq=False, repr=False)
class Map:
    """Panels on one sheet, with notes under them. Jupyter shows it as a picture."""

    panels: list[Panel | Plate]
    notes: list[str] = field(default_factory=list)
    across: int = 3

    @cached_property
    def figure(self) -> Figure:
        """The matplotlib figure, which can be changed before it is saved."""
        from .sheet import sheet

        return sheet(self.panels, self.notes, self.across)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False, dpi: int = DOTS_PER_INCH) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        check_picture(path, overwrite)
        picture = self._drawn_as(Path(path).suffix.lower()[1:], dpi)  # matplotlib's PDF writer cannot fail cleanly.
        with whole_file(Path(path), overwrite) as scratch:
            scratch.write_bytes(picture)

    def _drawn_as(self, format: str, dpi: int) -> bytes:
        self.figure.savefig(picture := io.BytesIO(), format=format, dpi=dpi)
        return picture.getvalue()

    def _repr_png_(self) -> bytes:
        return self._drawn_as("png", 110)

    def __repr__(self) -> str:
        return "\n".join([*(f"{panel.title}: {panel.subtitle}" for panel in self.panels), *self.notes])


def check_picture(path: str | os.PathLike[str], overwrite: bool) -> None:
    if Path(path).suffix.lower() not in FORMATS:
        cause = f"The extension of {path} names no format of picture."
        raise Refusal("unknown-format", cause, [f"End it in one of {listed(FORMATS)}."])
    check_target(Path(path), overwrite)


def ending_in_maps(plan: Plan, style: str | None = None) -> Plan:
    """The plan with the steps added that draw each answer."""
    return Plan(plan.situation, [mapped(route, plan.situation, style) for route in plan.routes])


def map_of(
    plan: Plan,
    style: str | None = None,
    *,
    classes: int | Sequence[float] = DEFAULT_CLASSES,
    scheme: str | None = None,
    title: str | None = None,
    with_sources: bool = False,
    cells: int = memberships.CELLS,
) -> Map:
    """Run a plan and draw each answer: a rate as a choropleth, an amount as circles, a class as a categorical map.

    `style` asks for choropleth, isopleth, proportionalSymbols or categorical. `classes` is the number of classes or
    the breaks between them, and `scheme` is natural, quantiles, equal, headtail, stdmean or boxplot.
    Memberships can be drawn as charts, cartogram or sweep, on a grid `cells` wide, and as alternatives.
    """
    classes = int(classes) if isinstance(classes, Integral) else classes
    _check(plan, classes, scheme)
    if style is not None and style.lower() in STYLES:
        return _titled(_of_memberships(plan, style.lower(), cells), title)
    charted = [route for route in plan.routes if is_one_value(route)]
    plan = Plan(plan.situation, [route for route in plan.routes if route not in charted])
    drawn = ending_in_maps(plan, style)
    optional("matplotlib", "maps")
    asked = [replace(route, step=route.step.inputs[0]) for route in drawn.routes]
    done = [execute(route, plan.situation.options.interval) for route in [*asked, *charted]]
    result = assemble(done, plan.situation)
    maker = Panels(plan.situation, result, classes, scheme, shading=style is None)
    groups: list[list[Panel | Plate]] = [list(maker.of(route, sources=with_sources)) for route in drawn.routes]
    groups += [[] for _ in charted]
    for group, outcome in zip(groups, done, strict=True):
        group += _charts(outcome, alone=not group) if style is None or not group else []
    panels = [panel for group in groups for panel in group]

    notes = [*_per_area_notes(plan, drawn), *_assumed(Plan(plan.situation, [*drawn.routes, *charted]))]
    notes += _result_notes(result)
    paired = all(len(group) == 2 for group in groups)
    return _titled(Map(panels, notes, 2 if paired or len(panels) == 4 else 3), title)


def _titled(sheet: Map, title: str | None) -> Map:
    return replace(sheet, panels=[replace(sheet.panels[0], title=title), *sheet.panels[1:]]) if title else sheet


def _per_area_notes(asked: Plan, drawn: Plan) -> list[str]:
    return [
        f"{name} is an amount, and its {style_of(route)} map would mostly show how large each region is. It is "
        f"drawn per km² ({arrows(route.step.chain[-2:])}); for another base, add 'per COLUMN' to the question."
        for name, before, route in zip(asked.names, asked.routes, drawn.routes, strict=True)
        if route.reading.goal != before.reading.goal
    ]


def _result_notes(result: pd.DataFrame) -> list[str]:
    """The run's own notes, and how many regions the sources cover only in part."""
    notes = list(result.attrs["tensity"]["notes"])
    if partly := int(result["coverage"].between(0, 0.99, inclusive="neither").sum()):
        notes.append(
            f"Partly covered by the sources: {partly:,} of {len(result):,} regions, which show that part's value."
        )
    return notes


def _assumed(plan: Plan) -> list[str]:
    return [f"Assumes {sentence}.".replace("`", "") for sentence in plan.assumptions]


def _charts(outcome: Outcome, *, alone: bool) -> list[Plate]:
    """A statistic's own charts: all of them if it has no map, and else its one chart, if it has just one."""
    step = outcome.route.step
    has_charts = isinstance(step.type.quantity, Statistic) or is_charted(step.type.quantity)
    figures = outcome.findings[-1].figures if has_charts else []
    if alone and not figures:
        cause = f"{outcome.route.reading.want.text} is one value for the whole map, and has no chart."
        raise Refusal("nothing-to-draw", cause, ["`tensity run` prints it."])
    shown = figures[:MOST_MAPS] if alone or len(figures) == 1 else []
    return [chart_plate(each, _in_figures(outcome) if alone else arrows(step.chain)) for each in shown]


def _in_figures(outcome: Outcome) -> str:
    """The one answer that a chart illustrates, with its p-value if it has one."""
    if not isinstance(call := outcome.route.step.type.quantity, Statistic):
        return arrows(outcome.route.step.chain)
    figures = {call.function: outcome.values} | ({"p": outcome.columns["p"]} if "p" in outcome.columns else {})
    known = {name: values[pd.notna(values)] for name, values in figures.items()}
    return ", ".join(f"{name} = {value_text(values[0])}" for name, values in known.items() if len(values))


def _of_memberships(plan: Plan, style: str, cells: int) -> Map:
    if not (isinstance(cells, Integral) and 2 <= cells <= MOST_CELLS):
        raise Refusal("bad-option", f"A grid of charts has 2 to {MOST_CELLS} cells along its longer side, not {cells}.")
    optional("matplotlib", "maps")
    made = [memberships.pictures_of(route, style, cells) for route in plan.routes]
    notes = dict.fromkeys(note for _, notes in made for note in notes)
    return Map([panel for panels, _ in made for panel in panels], [*notes, *_assumed(plan)], 2)


def _check(plan: Plan, classes: int | Sequence[float], scheme: str | None) -> None:
    if len(plan.routes) > MOST_MAPS:
        raise Refusal("too-large", f"One sheet holds up to {MOST_MAPS} answers, not {len(plan.routes):,}.")
    if scheme is not None and scheme not in SCHEMES:
        raise Refusal("bad-option", f"There is no scheme {scheme}.", [suggestion(scheme, SCHEMES)])
    count = classes if isinstance(classes, int) else 0
    if isinstance(classes, list | tuple | np.ndarray):
        count = len(classes) + 1 if all(isinstance(at, Real) and np.isfinite(at) for at in classes) else 0
    if not 2 <= count <= MOST_CLASSES:
        cause = f"A map has 2 to {MOST_CLASSES} classes, given by their number or by the breaks between them."
        raise Refusal("bad-option", cause, ["Write, for example: --classes 5, or --breaks 10,20,50"])
