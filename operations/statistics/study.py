"""What a statistic sees of the regions that it runs over, and where it puts what it finds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from ...catalog.data.layers import Layer
from ...catalog.geometry import planes
from ...catalog.quantities import Quantity
from ...catalog.refusal import Refusal, optional
from ...catalog.wording import spoken
from ..points.terms import sources_in
from ..transfer.numeric import NumericSite
from .places import Places, centres_of, centres_on_plane, is_terrestrial, shapes_of
from .terms import Statistic

if TYPE_CHECKING:
    from .origins import Origin
    from .sharing import Sources

ROUNDING = 1e-11
_FEWEST_TESTED = 4
MOST_POINTS = 3000
"""A chart's series is thinned to this many, since it travels in the record of the run."""


def library(module: str) -> Any:
    """A module of the extra `statistics`."""
    return optional(module, "statistics")


def is_rounding(differences: np.ndarray | float, values: np.ndarray) -> np.ndarray:
    """Which differences between such values are no more than rounding errors."""
    return np.abs(differences) <= ROUNDING * np.abs(values).max()


def is_constant(values: np.ndarray) -> bool:
    return bool(is_rounding(np.ptp(values), values))


def series(label: str, x: Iterable[Any], y: Iterable[Any], marks: Literal["points", "line", "bars"] = "points") -> dict:
    """One series of a chart."""
    table = pd.DataFrame({"x": list(x), "y": list(y)}).replace([np.inf, -np.inf], np.nan).dropna()
    if len(table) > MOST_POINTS:
        table = table.sample(MOST_POINTS, random_state=0).sort_index()
    return {"label": label, "x": table["x"].tolist(), "y": table["y"].tolist(), "as": marks}


class Study:
    """The regions of `layer` in which every input is known. Each array here has one value for each of those `rows`."""

    def __init__(self, site: NumericSite, call: Statistic, layer: Layer, rows: np.ndarray) -> None:
        self.call, self.layer, self.rows = call, layer, rows
        self.findings, self.catalog = site.findings, site.setting.operands.catalog
        setting, on_target = site.setting, site.here == site.setting.target
        self._split = [setting.transfer_at(source) for source, _ in setting.splits if on_target]
        fields = [source for term, source in sources_in(setting).items() if on_target and term in call.walk()]
        self._fields, self._operands = [source for source in fields if source.is_estimate], setting.operands
        self.columns: dict[str, np.ndarray | float] = {}
        """Further columns of the result, by suffix. A single number is repeated."""
        self.summary: tuple[Any, Mapping[str, Any]] | None = None
        """The one row of `--on whole`, as the answer and its further columns."""

    def __len__(self) -> int:
        return len(self.rows)

    def names(self, parameter: str) -> list[str]:
        """What to call a parameter's arguments in a table."""
        return [self.short(each) for each in self.call.given(parameter)]

    def name(self, parameter: str) -> str:
        return self.names(parameter)[0]

    def short(self, quantity: Quantity) -> str:
        text = spoken(quantity)
        for column in sorted(quantity.columns(), key=lambda column: -len(str(column))):
            text = text.replace(str(column), self.catalog.short(column))
        return text

    @cached_property
    def shapes(self) -> np.ndarray:
        """In the layer's own CRS, if it has one."""
        return shapes_of(self.layer)[self.rows]

    @cached_property
    def places(self) -> Places:
        """The centres, for choosing regions by distance alike in every CRS. A layer without a CRS is refused."""
        self._require_places()
        return Places(centres_of(self.layer)[self.rows])

    @cached_property
    def measured_places(self) -> Places:
        """The centres, for lengths that are reported. They are on the layer's own plane if that is true to scale."""
        crs = self._require_places()
        if planes.keeps_distances(crs, shapely.total_bounds(self.shapes)):
            return Places(centres_on_plane(self.shapes, crs))
        return self.places

    def _require_places(self) -> CRS:
        if len(lacking := np.sort(self.rows[pd.isna(self.shapes)])):
            cause = f"{self.call.function} needs distances, and there is no shape in {self.layer.name_rows(lacking)}."
            raise Refusal("no-geometry", cause, ["Remove those rows."])
        crs = self.layer.require_crs()
        if planes.on_earth(crs) and not is_terrestrial(crs):
            raise Refusal("bad-crs", f"{self.call.function} needs distances, and {crs.name} is not of the earth.")
        return crs

    @property
    def area(self) -> np.ndarray:
        """True areas in km². A layer without a CRS is refused."""
        return self.layer.area[self.rows]

    @property
    def estimated_from(self) -> list[Layer]:
        """The layers whose values were split or predicted to give these regions'."""
        return list(dict.fromkeys(each.layer for each in (*self._split, *self._fields)))

    @cached_property
    def origins(self) -> list[Origin]:
        """How the regions draw on those layers. Fields come first."""
        from .origins import Origin

        fields = [Origin.of_field(field, self._operands, self.rows) for field in self._fields]
        return fields + [Origin.of_pieces(transfer, self._operands, self.rows) for transfer in self._split]

    def sources(self, origin: Origin, parameter: str) -> Sources | None:
        """What a test of an argument runs on in place of the regions. If nothing, there is no test, and a note."""
        found = origin.sources(self.call.given(parameter)[0])
        if found is None:
            self.untested(
                origin, f"{self.name(parameter)} has no values there to test: ask of values that were observed"
            )
        elif len(found.values) < _FEWEST_TESTED or is_constant(found.values):
            self.untested(origin, "too few different values of it lie under them to test instead")
        else:
            tested = f"the {len(found.values):,} values of {origin.layer.name}"
            self.note(f"The p of {self.short(self.call)} comes from {tested} that lie under the regions.")
            return found
        return None

    def untested(self, origin: Origin, why: str) -> None:
        self.note(
            f"{self.short(self.call)} has no p: the regions are alike for sharing {origin.layer.name}, and {why}."
        )

    def table(self, title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        self.findings.table(title, columns, rows)

    def figure(self, title: str, x: str, y: str, *drawn: dict) -> None:
        """A chart for the report, with the labels of its axes and each `series`."""
        self.findings.figures.append({"title": title, "x": x, "y": y, "series": list(drawn)})

    def note(self, sentence: str) -> None:
        self.findings.notes.append(sentence)

    def require(self, least: int) -> None:
        if len(self) < least:
            cause = f"{self.short(self.call)} needs {least} regions with values, and {self.layer.name} has {len(self)}."
            raise Refusal("too-few-regions", cause, ["Ask on finer regions, or leave out --on."])

    def require_spread(self, values: np.ndarray, name: str) -> None:
        """Refuse values that differ by rounding at most."""
        if is_constant(values):
            cause = f"{name} is the same in all {len(self):,} regions, so {self.call.function} is undefined."
            raise Refusal("no-variation", cause)

    def on_layer(self, values: Any) -> np.ndarray:
        """Values of the rows, or one value for them all, with the other regions missing."""
        values = np.asarray(values)
        placed = np.full(len(self.layer), np.nan if values.dtype.kind in "fiub" else None)
        placed[self.rows] = values if placed.dtype != object else values.astype(object)
        return placed
