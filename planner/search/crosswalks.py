"""The setting of a question that goes by a crosswalk."""

from __future__ import annotations

import numpy as np

from ...catalog.crosswalks import Zones
from ...catalog.crosswalks.pieces import unweighted
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Implied, Quantity, Weights
from ...catalog.refusal import Refusal
from ...operations.crosswalks import METHOD
from ...operations.transfer.ground import Transfer
from ...operations.transfer.operands import Operands
from ...operations.transfer.setting import Setting
from ..question.references import References
from ..question.situation import Situation


def by_crosswalk(goal: Quantity, references: References, situation: Situation) -> list[Setting]:
    if situation.crosswalk is None:
        return []
    options = situation.options
    if options.method not in (None, "auto", "area") or situation.weights or options.interval:
        cause = "A crosswalk has its own weights, and no shapes for --method, --weights or --interval to work on."
        raise Refusal(
            "needs-geometry", cause, ["Leave those options out. To choose among its weights: --weight COLUMN"]
        )
    zones = situation.crosswalk.zones
    if not len(pieces := situation.atlas.pieces(zones, situation.target)):
        raise Refusal("no-overlap", f"No row of {zones.crosswalk} leads to a region of {situation.target.name}.")
    if goal.kind is Kind.EXTENSIVE and pieces.for_copying:
        raise unweighted(zones.name)
    return [Published(situation.operands(goal), zones)]


class Published(Setting):
    def __init__(self, operands: Operands, zones: Zones) -> None:
        self._zones = zones
        super().__init__(operands, self._size_of, {})

    def _size_of(self, amount: Column | Implied) -> Quantity:
        """An amount that a rate implies goes where its base does."""
        base, zones = amount.base if isinstance(amount, Implied) else amount, self._zones
        weight = None if base == AREA else zones.weight_of(base.name if isinstance(base, Column) else "")
        return AREA if weight is None else Weights(METHOD, zones.name, weight, f"as {weight} says")

    def shares(self, size: Quantity, transfer: Transfer) -> np.ndarray:
        if not isinstance(size, Weights):
            return super().shares(size, transfer)
        shares = self._zones.shares[size.name]
        whole = transfer.whole(np.ones(len(self._zones)), shares)[transfer.pieces.source]
        return np.divide(shares, whole, out=np.zeros(len(shares)), where=whole > 0)
