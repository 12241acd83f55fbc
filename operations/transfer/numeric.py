"""The `Site` on which operations meet numbers: one array for each support."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...catalog.quantities import AREA, Column, Constant, Gap, Parts, Quantity, Weights, published_rate
from ...catalog.types import Pieces, Support
from ..framework.findings import Findings
from ..framework.patterns import COARSE, FINE, Bindings, S, Var
from ..uncertainty.propagation import quotient
from .ground import Transfer

if TYPE_CHECKING:
    from .setting import Setting


class NumericSite:
    def __init__(self, bound: Bindings, here: Support, setting: Setting) -> None:
        self._bound, self.here, self.setting = bound, here, setting
        self.findings = Findings()

    def __getitem__(self, variable: Var) -> Any:
        return self._bound[variable]

    def sum(self, fine: np.ndarray) -> np.ndarray:
        return self.setting.transfer_at(self[FINE]).table.per_target(self.on_pieces(fine))

    def total(self, size: np.ndarray) -> np.ndarray:
        return self.setting.transfer_at(self[FINE]).area_on_target() if self[S] == AREA else self.sum(size)

    def on_pieces(self, fine: np.ndarray) -> np.ndarray:
        """Values of the fine support, one for each piece that takes part."""
        return fine if isinstance(self[FINE], Pieces) else fine[self.setting.transfer_at(self[FINE]).table.source]

    def copy(self, coarse: np.ndarray) -> np.ndarray:
        transfer = self.setting.transfer_at(self[COARSE])
        on_pieces = coarse.take(transfer.table.source)
        return on_pieces if isinstance(self[FINE], Pieces) else transfer.onto_target(on_pieces)

    def per(self, amount: np.ndarray, size: np.ndarray) -> np.ndarray:
        return amount / size if size.all() else quotient(amount, size)

    def times(self, rate: np.ndarray, size: np.ndarray) -> np.ndarray:
        product = rate * size
        return product if size.all() else np.where(size == 0, 0, product)

    def given(self, quantity: Quantity) -> np.ndarray:
        setting = self.setting
        if isinstance(quantity, Constant):
            transfer = setting.transfer_at(self.here)
            like = self.placed(transfer, np.empty(len(transfer.layer)), np.zeros(len(transfer.table)))
            return np.full(len(like), quantity.value)
        if quantity == AREA:
            transfer = setting.transfer_at(self.here)
            return transfer.area_on_target() if self.here == setting.target else self.placed(transfer, *transfer.areas)
        if isinstance(quantity, Weights):
            transfer = setting.ground.transfers[quantity.within]
            on_pieces = setting.shares_on_ground(quantity, transfer)[transfer.rows]
            return self.placed(transfer, np.ones(len(transfer.layer)), on_pieces)
        column = published_rate(quantity) or quantity
        assert isinstance(column, Column)
        transfer, values = setting.operands.transfer(column), setting.operands.values(column)
        return transfer.onto_target(values[transfer.table.source]) if self.here == setting.target else values

    def apportioned(self, amount: Quantity) -> np.ndarray:
        transfer = self.setting.served_by(amount, self.here)
        assert transfer is not None
        return self.placed(transfer, *self.gathered(amount, transfer))

    def gathered(self, amount: Quantity, transfer: Transfer) -> tuple[np.ndarray, np.ndarray]:
        """A size from another layer, on a transfer's sources and on its pieces that take part."""
        within = transfer.within
        if isinstance(amount, Parts | Gap):
            parts = self.setting.parts(amount.whole)
            assert parts is not None
            own, on_pieces = parts.amounts if isinstance(amount, Parts) else parts.gap
        else:
            assert isinstance(amount, Column)
            theirs = self.setting.operands.transfer(amount)
            known = theirs.footprint.known
            own, on_pieces = transfer.gather(theirs.layer, np.where(known, self.setting.operands.values(amount), 0))
            if (within < 1).any():  # The ground that this size's own layer lacks has been left out already.
                lacking = transfer.atlas.share_within(transfer.layer, transfer.target, [(theirs.layer, known)])
                plain = transfer.atlas.pieces(transfer.layer, transfer.target)  # without those of --same-extent
                lacking = np.append(lacking, 1)[plain.rows_of(transfer.pieces.source, transfer.pieces.target)]
                within = np.minimum(np.nan_to_num(self.per(within, lacking), nan=1), 1)
        return transfer.whole(own, on_pieces), (on_pieces * within)[transfer.rows]

    def known(self, values: np.ndarray) -> np.ndarray:
        """Values of the targets, missing where the target is. A step that looks across targets starts with this."""
        return np.where(self.setting.ground.answered, values, None if values.dtype == object else np.nan)  # pyright: ignore

    def placed(self, transfer: Transfer, on_sources: np.ndarray, on_pieces: np.ndarray) -> np.ndarray:
        """A size on this support, given on a transfer's sources and on its pieces that take part."""
        if self.here == self.setting.target:
            return transfer.table.per_target(on_pieces)
        return on_pieces if isinstance(self.here, Pieces) else on_sources
