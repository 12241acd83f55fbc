"""Where plans start: columns, constants, and the sizes that other steps weigh by."""

from __future__ import annotations

from collections.abc import Iterator

from ..catalog.quantities import AREA, Column, Constant, Gap, Parts, published_rate
from ..catalog.values import censoring
from .framework.assumptions import Assumption, Doubt, spread_like
from .framework.declaration import Site, Values, operation
from .framework.patterns import HERE, Bindings, Q, Slot, extensive
from .framework.scope import Scope


def _estimated_values(bound: Bindings, scope: Scope) -> Iterator[Assumption]:
    column = published_rate(bound[Q]) or bound[Q]
    if not isinstance(column, Column):
        return
    if column.is_estimate:
        yield Assumption("right as an earlier run estimated it", str(column), Doubt.MILD)
    if scope.is_censored(column):
        yield Assumption(censoring.ASSUMPTION, str(column))


@operation(
    "read",
    gives=Slot(Q),
    formula="x",
    cost=0,
    where=lambda bound, scope: scope.home(bound[Q]) == bound[HERE],
    assumes=_estimated_values,
    algebraic=True,
    listed=False,
)
def read(at: Site) -> Values:
    """A column, with publishers' codes for missing values decoded."""
    return at.given(at[Q])


@operation(
    "constant",
    gives=Slot(Q),
    formula="k",
    cost=0,
    where=lambda bound, scope: isinstance(bound[Q], Constant),
    algebraic=True,
    listed=False,
    size=True,
)
def constant(at: Site) -> Values:
    """The same number in every region."""
    return at.given(at[Q])


@operation(
    "measure",
    gives=extensive(AREA),
    formula="area",
    cost=0,
    where=lambda bound, scope: scope.has_area(bound[HERE]),
    algebraic=True,
    listed=False,
    size=True,
)
def measure(at: Site) -> Values:
    """True area in km². That of a target is the area of its known, covered pieces."""
    return at.given(AREA)


def _even_where_cut(bound: Bindings, scope: Scope) -> list[Assumption]:
    home = scope.home(bound[Q])
    return [] if home is None or scope.nests(bound[Q], bound[HERE]) else spread_like(bound[Q], AREA, home)


@operation(
    "apportion",
    gives=extensive(Q),
    formula="Σ x · area(shared) / area(own)",
    cost=2,
    where=lambda bound, scope: isinstance(bound[Q], Column | Parts | Gap) and scope.serves(bound[Q], bound[HERE]),
    assumes=_even_where_cut,
    algebraic=True,
    listed=False,
    size=True,
)
def apportion(at: Site) -> Values:
    """Bring a size from another layer, such as a rate's base, onto a source's regions or pieces."""
    return at.apportioned(at[Q])
