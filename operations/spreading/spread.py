"""How each source's amount lies within it. This knows no target, so no target's answer can depend on another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.geometry.pieces import PieceTable
from .cells import Cells, JoinedCells, divided, source_cells


@dataclass(frozen=True, eq=False)
class Spread:
    cells: Cells
    share: np.ndarray
    """Each cell's share of its source's amount."""
    weight: np.ndarray | None = None
    """The ancillary weight under each source, if the amount follows one."""
    without_weight: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """The sources that have no weight under them, and are spread by area."""
    with_gaps: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """The sources in part of which the weights are missing."""

    def shares(self, atlas: Atlas, target: Layer, pieces: PieceTable) -> np.ndarray:
        """Each piece's share of its source's amount, for the table of `atlas.pieces` or some of its rows."""
        if (whole := pieces.share == 1).all():
            return pieces.share
        cell, piece, share = self.cells.in_pieces(atlas, target, pieces)
        return np.where(whole, 1, np.minimum(np.bincount(piece, self.share[cell] * share, len(pieces)), 1))


def evenly(cells: Cells) -> Spread:
    return Spread(cells, divided(cells.size, cells.per_source(cells.size)[cells.source]))


def by_area(layer: Layer) -> Spread:
    return Spread(source_cells(layer), np.ones(len(layer)))


def blend(spreads: Sequence[Spread], parts: Sequence[float]) -> Spread:
    """A weighted mean of spreads of one layer."""
    share = np.concatenate([spread.share * part / sum(parts) for spread, part in zip(spreads, parts, strict=True)])
    weight = next((spread.weight for spread in spreads if spread.weight is not None), None)
    without_weight = np.unique(np.concatenate([spread.without_weight for spread in spreads]))
    with_gaps = np.unique(np.concatenate([spread.with_gaps for spread in spreads]))
    return Spread(JoinedCells([spread.cells for spread in spreads]), share, weight, without_weight, with_gaps)
