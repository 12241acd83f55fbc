"""The account of a run: where every amount went."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Count, Implied, Quantity
from ...catalog.targets.groups import Grouping
from ...catalog.types import Type
from ...catalog.wording import spoken
from .ground import Transfer
from .parts import uses_known_parts

if TYPE_CHECKING:
    from .setting import Setting


@dataclass(frozen=True)
class Amount:
    """`total` is the sum of the next six. Ground under several targets counts once."""

    column: str
    total: float
    allocated: float
    outside: float
    """In no target."""
    missing: float
    """In a target that is missing, or on ground where another operand is not known."""
    no_area: float
    unmatched: float
    """In rows of a table that match no region."""
    overlapped: float
    """On ground that an earlier row holds, under `--overlap first`."""
    missing_values: int


def amounts(setting: Setting, made: Mapping[Type, np.ndarray]) -> list[Amount]:
    """A line for each amount that an answer names, and for each base that moves. `made` is what its steps gave."""
    operands = setting.operands
    columns = [each for each in operands.columns if each.kind is Kind.EXTENSIVE and not isinstance(each, Count)]
    columns = [each for each in columns if each in operands.named or setting.splits or setting.merges]
    behind = [each for each in operands.implied if not operands.foreign_base(each.rate)]
    return [_amount(amount, setting, made) for amount in [*columns, *behind]]


def _amount(amount: Column | Implied, setting: Setting, made: Mapping[Type, np.ndarray]) -> Amount:
    operands, (transfer, values) = setting.operands, setting.carrying(amount)
    column = amount.rate if isinstance(amount, Implied) else amount
    scale = (isinstance(amount, Implied) and operands.catalog.label(column).scale) or 1
    if isinstance(amount, Implied):
        given = values = values / scale
    else:
        given = operands.catalog.values(column)
    if blanks := np.count_nonzero(is_blank := np.isnan(given)):
        given, values = np.where(is_blank, 0, given), np.where(is_blank, 0, values)
    matched, kept, dataset = given.sum(), values.sum(), operands.catalog.datasets[column.dataset]
    total = np.nansum(dataset.numbers(column.name).values) if dataset.join and column is amount else matched

    once, placed, withheld = _fates(setting.spread(amount), transfer, setting)
    allocated, missing = np.einsum("i,i", values, placed), np.einsum("i,i", values, withheld)
    fine = setting.fine_support(transfer)
    if fine and Type(amount, fine) in made and uses_known_parts(made):
        table, split = transfer.table, made[Type(amount, fine)] / scale
        moved = (split[table.target] if fine == setting.target else split) * once[table.source]
        allocated = moved[setting.ground.answered[table.target]].sum()
        missing = moved.sum() - allocated
    shapeless = without_area(transfer)
    no_area, missing = values[shapeless].sum(), missing - values[shapeless] @ withheld[shapeless]
    figures = {"total": total, "allocated": allocated, "outside": kept - allocated - missing - no_area}
    figures |= {"missing": missing, "no_area": no_area, "unmatched": total - matched, "overlapped": matched - kept}
    noise = 1e-9 * np.abs(values).sum()
    rounded = {name: float(f"{figure:.11g}") if abs(figure) > noise else 0.0 for name, figure in figures.items()}
    return Amount(spoken(amount), **rounded, missing_values=int(blanks))


def _fates(size: Quantity, transfer: Transfer, setting: Setting) -> tuple[np.ndarray, ...]:
    """For each source: what counts overlapping targets once, and its shares that are allocated and withheld."""
    if size not in transfer.fates:
        pieces, table, shares = transfer.pieces, transfer.table, setting.shares(size, transfer)
        summed = pieces.per_source(shares)
        once = np.divide(_inside(size, summed, transfer, setting), summed, out=np.ones(len(summed)), where=summed > 0)
        on_ground = setting.shares_on_ground(size, transfer)[transfer.rows]
        placed = table.per_source(on_ground * setting.ground.answered[table.target])
        transfer.fates[size] = once, once * placed, once * (summed - placed)
    return transfer.fates[size]


def _inside(size: Quantity, summed: np.ndarray, transfer: Transfer, setting: Setting) -> np.ndarray:
    """The share of each source's amount that lies in some target, where targets may overlap."""
    if transfer.same_extent or size == AREA:
        return transfer.reach > 0 if transfer.same_extent else transfer.reach
    if (transfer.once == 1).all():
        return summed
    if transfer.pieces.measured_by == "crosswalk":
        return np.where(transfer.reach == 1, 1, np.minimum(summed * transfer.once, 1))
    ground = Grouping("ground", transfer.target, None).frame().explode()
    pieces = transfer.atlas.overlay(transfer.layer, merged := Layer("ground", ground))
    return pieces.per_source(setting.spread_of(size, transfer.layer).shares(transfer.atlas, merged, pieces))


@remembered
def without_area(transfer: Transfer) -> np.ndarray:
    """The rows that take no part for want of a polygon."""
    footprint = transfer.footprint
    unplaced = (transfer.reach == 0) | ~(footprint.known | footprint.missing)
    return np.flatnonzero(
        unplaced & ~transfer.layer.has_area & (transfer.layer.kept > 0) if unplaced.any() else unplaced
    )
