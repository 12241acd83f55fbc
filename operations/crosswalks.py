"""Splitting by a crosswalk's weights."""

from __future__ import annotations

from ..catalog.quantities import Weights
from .framework.declaration import Site, Values, operation
from .framework.patterns import HERE, Bindings, Q, extensive
from .framework.scope import Scope

METHOD = "crosswalk"


def _is_published(bound: Bindings, scope: Scope) -> bool:
    size, here = bound[Q], bound[HERE]
    return isinstance(size, Weights) and size.method == METHOD and (here == scope.target or here.name == size.within)


@operation(
    "allocate", gives=extensive(Q), formula="w", cost=0, where=_is_published, algebraic=True, listed=False, size=True
)
def allocate(at: Site) -> Values:
    """The share of each source that a crosswalk gives to each of its pieces."""
    return at.given(at[Q])
