"""The atlas in SQL. Whether two layers meet by keys or by geometry is the plan's finding; the rest is measured anew."""

from __future__ import annotations

import numpy as np

from ....catalog.caching import remembered
from ....catalog.data.layers import Layer, common_plane
from ....catalog.geometry.atlas import Atlas
from ....catalog.geometry.pieces import NOISE, ROUNDING, SLIVER, PieceTable
from ....catalog.refusal import Refusal
from .shapes import Shapes, polygons

IS_SLIVER = f"(share < {SLIVER} AND cover < {SLIVER})"


def rounded_up(share: str) -> str:
    """A share that misses 1 only by rounding is 1."""
    return f"CASE WHEN {share} > 1 - {ROUNDING} THEN 1 ELSE {share} END"


class Pieces:
    """Tables of (source, target, share, cover): a piece's share of its source, and of its target."""

    def __init__(self, atlas: Atlas, shapes: Shapes) -> None:
        self.atlas, self.shapes, self.tables, self.script = atlas, shapes, shapes.tables, shapes.script

    @remembered
    def between(self, source: Layer, target: Layer) -> str:
        table = self.atlas.pieces(source, target)
        if table.measured_by == "keys":
            return self._keyed(source, target, table.key, table.source, table.target)
        if table.measured_by == "identity":
            rows = f"(SELECT {self.tables[source].id} AS id FROM {self.tables[source].name}) own"
        elif table.measured_by != "geometry":
            cause = (
                f"SQL cannot express pieces of {source.name} and {target.name} that come from a {table.measured_by}."
            )
            raise Refusal("cannot-export", cause, ["Plan on the layers' own geometry, or export --to python."])
        elif _pairs_equal_rows(table):
            rows = f"{self.shapes.own(source)} WHERE area > 0"
            check = f"""SELECT bool_and(abs(a.area - b.area) <= {ROUNDING} * a.area AND a.shape && b.shape)
                FROM {self.shapes.own(source)} a JOIN {self.shapes.own(target)} b USING (id)"""
            self.script.require(
                " ".join(check.split()), f"{source.name} and {target.name} no longer have the same rows."
            )
        else:
            return self.overlay(source, target)
        query = f"SELECT id AS source, id AS target, 1::float8 AS share, 1::float8 AS cover FROM {rows}"
        return self._add(source, target, "which are the same regions", query)

    def _add(self, source: Layer, target: Layer, how: str, query: str) -> str:
        return self.script.add(
            f"pieces {source.name} {target.name}", f"Pieces of {source.name} and {target.name}, {how}.", query
        )

    def _keyed(self, fine: Layer, coarse: Layer, key: str | None, rows: np.ndarray, their_rows: np.ndarray) -> str:
        parents = np.full(len(fine), -1)
        parents[rows] = their_rows
        mine, _, theirs = (key or "").partition(" = ")
        link = self.tables.link(fine, mine or None, coarse, theirs or mine, parents)
        query = f"""
            SELECT id AS source, parent AS target, 1::float8 AS share,
                coalesce(area / NULLIF(sum(area) OVER siblings, 0), 1::float8 / count(*) OVER siblings) AS cover
            FROM {link} JOIN {self.shapes.area(fine)} USING (id)
            WHERE parent IS NOT NULL WINDOW siblings AS (PARTITION BY parent)"""
        return self._add(fine, coarse, "by key", query)

    @remembered
    def overlay(self, source: Layer, target: Layer) -> str:
        plane = common_plane(source, target)
        query = f"""
            WITH shared AS MATERIALIZED (
                SELECT s.id AS source, t.id AS target, s.area AS source_area, t.area AS target_area,
                    ST_Area(ST_Intersection(s.shape, t.shape)) AS area
                FROM {self.shapes.on(source, plane)} s JOIN {self.shapes.on(target, plane)} t
                    ON ST_Intersects(s.shape, t.shape) AND s.area > 0 AND t.area > 0
            ), piece AS (
                SELECT source, target, least(area / source_area, 1) AS share, least(area / target_area, 1) AS cover
                FROM shared
            ), solid AS (
                SELECT * FROM piece WHERE greatest(share, cover) > {ROUNDING}
            ), nesting AS (
                SELECT bool_and(share > 1 - {ROUNDING}) AS finer,
                    bool_and(cover > 1 - {ROUNDING}) AND count(*) = count(DISTINCT target) AS coarser
                FROM solid
            )
            SELECT source, target, CASE WHEN finer OR share > 1 - {NOISE} THEN 1 ELSE share END AS share, cover
            FROM piece, nesting
            WHERE greatest(share, cover) > CASE WHEN finer OR coarser THEN {ROUNDING} ELSE {NOISE} END
                AND target IN (SELECT target FROM solid)"""
        name = self._add(source, target, "by geometry, without rounding noise", query)
        if not source.is_distorted_in(plane):
            return name
        query = f"""
            SELECT source, target, share, CASE WHEN sum(cover) OVER (PARTITION BY target) < 0.999
                THEN least(share * s.area / t.area, 1) ELSE cover END AS cover
            FROM {name} JOIN {self.shapes.area(source)} s ON s.id = source
                JOIN {self.shapes.area(target)} t ON t.id = target"""
        return self._add(source, target, "with true shares of targets that are partly covered", query)

    @remembered
    def for_copying(self, source: Layer, target: Layer) -> str:
        table = self.atlas.enclosing(source, target)
        if table.measured_by == "keys":
            up = self._keyed(target, source, table.key, table.target, table.source)
            query = f"SELECT target AS source, source AS target, cover AS share, share AS cover FROM {up}"
        else:
            query = f"SELECT * FROM {self.between(source, target)} WHERE NOT {IS_SLIVER} AND cover > 0"
        return self._add(source, target, "to copy values by", query)

    @remembered
    def losing_none(self, source: Layer, target: Layer) -> str:
        pieces = self.between(source, target)
        if self.atlas.pieces(source, target).measured_by != "geometry":
            return pieces
        plane = common_plane(source, target)
        query = f"""
            SELECT * FROM {pieces}
            UNION ALL
            SELECT s.id, (SELECT t.id FROM {self.shapes.on(target, plane)} t ORDER BY t.shape <-> s.shape LIMIT 1), 1, 0
            FROM {self.shapes.on(source, plane)} s
            WHERE s.area > 0 AND NOT EXISTS (SELECT FROM {pieces} WHERE source = s.id)"""
        return self._add(source, target, "where a source that meets no target joins the nearest", query)

    @remembered
    def once(self, source: Layer, target: Layer) -> str | None:
        """(id, once): what makes a sum over a source's pieces count overlapping targets once, if any overlap."""
        if self.atlas.pieces(source, target).measured_by != "geometry" or not self.atlas.is_stacked(target):
            return None
        plane = common_plane(source, target)
        query = f"""
            SELECT s.id,
                CASE WHEN whole THEN 1 ELSE ST_Area(ST_Intersection(s.shape, ground)) / s.area END / summed AS once
            FROM (SELECT source AS id, bool_or(share = 1) AS whole, sum(share) AS summed, ST_Union(t.shape) AS ground
                  FROM {self.between(source, target)} JOIN {self.shapes.on(target, plane)} t ON t.id = target
                  GROUP BY source HAVING count(*) > 1) met
            JOIN {self.shapes.on(source, plane)} s USING (id)"""
        return self.script.add(f"once {source.name}", "Ground under several targets counts once.", query)

    def cover_once(self, source: Layer, target: Layer, known: str) -> str:
        """(id, value): the share of each target under any known source, where sources lie on top of each other."""
        plane = common_plane(source, target)
        query = f"""
            SELECT t.id, {rounded_up("part")} AS value
            FROM {self.shapes.on(target, plane)} t, LATERAL (
                SELECT coalesce(ST_Area(ST_Intersection(t.shape, ST_Union(s.shape))) / NULLIF(t.area, 0), 0) AS part
                FROM {self.shapes.on(source, plane)} s JOIN {known} USING (id)
                WHERE known AND ST_Intersects(s.shape, t.shape)) under"""
        return self.script.add(f"under {source.name}", "Ground under several sources counts once.", query)

    @remembered
    def cells(self, fine: Layer, source: Layer, target: Layer) -> str:
        """(id, source, target, share): the share of each region of `fine` that lies in a piece of the other two."""
        f, s, t = (self.shapes.on(layer, common_plane(fine, source, target)) for layer in (fine, source, target))
        query = f"""
            SELECT * FROM (
                SELECT f.id, s.id AS source, t.id AS target,
                    CASE WHEN a.share = 1 THEN b.share WHEN b.share = 1 THEN a.share ELSE ST_Area(ST_Intersection(
                        {polygons("ST_Intersection(f.shape, s.shape)")}, t.shape)) / f.area END AS share
                FROM {self.overlay(fine, source)} a JOIN {self.overlay(fine, target)} b USING (source)
                    JOIN {f} f ON f.id = a.source JOIN {s} s ON s.id = a.target JOIN {t} t ON t.id = b.target
                OFFSET 0) cell
            WHERE share > {NOISE}"""
        return self.script.add(f"cells {fine.name}", f"How {fine.name} falls into the pieces of {source.name}.", query)

    def within(self, source: Layer, target: Layer, others: dict[Layer, str]) -> str:
        """(source, target, inside): the share of each piece on rows of other layers that these tables call known."""
        covered, clipped = [], "s.shape"
        plane = common_plane(source, *others) if all(layer.crs for layer in (source, *others)) else None
        for other, known in others.items():
            query = f"""
                SELECT source AS id, sum(share) AS covered
                FROM {self.between(source, other)} JOIN {known} k ON k.id = target WHERE known GROUP BY source"""
            covered.append(
                self.script.add(f"covered {source.name}", f"The share on which {other.name} is known.", query)
            )
            if plane:
                ground = f"""(
                        SELECT ST_Union(o.shape) FROM {self.shapes.on(other, plane)} o JOIN {known} USING (id)
                        WHERE known AND ST_Intersects(o.shape, s.shape))"""
                clipped = polygons(f"ST_Intersection({clipped}, {ground})")
        joins = " ".join(f"LEFT JOIN {each} ON {each}.id = source" for each in covered)
        pieces = f"""
                SELECT source, target, share, cover,
                    least(1, {", ".join(f"coalesce({each}.covered, 0)" for each in covered)}) AS covered
                FROM {self.between(source, target)} {joins}"""
        whole = f"(covered > {ROUNDING})::int::float8"
        if plane is None:  # Layers without a CRS meet only by keys, which cut no region.
            query = f"""
            SELECT source, target, {whole} AS inside FROM ({pieces}) piece"""
        else:
            left, join = "c.shape", ""
            if self.atlas.pieces(source, target).measured_by != "keys":
                left, join = (
                    "ST_Intersection(c.shape, t.shape)",
                    f"JOIN {self.shapes.on(target, plane)} t ON t.id = target",
                )
            query = f"""
            WITH piece AS ({pieces}
            ), clipped AS MATERIALIZED (
                SELECT s.id, s.area, {clipped} AS shape
                FROM {self.shapes.on(source, plane)} s WHERE s.area > 0 AND s.id IN (
                    SELECT source FROM piece
                    WHERE covered > {ROUNDING} AND (1 - covered) * greatest(1, cover / share) >= {SLIVER})
            ), loss AS MATERIALIZED (
                SELECT source, target, greatest(1 - coalesce(ST_Area({left}), 0) / c.area / share, 0) AS lost
                FROM piece JOIN clipped c ON c.id = source {join}
            )
            SELECT source, target, CASE WHEN lost > 1 - {ROUNDING} THEN 0
                WHEN lost * greatest(share, cover) >= {SLIVER} THEN 1 - lost ELSE {whole} END AS inside
            FROM piece LEFT JOIN loss USING (source, target)"""
        note = f"The share of each piece of {source.name} on which the other operands are known. A sliver is no loss."
        return self.script.add(f"inside {source.name}", note, query)


def _pairs_equal_rows(table: PieceTable) -> bool:
    same = table.shape[0] == table.shape[1] and np.array_equal(table.source, table.target)
    return bool(same and len(table) and (table.share == 1).all() and (table.cover == 1).all())
