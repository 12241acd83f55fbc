"""An interval for the error of moving between regions, for any expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...catalog.quantities import AREA, Absent, Arithmetic, Column, Constant, Implied, Quantity, Ratio, Scaled
from ..spreading import Spread, amount_interval, rate_interval
from .composed import Term, terms
from .propagation import combined, quotient

if TYPE_CHECKING:
    from ..setting import Setting

Bounded = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Values, and how far below and above them the truth may lie."""


def interval(
    quantity: Quantity, values: np.ndarray, setting: Setting, level: float
) -> tuple[np.ndarray, np.ndarray] | None:
    found = _Intervals(setting, level).of(quantity)
    return found and (values - np.maximum(found[1], 0), values + np.maximum(found[2], 0))


class _Intervals:
    def __init__(self, setting: Setting, level: float) -> None:
        self.setting, self.level = setting, level

    def of(self, quantity: Quantity) -> Bounded | None:
        match quantity:
            case Constant(value):
                zeros = np.zeros(len(self.setting.operands.target))
                return zeros + value, zeros, zeros
            case Scaled(Constant(factor), inner) if found := self.of(inner):
                below, above = found[1:] if factor > 0 else found[:0:-1]
                return factor * found[0], abs(factor) * below, abs(factor) * above
            case Ratio(Implied(rate, Absent()), Absent()):
                return self.of(Ratio(Implied(rate, AREA), AREA))
            case Ratio(amount, per):
                return self._ratio(amount, per)
        if summed := self._of_one_layer(quantity):
            return self._amount(summed)
        return (
            self._combined(quantity.sign, quantity.left, quantity.right) if isinstance(quantity, Arithmetic) else None
        )

    def _of_one_layer(self, quantity: Quantity) -> list[Term] | None:
        summed = terms(quantity, self.setting)
        return summed if summed and len({term.transfer for term in summed}) == 1 else None

    def _amount(self, summed: list[Term]) -> Bounded:
        values, shares = _as_one(summed)
        table = summed[0].transfer.table
        estimate = table.per_target(values[table.source] * shares)
        if summed[0].amount == AREA or (table.share == 1).all():
            return estimate, 0 * estimate, 0 * estimate
        low, high = amount_interval(self._spread(summed[0]), values, table, shares, self.level)
        return estimate, estimate - low, high - estimate

    def _ratio(self, amount: Quantity, per: Quantity) -> Bounded | None:
        top, bottom = self._of_one_layer(amount), self._of_one_layer(per)
        if top and bottom and per == AREA and not isinstance(amount, Implied):
            value, below, above = self._amount(top)
            area = bottom[0].on_targets()
            return quotient(value, area), quotient(below, area), quotient(above, area)
        if (
            top
            and isinstance(amount, Implied)
            and per == amount.base
            and self.setting.operands.foreign_base(amount.rate)
        ):
            bottom = [Term(amount, 1, top[0].transfer, self.setting.base_of(amount), top[0].weights)]
        if not (top and bottom and top[0].transfer is bottom[0].transfer):
            return self._combined("/", amount, per)
        (x, shares), (base, base_shares), table = _as_one(top), _as_one(bottom), top[0].transfer.table
        scale = 1.0
        if isinstance(amount, Implied) and per != AREA:
            scale = self.setting.operands.catalog.label(amount.rate).scale or 1
        estimate = quotient(
            table.per_target(x[table.source] * shares), table.per_target(base[table.source] * base_shares)
        )
        if (table.share == 1).all():
            return estimate, 0 * estimate, 0 * estimate
        low, high = rate_interval(self._spread(bottom[0]), x / scale, base, table, shares, base_shares, self.level)
        return estimate, estimate - scale * low, scale * high - estimate

    def _combined(self, sign: str, left: Quantity, right: Quantity) -> Bounded | None:
        if not ((one := self.of(left)) and (other := self.of(right))):
            return None
        value, half = combined(sign, (one[0], (one[1] + one[2]) / 2), (other[0], (other[1] + other[2]) / 2))
        cannot_be_negative = sign != "-" and not ((one[0] < 0) | (other[0] < 0)).any()
        return value, np.minimum(half, value) if cannot_be_negative else half, half

    def _spread(self, term: Term) -> Spread:
        size = self.setting.spread(term.amount) if isinstance(term.amount, Column | Implied) else AREA
        return self.setting.spread_of(size, term.transfer.layer)


def _as_one(summed: list[Term]) -> tuple[np.ndarray, np.ndarray]:
    """A sum of one layer's amounts on its sources, and each piece's share of that."""
    values = np.sum([term.factor * term.values for term in summed], axis=0)
    whole, on_pieces = values[summed[0].transfer.table.source], np.sum([term.on_pieces() for term in summed], axis=0)
    return values, np.divide(on_pieces, whole, out=summed[0].weights.copy(), where=whole != 0)
