"""The account of a run: where every amount went, and what was found in the data on the way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..catalog.labels import Kind
from ..catalog.layers import Layer
from ..catalog.quantities import AREA, Column, Count, Quantity
from ..catalog.refusal import listed
from ..catalog.targets.groups import Grouping
from ..catalog.types import Type
from .ground import Transfer
from .operands import Operands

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
    """A line for each amount that an answer draws on. `made` is what its steps gave."""
    columns = [column for column in setting.operands.columns if not isinstance(column, Count)]
    return [_amount(column, setting, made) for column in columns if column.kind is Kind.EXTENSIVE]


def _amount(column: Column, setting: Setting, made: Mapping[Type, np.ndarray]) -> Amount:
    operands, dataset = setting.operands, setting.operands.catalog.datasets[column.dataset]
    transfer = operands.transfer(column)
    pieces, table = transfer.pieces, transfer.table
    given, values = operands.catalog.values(column), np.nan_to_num(operands.values(column))
    total = np.nansum(dataset.numbers(column.name).values)

    size = setting.spread(column)
    shares = setting.shares(size, transfer)
    summed = pieces.per_source(shares)
    once = np.divide(_inside(size, summed, transfer, setting), summed, out=np.ones(len(values)), where=summed > 0)
    on_all = (values * once)[pieces.source] * shares
    moved = on_ground = (on_all * transfer.within)[transfer.rows]
    if (fine := setting.fine_support(transfer)) and (split := made.get(Type(column, fine))) is not None:
        moved = (split[table.target] if fine == setting.target else split) * once[table.source]
    allocated = moved[setting.ground.answered[table.target]].sum()
    missing = moved.sum() - allocated + on_all.sum() - on_ground.sum()
    no_area = values[_without_area(column, operands)].sum()
    outside = values.sum() - allocated - missing - no_area
    figures = {"total": total, "allocated": allocated, "outside": outside, "missing": missing, "no_area": no_area}
    figures |= {"unmatched": total - np.nansum(given), "overlapped": np.nansum(given) - values.sum()}
    noise = 1e-9 * np.abs(values).sum()
    rounded = {name: float(f"{figure:.11g}") if abs(figure) > noise else 0.0 for name, figure in figures.items()}
    return Amount(str(column), **rounded, missing_values=int(np.isnan(given).sum()))


def _inside(size: Quantity, summed: np.ndarray, transfer: Transfer, setting: Setting) -> np.ndarray:
    """The share of each source's amount that lies in some target, where targets may overlap."""
    if transfer.same_extent or size == AREA:
        return transfer.reach > 0 if transfer.same_extent else transfer.reach
    if (transfer.once == 1).all():
        return summed
    ground = Grouping("ground", transfer.target, None).frame().explode()
    pieces = transfer.atlas.overlay(transfer.layer, merged := Layer("ground", ground))
    return pieces.per_source(setting.spread_of(size, transfer.layer).shares(transfer.atlas, merged, pieces))


def _without_area(column: Column, operands: Operands) -> np.ndarray:
    """The rows that reach no target for want of a polygon."""
    transfer = operands.transfer(column)
    if not (unplaced := transfer.reach == 0).any():
        return unplaced
    return unplaced & ~transfer.layer.has_area & (transfer.layer.kept > 0)


def notes(operands: Operands) -> Iterator[str]:
    for layer in (*(transfer.layer for transfer in operands.ground.transfers.values()), operands.target):
        yield from layer.file.notes if layer.file else ()
        if len(layer.repaired):
            yield f"Invalid polygons of {layer.name} were repaired: {layer.name_rows(layer.repaired)}."
    for column in operands.columns:
        dataset = operands.catalog.datasets[column.dataset]
        yield from dataset.rows.file.notes if dataset.rows.file else ()
        if join := dataset.join:
            yield from (f"{dataset.name} on {dataset.layer.name}: {note}" for note in join.notes)
        if isinstance(column, Count) or (values := operands.values(column)).dtype == object:
            continue
        if decoded := dataset.numbers(column.name).decoded:
            yield f"{column}: read as missing: {listed(f'{code} ({count:,}×)' for code, count in decoded.items())}."
        if len(rows := np.flatnonzero(_without_area(column, operands) & (np.nan_to_num(values) != 0))):
            held = f", holding {values[rows].sum():,.6g}" if column.kind is Kind.EXTENSIVE else ""
            yield f"{column} has a value but no area in {dataset.layer.name_rows(rows)}{held}."
