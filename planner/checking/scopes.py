"""The scopes in which a typed-in chain is checked: the user's layers, or levels that only have names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

import pandas as pd

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.geometry.atlas import Atlas
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Arithmetic, Column, Quantity, Scaled
from ...catalog.refusal import Refusal
from ...catalog.types import Points, Regions, Support, Type
from ...operations import COARSE, FINE, HERE, REGISTRY, Q, R
from ...operations.framework.scope import Scope
from ...operations.transfer.ground import Transfer
from ...operations.transfer.setting import Setting
from ..question.references import References
from ..question.situation import Situation
from ..search.diagnosis import never_meet
from ..search.graph import Search
from ..search.states import PaperScope
from ..search.steps import Step
from .rules import Link
from .syntax import declared, is_function


def direction(link: Link) -> str | None:
    """A function that moves, as `tally` does, goes to the target whichever way that is."""
    moves = {FINE: "split", COARSE: "merge"}
    return None if is_function(link.operation) else moves.get(declared(link.operation)[0].gives.on)


def catalog_of(columns: Iterable[tuple[str, str]], labels: Mapping[str, str]) -> Catalog:
    """A catalog of (data set, column) names with no rows, so that all it knows is what `labels` declare."""
    names: dict[str, dict[str, list[float]]] = {}
    for dataset, name in columns:
        names.setdefault(dataset, {})[name] = []
    catalog = Catalog([Layer(dataset, pd.DataFrame(table)) for dataset, table in names.items()], Atlas())
    catalog.pin(labels)
    return catalog


def leaf(name: str, type: Type, scope: Scope) -> Step:
    return Step(declared(name)[0], {Q: type.quantity, HERE: type.support}, (), type, scope)


def scaled(step: Step, quantity: Scaled, scope: Scope) -> Step:
    bound = {Q: quantity.inner, R: quantity.factor, HERE: step.type.support}
    return Step(declared("scale")[0], bound, (step,), Type(quantity, step.type.support), scope)


class NamedScope(PaperScope):
    """Without data, every move is possible and every other column is known on every level."""

    def __init__(self, start: str) -> None:
        super().__init__("source", "target", intensive=False)
        self.start = Regions(start)

    def home(self, quantity: Quantity) -> Support | None:
        return None

    def moved(self, here: Support, link: Link, later: Sequence[Link]) -> Support | None:
        """The last move ends on the target, unless it names its regions."""
        ahead = [way for each in later if (way := direction(each))]
        passing = "pieces" if (direction(link), *ahead[:1]) == ("split", "merge") else f"level {len(ahead)}"
        there = Regions(link.on or (passing if ahead else "target"))
        (self.splits if direction(link) == "split" else self.merges).append((here, there))
        return there

    def supply(self, type: Type) -> Step:
        if isinstance(type.quantity, Scaled):
            return scaled(self.supply(Type(type.quantity.inner, type.support)), type.quantity, self)
        return leaf("apportion" if type.kind is Kind.EXTENSIVE else "read", type, self)


class PointsScope(NamedScope):
    """For a chain that starts on points or makes a field. Points are summed in the target, and never split."""

    def __init__(self, layer: Layer, target: Layer | None) -> None:
        super().__init__(layer.name)
        self.target = Regions(target.name if target is not None else "target", is_target=True)
        if layer is target:
            self.start = self.target
        elif not layer.is_regions:
            self.start = Points(layer.name)

    def moved(self, here: Support, link: Link, later: Sequence[Link]) -> Support | None:
        return self.target if isinstance(here, Points) and direction(link) == "merge" else None


class DataScope(Setting):
    """One mask for all the columns of the chains. A size from another layer is brought to where the chain is."""

    def __init__(
        self, first: Column, quantities: Sequence[Quantity], references: References, situation: Situation
    ) -> None:
        everything = reduce(lambda left, right: Arithmetic("+", left, right), quantities)
        operands = situation.operands(everything, references.wholes(everything))
        if operands.ground.is_empty:
            raise never_meet(operands.ground)
        self.own = operands.transfer(first)
        self._foreign = [column for column in operands.columns if operands.transfer(column) is not self.own]
        operands.named = [column for column in operands.named if column not in self._foreign]
        super().__init__(operands, lambda _: AREA, references.others)
        self.start = self.home(first) or self.target

    def served_by(self, size: Quantity, support: Support) -> Transfer | None:
        is_foreign = size in self._foreign and size.kind is Kind.EXTENSIVE
        return self.own if is_foreign else super().served_by(size, support)

    def moved(self, here: Support, link: Link, later: Sequence[Link]) -> Support | None:
        moves = self.splits if direction(link) == "split" else self.merges
        return next((end for start, end in moves if start == here), None)

    def supply(self, type: Type) -> Step:
        if self.serves(type.quantity, type.support):
            return leaf("apportion", type, self)
        if found := Search(type, self, REGISTRY).classes:
            return min(found, key=lambda last: self.error([(step.operation.name, step.type) for step in last.walk()]))
        if type.quantity == AREA:
            self.own.layer.require_crs()
        raise Refusal("no-path", f"The chain needs {type}, and nothing gives it.", ["Take that step on the target."])


ChainScope = NamedScope | DataScope
