"""The operations that bring a field, or plain samples, to the target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...catalog.wording import spoken
from ..framework.assumptions import Assumption
from ..framework.declaration import Values, operation
from ..framework.patterns import HERE, Bindings, Q, R, Slot
from ..framework.scope import Scope
from .terms import AVERAGE, FIELD, POINTS, PointScope, Surface, from_a_surface

if TYPE_CHECKING:
    from .site import PointSite


@operation(
    "regionValue",
    takes=[Slot(Q, FIELD)],
    gives=Slot(Surface("regionValue", Q), FIELD),
    formula="x(region that holds s)",
    assumes=lambda bound, scope: [Assumption("is the same throughout each region", spoken(bound[Q]))],
)
def region_value(at: PointSite, values: Values) -> Values:
    """A rate or class of regions as a field, which has each region's value at every place in it."""
    return at.field(Surface("regionValue", at[Q]), values)


@operation("pointValue", takes=[Slot(R, FIELD)], gives=Slot(Q), formula="f(s)", binds=from_a_surface("pointValue"))
def point_value(at: PointSite, field: Values) -> Values:
    """A field at each point of the target, or at the centre of each small cell."""
    return at.read(field)


@operation(
    "zonalMean", takes=[Slot(R, FIELD)], gives=Slot(Q), formula="∫ f / area", cost=2, binds=from_a_surface("zonalMean")
)
def zonal_mean(at: PointSite, field: Values) -> Values:
    """The mean of a field over each region, from a lattice of nodes in it."""
    return at.read(field)


@operation(
    "blockKriging",
    takes=[Slot(R, FIELD)],
    gives=Slot(Q),
    formula="∫ f / area, with the variance from γ(sample, block) and γ(block, block)",
    cost=2,
    binds=from_a_surface("blockKriging"),
)
def block_kriging(at: PointSite, field: Values) -> Values:
    """The mean of a kriged field over each region, with the kriging variance of that mean."""
    return at.read(field)


def _where_averaged(bound: Bindings, scope: Scope) -> Iterator[Bindings]:
    if isinstance(scope, PointScope) and bound[HERE] == scope.target and bound[Q] in scope.averaged:
        yield {POINTS: scope.home(bound[Q])}


@operation(
    AVERAGE,
    takes=[Slot(Q, POINTS)],
    gives=Slot(Q),
    formula="Σ z / n over the samples inside",
    cost=2,
    binds=_where_averaged,
    assumes=lambda bound, scope: [Assumption("is fairly sampled in each region or group", spoken(bound[Q]))],
)
def sample_average(at: PointSite, values: Values) -> Values:
    """The plain mean of the samples in each region or group. One with no sample is missing."""
    return at.average(values)
