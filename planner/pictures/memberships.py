"""Pictures of how sure a classification is, after Slingsby, Tate and Fisher (2014)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import geopandas as gpd
import numpy as np
import shapely

from ...catalog.refusal import Refusal
from ...operations.framework.findings import Findings
from ...operations.statistics.class_space import ClassSpace, classes_or_distances
from ...operations.statistics.colours import class_colours
from ...operations.statistics.declaring import DECLARED
from ...operations.statistics.geodemographics import DEFAULT_M, DEFAULT_SCALE, drawn_map, in_words, people_of
from ...operations.statistics.places import shapes_of
from ...operations.statistics.running import arguments_of, study_of
from ...operations.statistics.study import Study
from ...operations.statistics.terms import Statistic
from ..running.execution import evaluate
from ..search.routes import Route
from . import keys
from .panels import Panel
from .plates import Plate
from .projection import Projected, frame_of, project
from .words import number_text

CELLS = 12
_ALTERNATIVES = 3


def pictures_of(route: Route, style: str, cells: int) -> tuple[list[Panel | Plate], list[str]]:
    """The panels of one style, and the notes that say how to read them."""
    step, setting, call = route.step, route.reading.setting, route.step.type.quantity
    if not (isinstance(call, Statistic) and DECLARED[call.function].prepare is classes_or_distances):
        fixes = ["Ask, for example, for: 'memberships(cluster(a, b, c, k=7), of=pop)'"]
        raise Refusal(
            "wrong-map", f"{style} shows memberships of classes, which {route.reading.want.text} is not.", fixes
        )
    if step.operation.moves:
        raise Refusal("wrong-map", f"{style} is drawn from the regions that were classified.", ["Leave out --on."])
    made: dict[Any, np.ndarray] = {}
    findings: list[Findings] = []
    for each in step.inputs:
        made = evaluate(each, setting, made, findings)
    site = setting.site(step.bound, step.type.support)
    inputs = [made[each] for each in step.inputs]
    study = study_of(site, call, inputs, is_random=True)
    shown = _Classified(study, arguments_of(study, inputs).arguments, cells)
    panels, notes = shown.alternatives() if style == "alternatives" else shown.gridded(style)
    return panels, [*notes, *setting.notes(), *(note for found in [*findings, site.findings] for note in found.notes)]


@dataclass(eq=False)
class _Classified:
    at: Study
    given: Mapping[str, Any]
    cells: int

    def __post_init__(self) -> None:
        self.space = ClassSpace.of(self.at, self.given["inputs"])
        self.scale, self.m = self.given.get("scale", DEFAULT_SCALE), self.given.get("m", DEFAULT_M)
        self.people = people_of(self.at, self.given.get("of"))
        self.colours = class_colours(self.space.names)
        self.weight = self.at.name("of") if self.given.get("of") is not None else None

    @cached_property
    def projected(self) -> Projected:
        """All the layer's rows, classified or not."""
        return project(gpd.GeoSeries(shapes_of(self.at.layer), crs=self.at.layer.crs))

    def alternatives(self) -> tuple[list[Panel | Plate], list[str]]:
        space, first, frame = self.space, self.given.get("seed", 0), frame_of([self.projected])
        maps = [("Crisp classes", "each region in its own class", space.own)]
        for seed in range(first, first + _ALTERNATIVES):
            codes = drawn_map(space, self.scale, self.m, seed)
            changed = np.average(codes != space.own, weights=self.people)
            maps.append(
                (f"Simulated with seed {seed}", f"{changed:.0%} of {self.weight or 'regions'} in another class", codes)
            )
        panels: list[Panel | Plate] = []
        for title, subtitle, codes in maps:
            key = keys.swatches(values := self.at.on_layer(space.named(codes)), fixed=self.colours)
            panels.append(
                Panel(title, subtitle, "categorical", "class", values, self.projected, frame, key, self.at.layer)
            )
        return panels, [f"Each region draws its class in proportion to its {in_words(self.scale, self.m)}."]

    def gridded(self, style: str) -> tuple[list[Panel | Plate], list[str]]:
        from . import glyphs

        if self.projected.dimension != 2:
            raise Refusal("not-regions", f"{self.at.layer.name} holds points or lines, and {style} needs polygons.")
        shapes = self.projected.shapes[self.at.rows]
        rows = shapely.area(shapes) > 0
        ground, people, lines = replace(self.projected, shapes=shapes[rows]), self.people[rows], None
        title = f"Memberships in {self.at.layer.name}"
        notes = [f"Each chart is a mean over the {self.weight or 'regions'} in its cell."]
        if len(left_out := np.delete(self.projected.shapes, self.at.rows[rows])):
            how = "Not drawn" if style == "cartogram" else "Hatched"
            notes.append(f"{how}, for want of a class or an area: {len(left_out):,} of {len(self.at.layer):,} regions.")
        if style == "cartogram":
            ground, lines = self._cartogram(ground, people)
        grid = glyphs.Grid.over(ground, people, self.cells)
        if style == "cartogram":
            title += f", on a cartogram of {self.weight}"
            notes.append(
                f"Full cells hold equal {self.weight} ({grid.uneven:.1%} is misplaced). "
                "The bent lines are a square grid on the ground."
            )
        else:
            grid = replace(grid, left_out=left_out)
        if style == "sweep":
            if self.scale not in ("possibilistic", "fuzzy"):
                raise Refusal("wrong-map", f"{self.scale.capitalize()} memberships have no m to sweep over.")
            grades = np.stack([grid.means(self.space.memberships(self.scale, m)[rows]) for m in glyphs.SWEEP], axis=1)
            charts, legend = glyphs.streams(grades), "class · width: membership"
            subtitle = f"{self.scale} memberships, as m runs down from {glyphs.SWEEP[0]:g} to {glyphs.SWEEP[-1]:g}"
        else:
            grades = grid.means(self.space.memberships(self.scale, self.m)[rows])
            charts, subtitle = glyphs.bars(grades), in_words(self.scale, self.m)
            legend = (
                f"class · height: membership, up to {number_text(grades.max(), 2)} · width: proportional membership"
            )
        paint = grid.painter(charts, list(self.colours.values()), lines)
        return [Plate(title, subtitle, grid.frame, paint, legend, self.colours)], notes

    def _cartogram(self, ground: Projected, people: np.ndarray) -> tuple[Projected, np.ndarray]:
        from .cartogram import cartogram
        from .glyphs import squares

        if self.weight is None:
            raise Refusal("wrong-map", "A cartogram needs a population.", ["Name it in the call: of=COLUMN"])
        grid = squares(ground.shapes, self.cells)
        on_ground = np.unique(shapely.STRtree(ground.shapes).query(grid, "intersects")[0])
        shapes, lines = cartogram(ground.shapes, people, shapely.boundary(grid[on_ground]))
        return Projected(shapes, None), lines
