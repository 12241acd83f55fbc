"""Maps are goals too. These steps check that the attribute suits the map; `planner/pictures` draws it."""

from __future__ import annotations

from ..catalog.labels import Kind
from ..catalog.quantities import Quantity, term
from ..catalog.wording import spoken
from .framework.assumptions import Assumption
from .framework.declaration import Site, Values, operation
from .framework.patterns import HERE, Bindings, Q, Slot
from .framework.scope import Scope


@term
class Drawn(Quantity):
    """A quantity shown in one style of map."""

    style: str
    shown: Quantity

    @property
    def kind(self) -> Kind:
        return self.shown.kind

    def __str__(self) -> str:
        return f"{self.style}({self.shown})"


def _map(style: str, *kinds: Kind) -> dict:
    return {"takes": [Slot(Q, kinds=kinds)], "gives": Slot(Drawn(style, Q))}


@operation("choropleth", **_map("choropleth", Kind.INTENSIVE, Kind.ORDER_STATISTIC), formula="colour ← r")
def choropleth(at: Site, rate: Values) -> Values:
    """Colour each region by its rate. A count would mostly show how large the region is."""
    return rate


def _smooth(bound: Bindings, scope: Scope) -> list[Assumption]:
    return [Assumption(f"changes gradually between the places of {bound[HERE]}", spoken(bound[Q]))]


@operation("isopleth", **_map("isopleth", Kind.INTENSIVE), formula="contours of r", assumes=_smooth)
def isopleth(at: Site, rate: Values) -> Values:
    """Draw a rate as a surface, with bands between lines of equal value."""
    return rate


@operation("proportionalSymbols", **_map("proportionalSymbols", Kind.EXTENSIVE), formula="symbol area ∝ x")
def proportional_symbols(at: Site, amount: Values) -> Values:
    """Give each region a circle whose area is in proportion to its amount."""
    return amount


@operation("categorical", **_map("categorical", Kind.NOMINAL, Kind.ORDINAL), formula="colour ← class")
def categorical(at: Site, classes: Values) -> Values:
    """Give each class a colour of its own, and ranks a run of colours from light to dark."""
    return classes
