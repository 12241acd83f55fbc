"""What a type rule may ask about the question at hand. None of it is geometry."""

from __future__ import annotations

from typing import Protocol

from ...catalog.quantities import Column, Quantity
from ...catalog.types import Support


class Scope(Protocol):
    target: Support
    splits: list[tuple[Support, Support]]
    """The moves from a coarse support to a fine one, towards the target."""
    merges: list[tuple[Support, Support]]
    """The moves from a fine support to a coarse one, towards the target."""

    def home(self, quantity: Quantity, /) -> Support | None:
        """Where a column holds this quantity as it stands, if one does."""

    def sizes(self, amount: Quantity, /) -> list[Quantity]:
        """The sizes by which this amount may be spread or made intensive."""
        ...

    def follows(self, amount: Quantity, size: Quantity, /) -> bool:
        """Whether the amount may be taken to lie, inside its regions, where this size does."""
        ...

    def is_censored(self, column: Column, /) -> bool:
        """Whether some of its samples give only a limit, as `<0.5` does."""
        ...

    def has_area(self, support: Support, /) -> bool: ...

    def divides(self, amount: Quantity, size: Quantity, /) -> bool:
        """Whether the size is non-zero wherever the amount is, so that dividing by it loses nothing."""
        ...

    def serves(self, size: Quantity, support: Support, /) -> bool:
        """Whether a size that comes from another layer is wanted on this support."""
        ...

    def nests(self, size: Quantity, support: Support, /) -> bool:
        """Whether such a size is known there exactly, with no region cut."""
        ...
