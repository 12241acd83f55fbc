"""What one map shows, worked out once for a figure or for the report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.labels import Kind
from ...catalog.quantities import Column, Count, Quantity, published_rate
from ...catalog.refusal import Refusal
from ...operations.statistics.terms import Statistic
from ...operations.transfer.operands import CLASSES
from ..question.situation import Situation
from ..running.execution import execute
from ..search.routes import Route, routes
from ..search.steps import arrows
from . import keys
from .breaks import MOST_CLASSES
from .goals import mapped, style_of, styles
from .keys import Circles, Key, Ranges
from .projection import Projected, frame_of, project
from .words import short_name, unit_of


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    subtitle: str
    style: str
    unit: str
    values: np.ndarray
    projected: Projected
    frame: np.ndarray
    """The bounds of the map."""
    key: Key
    layer: Layer
    """Where the values are: a source, or the target."""

    @property
    def legend_title(self) -> str:
        return f"{self.unit} · {self.key.scheme}" if isinstance(self.key, Ranges) and self.key.scheme else self.unit

    @property
    def lacking(self) -> np.ndarray:
        """The rows that have a shape but no value."""
        key, values = self.key, self.values
        blank = np.isnan(keys.denoised(values)) if isinstance(key, Circles) else key.classes_of(values) < 0
        return blank & ~shapely.is_missing(self.projected.shapes)


@dataclass(frozen=True, eq=False)
class _Shown:
    name: str
    subtitle: str
    style: str
    quantity: Quantity
    values: np.ndarray
    layer: Layer

    @property
    def measured(self) -> Quantity:
        """A rate is one thing, whether it is shown as a column or as an answer."""
        return published_rate(self.quantity) or self.quantity


@dataclass(eq=False)
class Panels:
    """The maker of one run's panels. Each layer is projected once, onto the plane of the result."""

    situation: Situation
    result: gpd.GeoDataFrame
    classes: int | Sequence[float] = keys.DEFAULT_CLASSES
    scheme: str | None = None
    shading: bool = True
    _projections: dict[Layer, Projected] = field(default_factory=dict)

    def of(self, route: Route, *, sources: bool) -> list[Panel]:
        """The map that a route ends in, after those of its sources. Maps of one quantity share their key."""
        name, target = self.situation.name_of(route.reading.want), self.situation.target
        how = f"{arrows(route.step.chain)} ({'exact' if route.step.exact else 'estimate'})"
        answer = _Shown(name, how, style_of(route), route.reading.goal.quantity, self.result[name].to_numpy(), target)
        shown = [*(self._sources(route, answer) if sources else ()), answer]
        projections = {each: self._project(each.layer) for each in shown}
        frames = {
            each: frame_of([other for other in projections.values() if other.crs == projected.crs])
            for each, projected in projections.items()
        }
        panels, shared = [], {}
        for each in shown:
            if each.measured not in shared:
                alike = [(other.values, projections[other]) for other in shown if other.measured == each.measured]
                shared[each.measured] = self._key(each, alike, frames[each])
            title = f"{each.name} on {each.layer.name}".replace("`", "")
            unit = unit_of(each.quantity, route.reading.labels)
            look = projections[each], frames[each], shared[each.measured]
            panels.append(Panel(title, each.subtitle, each.style, unit, each.values, *look, each.layer))
        return [*panels[:-1], *self._with_classes(panels[-1], answer)] if self.shading else panels

    def _with_classes(self, panel: Panel, shown: _Shown) -> list[Panel]:
        """Typicality is drawn as the lightness of its class's hue. Many classes get a plain map of their own too."""
        record, column = self.result.attrs["tensity"], f"{shown.name}_class"
        is_typicality = isinstance(shown.quantity, Statistic) and shown.quantity.function == "typicality"
        if not is_typicality or column not in record["answers"][shown.name]["more_columns"]:
            return [panel]
        classes, colours = self.result[column].to_numpy(), record["colours"][shown.name]
        key = keys.swatches(classes, fixed=colours)
        title = f"Classes of {shown.layer.name}"
        plain = replace(panel, title=title, subtitle="", style="categorical", unit="class", values=classes, key=key)
        if len(colours) > keys.MOST_RAMPS:
            return [plain, panel]
        texts, key = keys.shades(classes, shown.values, list(colours))
        shaded = replace(panel, style="categorical", unit="class and typicality", values=texts, key=key)
        return [shaded] if len(colours) <= keys.SAFE_RAMPS else [plain, shaded]

    def _project(self, layer: Layer) -> Projected:
        if not self.situation.target.has_geometry:
            cause = f"{self.situation.target.name} has no shapes, so there is nothing to draw."
            raise Refusal("nothing-to-draw", cause, ["Name its boundaries: --on FILE"])
        if not self._projections:
            self._projections[self.situation.target] = project(self.result.geometry)
        if layer not in self._projections:
            geometry = gpd.GeoSeries(layer.geometry.to_numpy(), crs=layer.crs)
            self._projections[layer] = project(geometry, like=self._projections[self.situation.target])
        return self._projections[layer]

    def _key(self, shown: _Shown, alike: list[tuple[np.ndarray, Projected]], frame: np.ndarray) -> Key:
        values = np.concatenate([values for values, _ in alike])
        if shown.style == "proportionalSymbols":
            return keys.circles(alike, frame)
        is_free = shown.style == "choropleth" and isinstance(self.classes, int) and self.scheme is None
        legend = (
            self.result.attrs["tensity"]["legends"].get(shown.name) if shown.layer is self.situation.target else None
        )
        if legend and (is_free or shown.style == "categorical"):
            return keys.worded(values, legend, ranked=shown.quantity.kind is not Kind.NOMINAL)
        if shown.style == "categorical":
            return keys.swatches(values, ranked=shown.quantity.kind is Kind.ORDINAL, fixed=self._fixed_colours(shown))
        if is_free and isinstance(self.classes, int):
            return keys.values_or_ranges(values, self.classes)
        return keys.ranges(values, self.classes, self.scheme)

    def _fixed_colours(self, shown: _Shown) -> dict[str, str] | None:
        """Those that an operation gave its classes, or a ramp for a column whose categories have an order."""
        if isinstance(column := shown.quantity, Column):
            dtype = self.situation.catalog.datasets[column.dataset].rows.column(column.name).dtype
            ranks = dtype.categories if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else ()
            if 0 < len(ranks) <= MOST_CLASSES:
                return dict(zip(map(str, ranks), keys.sequence(len(ranks)), strict=True))
        return self.result.attrs["tensity"].get("colours", {}).get(shown.name)

    def _sources(self, route: Route, answer: _Shown) -> list[_Shown]:
        """The same question on its one source layer if that is mere arithmetic, or else each column that it reads."""
        operands = route.reading.setting.operands
        layers = {column: operands.catalog.layer(column) for column in operands.named if not isinstance(column, Count)}
        layers = {column: layer for column, layer in layers.items() if layer.has_geometry}
        if set(layers.values()) <= {answer.layer}:
            return []
        if len(own := set(layers.values())) == 1 and (values := self._at_home(route, layer := own.pop())) is not None:
            return [replace(answer, subtitle="source", values=values, layer=layer)]
        return [
            _Shown(short_name(column), "source", style, column, _read(column, operands.catalog), layer)
            for column, layer in layers.items()
            for style in styles(column.kind)[:1]
        ]

    def _at_home(self, route: Route, layer: Layer) -> np.ndarray | None:
        chain = (step.operation for step in route.step.inputs[0].walk() if step.operation.listed)
        goal, home = route.reading.goal.quantity, self.situation.moved_to(layer)
        if not all(operation.algebraic for operation in chain) or any(isinstance(term, Count) for term in goal.walk()):
            return None
        try:
            found = [mapped(each, home, style_of(route)) for each in routes(route.reading.want, home)]
        except Refusal:
            return None
        return next((execute(each).values for each in found if each.reading.goal.quantity == goal), None)


def _read(column: Column, catalog: Catalog) -> np.ndarray:
    is_class = column.kind in CLASSES
    return catalog.datasets[column.dataset].classes(column.name) if is_class else catalog.values(column)
