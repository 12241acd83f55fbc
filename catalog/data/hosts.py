"""Which layer's regions a table describes."""

from __future__ import annotations

from ..files import Join, join_rows
from ..refusal import Refusal, listed
from .grids import RasterLayer
from .layers import Layer
from .points import PointTable


def host_of(table: Layer, boundaries: list[Layer], key: str | None) -> tuple[Layer, Join | None]:
    """The layer that most of its rows join. A table with coordinates may describe its own points instead."""
    joins: list[tuple[Layer, Join]] = []
    refusals: list[Refusal] = []
    points = table if isinstance(table, PointTable) else None
    for layer in sorted(boundaries, key=lambda layer: isinstance(layer, PointTable)):
        if isinstance(layer, RasterLayer) or (points is not None and not layer.is_regions):
            continue
        try:
            join = join_rows(table.table(), layer.table(), key)
            if join and (points is None or key or points.describes(layer, join)):
                joins.append((layer, join))
        except Refusal as refusal:
            refusals.append(refusal)
    if joins:
        return min(joins, key=lambda pair: (len(pair[1].unmatched_table), -pair[1].matched))
    if points is not None:
        return points, None
    if refusals:
        raise refusals[0]
    if not boundaries:
        cause = f"{table.name} is a table without geometry, and there are no boundaries to join it to."
        raise Refusal("no-boundaries", cause, ["Add them: --from BOUNDARY_FILE"])
    cause = f"No column of {table.name} matches a key of {listed(layer.name for layer in boundaries)}."
    fixes = ["Name the key: --key TABLE_COLUMN=LAYER_COLUMN", "Or add the table's own boundaries: --from FILE"]
    fixes += ["If its rows are groups of regions, make their boundaries first: --on by:COLUMN -o groups.gpkg"]
    raise Refusal("no-key", cause, fixes)
