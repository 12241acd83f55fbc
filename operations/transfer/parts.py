"""Known parts of an amount: a second layer gives it for some smaller regions, and the remainder is what is left."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...catalog.data.layers import Layer
from ...catalog.geometry.pieces import ROUNDING
from ...catalog.quantities import Column, Parts
from ...catalog.refusal import Refusal
from ...catalog.types import Relation, Type
from .ground import Transfer
from .operands import Operands


@dataclass(frozen=True, eq=False)
class KnownParts:
    """Each pair of arrays holds values for the sources of `transfer`, and for all its pieces."""

    transfer: Transfer
    layer: Layer
    values: np.ndarray

    @cached_property
    def amounts(self) -> tuple[np.ndarray, np.ndarray]:
        return self.transfer.gather(self.layer, np.nan_to_num(self.values))

    @cached_property
    def gap(self) -> tuple[np.ndarray, np.ndarray]:
        """The ground that the parts leave over, as a share of its source."""
        pieces = self.transfer.pieces
        across = self.transfer.atlas.overlay(self.layer, self.transfer.layer)
        filling = np.where(np.isnan(self.values), 0, across.per_source(across.cover))
        in_source, in_piece = self.transfer.gather(self.layer, filling)
        whole, part = (np.where(left > 10 * ROUNDING, left, 0) for left in (1 - in_source, pieces.share - in_piece))
        return whole, np.where(part > whole[pieces.source] - 10 * ROUNDING, whole[pieces.source], part)

    @cached_property
    def is_exact(self) -> bool:
        """Whether no known part is cut, and each target holds all of a source's remainder or none."""
        whole, part = self.gap
        share = self.transfer.shares_of(self.layer)[3]
        uncut = ((share < ROUNDING) | (share > 1 - ROUNDING)).all()
        return bool(uncut and ((part == 0) | (part == whole[self.transfer.pieces.source])).all())


def uses_known_parts(made: Iterable[Type]) -> bool:
    """Whether a plan whose steps give these types finds an amount by subtraction."""
    return any(isinstance(each.quantity, Parts) for each in made)


def is_part(amount: np.ndarray, whole: np.ndarray) -> bool:
    return bool((np.isnan(amount) | ((amount >= 0) & (amount <= whole))).all())


def known_parts(whole: Column, others: list[Column], operands: Operands) -> KnownParts | None:
    """Among other columns of the same quantity, the first that lies within the whole's regions and leaves some over."""
    transfer, total = operands.transfer(whole), operands.values(whole)
    for other in others:
        layer = operands.catalog.layer(other)
        if layer is transfer.layer or np.isclose(np.nansum(operands.catalog.values(other)), np.nansum(total), ROUNDING):
            continue  # It holds the whole amount, and is a source in its own right.
        if not (across := operands.atlas.pieces(layer, transfer.layer)) or across.relation is not Relation.FINER:
            continue
        parts = KnownParts(transfer, layer, operands.catalog.values(other))
        rest = total - parts.amounts[0]
        differs = np.abs(rest) > ROUNDING * np.abs(total)
        if not parts.gap[0].any() or (differs & (parts.gap[0] == 0)).any():
            continue
        if (excess := differs & (rest < 0)).any() and not (total < 0).any():
            rows = transfer.layer.name_rows(np.flatnonzero(excess))
            cause = f"{other} and {whole} are taken as one quantity, but the parts exceed their whole in {rows}."
            raise Refusal("parts-exceed-whole", cause, ["If they are of different years, drop `same as` and name one."])
        return parts
    return None
