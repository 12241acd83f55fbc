"""An example plug-in: `evenness(a, b)` is 1 where two groups are equally large, and 0 where one is absent."""

import numpy as np

from tensity.catalog.labels import Kind
from tensity.catalog.quantities import Quantity, term
from tensity.catalog.refusal import Refusal
from tensity.catalog.wording import spoken
from tensity.operations import Assumption, Doubt, Q, R, Slot, extensive, operation
from tensity.operations.framework.functions import function


@term
class Evenness(Quantity):
    """What the result measures."""

    first: Quantity
    second: Quantity

    @property
    def kind(self):
        return Kind.INTENSIVE

    def __str__(self):
        return f"evenness({self.first}, {self.second})"


@function("evenness")
def evenness(first: Quantity, second: Quantity):
    """How evenly two groups share a region, from 0 to 1."""
    for group in (first, second):
        if group.kind is not Kind.EXTENSIVE:
            cause = f"{spoken(group)} is {group.kind}, and evenness compares two counts."
            raise Refusal("not-a-count", cause, ["Give the counts behind it."])
    return Evenness(first, second)


def _apart(bound, scope):
    return [Assumption("nobody is counted in both groups", spoken(bound[group]), Doubt.NONE) for group in (Q, R)]


@operation(
    "entropy",
    takes=[extensive(Q), extensive(R)],
    gives=Slot(Evenness(Q, R)),
    formula="−Σ p · log₂ p",
    assumes=_apart,
)
def entropy(at, first, second):
    """Shannon's entropy of two groups' shares, in bits. It is undefined where there is nobody."""
    shares = np.array([at.per(group, first + second) for group in (first, second)])
    return (shares * np.log2(1 / np.where(shares == 0, 1, shares))).sum(axis=0)
