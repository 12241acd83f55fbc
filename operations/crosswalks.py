"""Splitting by a crosswalk's weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from ..catalog.quantities import AREA, Column, Implied, Quantity, Weights
from .declaration import Values, operation
from .patterns import HERE, Bindings, Q, extensive
from .scope import Scope

if TYPE_CHECKING:
    from ..catalog.crosswalks import Zones
    from .numeric import NumericSite

METHOD = "crosswalk"


def published_size(amount: Column | Implied, zones: Zones) -> Quantity:
    """What an amount is split by. One that a rate implies goes where its base does."""
    base = amount.base if isinstance(amount, Implied) else amount
    weight = zones.weight_of(base.name if isinstance(base, Column) else "")
    return AREA if weight is None else Weights(METHOD, zones.name, (Column(zones.crosswalk, weight),))


def _is_published(bound: Bindings, scope: Scope) -> bool:
    size, here = bound[Q], bound[HERE]
    return isinstance(size, Weights) and size.method == METHOD and (here == scope.target or here.name == size.within)


@operation("allocate", gives=extensive(Q), formula="w", cost=0, where=_is_published, listed=False, size=True)
def allocate(at: NumericSite) -> Values:
    """The share of each source that a crosswalk gives to each of its pieces."""
    transfer = at.setting.transfer_at(at.here)
    zones = cast("Zones", transfer.layer)
    shares = zones.shares[at[Q].by[0].name]
    return at.placed(transfer, transfer.whole(1.0 * zones.has_area, shares), shares[transfer.rows])
