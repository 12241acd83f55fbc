"""A typed-in chain, followed from its column to its end: the type after each step, the faults, and the repair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Quantity, Ratio, Weights
from ...catalog.refusal import Refusal
from ...catalog.types import Field, Points, Support, Type
from ...catalog.wording import spoken
from ...operations import COARSE, FINE, HERE, Q, R, S
from ...operations.maps import Drawn
from ...operations.points.terms import Surface
from ...operations.statistics.declaring import DECLARED
from ...operations.transfer.operands import NUMBERS
from ..question.meaning import Meaning
from ..search.steps import Step
from .fields import Places, given_by
from .rules import Fault, Flow, Link, advance, applied, redundant
from .scopes import ChainScope, NamedScope, PointsScope, direction, leaf
from .syntax import declared, function_of, is_function, is_on_points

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
    places: Places = field(default_factory=Places)
    taken: list[tuple[Link, Type]] = field(default_factory=list)
    faults: list[tuple[int, Fault]] = field(default_factory=list)
    """Each with the number of its step, the column being step 1."""

    def __post_init__(self) -> None:
        self.flow, self.types = Flow(self.start.quantity), [self.start]
        for at, link in enumerate(self.links):
            self._add(at + 2, link, self.links[at + 1 :])
            self.types.append(Type(self.flow.quantity, self.here))
        if self.places.target is not None or not self._is_field:
            self._move_to_target(len(self.types))

    @property
    def here(self) -> Support:
        return (self.taken[-1][1] if self.taken else self.start).support

    @property
    def errors(self) -> list[Fault]:
        """The faults that `step` keeps. A move that was left out is filled in."""
        errors = (fault for _, fault in self.faults if fault.severity == "error")
        return [fault for fault in errors if fault.code not in ("unfinished", "not-nested")]

    @property
    def _is_field(self) -> bool:
        return isinstance(self.flow.quantity, Surface)

    @property
    def _is_at_samples(self) -> bool:
        return isinstance(self.here, Points) and self.places.is_sample(self.flow.quantity)

    @property
    def is_algebra(self) -> bool:
        """Whether `step` can build it. Predictors, functions and methods have settings that only a plan gives."""
        plain = all(not is_function(link.operation) and not isinstance(link.other, Weights) for link in self.links)
        on_regions = not any(is_on_points(link.operation) for link in self.links)
        return plain and on_regions and not isinstance(self.scope, PointsScope)

    def _add(self, number: int, link: Link, later: Sequence[Link]) -> None:
        operation, value = declared(link.operation)[0], self.flow.quantity
        if is_on_points(link.operation):
            return self._on_points(number, link, self.places.fault(operation, value))
        if direction(link) and (self._is_field or self._is_at_samples):
            return self._on_points(number, link, self.places.moved_samples(link, value))
        if is_function(link.operation):
            return self._call(number, link, [link, *later])
        if self._is_field or isinstance(operation.gives.quantity, Drawn):
            self._move_to_target(number)
        elif isinstance(self.here, Points) and link in (Link("intensify", AREA), Link("average", AREA)):
            cause = f"{link.operation} divides by area, and the points of {self.here} have none."
            self.faults.append((number, Fault("no-area", cause, "Sum them in regions first.")))
            self._take(number, Link("mereoSum"), self.scope.target)
            link = replace(link, operation="intensify")
        return self._follow(number, link, later)

    def _on_points(self, number: int, link: Link, fault: Fault | None) -> None:
        self.faults += [(number, fault)] if fault else []
        if fault and fault.instead is None:
            self.flow = replace(self.flow, repairable=False)
        for each in fault.instead if fault and fault.instead is not None else (link,):
            value = given_by(each, self.flow.quantity)
            self.flow = replace(self.flow, quantity=value, links=(*self.flow.links, each))
            there = Field(str(self.start.support)) if isinstance(value, Surface) else self.scope.target
            self.taken.append((each, Type(value, there)))

    def _call(self, number: int, link: Link, rest: Sequence[Link]) -> None:
        """A function runs on the target, unless it sums up a whole map or its answer is moved there afterwards."""
        is_summary = self.places.is_whole and any(function_of(declared(each.operation)[0]) in DECLARED for each in rest)
        moving = [is_function(each.operation) and declared(each.operation)[0].moves for each in rest]
        if self._is_field or not (is_summary or any(moving)):
            self._move_to_target(number)
        arrives = moving[0] or (is_summary and not any(is_function(each.operation) for each in rest[1:]))
        self._take(number, link, self.scope.target if arrives else self.here)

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
        return None if self.places.target is None else self.scope.moved(self.here, self._default_move(way), ())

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
        if self._is_field or (self._is_at_samples and self.places.target is not None):
            links = self.places.way_on(self.flow.quantity)
            return self._on_points(number, links[0], fault._replace(instead=links))
        for way in ("split", "merge"):
            if self._possible_move(way):
                self._insert(number, way, fault)
                fault = None
        return None

    def step(self) -> Step:
        """The chain as it was written, faults and all, ready to be compared or run."""
        if not self.is_algebra:
            cause = "A chain with points, a function or a method's weights is compared only if a plan has it."
            fixes = [
                "See which do: tensity plan WANT --from FILE --on TARGET",
                "Then: tensity explain ... --chain CHAIN",
            ]
            raise self._refusal() if self.errors else Refusal("bad-chain", cause, fixes)
        has_no_data = isinstance(self.scope, NamedScope)
        step = leaf("read", self.start, self.scope) if has_no_data else self.scope.supply(self.start)
        if self.errors and self.start.kind not in NUMBERS:
            raise self._refusal()
        for link, type in self.taken:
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
