"""What the calls on points and rasters have in common."""

from __future__ import annotations

from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Applied, Quantity, Ratio, published_rate, term
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ..framework.patterns import Q, R

_UNITS = {
    "slope": "degrees",
    "aspect": "degrees",
    "plan_curvature": "1/m",
    "profile_curvature": "1/m",
    "variogram": "m",
}


@term
class PointCall(Applied):
    @property
    def unit(self) -> str | None:
        return Ratio(self.arguments[0], AREA).unit if self.function == "density" else _UNITS.get(self.function)


def call(name: str, argument: Quantity, kind: Kind, **settings: object) -> Applied:
    given = tuple((key, value) for key, value in settings.items() if value is not None)
    return PointCall(name, (argument,), given, kind)


def call_pattern(name: str, kind: Kind) -> Applied:
    """Matches any call of this name, binding its argument to Q and its settings to R."""
    return PointCall(name, (Q,), R, kind)  # pyright: ignore[reportArgumentType]


def require_intensive(name: str, value: Quantity) -> Quantity:
    if not published_rate(value):
        fixes = ["If it is measured at each place, as a height or a concentration is: --declare NAME=intensive"]
        raise Refusal("meaningless", f"{name} takes one intensive column, not {spoken(value)}.", fixes)
    return value
