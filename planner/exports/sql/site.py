"""The `Site` on which operations meet SQL. An algebraic operation's own function writes its query."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ....catalog.data.layers import Layer
from ....catalog.geometry.pieces import ROUNDING
from ....catalog.quantities import AREA, Column, Constant, Gap, Parts, Quantity, published_rate
from ....catalog.types import Pieces, Support
from ....operations.framework.patterns import COARSE, FINE, S, Var
from ....operations.framework.symbolic import Sign, Symbolic
from ....operations.transfer.ground import Transfer
from ....operations.transfer.setting import Setting
from ...search.steps import Step
from ..naming import value_name
from .ground import Ground
from .script import Queries, float8


class InexpressibleError(Exception):
    """An operation asked its site for something that has no SQL."""


@dataclass(frozen=True)
class Term(Symbolic):
    """An expression over queries of (id, value) that share a support."""

    text: str
    uses: tuple[str, ...] = ()

    @classmethod
    def of(cls, query: str) -> Term:
        return cls(f"{query}.value", (query,))

    @property
    def is_query(self) -> bool:
        """Whether it is just the value of one query."""
        return bool(self.uses) and self == Term.of(self.uses[0])

    def joined(self, id: str) -> str:
        return "".join(f"\n    LEFT JOIN {query} ON {query}.id = {id}" for query in self.uses)

    def combined(self, form: str, other: Term) -> Term:
        return Term(form.format(a=self.text, b=other.text), tuple(dict.fromkeys(self.uses + other.uses)))

    def constant(self, number: float) -> Term:
        return Term(float8(number))

    def apply(self, sign: Sign, other: Term) -> Term:
        return self.combined("({a} / NULLIF({b}, 0))" if sign == "/" else f"({{a}} {sign} {{b}})", other)


class SqlSite:
    def __init__(self, step: Step, setting: Setting, ground: Ground, queries: Queries) -> None:
        self._bound, self._here, self._name = step.bound, step.type.support, value_name(step)
        self.setting, self._ground, self._queries = setting, ground, queries

    def __getitem__(self, variable: Var) -> Any:
        return self._bound[variable]

    def query(self, term: Term) -> str:
        """The term's value in each region or piece of this support."""
        if isinstance(self._here, Pieces):
            rows = f"(SELECT id FROM {self._pieces_at(self._here)} WHERE takes_part)"
        else:
            on_target = self._here == self.setting.target
            table = self._ground.tables[
                self._ground.target if on_target else self.setting.transfer_at(self._here).layer
            ]
            rows = f"(SELECT {table.id} AS id FROM {table.name})"
        return f"SELECT here.id, {term.text} AS value\nFROM {rows} here{term.joined('here.id')}"

    def parts(self, fine: Term) -> str:
        """The clauses that give a term's value for each piece that takes part."""
        joins = fine.joined("piece.id" if isinstance(self[FINE], Pieces) else "piece.source")
        return f"FROM {self._pieces_at(self[FINE])} piece{joins}\nWHERE takes_part"

    def sum(self, fine: Term) -> Term:
        """SQL's own sum would pass over a missing part."""
        value = f"CASE WHEN count({fine.text}) = count(*) THEN sum({fine.text}) END"
        rows = f"{self.parts(fine)} GROUP BY piece.target"
        return self.term("summed", f"SELECT piece.target AS id, {value} AS value\n{rows}")

    def total(self, size: Term) -> Term:
        transfer = self.setting.transfer_at(self[FINE])
        return self._area(transfer) if self[S] == AREA and transfer.is_stacked else self.sum(size)

    def copy(self, coarse: Term) -> Term:
        return self._down(coarse, self.setting.transfer_at(self[COARSE]), isinstance(self[FINE], Pieces))

    def per(self, amount: Term, size: Term) -> Term:
        return amount / size

    def times(self, rate: Term, size: Term) -> Term:
        return rate.combined("CASE WHEN {b} = 0 THEN 0 ELSE {a} * {b} END", size)

    def given(self, quantity: Quantity) -> Term:
        if isinstance(quantity, Constant):
            return Term(float8(quantity.value))
        if quantity == AREA:
            return self._area(self.setting.transfer_at(self._here))
        if not isinstance(column := published_rate(quantity) or quantity, Column):
            raise InexpressibleError(str(quantity))
        values = self.term("read", self._ground.values(column))
        at_target = self._here == self.setting.target
        return self._down(values, self.setting.operands.transfer(column), False) if at_target else values

    def _area(self, transfer: Transfer) -> Term:
        ground = self._ground
        own = self.add("own", f"SELECT id, area AS value FROM {ground.pieces.shapes.area(transfer.layer)}")
        rows = f"{self._of(transfer)} piece JOIN {own} own ON own.id = source"
        area = self._placed(transfer, own, self.add("cut", f"SELECT piece.id, share * value AS value\nFROM {rows}"))
        if not (transfer.is_stacked and self._here == self.setting.target):
            return area
        once = ground.pieces.cover_once(transfer.layer, ground.target, ground.known[transfer.layer])
        query = (
            f"SELECT id, value * area AS value FROM {once} JOIN {ground.pieces.shapes.area(ground.target)} USING (id)"
        )
        return area.combined("least({a}, {b})", self.term("ground", query))

    def apportioned(self, amount: Quantity) -> Term:
        ground, transfer = self._ground, self.setting.served_by(amount, self._here)
        assert transfer is not None
        if isinstance(amount, Parts | Gap):
            return self._placed(transfer, *self._known_parts(amount, transfer))
        assert isinstance(amount, Column)
        layer = self.setting.operands.catalog.layer(amount)
        known = (
            f"SELECT id, value FROM ({ground.values(amount)}) size JOIN {ground.known[layer]} USING (id) WHERE known"
        )
        own, on_pieces = self._gather(transfer, layer, self.add("sizes", known))
        lacking = (
            None
            if transfer.pieces.for_copying
            else ground.pieces.within(transfer.layer, ground.target, {layer: ground.known[layer]})
        )
        return self._placed(transfer, own, on_pieces, lacking)

    def _known_parts(self, amount: Parts | Gap, transfer: Transfer) -> tuple[str, str]:
        parts = self.setting.parts(amount.whole)
        assert parts is not None and isinstance(amount.whole, Column)
        catalog = self.setting.operands.catalog
        column = next(each for each in self.setting.others[amount.whole] if catalog.layer(each) is parts.layer)
        if isinstance(amount, Parts):
            return self._gather(transfer, parts.layer, self._ground.given(column))
        filling = f"""
            SELECT id, sum(cover) AS value
            FROM {self._ground.pieces.overlay(parts.layer, transfer.layer)}
                JOIN {self._ground.given(column)} ON id = source
            WHERE value IS NOT NULL GROUP BY id"""
        own, on_pieces = self._gather(transfer, parts.layer, self.add("filling", filling))
        floor = 10 * ROUNDING
        whole = self.add(
            "gaps", f"SELECT id, CASE WHEN 1 - value > {floor} THEN 1 - value ELSE 0 END AS value FROM {own}"
        )
        query = f"""
            SELECT piece.id, CASE WHEN rest > whole.value - {floor} THEN whole.value ELSE rest END AS value
            FROM {self._of(transfer)} piece JOIN {on_pieces} part USING (id)
                JOIN {whole} whole ON whole.id = source,
                LATERAL (SELECT CASE WHEN share - part.value > {floor} THEN share - part.value
                    ELSE 0 END AS rest) gap"""
        return whole, self.add("piece gaps", query)

    def _gather(self, transfer: Transfer, other: Layer, amounts: str) -> tuple[str, str]:
        """Another layer's amounts, cut by area, summed over each source and over each of all the pieces.

        A piece that covers nothing is a source that joined the nearest target, with all that it holds.
        """
        pieces, table = self._ground.pieces, self._ground.tables[transfer.layer]
        uncut = (transfer.pieces.share == 1).all()
        across = (pieces.between if uncut else pieces.overlay)(other, transfer.layer)
        query = f"""
            SELECT own.{table.id} AS id, coalesce(sum(amount.value * cut.share), 0) AS value
            FROM {table.name} own LEFT JOIN {across} cut ON cut.target = own.{table.id}
                LEFT JOIN {amounts} amount ON amount.id = cut.source
            GROUP BY 1"""
        own = self.add("gathered", query)
        if uncut:
            query = f"SELECT piece.id, value FROM {self._of(transfer)} piece JOIN {own} own ON own.id = source"
        else:
            query = f"""
                SELECT piece.id, CASE WHEN bool_and(piece.cover = 0) THEN min(own.value)
                    ELSE coalesce(sum(amount.value * cell.share), 0) END AS value
                FROM {self._of(transfer)} piece JOIN {own} own ON own.id = source
                    LEFT JOIN {pieces.cells(other, transfer.layer, transfer.target)} cell USING (source, target)
                    LEFT JOIN {amounts} amount ON amount.id = cell.id
                GROUP BY piece.id"""
        return own, self.add("gathered in pieces", query)

    def _placed(self, transfer: Transfer, own: str, on_pieces: str, lacking: str | None = None) -> Term:
        """A size on this support. `lacking` has the share of each piece that the size's own layer has left out."""
        rows = f"{self._of(transfer)} piece JOIN {on_pieces} USING (id)"
        if self._here != self.setting.target and not isinstance(self._here, Pieces):
            if not transfer.same_extent:
                return Term.of(own)
            value = "sum(value)"
            if not transfer.pieces.for_copying and (once := self._ground.pieces.once(transfer.layer, transfer.target)):
                value, rows = "sum(value * coalesce(once, 1))", f"{rows} LEFT JOIN {once} o ON o.id = source"
            return self.term("sizes of pieces", f"SELECT source AS id, {value} AS value\nFROM {rows} GROUP BY source")
        value = "value * piece.inside"
        if lacking:
            value = "value * least(piece.inside / NULLIF(lacking.inside, 0), 1)"
            rows += f" LEFT JOIN {lacking} lacking USING (source, target)"
        if isinstance(self._here, Pieces):
            return self.term("size", f"SELECT id, {value} AS value\nFROM {rows} WHERE takes_part")
        return self.term(
            "sizes", f"SELECT target AS id, sum({value}) AS value\nFROM {rows} WHERE takes_part GROUP BY target"
        )

    def _down(self, coarse: Term, transfer: Transfer, to_pieces: bool) -> Term:
        rows = f"FROM {self._of(transfer)} piece{coarse.joined('piece.source')}\nWHERE takes_part"
        return self.term(
            "copied", f"SELECT piece.{'id' if to_pieces else 'target'} AS id, {coarse.text} AS value\n{rows}"
        )

    def _of(self, transfer: Transfer) -> str:
        return self._ground.of[transfer.layer]

    def _pieces_at(self, support: Support) -> str:
        return self._of(self.setting.transfer_at(support))

    def add(self, wish: str, query: str) -> str:
        return self._queries.add(f"{wish} {self._name}", "", query)

    def term(self, wish: str, query: str) -> Term:
        return Term.of(self.add(wish, query))
