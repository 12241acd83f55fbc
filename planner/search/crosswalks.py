"""The setting of a question that goes by a crosswalk."""

from __future__ import annotations

from functools import partial

from ...catalog.crosswalks.pieces import unweighted
from ...catalog.labels import Kind
from ...catalog.quantities import Quantity
from ...catalog.refusal import Refusal
from ...operations.crosswalks import published_size
from ...operations.operands import Operands
from ...operations.setting import Setting
from ..question.references import References
from ..question.situation import Situation


def by_crosswalk(goal: Quantity, references: References, situation: Situation) -> list[Setting]:
    if situation.crosswalk is None:
        return []
    if situation.options.method not in (None, "area"):
        cause = f"A crosswalk has its own weights, and no shapes for --method {situation.options.method} to work on."
        raise Refusal("needs-geometry", cause, ["Choose among its weights: --weight COLUMN"])
    zones = situation.crosswalk.zones
    if not len(pieces := situation.atlas.pieces(zones, situation.target)):
        raise Refusal("no-overlap", f"No row of {zones.crosswalk} leads to a region of {situation.target.name}.")
    if goal.kind is Kind.EXTENSIVE and pieces.for_copying:
        raise unweighted(zones.name)
    operands = Operands(goal, situation.catalog, situation.atlas, situation.target, situation.ground)
    return [Setting(operands, partial(published_size, zones=zones), {})]
