"""What must be true of the world for a step to be right."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from ...catalog.quantities import AREA, Constant, Implied, Quantity, Weights
from ...catalog.refusal import listed
from ...catalog.types import Support
from ...catalog.wording import spoken


class Doubt(IntEnum):
    """How much an assumption asks. Where no error has been measured, less doubt ranks first."""

    NONE = 0
    """It may be wrong, but it leaves the arithmetic exact."""
    MILD = 1
    USUAL = 2
    STRONG = 3


@dataclass(frozen=True, order=True)
class Assumption:
    claim: str
    subject: str
    doubt: Doubt = Doubt.USUAL

    def __str__(self) -> str:
        return f"{self.subject}: {self.claim}"


def spread_like(amount: Quantity, size: Quantity, within: Support) -> list[Assumption]:
    """That inside each region the amount lies where the size does."""
    if size == AREA:
        claim = f"spread evenly over the area of each region of {within}"
    elif isinstance(size, Weights):
        claim = f"spread {size.in_words} within each region of {within}"
    elif isinstance(amount, Implied) and size == amount.base:
        return [uniform(amount.rate, within)]
    else:
        claim = f"spread in proportion to {spoken(size)} within each region of {within}"
    return [Assumption(claim, spoken(leaf)) for leaf in amount.leaves() if not isinstance(leaf, Constant)]


def uniform(value: Quantity, within: Support) -> Assumption:
    return Assumption(f"the same throughout each region of {within}", spoken(value), Doubt.MILD)


def sentences(assumptions: Iterable[Assumption]) -> list[str]:
    """One sentence for each claim, naming all that it is made of."""
    subjects: dict[str, list[str]] = {}
    for assumption in sorted(set(assumptions)):
        subjects.setdefault(assumption.claim, []).append(assumption.subject)
    return [f"{listed(names)}: {claim}" for claim, names in subjects.items()]
