"""A step: one operation with its inputs. A plan is the DAG under its last step."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from ...catalog.quantities import Constant
from ...catalog.types import Type
from ...operations.framework.assumptions import Assumption
from ...operations.framework.declaration import Operation
from ...operations.framework.forms import Form, normal_form
from ...operations.framework.patterns import Bindings
from ...operations.framework.scope import Scope

Chain = tuple[str, ...]


class Step:
    """Immutable. All that the search ranks by is worked out once, here."""

    def __init__(
        self, operation: Operation, bound: Bindings, inputs: tuple[Step, ...], type: Type, scope: Scope
    ) -> None:
        self.operation, self.bound, self.inputs, self.type = operation, bound, inputs, type
        self._scope = scope
        self.assumes = frozenset(operation.assumes(bound, scope) if operation.assumes else ())
        self.assumed: frozenset[Assumption] = self.assumes.union(*(step.assumed for step in inputs))
        """What this step and all before it assume."""
        self.own: Step | None = next((step for step in inputs if not isinstance(step.type.quantity, Constant)), None)
        """The input that carries the asked attribute: the first that is not a plain number."""
        self.chain: Chain = (self.own.chain if self.own else ()) + ((operation.name,) if operation.listed else ())
        """The operations on the attribute's own path."""
        self.chain_cost: int = operation.cost + (self.own.chain_cost if self.own else 0)
        self.cost: int = operation.cost + sum(step.cost for step in inputs)

    @cached_property
    def form(self) -> Form:
        for step in [] if all("form" in vars(step) for step in self.inputs) else self.walk()[:-1]:
            _ = step.form  # Inputs first, so that a long sum does not recurse.
        return normal_form(self.operation, self.bound, tuple(step.form for step in self.inputs), self._scope)

    @property
    def doubt(self) -> int:
        return sum(assumption.doubt for assumption in self.assumed)

    @property
    def exact(self) -> bool:
        return not self.doubt

    def with_inputs(self, inputs: Iterable[Step], scope: Scope) -> Step:
        return Step(self.operation, self.bound, tuple(inputs), self.type, scope)

    def path(self) -> list[Step]:
        """The steps that the asked attribute goes through, from where it is read to this one."""
        steps: list[Step] = [self]
        while before := steps[-1].own:
            steps.append(before)
        return steps[::-1]

    def walk(self) -> list[Step]:
        """Every step once, each after its inputs."""
        done: dict[Step, None] = {}
        stack: list[Step] = [self]
        while stack:
            if waiting := [step for step in stack[-1].inputs if step not in done]:
                stack += reversed(waiting)
            else:
                done[stack.pop()] = None
        return list(done)

    def __repr__(self) -> str:
        return f"<Step {self.operation.name}: {self.type}>"


def arrows(chain: Chain) -> str:
    return " → ".join(chain) or "read as it stands"
