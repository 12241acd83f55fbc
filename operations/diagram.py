"""The operations of Scheider and Huisjes' computational diagram (2019, section 4.2), under their names."""

from __future__ import annotations

from ..catalog.labels import Kind
from ..catalog.quantities import Column, Gap, Parts, Ratio, published_rate
from .framework.assumptions import Assumption, Doubt, spread_like, uniform
from .framework.declaration import Site, Values, operation
from .framework.patterns import COARSE, FINE, HERE, Bindings, Q, S, Slot, extensive, intensive
from .framework.scope import Scope


@operation(
    "intensify",
    takes=[extensive(Q), extensive(S)],
    gives=intensive(Q, per=S),
    formula="x / s",
    where=lambda bound, scope: bound[HERE] == scope.target or scope.divides(bound[Q], bound[S]),
    algebraic=True,
)
def intensify(at: Site, amount: Values, size: Values) -> Values:
    """Divide an amount by a size of the same regions. Where the size is 0 there is no rate."""
    return at.per(amount, size)


@operation(
    "extensify",
    takes=[intensive(Q, per=S), extensive(S)],
    gives=extensive(Q),
    formula="r · s",
    algebraic=True,
)
def extensify(at: Site, rate: Values, size: Values) -> Values:
    """Multiply a rate by its base. Where the base is 0 the amount is 0."""
    return at.times(rate, size)


@operation(
    "mereoSum",
    takes=[extensive(Q, FINE)],
    gives=extensive(Q, COARSE),
    formula="Σ x",
    cost=2,
    algebraic=True,
)
def mereo_sum(at: Site, amount: Values) -> Values:
    """Sum the amounts of the parts of each region."""
    return at.sum(amount)


@operation(
    "mereoDiv",
    takes=[extensive(Q, COARSE), extensive(S, FINE), extensive(S, COARSE)],
    gives=extensive(Q, FINE),
    formula="x · s(part) / s(whole)",
    cost=2,
    where=lambda bound, scope: scope.follows(bound[Q], bound[S]),
    assumes=lambda bound, scope: spread_like(bound[Q], bound[S], bound[COARSE]),
    algebraic=True,
)
def split(at: Site, amount: Values, part: Values, whole: Values) -> Values:
    """Split each region's amount among its parts by the ratio of their sizes."""
    return at.times(at.copy(at.per(amount, whole)), part)


def _rest_is_even(bound: Bindings, scope: Scope) -> list[Assumption]:
    if scope.nests(Gap(bound[Q]), bound[FINE]):
        return []
    claim = f"spread evenly over each of its known parts, and over the rest of each region of {bound[COARSE]}"
    return [Assumption(claim, str(bound[Q]), Doubt.MILD)]


@operation(
    "mereoDiv",
    takes=[
        extensive(Q, COARSE),
        *(extensive(size, on) for size in (Parts(Q), Gap(Q)) for on in (FINE, COARSE)),
    ],
    gives=extensive(Q, FINE),
    formula="x(whole) − Σ x(known parts)",
    cost=2,
    where=lambda bound, scope: scope.serves(Parts(bound[Q]), bound[FINE]),
    assumes=_rest_is_even,
    algebraic=True,
)
def remainder(at: Site, whole: Values, known: Values, all_known: Values, gap: Values, all_gap: Values) -> Values:
    """Take a region's known parts from its amount. This is exact for a target that holds all the rest, or none."""
    return known + at.times(at.copy(at.per(whole - all_known, all_gap)), gap)


@operation(
    "weightedAverage",
    takes=[intensive(Q, S, FINE), extensive(S, FINE)],
    gives=intensive(Q, S, COARSE),
    formula="Σ r · s / Σ s",
    cost=3,
    algebraic=True,
)
def weighted_average(at: Site, rate: Values, base: Values) -> Values:
    """Average the rates of the parts of each region, weighted by the rate's own base."""
    return at.per(at.sum(at.times(rate, base)), at.total(base))


def _can_be_copied(bound: Bindings, scope: Scope) -> bool:
    value = bound[Q]
    return scope.follows(value.amount, value.per) if isinstance(value, Ratio) else isinstance(value, Column)


def _constant_within(bound: Bindings, scope: Scope) -> list[Assumption]:
    value = bound[Q]
    if isinstance(value, Ratio) and not published_rate(value):
        return spread_like(value.amount, value.per, bound[COARSE])
    return [uniform(value, bound[COARSE])]


@operation(
    "interpolate",
    takes=[Slot(Q, COARSE, (Kind.INTENSIVE, Kind.NOMINAL, Kind.ORDINAL))],
    gives=Slot(Q, FINE, (Kind.INTENSIVE, Kind.NOMINAL, Kind.ORDINAL)),
    formula="r(whole)",
    cost=2,
    where=_can_be_copied,
    assumes=_constant_within,
    algebraic=True,
)
def interpolate(at: Site, value: Values) -> Values:
    """Give each part the rate or class of the region that it lies in."""
    return at.copy(value)


@operation(
    "average",
    takes=[extensive(Q, FINE), extensive(S, FINE)],
    gives=intensive(Q, S, COARSE),
    formula="Σ x / Σ s",
    cost=4,
    algebraic=True,
)
def average(at: Site, amount: Values, size: Values) -> Values:
    """Divide the summed amount by the summed size. With the number of regions as the size, this is the plain mean."""
    return at.per(at.sum(amount), at.total(size))
