"""What a run found in the data on its way, as sentences."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.labels import Kind
from ...catalog.quantities import Column, Count
from ...catalog.refusal import listed
from .account import without_area
from .operands import NUMBERS, Operands

_FEW_NEGATIVES = 0.02
"""More than this share of negative amounts is taken to be meant, as in a net migration."""


def notes_on(operands: Operands) -> Iterator[str]:
    for layer in (*(transfer.layer for transfer in operands.ground.transfers.values()), operands.target):
        yield from layer.file.notes if layer.file else ()
        if len(layer.repaired):
            yield f"Invalid polygons of {layer.name} were repaired: {layer.name_rows(layer.repaired)}."
    for column in operands.columns:
        yield from reading_notes(operands.catalog, column)
        if column.kind in NUMBERS and not isinstance(column, Count):
            yield from _value_notes(operands, column)


def reading_notes(catalog: Catalog, column: Column) -> Iterator[str]:
    """What was found in reading a column: of its file, its join, and its codes and limits."""
    dataset = catalog.datasets[column.dataset]
    yield from dataset.rows.file.notes if dataset.rows.file else ()
    if join := dataset.join:
        yield from (f"{dataset.name} on {dataset.layer.name}: {note}" for note in join.notes)
    if isinstance(column, Count) or column.kind not in NUMBERS:
        return
    decoded = dataset.numbers(column.name).decoded
    if imputed := catalog.imputation(column):
        yield imputed.note
        decoded = {code: count for code, count in decoded.items() if code not in imputed.marks}
    if decoded:
        yield f"{column}: read as missing: {listed(f'{code} ({count:,}×)' for code, count in decoded.items())}."


def _value_notes(operands: Operands, column: Column) -> Iterator[str]:
    dataset, values = operands.catalog.datasets[column.dataset], operands.values(column)
    is_amount = column.kind is Kind.EXTENSIVE
    if is_amount and 0 < len(rows := np.flatnonzero(values < 0)) <= 1 + _FEW_NEGATIVES * len(values):
        yield f"{column} is negative, and summed as such, in {dataset.layer.name_rows(rows)}."
    is_result = "coverage" in dataset.columns and dataset.saved.label("coverage")
    if is_result and (dataset.values("coverage") < 0.99).any():
        yield f"{dataset.name} is an earlier result: its partly covered regions now count as wholly covered."
    shapeless = without_area(operands.transfer(column))
    if len(rows := shapeless[np.abs(values[shapeless]) > 0]):
        held = f", holding {values[rows].sum():,.6g}" if is_amount else ""
        yield f"{column} has a value but no area in {dataset.layer.name_rows(rows)}{held}."
