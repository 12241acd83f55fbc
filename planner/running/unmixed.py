"""Targets that lie within one source. Their rates need no base, so a base that is missing there costs them nothing.

The other targets of a run may need the base, and then the plan leaves out the ground that lacks it. These targets get
back the answer that they would have if asked for alone.
"""

from __future__ import annotations

from collections.abc import Callable

from ...catalog.caching import remembered
from ...catalog.geometry.pieces import PieceTable
from ...catalog.quantities import Applied, Column, Constant, published_rate
from ...operations.framework.declaration import Site, Values
from ...operations.transfer.ground import Transfer
from ..search.routes import Route
from ..search.steps import Step


def transfer_of_rates(route: Route) -> Transfer | None:
    """The transfer of the one layer whose published rates a question asks for, alone or in arithmetic."""
    goal, operands = route.reading.goal.quantity, route.reading.setting.operands
    rates = [published_rate(leaf) for leaf in goal.leaves() if not isinstance(leaf, Constant)]
    layers = {rate and operands.catalog.layer(rate).name for rate in rates}
    if len(layers) != 1 or any(isinstance(term, Applied) for term in goal.walk()):
        return None
    return operands.ground.transfers.get(layers.pop() or "")


@remembered
def lone_pieces(transfer: Transfer) -> PieceTable:
    """The pieces that are, but for slivers, the only one of their target."""
    pieces = transfer.pieces.take(~transfer.slivers)
    return pieces.take((pieces.pieces_in_target == 1)[pieces.target])


def with_rates_copied(step: Step, copy: Callable[[Column], Values], site: Callable[[Step], Site]) -> Values:
    """What a step on the target gives if each rate in it is `copy`-ed down, not weighted."""
    if rate := published_rate(step.type.quantity):
        return copy(rate)
    return step.operation.run(site(step), *(with_rates_copied(each, copy, site) for each in step.inputs))
