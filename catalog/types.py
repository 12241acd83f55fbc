"""A value's type: its kind, the support it lives on and the quantity it measures."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from .labels import Kind
from .quantities import Quantity
from .wording import spoken


@dataclass(frozen=True)
class Regions:
    """The regions of one layer, or of the target."""

    name: str
    is_target: bool = False

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Pieces:
    """The pieces that a source layer and the target cut each other into."""

    name: str
    target: str

    def __str__(self) -> str:
        return f"{self.name} × {self.target}"


@dataclass(frozen=True)
class Points(Regions):
    """The points of one layer: samples of a field, or events."""


@dataclass(frozen=True)
class Field(Regions):
    """Every place that a layer's samples, events or pixels say something of, computed where it is needed."""

    is_blended: bool = False
    """Whether its values serve only as a member of a blend."""

    def __str__(self) -> str:
        return f"the field of {self.name}"


Support = Regions | Pieces


class Relation(StrEnum):
    """The resolution of a source layer, seen from the target."""

    SAME = "same"
    FINER = "finer"
    COARSER = "coarser"
    CROSSING = "crossing"


@dataclass(frozen=True)
class Type:
    quantity: Quantity
    support: Support

    @property
    def kind(self) -> Kind:
        return self.quantity.kind

    def __str__(self) -> str:
        unit = f" in {self.quantity.unit}" if self.quantity.unit else ""
        return f"{spoken(self.quantity)} ({self.kind}{unit}) on {self.support}"
