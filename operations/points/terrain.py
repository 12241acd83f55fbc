"""The operations that read a raster's band as a field, and that derive terrain from a band of heights."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING

from ...catalog.labels import Kind
from ...catalog.quantities import Quantity
from ...catalog.wording import spoken
from ..framework.assumptions import Assumption, Doubt
from ..framework.declaration import Values, operation
from ..framework.functions import function
from ..framework.patterns import Bindings, Q, R, Slot
from ..framework.scope import Scope
from ..prediction.terrain import DERIVATIVES
from .calls import PointCall, call, call_pattern, require_intensive
from .terms import FIELD, Surface

if TYPE_CHECKING:
    from .site import PointSite


@operation(
    "pixels",
    takes=[Slot(Q, FIELD)],
    gives=Slot(Surface("pixels", Q), FIELD),
    formula="x(pixel under s)",
    cost=0,
    listed=False,
)
def pixels(at: PointSite, band: Values) -> Values:
    """A raster's band where the target needs it."""
    return at.field(Surface("pixels", at[Q]), band)


def _smooth(bound: Bindings, scope: Scope) -> list[Assumption]:
    return [Assumption("is smooth from one cell to the next", spoken(bound[Q]), Doubt.MILD)]


def _declare(name: str) -> None:
    kind = Kind.OTHER if name == "aspect" else Kind.INTENSIVE

    def meaning(heights: Quantity) -> Quantity:
        return call(name, require_intensive(name, heights), kind)

    def derive(at: PointSite, heights: Values) -> Values:
        return at.field(Surface("terrain", PointCall(name, (at[Q],), at[R], kind)), heights)

    meaning.__doc__ = derive.__doc__ = inspect.getdoc(DERIVATIVES[name])
    function(name)(meaning)
    first, *rest = name.split("_")
    operation(
        first + "".join(rest).title(),
        takes=[Slot(Q, FIELD)],
        gives=Slot(Surface("terrain", call_pattern(name, kind)), FIELD),
        formula=f"{name.replace('_', ' ')} of the heights",
        cost=2,
        assumes=_smooth,
    )(derive)


for _name in DERIVATIVES:
    _declare(_name)
