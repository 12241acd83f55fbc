"""Type rules read forward: what one step gives, or what is wrong with it and what should stand in its place."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Absent, Applied, Count, Quantity, Ratio, Scaled, published_rate
from ...catalog.refusal import Refusal
from ...catalog.types import Regions, Type
from ...catalog.wording import spoken
from ...operations import COARSE, FINE, HERE, Operation, R, S
from ...operations.framework.patterns import Bindings
from ...operations.statistics.declaring import DECLARED
from ...operations.statistics.terms import Statistic
from ...operations.transfer.operands import NUMBERS
from ..question.meaning import Meaning, noun
from .syntax import declared, function_of, takes
from .units import converted

_ANYWHERE = Regions("")
_SIGNS = {"add": "+", "subtract": "-"}
_UNDONE = {("intensify", "extensify"): (), ("extensify", "intensify"): (), ("average", "extensify"): ("mereoSum",)}


@dataclass(frozen=True)
class Link:
    """An operation with its size or second operand, and the name of its regions if the chain gives one."""

    operation: str
    other: Quantity | None = None
    on: str | None = None

    def __str__(self) -> str:
        other = "" if self.other is None else f"({'regions' if isinstance(self.other, Count) else spoken(self.other)})"
        return self.operation + other + (f" on {self.on}" if self.on else "")


class Fault(NamedTuple):
    code: str
    cause: str
    fix: str
    instead: tuple[Link, ...] | None = None
    """What repairs it, if anything does."""
    severity: str = "error"


@dataclass(frozen=True)
class Flow:
    """A value part-way along a chain, as it would be had every fault so far been repaired."""

    quantity: Quantity
    links: tuple[Link, ...] = ()
    repairable: bool = True
    mistaken: tuple[Quantity, Quantity] | None = None
    """A wrong size that a rate was multiplied by, and its base. Dividing by it later is the same mistake."""


def applied(link: Link, value: Quantity) -> tuple[Operation, Bindings, Quantity] | None:
    """The declaration that fits, its variables, and the quantity that it gives."""
    for operation in declared(link.operation):
        bound: Bindings = dict.fromkeys((HERE, FINE, COARSE), _ANYWHERE)
        if not operation.takes or not _fits(operation, value, bound):
            continue
        if isinstance(operation.gives.quantity, Applied):
            return operation, bound, _called(operation, value, link.other)
        if link.other is not None and any(bound.setdefault(each, link.other) != link.other for each in (S, R)):
            continue
        try:
            if all(slot.match(each, bound) for slot in operation.takes for each in slot.fill(bound)):
                return operation, bound, operation.gives.fill(bound)[0].quantity
        except KeyError:  # It has a parameter that the link does not give.
            continue
    return None


def _fits(operation: Operation, value: Quantity, bound: Bindings) -> bool:
    if isinstance(operation.takes[0].quantity, Statistic):
        return isinstance(value, Applied) and value.function in DECLARED
    return operation.takes[0].match(Type(value, _ANYWHERE), bound)


def _called(operation: Operation, value: Quantity, other: Quantity | None) -> Quantity:
    """A call without its settings. Where only they would say its kind, it has that of its input."""
    if isinstance(operation.takes[0].quantity, Statistic):
        return value
    name = function_of(operation) or operation.name
    kind = DECLARED[name].gives if name in DECLARED else operation.gives.quantity.kind
    return Applied(name, (value, other) if other else (value,), (), kind if isinstance(kind, Kind) else value.kind)


def can_take(operation: Operation, value: Quantity, meaning: Meaning) -> bool:
    """Whether the value may be the operation's first input."""
    if operation.name in _SIGNS:
        return _unfit_operands(Link(operation.name), value, value, meaning) is None
    if not operation.takes or value.kind not in (operation.takes[0].kinds or NUMBERS):
        return False
    return _fits(operation, value, {})


def advance(flow: Flow, link: Link, meaning: Meaning) -> tuple[Flow, Fault | None]:
    if isinstance(scaled := flow.quantity, Scaled) and _keeps_factor(link):
        flow, fault = advance(replace(flow, quantity=scaled.inner), link, meaning)
        return replace(flow, quantity=replace(scaled, inner=flow.quantity)), fault
    if flow.mistaken and link.operation in ("intensify", "average") and link.other == flow.mistaken[0]:
        link = replace(link, other=flow.mistaken[1])
    value = flow.quantity
    fault = _fault(link, value, meaning)
    if fault and fault.instead is None:
        return replace(flow, repairable=False), fault
    if fault and link.operation == "extensify" and link.other and isinstance(value, Ratio):
        flow = replace(flow, mistaken=(link.other, value.per))
    for each in (fault.instead or ()) if fault else (link,):
        result = applied(each, flow.quantity)
        assert result is not None
        links, redundant = _appended(flow.links, each)
        flow, fault = replace(flow, quantity=result[2], links=links), fault or redundant
    return flow, fault


def _keeps_factor(link: Link) -> bool:
    operation = declared(link.operation)[0]
    return operation.algebraic and (operation.moves or takes(operation.name, S))


def _appended(links: tuple[Link, ...], link: Link) -> tuple[tuple[Link, ...], Fault | None]:
    if links and link.other == links[-1].other and (pair := (links[-1].operation, link.operation)) in _UNDONE:
        left = tuple(Link(name, on=links[-1].on) for name in _UNDONE[pair])
        fix = f"Together they are {left[0]} (laws 4 and 1)." if left else "Leave out both (law 1)."
        return (*links[:-1], *left), redundant(f"{link} undoes the step before it, {links[-1]}.", fix)
    return (*links, link), None


def redundant(cause: str, fix: str) -> Fault:
    return Fault("redundant", cause, fix, (), "warning")


def _fault(link: Link, value: Quantity, meaning: Meaning) -> Fault | None:
    name, said = link.operation, f"{spoken(value)}, which is {noun(value)}"
    if name in _SIGNS and link.other is not None:
        return _unfit_operands(link, value, link.other, meaning)
    if applied(link, value) and not isinstance(link.other, Absent):
        return None
    if known := _of_rate(link, value) if isinstance(value, Ratio) else _of_amount(link, value):
        return known
    operation = declared(name)[0]
    if value.kind is Kind.ORDER_STATISTIC and operation.moves:
        code = "averaged-median" if name in ("average", "weightedAverage") else "median-moved"
        fix = "No chain repairs this. Move the counts in its bins, or a total and its base."
        return Fault(code, f"{name} takes {said}: it says nothing of other regions than its own.", fix)
    if not isinstance(value, Ratio) and value.kind is Kind.INTENSIVE and operation.moves:
        code = "sum-of-intensive" if name == "mereoSum" else "ill-typed"
        return Fault(code, f"{name} takes {said} with no base of its own.", "Move its inputs first, then combine them.")
    given = said + (f", and {spoken(link.other)}, which is {noun(link.other)}" if link.other else "")
    slots = ", ".join(map(str, operation.takes))
    return Fault("ill-typed", f"{name} takes {slots}; it is given {given}.", f"See: tensity operations {name}")


def _unfit_operands(link: Link, value: Quantity, other: Quantity, meaning: Meaning) -> Fault | None:
    try:
        meaning.sum(_SIGNS[link.operation], value, other)
    except Refusal as refusal:
        if refusal.code == "mixed-units" and (same := converted(other, value, meaning.references.labels)):
            return Fault(refusal.code, refusal.cause, f"Convert it: {spoken(same)}.", (replace(link, other=same),))
        return Fault(refusal.code, refusal.cause, refusal.fixes[0])
    return None


def _of_rate(link: Link, rate: Ratio) -> Fault | None:
    name, base, what = link.operation, rate.per, spoken(rate)
    weigh = (Link("weightedAverage", base, link.on),)
    by_base = f"Weight it by its base, {spoken(base)}."
    if name == "mereoDiv":
        cause = f"mereoDiv splits {what}, a rate, as if half a region had half the rate."
        return Fault("split-of-intensive", cause, "Copy it to the parts.", (Link("interpolate", on=link.on),))
    if name == "intensify":
        return Fault("already-intensive", f"intensify divides {what}, which is a rate already.", "Leave it out.", ())
    if name == "proportionalSymbols":
        cause = f"Symbols show {what}, a rate, as if it were an amount."
        return Fault("symbols-of-rate", cause, "Colour the regions.", (Link("choropleth"),))
    if name in ("average", "weightedAverage") and isinstance(link.other, Count):
        cause = f"{name} takes the plain mean of {what}, a rate, so a small region counts as much as a large one."
        fault = Fault("unweighted-mean", cause, by_base, weigh)
    elif name in ("mereoSum", "average"):
        fault = Fault("sum-of-intensive", f"{name} sums {what}, a rate, and only amounts add up.", by_base, weigh)
    elif name in ("weightedAverage", "extensify") and isinstance(base, Absent):
        fault = Fault("no-base", f"{name} needs the base of {what}.", by_base)
    elif name in ("weightedAverage", "extensify") and link.other:
        cause = f"{name} weights {what} by {spoken(link.other)}, but its base is {spoken(base)}."
        fault = Fault("wrong-base", cause, by_base, (replace(link, other=base),))
    else:
        return None
    if not isinstance(base, Absent):
        return fault
    column = published_rate(rate)
    flag = declare_flag(column.name if column else "RATE", "intensive per BASE")
    lack = f"No source has its base, {base.word}. Add one, or" if base.word else "Its base is not known:"
    return fault._replace(fix=f"{lack} name it with {flag}", instead=None)


def _of_amount(link: Link, amount: Quantity) -> Fault | None:
    name, what = link.operation, spoken(amount)
    if amount.kind is not Kind.EXTENSIVE:
        return None
    if name == "interpolate":
        cause = f"interpolate gives each part all of {what}, an amount, which multiplies its total."
        return Fault("copied-amount", cause, "Split it among the parts.", (Link("mereoDiv", AREA, link.on),))
    if name == "weightedAverage":
        cause = f"weightedAverage takes {what}, an amount, for a rate, which loses its total."
        return Fault("averaged-amount", cause, "Sum it.", (Link("mereoSum", on=link.on),))
    if name == "extensify":
        return Fault("already-extensive", f"extensify multiplies {what}, an amount already.", "Leave it out.", ())
    if name in ("choropleth", "isopleth"):
        cause = f"The {name} map shows {what}, an amount, so it mostly shows how large each region is."
        fix = "Divide by area or by a base first, or draw proportionalSymbols."
        return Fault("choropleth-of-counts", cause, fix, (Link("intensify", AREA), link))
    if isinstance(declared(name)[0].gives.quantity, Applied) and applied(link, Ratio(amount, AREA)):
        cause = f"{name} takes {what}, an amount, so it mostly measures how large each region is."
        fix = "Divide by area or by a base first."
        return Fault("statistic-of-counts", cause, fix, (Link("intensify", AREA), link))
    return None
