"""Surveys' margins of error, by the US Census Bureau's approximations, applied once to the composed weights."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...catalog.geometry.pieces import SLIVER
from ...catalog.quantities import (
    AREA,
    Arithmetic,
    Column,
    Constant,
    Count,
    Implied,
    Quantity,
    Ratio,
    Scaled,
    published_rate,
)
from ...catalog.types import Relation
from .composed import Term, terms
from .propagation import Estimate, combined, quotient

if TYPE_CHECKING:
    from ..transfer.setting import Setting


def margin(quantity: Quantity, setting: Setting) -> np.ndarray | None:
    """None unless every column in the quantity has a margin of error."""
    operands = setting.operands
    surveyed = [column for column in operands.named if not isinstance(column, Count)]
    if not surveyed or not all(map(operands.catalog.margin_of, surveyed)):
        return None
    found = _estimate(quantity, setting)
    return found and found[1]


def _estimate(quantity: Quantity, setting: Setting) -> Estimate | None:
    if (summed := terms(quantity, setting)) is not None:
        return _sum(summed, setting)
    column = published_rate(quantity) or quantity
    if isinstance(column, Column) and setting.operands.transfer(column).relation in (Relation.SAME, Relation.COARSER):
        transfer, catalog = setting.operands.transfer(column), setting.operands.catalog
        values, off = (each[transfer.table.source] for each in (catalog.values(column), catalog.margins(column)))
        return transfer.onto_target(values), transfer.onto_target(off)
    match quantity:
        case Constant(value):
            return np.full(len(setting.operands.target), value), np.zeros(len(setting.operands.target))
        case Scaled(factor, inner):
            return _combined("*", factor, inner, setting)
        case Arithmetic(sign, left, right):
            return _combined(sign, left, right, setting)
        case Ratio(amount, per) if (top := terms(amount, setting)) and (bottom := terms(per, setting)):
            x, off_x = _sum(top, setting)
            y, off_y = _sum(bottom, setting, certain=published_rate(quantity) is not None)
            p = quotient(x, y)
            within = off_x**2 - (p * off_y) ** 2
            radicand = np.where(_is_part(top, bottom) & (within > 0), within, off_x**2 + (p * off_y) ** 2)
            return p, quotient(np.sqrt(radicand), np.abs(y))
    return None


def _combined(sign: str, left: Quantity, right: Quantity, setting: Setting) -> Estimate | None:
    one, other = _estimate(left, setting), _estimate(right, setting)
    return one and other and combined(sign, one, other)


def _sum(summed: list[Term], setting: Setting, *, certain: bool = False) -> Estimate:
    """Of the estimates that are 0, only the one with the largest margin counts."""
    targets = len(setting.operands.target)
    squares, largest = np.zeros(targets), np.zeros(targets)
    for term in [] if certain else summed:
        table = term.transfer.table
        off = term.on_pieces(_margins(term, setting)) ** 2
        off[np.isnan(off) & term.transfer.slivers[term.transfer.rows] & (term.weights < SLIVER)] = 0
        is_zero = (term.values[table.source] == 0) & ~np.isnan(off) & isinstance(term.amount, Column)
        squares += table.per_target(np.where(is_zero, 0, off))
        np.maximum.at(largest, table.target[is_zero], off[is_zero])
    return np.sum([term.on_targets() for term in summed], axis=0), np.sqrt(squares + largest)


def _margins(term: Term, setting: Setting) -> np.ndarray:
    """A rate's margin is that of the rate alone, so its base is taken as certain."""
    catalog, amount = setting.operands.catalog, term.amount
    if isinstance(amount, Implied):
        base = setting.base_of(amount)
        return np.where(base == 0, 0, catalog.margins(amount.rate) * base)
    if amount == AREA or isinstance(amount, Count) or not isinstance(amount, Column):
        return np.zeros(len(term.values))
    return catalog.margins(amount) * term.transfer.layer.kept


def _is_part(top: list[Term], bottom: list[Term]) -> bool:
    """A ratio is a proportion if its numerator never exceeds its denominator, in one layer."""
    if len({term.transfer for term in (*top, *bottom)}) > 1:
        return False
    part, whole = (np.sum([term.factor * term.values for term in side], axis=0) for side in (top, bottom))
    return not (part > whole).any()
