"""One reading of an expression on real layers: the `Scope` in which its plans are found and run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...catalog.caching import remembered
from ...catalog.data.layers import Layer
from ...catalog.geometry.pieces import ROUNDING
from ...catalog.quantities import (
    AREA,
    Absent,
    Applied,
    Column,
    Constant,
    Gap,
    Implied,
    Parts,
    Quantity,
    Weights,
    published_rate,
    unscaled,
)
from ...catalog.types import Pieces, Regions, Relation, Support, Type
from ..framework.patterns import Bindings
from ..uncertainty.margins import margin
from . import account
from .ground import Transfer
from .notes import notes_on
from .numeric import NumericSite
from .operands import Operands
from .parts import KnownParts, is_part, known_parts, uses_known_parts

if TYPE_CHECKING:
    from ..spreading import Spread as Within

Spread = Callable[[Column | Implied], Quantity]
"""The size by which an amount is spread inside its own regions."""
Done = list[tuple[str, Type]]
"""Each step of a plan: the name of its operation, and what it gives."""


class Setting:
    """Values move between regions here. A subclass answers goals of another sort, such as from point samples."""

    summarised: Sequence[Quantity] = ()
    """Statistics that are asked of the whole map: computed over a source's regions, they give a result of one row."""
    rates_stay = False
    """Whether rates are used on their sources' own regions, by a statistic whose answer moves in their place."""

    def __init__(self, operands: Operands, spread: Spread, others: Mapping[Column, list[Column]]) -> None:
        """`others` lists, for an amount, the other columns that hold it."""
        self.operands, self.ground, self.spread, self.others = operands, operands.ground, spread, others
        self.target: Support = Regions(operands.target.name, is_target=True)
        self.splits: list[tuple[Support, Support]] = []
        self.merges: list[tuple[Support, Support]] = []
        self._moving = list(dict.fromkeys(map(operands.transfer, operands.named)))
        for transfer in self._moving:
            own, pieces = Regions(transfer.layer.name), Pieces(transfer.layer.name, self.target.name)
            if transfer.relation is Relation.FINER:
                self.merges.append((own, self.target))
            elif transfer.relation is Relation.COARSER and self._cuts_targets_alike(transfer):
                self.splits.append((own, self.target))
            elif transfer.relation is not Relation.SAME:
                self.splits.append((own, pieces))
                self.merges.append((pieces, self.target))

    def _cuts_targets_alike(self, transfer: Transfer) -> bool:
        """The target has one area, the first layer's. A layer that covers it otherwise must go by its own pieces."""
        if transfer is self._moving[0] or transfer.footprint.copied:
            return True
        return np.allclose(transfer.area_on_target(), self._moving[0].area_on_target(), rtol=1e-10, atol=0)

    def summarise(self, calls: Sequence[Quantity]) -> None:
        self.summarised = calls

    def transfer_at(self, support: Support) -> Transfer:
        return self._moving[0] if support == self.target else self.ground.transfers[support.name]

    @property
    def carried(self) -> list[Column]:
        """The columns that move themselves. The others are bases, brought in from their layers as sizes."""
        return [column for column in self.operands.columns if self.operands.transfer(column) in self._moving]

    def carrying(self, amount: Column | Implied) -> tuple[Transfer, np.ndarray]:
        """An amount's transfer, and its values on the sources."""
        if isinstance(amount, Column):
            return self.operands.transfer(amount), self.operands.values(amount)
        base = self.base_of(amount)
        return self.operands.transfer(amount.rate), np.where(base == 0, 0, self.operands.values(amount.rate) * base)

    def base_of(self, amount: Implied) -> np.ndarray:
        """A rate's base on the rate's own regions."""
        transfer = self.operands.transfer(amount.rate)
        if base := self.operands.foreign_base(amount.rate):
            return self.site({}, self.target).gathered(base, transfer)[0]
        return self.operands.values(base) if (base := self.operands.own_base(amount.rate)) else transfer.areas[0]

    def shares(self, size: Quantity, transfer: Transfer) -> np.ndarray:
        """Each piece's share of its source, by a size that spreads amounts."""
        pieces = transfer.pieces
        return pieces.share / transfer.reach[pieces.source] if transfer.same_extent else pieces.share

    def shares_on_ground(self, size: Quantity, transfer: Transfer) -> np.ndarray:
        """As `shares`, for what of each piece lies where the other operands are known."""
        return self.shares(size, transfer) * transfer.within

    def spread_of(self, size: Quantity, layer: Layer) -> Within:
        from ..spreading.spread import by_area

        return by_area(layer)

    def standard_error(self, quantity: Quantity) -> np.ndarray | None:
        return None

    def uncertainty(self, quantity: Quantity, values: np.ndarray, level: float | None) -> dict[str, np.ndarray]:
        """The columns that say how wrong an answer may be, by suffix. With a `level`, they include an interval."""
        if values.dtype == object or not self.ground.transfers or any(isinstance(q, Applied) for q in quantity.walk()):
            return {}
        factor, inner = unscaled(quantity)
        error = self.standard_error(inner)
        columns = {"moe": margin(quantity, self), "se": None if error is None else abs(factor) * error}
        if level:
            from ..uncertainty.intervals import interval

            columns |= zip(("low", "high"), interval(quantity, values, self, level) or (), strict=False)
        return {end: np.where(np.isnan(values), np.nan, each) for end, each in columns.items() if each is not None}

    def is_mean_over_area(self, quantity: Quantity) -> bool:
        """Whether each target gets the mean of a field, whatever the base of the values that it was made from."""
        return False

    def fine_support(self, transfer: Transfer) -> Support | None:
        """What a layer's regions are split into, if they are split."""
        return next((end for start, end in self.splits if start.name == transfer.layer.name), None)

    @remembered
    def home(self, quantity: Quantity) -> Support | None:
        column = published_rate(quantity) or quantity
        if not isinstance(column, Column) or column not in self.operands.columns:
            return None
        transfer = self.operands.transfer(column)
        return self.target if transfer.relation is Relation.SAME else Regions(transfer.layer.name)

    @remembered
    def sizes(self, amount: Quantity) -> list[Quantity]:
        if whole := self._whole_of(amount):
            return [whole]
        if isinstance(amount, Implied):
            if isinstance(amount.base, Absent):
                return []
            if self.operands.foreign_base(amount.rate):
                return [amount.base]
            return list(dict.fromkeys([amount.base, self.spread(amount)]))
        leaves = [leaf for leaf in amount.leaves() if not isinstance(leaf, Constant)]
        columns = [leaf for leaf in leaves if isinstance(leaf, Column) and leaf in self.operands.columns]
        if len(columns) < len(leaves) or any(isinstance(part, Parts | Gap | Applied) for part in amount.walk()):
            return []
        ways = {(self.operands.transfer(column), self.spread(column)) for column in columns}
        return [size for transfer, size in ways if len(ways) == 1 and transfer in self._moving]

    def _whole_of(self, amount: Quantity) -> Column | None:
        """An amount follows the one that it is part of, if more is known of where that lies."""
        operands = self.operands
        for whole in (column for column in operands.columns if self.parts(column) and not self.parts(amount)):
            if isinstance(amount, Implied) and amount.base == whole:
                return whole
            if not (isinstance(amount, Column) and amount in operands.named and amount.kind is whole.kind):
                continue
            if amount.dataset == whole.dataset and is_part(operands.values(amount), operands.values(whole)):
                return whole
        return None

    def follows(self, amount: Quantity, size: Quantity) -> bool:
        return True

    def is_censored(self, column: Column) -> bool:
        return self.operands.catalog.imputation(column) is not None

    def has_area(self, support: Support) -> bool:
        return self.transfer_at(support).layer.is_measurable

    @remembered
    def divides(self, amount: Quantity, size: Quantity) -> bool:
        if isinstance(size, Weights) or (isinstance(amount, Implied) and size == amount.base):
            return True
        if self.rates_stay:
            return True
        if size == AREA:
            keyed = (transfer for transfer in self._moving if transfer.pieces.measured_by != "geometry")
            return all(transfer.layer.has_area.all() for transfer in keyed)
        if not (isinstance(amount, Column) and isinstance(size, Column) and self.home(amount) == self.home(size)):
            return False
        operands = self.operands
        if operands.transfer(amount) is not operands.transfer(size) or self.spread(amount) != self.spread(size):
            return False
        return not np.nan_to_num(operands.values(amount))[operands.values(size) == 0].any()

    def served_by(self, size: Quantity, support: Support) -> Transfer | None:
        """The transfer onto whose regions, pieces or targets a size from another layer is brought."""
        operands = self.operands
        if isinstance(size, Parts | Gap):
            transfers = [parts.transfer] if (parts := self.parts(size.whole)) else []
        else:
            transfers = [operands.transfer(rate) for rate in operands.bases if operands.foreign_base(rate) == size]
        return next((each for each in transfers if support == self.target or support.name == each.layer.name), None)

    def serves(self, size: Quantity, support: Support) -> bool:
        return self.served_by(size, support) is not None

    def nests(self, size: Quantity, support: Support) -> bool:
        if isinstance(size, Parts | Gap):
            return bool((parts := self.parts(size.whole)) and parts.is_exact)
        transfer = self.served_by(size, support)
        assert transfer is not None and isinstance(size, Column)
        across, _, _, share = transfer.shares_of(self.operands.catalog.layer(size))
        share = across.share if support == Regions(transfer.layer.name) else share
        return bool(((share < ROUNDING) | (share > 1 - ROUNDING)).all())

    @remembered
    def parts(self, whole: Quantity) -> KnownParts | None:
        if not isinstance(whole, Column) or not self.others.get(whole):
            return None
        return known_parts(whole, self.others[whole], self.operands) if whole in self.carried else None

    def site(self, bound: Bindings, here: Support) -> NumericSite:
        return NumericSite(bound, here, self)

    def on_rows(self, values: np.ndarray) -> np.ndarray:
        """Values of the targets as a column of the result. In a summary, only shares such as coverage still vary."""
        if not self.summarised:
            return values
        if not len(known := values[~pd.isna(values)]):
            return values[:1]
        return known[:1] if (known == known[0]).all() else known.mean(keepdims=True)

    def origins(self) -> dict[str, str]:
        """For each layer that is drawn on, how it lies to the target."""
        over = f"over its {len(self.operands.target):,} regions"
        return {name: over if self.summarised and how == "itself" else how for name, how in self.relations().items()}

    def relations(self) -> dict[str, str]:
        return {name: transfer.relation_in_words for name, transfer in self.ground.transfers.items()}

    def amounts(self, made: Mapping[Type, np.ndarray]) -> list[account.Amount]:
        return account.amounts(self, made)

    def notes(self) -> list[str]:
        return list(notes_on(self.operands))

    def error(self, plan: Done) -> float:
        """The plan's error as measured on the user's data. That of area weights is 1, and known parts beat any."""
        return 0 if uses_known_parts(made for _, made in plan) else 1

    def evidence(self, plan: Done) -> list[str]:
        return []

    def pinned(self, plan: Done) -> dict[str, Any]:
        """The parameters that a saved workflow needs to repeat the plan, as plain data."""
        return {}
