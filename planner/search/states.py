"""The paper's computational diagram, generated from the declarations. It needs no data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Quantity, Ratio
from ...catalog.types import Regions, Support
from ...operations import COARSE, FINE, REGISTRY, Operation, Slot
from ...operations.maps import Drawn

if TYPE_CHECKING:
    import networkx as nx

LEVELS = ("fine", "coarse")
_STATES = {Kind.EXTENSIVE: "ERA", Kind.INTENSIVE: "IRA"}


def state_graph(operations: Iterable[Operation] = REGISTRY) -> nx.MultiDiGraph:
    """Nodes such as `ERA coarse`, and an edge for each operation whose first input is one and whose result another.

    An operation that draws a map leads to the node `map`. Edges are keyed by the operation's name.
    """
    import networkx as nx

    graph = nx.MultiDiGraph()
    graph.add_nodes_from(f"{state} {level}" for state in _STATES.values() for level in LEVELS)
    for operation in operations:
        if not (operation.listed and operation.takes):
            continue
        first, gives = operation.takes[0], operation.gives
        for start, end in (
            [(first.on.name, gives.on.name)] if first.on in (FINE, COARSE) else zip(LEVELS, LEVELS, strict=True)
        ):
            for kind in [kind for kind in first.kinds if kind in _STATES]:
                if result := _result(operation, kind, end):
                    graph.add_edge(f"{_STATES[kind]} {start}", result, key=operation.name)
    return graph


def _result(operation: Operation, taken: Kind, level: str) -> str | None:
    """Arithmetic and statistics make a new quantity, and so leave the diagram."""
    gives: Slot = operation.gives
    if isinstance(gives.quantity, Drawn):
        return "map"
    kind = gives.kinds[0] if len(gives.kinds) == 1 else taken
    same_amount = _amount(gives.quantity) is _amount(operation.takes[0].quantity)
    return f"{_STATES[kind]} {level}" if same_amount and kind in _STATES else None


def _amount(quantity: Quantity) -> Quantity:
    return quantity.amount if isinstance(quantity, Ratio) else quantity


class PaperScope:
    """Two nested levels and one amount `x`, to be moved from one level to the other by the size `size`."""

    amount = Column("layer", "x")

    def __init__(self, start: str, end: str, *, intensive: bool, size: Quantity = AREA) -> None:
        self.size = size
        self.given = Ratio(self.amount, size) if intensive else self.amount
        self.target: Support = Regions(end, is_target=True)
        self.start: Support = self.target if start == end else Regions(start)
        move: list[tuple[Support, Support]] = [(self.start, self.target)]
        self.splits = move if (start, end) == ("coarse", "fine") else []
        self.merges = move if (start, end) == ("fine", "coarse") else []

    def home(self, quantity: Quantity) -> Support | None:
        return self.start if quantity == self.given else None

    def sizes(self, amount: Quantity) -> list[Quantity]:
        return [self.size] if amount == self.amount else []

    def follows(self, amount: Quantity, size: Quantity) -> bool:
        return True

    def is_censored(self, column: Column) -> bool:
        return False

    def has_area(self, support: Support) -> bool:
        return True

    def divides(self, amount: Quantity, size: Quantity) -> bool:
        return True

    def serves(self, size: Quantity, support: Support) -> bool:
        return size == self.size

    def nests(self, size: Quantity, support: Support) -> bool:
        return True
