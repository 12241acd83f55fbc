"""A typed-in chain, followed from its column to its end: the type after each step, the faults, and the repair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Applied, Quantity, Ratio
from ...catalog.refusal import Refusal
from ...catalog.types import Support, Type
from ...catalog.wording import spoken
from ...operations import COARSE, FINE, HERE, Q, R, S
from ...operations.maps import Drawn
from ..question.meaning import Meaning
from ..search.steps import Step
from .rules import Fault, Flow, Link, advance, applied, redundant
from .scopes import ChainScope, DataScope, NamedScope, direction, leaf
from .syntax import declared, is_function

_MOVABLE = (Kind.EXTENSIVE, Kind.INTENSIVE)


def chain_text(start: Quantity, links: Sequence[Link]) -> str:
    return " → ".join([spoken(start), *map(str, links)])


@dataclass
class CheckedChain:
    """`taken` holds each step as it was written, with the type that it would give once repaired."""

    start: Type
    links: list[Link]
    scope: ChainScope
    meaning: Meaning
    taken: list[tuple[Link, Type]] = field(default_factory=list)
    faults: list[tuple[int, Fault]] = field(default_factory=list)
    """Each with the number of its step, the column being step 1."""

    def __post_init__(self) -> None:
        self.flow, self.types = Flow(self.start.quantity), [self.start]
        for at, link in enumerate(self.links):
            if isinstance(declared(link.operation)[0].gives.quantity, Drawn | Applied):
                self._move_to_target(at + 2)
            self._follow(at + 2, link, self.links[at + 1 :])
            self.types.append(Type(self.flow.quantity, self.here))
        self._move_to_target(len(self.types))

    @property
    def here(self) -> Support:
        return (self.taken[-1][1] if self.taken else self.start).support

    @property
    def errors(self) -> list[Fault]:
        """The faults that `step` keeps. A move that was left out is filled in."""
        errors = (fault for _, fault in self.faults if fault.severity == "error")
        return [fault for fault in errors if fault.code not in ("unfinished", "not-nested")]

    def _follow(self, number: int, link: Link, later: Sequence[Link]) -> None:
        there = self.scope.moved(self.here, link, later) if direction(link) else self.here
        if there is None and direction(link) == "merge" and self.flow.quantity.kind not in _MOVABLE:
            there = self.scope.target
        if there is None and direction(link) == "merge" and self._possible_move("split"):
            cause = (
                f"{link.operation} needs regions that lie whole within the target's, and those of {self.here} do not."
            )
            self._insert(number, "split", Fault("not-nested", cause, "Cut them into pieces first."))
            there = self.scope.moved(self.here, link, later)
        if there is not None:
            return self._take(number, link, there)
        idle = f"{link.operation} has nothing to {direction(link)} here, on {self.here}."
        self.faults.append((number, advance(self.flow, link, self.meaning)[1] or redundant(idle, "Leave it out.")))
        if link.operation == "average" and self.flow.quantity.kind is Kind.EXTENSIVE:
            self.faults[-1] = number, redundant(idle, "It is intensify.")
            self._take(number, replace(link, operation="intensify"), self.here)
        return None

    def _take(self, number: int, link: Link, there: Support) -> None:
        before = self.flow
        self.flow, fault = advance(before, link, self.meaning)
        if not fault and self._undoes_split(before, link, there):
            self.flow = replace(self.flow, links=before.links[:-1])
            fault = redundant(f"{link} puts back what {before.links[-1]} took apart.", "Leave out both (law 6).")
        self.faults += [(number, fault)] if fault else []
        self.taken.append((link, Type(self.flow.quantity, there)))

    def _undoes_split(self, before: Flow, link: Link, there: Support) -> bool:
        if not before.links or direction(before.links[-1]) != "split" or direction(link) != "merge":
            return False
        return [self.start, *(type for _, type in self.taken)][-2] == Type(self.flow.quantity, there)

    def _possible_move(self, way: str) -> Support | None:
        return self.scope.moved(self.here, self._default_move(way), ()) if isinstance(self.scope, DataScope) else None

    def _default_move(self, way: str) -> Link:
        value = self.flow.quantity
        if value.kind is Kind.EXTENSIVE:
            return Link("mereoDiv", AREA) if way == "split" else Link("mereoSum")
        base = next((part.per for part in value.walk() if isinstance(part, Ratio)), None)
        return Link("interpolate") if way == "split" else Link("weightedAverage", base)

    def _insert(self, number: int, way: str, fault: Fault | None) -> None:
        self.faults += [(number, fault)] if fault else []
        self._take(number, self._default_move(way), self._possible_move(way) or self.here)

    def _move_to_target(self, number: int) -> None:
        fault = Fault(
            "unfinished", f"The chain stops on {self.here}, short of the target.", "Move it the rest of the way."
        )
        for way in ("split", "merge"):
            if self._possible_move(way):
                self._insert(number, way, fault)
                fault = None

    def step(self) -> Step:
        """The chain as it was written, faults and all, ready to be compared or run."""
        has_no_data = isinstance(self.scope, NamedScope)
        step = leaf("read", self.start, self.scope) if has_no_data else self.scope.supply(self.start)
        if self.errors and self.start.kind not in (*_MOVABLE, Kind.ORDER_STATISTIC):
            raise self._refusal()
        for link, type in self.taken:
            if is_function(link.operation):
                raise Refusal("bad-chain", f"Chains are compared up to {link.operation}.", ["Leave it out of both."])
            value, here = step.type.quantity, step.type.support
            fitting = applied(link, value)
            operation, bound = fitting[:2] if fitting else (declared(link.operation)[0], {Q: value})
            bound = {S: link.other, R: link.other} | bound | {HERE: here, FINE: here, COARSE: here}
            bound[operation.gives.on] = type.support
            lacks_operand = bool(operation.takes[1:]) and link.other is None
            if not fitting and (lacks_operand or (has_no_data and not self.flow.repairable)):
                raise self._refusal()
            others = [self.scope.supply(each) for slot in operation.takes[1:] for each in slot.fill(bound)]
            step = Step(operation, bound, (step, *others), type, self.scope)
        return step

    def _refusal(self) -> Refusal:
        return Refusal(self.errors[0].code, self.errors[0].cause, [self.errors[0].fix])
