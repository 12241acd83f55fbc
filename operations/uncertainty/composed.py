"""An amount on the targets as one weighted sum of source values, whichever chain spells it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...catalog.quantities import AREA, Arithmetic, Column, Constant, Implied, Quantity, Scaled
from ..transfer.ground import Transfer

if TYPE_CHECKING:
    from ..transfer.setting import Setting


@dataclass(frozen=True, eq=False)
class Term:
    """`factor` times an amount. `values` are those of the sources, and `weights` of the pieces that take part."""

    amount: Quantity
    factor: float
    transfer: Transfer
    values: np.ndarray
    weights: np.ndarray

    def on_pieces(self, values: np.ndarray | None = None) -> np.ndarray:
        return self.factor * self.weights * (self.values if values is None else values)[self.transfer.table.source]

    def on_targets(self) -> np.ndarray:
        return self.transfer.table.per_target(self.on_pieces())


def terms(amount: Quantity, setting: Setting) -> list[Term] | None:
    """None if the quantity is not a sum of columns, of the amounts behind rates and of area."""
    factors: dict[Quantity, float] = {}
    stack = [(amount, 1.0)]
    while stack:
        match stack.pop():
            case Scaled(Constant(value), inner), factor:
                stack.append((inner, factor * value))
            case Arithmetic("+" | "-" as sign, left, right), factor:
                stack += [(right, factor if sign == "+" else -factor), (left, factor)]
            case leaf, factor if leaf == AREA or (isinstance(leaf, Column | Implied) and leaf.kind == "extensive"):
                factors[leaf] = factors.get(leaf, 0) + factor
            case _:
                return None
    return [_term(leaf, factor, setting) for leaf, factor in factors.items()]


def _term(amount: Quantity, factor: float, setting: Setting) -> Term:
    if not isinstance(amount, Column | Implied):
        transfer = setting.transfer_at(setting.target)
        values, size = transfer.areas[0], AREA
    else:
        (transfer, values), size = setting.carrying(amount), setting.spread(amount)
    if isinstance(amount, Implied) and (base := setting.operands.foreign_base(amount.rate)):
        own, on_pieces = setting.site({}, setting.target).gathered(base, transfer)
        whole = own[transfer.table.source]
        return Term(amount, factor, transfer, values, np.divide(on_pieces, whole, out=0 * whole, where=whole != 0))
    return Term(amount, factor, transfer, values, setting.shares_on_ground(size, transfer)[transfer.rows])
