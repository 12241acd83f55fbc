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

from ...catalog.files.whole import check_target, whole_file
from ...catalog.refusal import Refusal, listed, optional, suggestion
from ..plans import Plan
from ..search.steps import arrows
from .breaks import MOST_CLASSES, SCHEMES
from .goals import mapped, style_of
from .keys import CLASSES
from .panels import Panel, Panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
MOST_MAPS, DOTS_PER_INCH = 12, 200


@dataclass(eq=False, repr=False)
class Map:
    """Panels on one sheet, with notes under them. Jupyter shows it as a picture."""

    panels: list[Panel]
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
        with whole_file(Path(path), overwrite) as scratch:
            self.figure.savefig(scratch, format=Path(path).suffix.lower()[1:], dpi=dpi)

    def _repr_png_(self) -> bytes:
        self.figure.savefig(picture := io.BytesIO(), format="png", dpi=110)
        return picture.getvalue()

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
    classes: int | Sequence[float] = CLASSES,
    scheme: str | None = None,
    title: str | None = None,
    with_sources: bool = False,
) -> Map:
    """Run a plan and draw each answer: a rate as a choropleth, an amount as circles, a class as a categorical map.

    `style` asks for choropleth, isopleth, proportionalSymbols or categorical. `classes` is the number of classes or
    the breaks between them, and `scheme` is natural, quantiles, equal, headtail, stdmean or boxplot.
    """
    _check(plan, classes := int(classes) if isinstance(classes, Integral) else classes, scheme)
    drawn = ending_in_maps(plan, style)
    optional("matplotlib", "maps")
    result = Plan(plan.situation, [replace(route, step=route.step.inputs[0]) for route in drawn.routes]).run()
    maker = Panels(plan.situation, result, classes, scheme)
    groups = [maker.of(route, sources=with_sources) for route in drawn.routes]
    panels = [panel for group in groups for panel in group]
    if title:
        panels[0] = replace(panels[0], title=title)

    notes = [
        f"{name} is an amount, and its {style_of(route)} map would mostly show how large each region is. It is "
        f"drawn per km² ({arrows(route.step.chain[-2:])}); for another base, add 'per COLUMN' to the question."
        for name, before, route in zip(plan.names, plan.routes, drawn.routes, strict=True)
        if route.reading.goal != before.reading.goal
    ]
    notes += [f"Assumes {sentence}." for sentence in drawn.assumptions]
    if partly := int(result["coverage"].between(0, 0.99, inclusive="neither").sum()):
        notes.append(
            f"Partly covered by the sources: {partly:,} of {len(result):,} regions, which show that part's value."
        )
    paired = with_sources and all(len(group) == 2 for group in groups)
    return Map(panels, notes, 2 if paired or len(panels) == 4 else 3)


def _check(plan: Plan, classes: int | Sequence[float], scheme: str | None) -> None:
    if len(plan.routes) > MOST_MAPS:
        raise Refusal("too-large", f"One sheet holds up to {MOST_MAPS} answers, not {len(plan.routes):,}.")
    if scheme is not None and scheme not in SCHEMES:
        raise Refusal("bad-option", f"There is no scheme {scheme}.", [suggestion(scheme, SCHEMES)])
    count = classes if isinstance(classes, int) else 0
    if isinstance(classes, list | tuple | np.ndarray) and all(
        isinstance(at, Real) and np.isfinite(at) for at in classes
    ):
        count = len(classes) + 1
    if not 2 <= count <= MOST_CLASSES:
        cause = f"A map has 2 to {MOST_CLASSES} classes, given by their number or by the breaks between them."
        raise Refusal("bad-option", cause, ["Write, for example: --classes 5, or --breaks 10,20,50"])
