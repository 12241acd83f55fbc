"""The search. It reads declarations and asks a scope; it knows no operation by name and touches no geometry.

Type rules are first read backward from the goal, which gives an AND/OR graph of all that could help. Derivations are
then completed best first, and only the best is kept for each type and normal form.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, product
from typing import Any, NamedTuple

from ...catalog.quantities import Applied, Quantity
from ...catalog.refusal import Refusal
from ...catalog.types import Type
from ...operations.framework.declaration import Operation
from ...operations.framework.forms import Form
from ...operations.framework.patterns import Bindings, Var
from ...operations.framework.scope import Scope
from .steps import Step

MOST_TYPES = 20_000
MOST_CLASSES = 24
_MOST_EFFORT = 15_000
"""Steps visited in listing the spellings of one class. A sum of many columns has astronomically many."""


class Way(NamedTuple):
    operation: Operation
    bound: Bindings
    inputs: tuple[Type, ...]
    gives: Type


def _shape(quantity: Quantity) -> Any:
    """The outermost term, which rules out most operations at a glance. A variable has none."""
    if isinstance(quantity, Var):
        return None
    is_named = isinstance(quantity, Applied) and isinstance(quantity.function, str)
    return (type(quantity), quantity.function) if is_named else (type(quantity),)  # pyright: ignore[reportAttributeAccessIssue]


@lru_cache(maxsize=256)
def _able_to_give(shape: Any, operations: tuple[Operation, ...]) -> list[Operation]:
    return [each for each in operations if _shape(each.gives.quantity) in (None, shape, shape[:1])]


def expand(goal: Type, scope: Scope, operations: Sequence[Operation]) -> list[Way]:
    """Every application of a rule that could help to give the goal."""
    ways, wanted, seen = [], [goal], {goal}
    by_shape: dict[object, list[Operation]] = {}
    for gives in wanted:
        if (shape := _shape(gives.quantity)) not in by_shape:
            by_shape[shape] = _able_to_give(shape, tuple(operations))
        for operation in by_shape[shape]:
            for bound, inputs in operation.ways_to(gives, scope):
                ways.append(Way(operation, bound, inputs, gives))
                wanted += (new := [each for each in dict.fromkeys(inputs) if each not in seen])
                seen.update(new)
        if len(wanted) > MOST_TYPES:
            raise Refusal("too-large", f"The search passed {MOST_TYPES:,} types.", ["Ask for less at a time."])
    return ways


class Search:
    """`classes` holds the best step to the goal for each distinct computation, best first."""

    def __init__(self, goal: Type, scope: Scope, operations: Sequence[Operation]) -> None:
        self.scope = scope
        self._best: dict[Type, dict[Form, Step]] = defaultdict(dict)
        self._rivals: dict[tuple[Type, Form], list[Step]] = defaultdict(list)
        self._made: dict[Step, dict[Type, Form]] = {}
        self._complete(expand(goal, scope, operations))
        self.classes = list(self._best[goal].values())

    def _complete(self, ways: list[Way]) -> None:
        heap: list[tuple[int, int, int, int, Step]] = []
        users: dict[Type, list[Way]] = defaultdict(list)
        order = count()

        def offer(way: Way, inputs: tuple[Step, ...]) -> None:
            step = Step(way.operation, way.bound, inputs, way.gives, self.scope)
            heapq.heappush(heap, (step.doubt, step.chain_cost, step.cost, next(order), step))

        for way in ways:
            for each in dict.fromkeys(way.inputs):
                users[each].append(way)
            if not way.inputs:
                offer(way, ())
        while heap:
            if not self._accept(step := heapq.heappop(heap)[-1]):
                continue
            for way in users[step.type]:
                for inputs in product(
                    *([step] if each == step.type else self._best[each].values() for each in way.inputs)
                ):
                    if self._go_together(inputs):
                        offer(way, inputs)

    def _accept(self, step: Step) -> bool:
        """Whether the step is the first of its class. One that needs its own type as an input starts no class."""
        known = self._best[step.type]
        if step.form in known:
            self._rivals[step.type, step.form].append(step)
            return False
        if len(known) == MOST_CLASSES or any(step.type in self._made[each] for each in step.inputs):
            return False
        known[step.form] = step
        self._rivals[step.type, step.form].append(step)
        self._made[step] = made = {step.type: step.form}
        for each in step.inputs:
            made.update(self._made[each])
        return True

    def _go_together(self, inputs: tuple[Step, ...]) -> bool:
        """A size is not moved on, and a plan has one value for each type."""
        first = inputs[0]
        if first.operation.size and first.type.support != self.scope.target:
            return False
        made = sorted((self._made[step] for step in inputs), key=len)
        return all(
            larger.get(each, form) == form
            for at, smaller in enumerate(made[:-1])
            for each, form in smaller.items()
            for larger in made[at + 1 :]
        )

    def spellings(self, best: Step) -> Iterator[Step]:
        """The members of a class with distinct chains: the given one, and then the rest, cheapest first."""
        yield best
        seen, order = {best.chain}, count()
        heap: list[tuple[int, int, tuple[Step, ...]]] = []

        def extend(later: tuple[Step, ...], before: Step) -> None:
            for step in self._rivals[before.type, before.form]:
                if not self._doubles_back(step, later):
                    heapq.heappush(
                        heap, (step.chain_cost + sum(s.operation.cost for s in later), next(order), (step, *later))
                    )

        extend((), best)
        effort = 0
        while heap and effort < _MOST_EFFORT:
            effort += len(path := heapq.heappop(heap)[-1])
            if path[0].own:
                extend(path, path[0].own)
                continue
            step = path[0]
            for following in path[1:]:
                inputs = list(following.inputs)
                inputs[inputs.index(following.own or step)] = step
                step = following.with_inputs(inputs, self.scope)
            if step.chain not in seen:
                seen.add(step.chain)
                yield step

    def _doubles_back(self, step: Step, later: tuple[Step, ...]) -> bool:
        """Whether a step needs what it or a later one gives, or is undone by the next on the same support."""
        if not step.own:
            return False
        first, ahead = step.own.type, [each.type for each in (step, *later)]
        sides = (side for side in step.inputs if side is not step.own)
        if first in ahead or any(each in self._made[side] for side in sides for each in ahead):
            return True
        return bool(later) and first.support == ahead[1].support and first.kind is ahead[1].kind is not step.type.kind
