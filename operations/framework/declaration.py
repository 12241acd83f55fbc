"""How an operation is declared. Search, execution, explanation and the reference all read this one record."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from ...catalog.quantities import Quantity
from ...catalog.types import Support, Type
from .assumptions import Assumption
from .patterns import COARSE, FINE, HERE, Bindings, Q, S, Slot, Var
from .scope import Scope

Values = Any
"""An array with one value for each region of a support or, when a plan is normalised, a formula."""


class Site(Protocol):
    """Where a step runs: what its variables stand for, and the moves between its two supports."""

    def __getitem__(self, variable: Var, /) -> Any: ...

    def sum(self, fine: Values, /) -> Values:
        """For each coarse region, the sum over its known, covered parts."""

    def total(self, size: Values, /) -> Values:
        """As `sum`, for the step's size S. Where sources are stacked their amounts add up, but their area does not."""

    def copy(self, coarse: Values, /) -> Values:
        """For each fine region, the value of the region that it lies in."""

    def per(self, amount: Values, size: Values, /) -> Values:
        """A quotient, undefined where the size is 0."""

    def times(self, rate: Values, size: Values, /) -> Values:
        """A product, 0 where the size is 0 even if the rate is undefined."""

    def given(self, quantity: Quantity, /) -> Values:
        """A quantity that takes no step to get here: a column, a constant or the area."""

    def apportioned(self, amount: Quantity, /) -> Values:
        """A column of another layer, cut to this support by area."""


Condition = Callable[[Bindings, Scope], bool]
Binds = Callable[[Bindings, Scope], Iterable[Bindings]]
Assumes = Callable[[Bindings, Scope], Iterable[Assumption]]


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    takes: tuple[Slot, ...]
    gives: Slot
    run: Callable[..., Values]
    formula: str
    cost: int
    where: Condition | None
    assumes: Assumes | None
    algebraic: bool
    listed: bool
    size: bool
    binds: Binds | None = None

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.run) or ""

    @cached_property
    def moves(self) -> bool:
        return self.gives.on in (FINE, COARSE)

    @cached_property
    def _takes_size(self) -> bool:
        return any(term is S for slot in self.takes for term in slot.quantity.walk())

    def ways_to(self, goal: Type, scope: Scope) -> Iterator[tuple[Bindings, tuple[Type, ...]]]:
        """The type rule read backward: each way to give the goal, and the inputs that it needs."""
        if not self.gives.match(goal, bound := {}):
            return
        ways = [bound]
        if self.gives.on is FINE:
            ways = [bound | {COARSE: start} for start, end in scope.splits if end == goal.support]
        elif self.gives.on is COARSE:
            ways = [bound | {FINE: start} for start, end in scope.merges if end == goal.support]
        if self.binds:
            ways = [way | more for way in ways for more in self.binds(way, scope)]
        if self._takes_size and S not in bound:
            ways = [way | {S: size} for way in ways for size in scope.sizes(bound[Q])]
        for way in ways:
            if self.where is None or self.where(way, scope):
                filled = [(slot, each) for slot in self.takes for each in slot.fill(way)]
                if all(not slot.kinds or each.kind in slot.kinds for slot, each in filled):
                    yield way, tuple(each for _, each in filled)

    def support_of(self, bound: Bindings) -> Support:
        return bound[self.gives.on]


def on_target(bound: Bindings, scope: Scope) -> bool:
    """The `where` of an operation that runs only on the target."""
    return bound[HERE] == scope.target


REGISTRY: list[Operation] = []


def operation(
    name: str,
    *,
    takes: Sequence[Slot] = (),
    gives: Slot,
    formula: str,
    cost: int = 1,
    where: Condition | None = None,
    assumes: Assumes | None = None,
    algebraic: bool = False,
    listed: bool = True,
    size: bool = False,
    binds: Binds | None = None,
) -> Callable[[Callable[..., Values]], Operation]:
    """Declare and register an operation. The function gets a `Site`, then one array for each slot in `takes`.

    - `where` narrows the type rule, and `assumes` lists what must hold for the result to be right.
    - `binds` gives each choice for the variables of `takes` that `gives` leaves open.
    - An `algebraic` function uses only arithmetic and its site. It is also run on formulas, which is how the planner
      learns which chains are the same computation. Any other operation is equal only to itself.
    - An operation that is not `listed`, such as reading, is left out of chains.
    - A `size` serves other steps on the support where it is made, and is not moved on.
    """

    def register(run: Callable[..., Values]) -> Operation:
        REGISTRY.append(
            Operation(name, tuple(takes), gives, run, formula, cost, where, assumes, algebraic, listed, size, binds)
        )
        return REGISTRY[-1]

    return register
