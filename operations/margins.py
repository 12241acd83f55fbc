"""A survey's margin of error as an answer of its own. The numerics are in `uncertainty/`."""

from __future__ import annotations

import numpy as np

from ..catalog.labels import Kind
from ..catalog.quantities import Applied, Quantity
from ..catalog.refusal import Refusal
from ..catalog.wording import spoken
from .framework.declaration import Values, on_target, operation
from .framework.functions import function
from .framework.patterns import Q, Slot
from .transfer.numeric import NumericSite
from .uncertainty.margins import margin


@function("margin")
def margin_of(estimate: Quantity) -> Quantity:
    """The survey's margin of error of an estimate."""
    return Applied("margin", (estimate,), (), Kind.OTHER)


@operation(
    "margin",
    takes=[Slot(Q)],
    gives=Slot(Applied("margin", (Q,), (), Kind.OTHER)),
    formula="√Σ (w · m)²",
    where=on_target,
)
def margin_of_error(at: NumericSite, estimate: Values) -> Values:
    """Carry a survey's margins of error along the weights by which their estimates move."""
    if (found := margin(at[Q], at.setting)) is None:
        fixes = ["Name each column's margin: --declare 'pop_moe=margin of pop'"]
        raise Refusal("no-margin", f"Not every column in {spoken(at[Q])} has a margin of error.", fixes)
    return np.where(np.isnan(estimate), np.nan, found)
