"""The functions that a question can call. Each only says which quantity the call stands for; operations compute it."""

from __future__ import annotations

from collections.abc import Callable

from ...catalog.labels import Kind
from ...catalog.quantities import Constant, Count, Implied, Quantity, Ratio, Scaled
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken

Function = Callable[..., Quantity]
FUNCTIONS: dict[str, Function] = {}


def function(name: str) -> Callable[[Function], Function]:
    """Register a function. A parameter annotated with `Quantity` gets a typed expression; others, plain values."""

    def register(meaning: Function) -> Function:
        FUNCTIONS[name] = meaning
        return meaning

    return register


@function("sum")
def total(amount: Quantity) -> Quantity:
    """The total of an amount, which is what its bare name gives too."""
    if amount.kind is not Kind.EXTENSIVE:
        is_rate = amount.kind is Kind.INTENSIVE
        fixes = ["Ask for it by its name alone, and it is weighted by its base."] if is_rate else []
        raise Refusal("sum-of-intensive", f"{spoken(amount)} is {amount.kind}, and only amounts add up.", fixes)
    return amount


@function("mean")
def mean(value: Quantity) -> Quantity:
    """An amount per source region. The mean of a rate is the rate itself, weighted by its base."""
    if value.kind is Kind.INTENSIVE:
        return value
    if value.kind is not Kind.EXTENSIVE:
        raise Refusal("meaningless", f"{spoken(value)} is {value.kind}, and medians, codes and ranks have no mean.")
    if isinstance(value, Scaled):
        return Scaled(value.factor, mean(value.inner))
    leaves = [
        leaf.rate if isinstance(leaf, Implied) else leaf for leaf in value.leaves() if not isinstance(leaf, Constant)
    ]
    datasets = {column.dataset for leaf in leaves for column in leaf.columns()}
    if len(datasets) != 1:
        raise Refusal("meaningless", f"A mean is over the regions of one layer, and {spoken(value)} is not of one.")
    return Ratio(value, Count(datasets.pop()))
