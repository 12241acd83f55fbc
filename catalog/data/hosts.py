"""Which layer's regions a table describes. Codes outlive a boundary change, so a doubt is never guessed at."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import shapely

from ..files import Join, RegionInParts, join_rows
from ..geometry.keys import ONE_TO_ONE, keyed_parents
from ..refusal import Refusal, listed
from .grids import RasterLayer
from .layers import Layer, common_plane
from .named_keys import NamedKey, is_table, key_flag
from .points import PointTable

_ALIKE = 0.75
"""Two counts of rows are alike if the smaller is this share of the larger."""


class Hosts:
    """The joins of one table to the sources and the target. `is_used` tells the layers that are asked of."""

    def __init__(
        self, table: Layer, sources: list[Layer], target: Layer | None, key: NamedKey, is_used: Callable[[Layer], bool]
    ) -> None:
        self.table, self.sources, self.target, self.key, self._is_used = table, sources, target, key, is_used
        self.points = table if isinstance(table, PointTable) else None
        layers = [key.layer] if key.layer is not None else dict.fromkeys([*sources, target])
        self.boundaries = [layer for layer in layers if layer is not None and layer.has_geometry]
        self.joins: dict[Layer, Join] = {}
        self.refusals: dict[Layer, Refusal] = {}
        for layer in sorted(self.boundaries, key=is_table):
            if not isinstance(layer, RasterLayer) and (self.points is None or layer.is_regions):
                self._try(layer, key.columns)

    def best(self) -> tuple[Layer, Join | None]:
        """A source before the target. A table with coordinates may describe its own points instead."""
        if not self.joins:
            if self.points is None or self.key.table is not None:
                raise self._no_join()
            return self.points, None
        host, *rivals = self._leading()
        if rivals := [rival for rival in rivals if not self._same_places(host, rival)]:
            cause = f"{self.table.name} fits {listed(each.name for each in [host, *rivals])}, whose shapes differ."
            raise Refusal("rival-boundaries", cause, map(self._choose, [host, *rivals]))
        for source in self.boundaries:
            if source in self.sources and source not in self.joins and not isinstance(source, RasterLayer):
                self._refuse_if_meant(source, host)
        return host, self.joins[host]

    def _try(self, layer: Layer, key: str | None) -> None:
        try:
            join = join_rows(self.table.table(), layer.table(), key)
            if join and (self.points is None or key or self.points.describes(layer, join)):
                self.joins[layer] = join
        except Refusal as refusal:
            self.refusals[layer] = refusal

    def _leading(self) -> list[Layer]:
        """The layers that fit alike, best first. The target is one only if it fits far better than any source."""
        hits = {layer: int((join.rows >= 0).sum()) for layer, join in self.joins.items()}
        with_shapes = max((count for layer, count in hits.items() if not is_table(layer)), default=0)
        fitting = [layer for layer in hits if not is_table(layer) or hits[layer] > with_shapes]
        fitting.sort(key=lambda layer: (layer not in self.sources, -hits[layer], -self.joins[layer].matched))
        first, *others = fitting
        needed = {layer: _ALIKE if layer in self.sources else 1 / _ALIKE for layer in others}
        return [first, *(layer for layer in others if hits[layer] >= needed[layer] * hits[first])]

    def _same_places(self, one: Layer, other: Layer) -> bool:
        """Whether both put the table's rows in the same places, as two files of one set of boundaries do."""
        rows = [np.flatnonzero(self.joins[layer].rows >= 0) for layer in (one, other)]
        _, here, there = np.intersect1d(
            self.joins[one].rows[rows[0]], self.joins[other].rows[rows[1]], return_indices=True
        )
        here, there = rows[0][here], rows[1][there]
        if not len(here) or one.is_regions != other.is_regions:
            return False
        if not one.is_regions:
            return bool(shapely.equals_exact(one.geometry.to_numpy()[here], other.geometry.to_numpy()[there]).all())
        ours, theirs = one.polygons, other.polygons
        if one.crs and other.crs and one.crs != other.crs:
            ours, theirs = (layer.polygons_in(common_plane(one, other)) for layer in (one, other))
        area = ours.areas[here]
        shift = np.abs(ours.bounds[here] - theirs.bounds[there]).max(axis=1)
        return not ((shift > ONE_TO_ONE * np.sqrt(area)) | (abs(area - theirs.areas[there]) > ONE_TO_ONE * area)).any()

    def _refuse_if_meant(self, source: Layer, host: Layer) -> None:
        """Refuse where a source that did not join may still be the table's own boundaries."""
        if not source.is_regions:
            return
        join = self.joins[host]
        counts = len(self.table), int((join.rows >= 0).sum())
        is_spare = host is self.target and self.points is None and not self._has_a_use(source)
        refusal = self.refusals.get(source)
        if is_spare and refusal is None:  # A key that repeats often is found only when it is named.
            try:
                join_rows(self.table.table(), source.table(), join.table_key)
            except Refusal as found:
                refusal = found
        is_finer = not is_spare and len(source) > 2 * max(counts)
        if refusal and (refusal.code == "rival-keys" or (isinstance(refusal, RegionInParts) and not is_finer)):
            cause, fixes, code = f"{self.table.name} on {source.name}: {refusal.cause}", refusal.fixes, refusal.code
        elif is_spare and any(_ALIKE <= len(source) / count <= 1 / _ALIKE for count in counts):
            cause = f"{self.table.name} matches the target, {host.name}, but no key of the source {source.name}."
            fixes = [f"If it describes {source.name}, give both the same codes: {key_flag(self.table, source)}"]
            code = "no-key"
        else:
            return
        if not (host.is_regions and keyed_parents(source, host)):  # Else its rows only make up the host's regions.
            raise Refusal(code, cause, [*fixes, self._choose(host)])

    def _has_a_use(self, source: Layer) -> bool:
        """Whether it is asked of, or is the boundaries of another table."""
        if self._is_used(source):
            return True
        for other in self.sources:
            with suppress(Refusal):
                if other is not self.table and is_table(other) and join_rows(other.table(), source.table()):
                    return True
        return False

    def _choose(self, layer: Layer) -> str:
        return f"If it describes {layer.name}: {key_flag(self.table, layer, self.joins[layer])}"

    def _no_join(self) -> Refusal:
        name = self.table.name
        if self.refusals:
            return min(self.refusals.values(), key=lambda refusal: refusal.code == "unknown-key")
        if not self.boundaries:
            cause = f"{name} is a table without geometry, and there are no boundaries to join it to."
            return Refusal("no-boundaries", cause, ["Add them: --from BOUNDARY_FILE"])
        cause = f"No column of {name} matches a key of {listed(layer.name for layer in self.boundaries)}."
        fixes = ["Name the key: --key TABLE_COLUMN=LAYER_COLUMN", "Or add the table's own boundaries: --from FILE"]
        fixes += ["If its rows are groups of regions, make their boundaries first: --on by:COLUMN -o groups.gpkg"]
        return Refusal("no-key", cause, fixes)
