"""From a crosswalk's rows to the table of pieces that an overlay would have given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.pieces import NOISE, ROUNDING, PieceTable
from ..refusal import Refusal
from . import names
from .ids import Ids
from .weights import KM2_IN, Choice, Weight
from .zones import Zones

Summed = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Rows:
    """A crosswalk's rows. One with no target is a source's remainder; one with no source, a target's."""

    sources: Ids
    targets: Ids
    target: np.ndarray
    """The row in the target layer, or −1."""
    weights: dict[Choice, Weight]
    cover: np.ndarray | None = None
    km2: np.ndarray | None = None
    """This and `cover` are given only by a crosswalk of our own, whose shares are exact."""

    def per_source(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.sources.codes + 1, np.nan_to_num(values), len(self.sources) + 1)[1:]


def zones_and_pieces(crosswalk: str, rows: Rows, targets: int) -> tuple[Zones, PieceTable, np.ndarray]:
    """The sources, their pieces, and the share of each source that lies in some target."""
    if not rows.weights:
        return _of_lookup(crosswalk, rows, targets)
    is_ours = rows.cover is not None
    shares = {choice.column: weight.shares(choice.unit, exact=is_ours) for choice, weight in rows.weights.items()}
    area, km2 = (names.SOURCE_SHARE, rows.km2) if rows.km2 is not None else (None, None)
    for choice, weight in rows.weights.items():
        if choice.unit in KM2_IN:
            area, km2 = choice.column, weight.values * KM2_IN[choice.unit]
    main = shares[area] if area else np.mean(list(shares.values()), axis=0)

    source, target, summed = _pairs(rows, targets)
    share = summed(main)
    cover = _cover(rows, km2, target, share, summed)
    kept = np.logical_or.reduce([cover > 0, *(summed(each) > 0 for each in shares.values())])
    share = np.where(share > 1 - NOISE, 1.0, share)
    table = PieceTable(source, target, share, cover, (len(rows.sources), targets), "crosswalk").take(kept)
    placed_once = np.maximum(1 - rows.per_source(main * (rows.targets.codes < 0)), 0)
    reach = np.where((in_targets := table.per_source(table.share)) > placed_once + ROUNDING, placed_once, in_targets)

    whole = rows.per_source(main)
    own_km2 = None if km2 is None else np.divide(rows.per_source(km2), whole, out=whole * 0, where=whole > 0)
    placed = whole > 0 if own_km2 is None else own_km2 > 0
    on_pieces = {column: summed(each)[kept] for column, each in shares.items()}
    zones = Zones(crosswalk, rows.sources.distinct, placed, own_km2, on_pieces, _chosen(list(rows.weights), area))
    return zones, table, reach


def _pairs(rows: Rows, targets: int) -> tuple[np.ndarray, np.ndarray, Summed]:
    """Each source and target that have rows, and what adds up those rows."""
    both = np.flatnonzero((rows.sources.codes >= 0) & (rows.target >= 0))
    keys, piece = np.unique(
        rows.sources.codes[both].astype(np.int64) * targets + rows.target[both], return_inverse=True
    )
    return keys // targets, keys % targets, lambda values: np.bincount(piece, values[both], len(keys))


def _cover(rows: Rows, km2: np.ndarray | None, target: np.ndarray, share: np.ndarray, summed: Summed) -> np.ndarray:
    """Each piece's share of its target. Without areas, the pieces that have weight count alike."""
    if rows.cover is not None:
        return summed(np.nan_to_num(rows.cover))
    if km2 is not None:
        size, whole = summed(km2), np.bincount(rows.target + 1, np.nan_to_num(km2))[1:][target]
    else:
        size = ((share > 0) | (np.bincount(target, share)[target] == 0)).astype(float)
        whole = np.bincount(target, size)[target]
    return np.divide(size, whole, out=np.zeros(len(size)), where=whole > 0)


def _chosen(choices: list[Choice], area: str | None) -> dict[str | None, str | None]:
    """The weight of each amount. Area serves where nothing else is named."""
    chosen: dict[str | None, str | None] = {None: None}
    for choice in choices:
        if choice.amount is None and choice.column == area:
            continue
        if chosen.get(choice.amount) not in (None, choice.column, names.SOURCE_SHARE):
            cause = f"Both {chosen[choice.amount]} and {choice.column} are named as the weight of the same amounts."
            raise Refusal("several-weights", cause, ["Say which amount each is for: --weight AMOUNT=COLUMN"])
        chosen[choice.amount] = None if choice.column == area else choice.column
    return chosen


def _of_lookup(crosswalk: str, rows: Rows, targets: int) -> tuple[Zones, PieceTable, np.ndarray]:
    """With no weights, sources go whole into their targets, or values are copied down to targets within them."""
    sources, named = rows.sources, (rows.sources.codes >= 0) & (rows.targets.codes >= 0)
    links = np.unique(sources.codes[named].astype(np.int64) * len(rows.targets) + rows.targets.codes[named])
    parts = np.bincount(links // max(len(rows.targets), 1), minlength=len(sources))
    source, target, _ = _pairs(rows, targets)
    mixed = np.bincount(target, minlength=targets)
    if (is_split := bool((parts > 1).any())) and (mixed > 1).any():
        raise unweighted(f"{crosswalk}'s {sources.name}", f" ({sources.shown(np.flatnonzero(parts > 1))})")
    shape = (len(sources), targets)
    table = PieceTable(source, target, 1 / parts[source], 1 / mixed[target], shape, "crosswalk", for_copying=is_split)
    zones = Zones(crosswalk, sources.distinct, np.ones(len(sources), bool), None, {}, {})
    return zones, table, table.per_source(table.share)


def unweighted(zones: str, which: str = "") -> Refusal:
    cause = f"Some regions of {zones} lie in several targets{which}, and no weight says how to split their amounts."
    fixes = ["Name a column of allocation factors, or of the pieces' sizes: --weight COLUMN"]
    return Refusal("no-weight", cause, [*fixes, "Or give the boundaries with --from, and leave out --via."])
