"""An interval for the error of moving between regions, for any expression."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...catalog.quantities import AREA, Absent, Arithmetic, Column, Constant, Implied, Quantity, Ratio, Scaled
from ..spreading import Spread, amount_interval, rate_interval
from ..spreading.spread import by_area
from .composed import Term, terms
from .propagation import combined, quotient

if TYPE_CHECKING:
    from ..transfer.setting import Setting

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
                return self._without_base(rate)
            case Ratio(amount, per):
                return self._ratio(amount, per)
        if summed := self._of_one_layer(quantity):
            return self._amount(summed)
        if isinstance(quantity, Arithmetic):
            return self._combined(quantity.sign, quantity.left, quantity.right)
        return None

    def _without_base(self, rate: Column) -> Bounded | None:
        """Area stands in for the base. A share still ends at its scale."""
        operands, found = self.setting.operands, self.of(Ratio(Implied(rate, AREA), AREA))
        scale, values = operands.catalog.label(rate).scale, operands.values(rate)
        if not (found and scale) or ((values < 0) | (values > scale)).any():
            return found
        return found[0], found[1], np.minimum(found[2], scale - found[0])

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
        operands = self.setting.operands
        foreign = operands.foreign_base(amount.rate) if isinstance(amount, Implied) and per == amount.base else None
        if top and foreign and isinstance(amount, Implied):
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
        low = high = estimate
        if (table.share < 1).any():
            ends = rate_interval(self._spread(bottom[0]), x / scale, base, table, shares, base_shares, self.level)
            low, high = (scale * end for end in ends)
        found = estimate, estimate - low, high - estimate
        return self._with_base_cut(foreign, bottom[0], quotient(x, base), found) if foreign else found

    def _with_base_cut(self, column: Column, base: Term, rates: np.ndarray, found: Bounded) -> Bounded:
        """A base from another layer is itself an estimate on the rate's regions, so their mix is unsure."""
        operands, table, (estimate, below, above) = self.setting.operands, base.transfer.table, found
        layer = operands.catalog.layer(column)
        across = operands.atlas.pieces(layer, base.transfer.layer)
        low, high = amount_interval(
            by_area(layer), np.nan_to_num(operands.values(column)), across, across.share, self.level
        )
        apart = np.nan_to_num(rates[table.source] - estimate[table.target])
        off = ((high - low) / 2)[table.source] * base.weights * apart
        half = quotient(np.sqrt(table.per_target(off**2)), base.on_targets())
        # No mix of the sources' rates passes the lowest or the highest of them.
        least, most = np.zeros((2, len(estimate)))
        np.minimum.at(least, table.target, apart)
        np.maximum.at(most, table.target, apart)
        below = np.maximum(below, np.minimum(np.hypot(below, half), -least))
        above = np.maximum(above, np.minimum(np.hypot(above, half), most))
        return estimate, below, above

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
