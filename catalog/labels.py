"""What is known about one column: its kind, base and unit, and how sure that is."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """How an attribute behaves when its regions are merged or split."""

    EXTENSIVE = "extensive"
    INTENSIVE = "intensive"
    ORDER_STATISTIC = "order_statistic"
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    IDENTIFIER = "identifier"
    COORDINATE = "coordinate"
    OTHER = "other"


@dataclass(frozen=True)
class Label:
    """One column's type, declared or inferred.

    An intensive column holds `scale × amount / base`. Its base, `per`, is "area" (in km²), a column's name, a word for
    a base that the layer lacks, or None. `scale` is 100 for a percentage and None where it is unknown.
    The planner acts on the kind only if `settled`, and on the base only if `per_settled`.
    """

    name: str
    kind: Kind
    per: str | None = None
    scale: float | None = None
    unit: str | None = None
    margin_of: str | None = None
    confidence: float = 1.0
    settled: bool = True
    per_settled: bool = False
    evidence: tuple[str, ...] = ()
    is_density: bool = False
    """An amount per a stated unit of area, such as people per km², and not a mean over land, such as rainfall."""

    @property
    def is_complete(self) -> bool:
        """Whether nothing is left to settle."""
        return self.settled and (self.per_settled or self.kind is not Kind.INTENSIVE)
