"""For one target region: which sources gave how much."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from ...catalog.data.layers import Layer
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Weights
from ...catalog.refusal import Refusal, suggestion
from ...catalog.targets.cells import Tiling
from ...catalog.types import Pieces, Regions, Relation, Type
from ...catalog.wording import spoken
from ...operations.transfer.ground import Transfer
from ..proofs.comparison import region_name
from ..running.execution import Outcome, execute
from ..search.routes import Route

_FORMS = "Name it by its name or code, by COLUMN=VALUE, or by its number from 1, as in row:3"


def result_rows(target: Layer, routes: list[Route]) -> np.ndarray:
    """The result leaves out the cells of a grid that nothing covers."""
    if not isinstance(target, Tiling):
        return np.arange(len(target))
    return np.flatnonzero(np.logical_or.reduce([route.reading.setting.ground.coverage > 0 for route in routes]))


def find_row(target: Layer, region: str, routes: list[Route]) -> int:
    """Rows are numbered as in the result."""
    if numbered := re.fullmatch(r"row[: ]([0-9]{1,12})", region):
        kept = result_rows(target, routes)
        if not 0 < int(numbered[1]) <= len(kept):
            raise Refusal("unknown-region", f"{target.name} has rows 1 to {len(kept):,}.", [_FORMS])
        return int(kept[int(numbered[1]) - 1])
    column, _, value = region.partition("=")
    if column in target.columns and value:
        columns = [column]
    else:
        columns, value = list(dict.fromkeys(filter(None, [target.naming_column, *target.columns]))), region
    for name in columns:
        rows = np.flatnonzero(target.column(name).astype(str).str.removesuffix(".0") == value.removesuffix(".0"))
        if len(rows) > 1:
            raise Refusal("ambiguous-region", f"{name} is {value} in {target.name_rows(rows)}.", [_FORMS])
        if len(rows):
            return int(rows[0])
    near = [suggestion(value, map(str, target.column(name).head(5000))) for name in columns[:1]]
    raise Refusal("unknown-region", f"No region of {target.name} is called {value}.", [*near, _FORMS])


def trace_record(route: Route, target: Layer, row: int) -> dict[str, Any]:
    """`has` is what a source holds, and `gives` the amounts in its piece of the target."""
    if route.reading.setting.summarised:
        raise Refusal("no-trace", "A statistic of the whole draws on every region.", ["Leave out --on whole."])
    outcome, setting = execute(route), route.reading.setting
    layers = {name: _sources(outcome, transfer, row) for name, transfer in setting.ground.transfers.items()}
    return {
        "region": region_name(target, row),
        "value": _plain(outcome.values[row]),
        "coverage": float(outcome.coverage[row]),
        "layers": layers,
    }


def _sources(outcome: Outcome, transfer: Transfer, row: int) -> list[dict[str, Any]]:
    pieces, layer, operands = transfer.pieces, transfer.layer, outcome.route.reading.setting.operands
    mine = np.flatnonzero(pieces.target == row)
    mine = mine[np.argsort(-pieces.cover[mine], kind="stable")]
    has = {str(column): operands.values(column) for column in operands.columns if operands.transfer(column) is transfer}
    gives = _on_pieces(outcome, transfer)
    places = transfer.table.rows_of(pieces.source[mine], pieces.target[mine])
    return [
        {
            "source": layer.name_rows([source]),
            "share_of_source": float(pieces.share[piece]),
            "share_of_target": float(pieces.cover[piece]),
            "has": {name: _plain(values[source]) for name, values in has.items()},
            "gives": {name: _plain(values[place] if place >= 0 else None) for name, values in gives.items()},
        }
        for piece, source, place in zip(mine, pieces.source[mine], places, strict=True)
    ]


def _on_pieces(outcome: Outcome, transfer: Transfer) -> dict[str, np.ndarray]:
    """The amounts that the plan has for each piece taking part, on whichever support stands for the pieces."""
    name, table, setting = transfer.layer.name, transfer.table, outcome.route.reading.setting
    support, rows = Pieces(name, setting.target.name), np.arange(len(table))
    if transfer.relation is Relation.FINER:
        support, rows = Regions(name), table.source
    elif setting.fine_support(transfer) != support:
        support, rows = setting.target, table.target

    operands = setting.operands

    def is_given(type: Type) -> bool:
        """On the target, only the amounts of this layer are its own."""
        quantity = type.quantity
        is_amount = type.kind is Kind.EXTENSIVE and quantity != AREA and not isinstance(quantity, Weights)
        is_own = any(each in operands.columns and operands.transfer(each) is transfer for each in quantity.columns())
        return type.support == support and is_amount and (is_own or support != setting.target)

    return {spoken(type.quantity): values[rows] for type, values in outcome.made.items() if is_given(type)}


def _plain(value: Any) -> Any:
    return None if pd.isna(value) else value.item() if isinstance(value, np.generic) else value
