"""The operands of one expression in SQL, and the ground on which all of them are known."""

from __future__ import annotations

from ....catalog.data.layers import Layer
from ....catalog.labels import Kind
from ....catalog.quantities import Column
from ....catalog.types import Relation
from ....operations.transfer.ground import Transfer
from ....operations.transfer.operands import NUMBERS, Operands
from .pieces import IS_SLIVER, Pieces, rounded_up

_ONE_EACH = "count(*) = count(DISTINCT target)"
_WHOLE = "bool_and(share * inside = 1)"
_HOLDS = {Relation.SAME: f"{_WHOLE} AND {_ONE_EACH}", Relation.FINER: _WHOLE, Relation.COARSER: _ONE_EACH}


class Ground:
    def __init__(self, operands: Operands, pieces: Pieces) -> None:
        self.operands, self.pieces = operands, pieces
        self.tables, self.script, self.target = pieces.tables, pieces.script, operands.target
        self.transfers = list(operands.ground.transfers.values())
        self.known = {transfer.layer: self._known(transfer.layer) for transfer in self.transfers}
        """For each layer, a table of (id, known, missing). A region with no base is neither."""
        self.of = {transfer.layer: self._ground(transfer, self.known) for transfer in self.transfers}
        """For each layer, its pieces: (id, source, target, share, cover, inside, takes_part, missing)."""
        for base in (column for column in operands.columns if column in operands.bases.values()):
            self.script.require(
                f"SELECT min(value) >= 0 FROM {self.given(base)}", f"{base} is a base, and is negative."
            )
        for transfer in self.transfers:
            if holds := _HOLDS.get(transfer.relation):
                complaint = f"{transfer.layer.name} and {self.target.name} no longer nest as they did. Plan again."
                self.script.require(f"SELECT {holds} FROM {self.of[transfer.layer]} WHERE takes_part", complaint)

    def given(self, column: Column) -> str:
        """A table of (id, value), as the column stands."""
        return self.tables.values(
            column, self.operands.catalog.datasets[column.dataset], numeric=column.kind in NUMBERS
        )

    def values(self, column: Column) -> str:
        """A query for (id, value). A rate whose base is 0 is undefined."""
        given = self.given(column)
        if column.kind is Kind.EXTENSIVE and (kept := self.pieces.shapes.kept(self.operands.catalog.layer(column))):
            return f"SELECT id, value * kept AS value FROM {given} JOIN {kept} USING (id)"
        if base := self.operands.own_base(column):
            value = "CASE WHEN base.value IS DISTINCT FROM 0 THEN rate.value END AS value"
            return f"SELECT id, {value} FROM {given} rate JOIN {self.given(base)} base USING (id)"
        return f"SELECT id, value FROM {given}"

    def coverage(self) -> list[str]:
        """Queries for (id, value), whose least is the share of a target that all the layers cover."""
        grounds = list(self.of.values())
        if self.transfers[1:]:
            every = {layer: self._all_known(layer) for layer in self.known}
            grounds = [self._ground(transfer, every) for transfer in self.transfers]
        stacked = [transfer.layer for transfer in self.transfers if transfer.is_stacked]
        once = [self.pieces.cover_once(layer, self.target, self._all_known(layer)) for layer in stacked]
        return [*(covered(ground, "true") for ground in grounds), *(f"TABLE {table}" for table in once)]

    def _known(self, layer: Layer) -> str:
        """As `Operands._footprint`."""
        operands, joined, unknown, missing = self.operands, [], [], []
        for column in (column for column in operands.columns if operands.catalog.layer(column) is layer):
            joined.append(given := self.given(column))
            blank = lacks = f"{given}.value IS NULL"
            if base := operands.own_base(column):
                joined.append(own := self.given(base))
                blank = lacks = f"{blank} AND {own}.value IS DISTINCT FROM 0"
            elif column in operands.bases and (base := operands.foreign_base(column)):
                joined.append(present := self._present(base, layer))
                blank, lacks = f"{blank} AND {present}.id IS NOT NULL", f"{blank} AND {present}.solid IS TRUE"
            unknown.append(f"({blank})")
            missing.append(f"({lacks})")
        if operands.needs_area(layer):
            joined.append(shapes := self.pieces.shapes.own(layer))
            unknown.append(f"{shapes}.area = 0")
        first, *others = dict.fromkeys(joined)
        rows = first + "".join(f" LEFT JOIN {name} USING (id)" for name in others)
        query = f"SELECT id, NOT ({' OR '.join(unknown)}) AS known,\n    {' OR '.join(missing)} AS missing\nFROM {rows}"
        note = f"The regions of {layer.name} where every operand is known."
        return self.script.add(f"known {layer.name}", note, query)

    def _all_known(self, layer: Layer) -> str:
        table = self.tables[layer]
        query = f"SELECT {table.id} AS id, true AS known, false AS missing FROM {table.name}"
        return self.script.add(f"all of {layer.name}", "For coverage, every region counts as known.", query)

    def _present(self, base: Column, layer: Layer) -> str:
        query = f"""
            SELECT target AS id, bool_or(NOT {IS_SLIVER}) AS solid
            FROM {self.pieces.between(self.operands.catalog.layer(base), layer)} JOIN {self.given(base)} ON id = source
            WHERE value IS DISTINCT FROM 0 GROUP BY target"""
        return self.script.add(f"present {base.name}", f"The regions of {layer.name} that hold some {base}.", query)

    def _ground(self, transfer: Transfer, known: dict[Layer, str]) -> str:
        layer, inside, join = transfer.layer, "1::float8", ""
        if transfer.pieces.for_copying:
            pieces = self.pieces.for_copying(layer, self.target)
        elif transfer.same_extent and not transfer.footprint.copied:
            pieces = self.pieces.losing_none(layer, self.target)
        else:
            pieces = self.pieces.between(layer, self.target)
        others = {other: table for other, table in known.items() if other is not layer}
        if others and not transfer.pieces.for_copying:
            inside = "coalesce(inside, 1)"
            join = f"LEFT JOIN {self.pieces.within(layer, self.target, others)} USING (source, target)"
        query = f"""
            SELECT row_number() OVER () AS id, source, target, share, cover,
                {inside} AS inside, known AND {inside} > 0 AS takes_part, missing
            FROM {pieces} JOIN {known[layer]} k ON k.id = source {join}"""
        return self.script.add(
            f"ground {layer.name}", f"The pieces of {layer.name}, and which of them take part.", query
        )


def covered(ground: str, condition: str) -> str:
    """A query for (id, value): the share of each target that these pieces cover."""
    return f"""
        SELECT target AS id, {rounded_up("sum(cover * inside)")} AS value
        FROM {ground} WHERE {condition} GROUP BY target"""
