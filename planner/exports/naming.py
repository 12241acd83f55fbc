"""Names and comments for generated code. Users' text gets into code only through these, or as a quoted literal."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable

from ...catalog.quantities import Column, Constant, Implied, Quantity, Ratio, Weights, published_rate
from ...catalog.types import Pieces
from ...operations.framework.assumptions import sentences
from ..explaining.layout import first_paragraph, wrapped
from ..search.steps import Step


class Names:
    """Hands out plain identifiers, each only once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def new(self, wish: str) -> str:
        letters = unicodedata.normalize("NFKD", wish).encode("ascii", "ignore").decode().lower()
        stem = "_".join(re.findall(r"[a-z0-9]+", letters))[:48].rstrip("_")
        name = stem = stem if stem[:1].isalpha() else f"x{stem}"
        number = 1
        while name in self._taken or keyword.iskeyword(name):
            name = f"{stem}_{(number := number + 1)}"
        self._taken.add(name)
        return name


def printable(text: str) -> str:
    """Text on one line, with whatever cannot be seen spelled as an escape."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def comment(mark: str, *sentences: str) -> str:
    lines = [line for text in sentences for line in wrapped(printable(text))]
    return "\n".join(f"{mark} {line}" for line in lines)


def described(step: Step) -> list[str]:
    """What a step does, gives and assumes."""
    operation = step.operation
    summary = first_paragraph(operation.doc)
    lines = [f"{operation.name}: {summary}" if summary else operation.name, f"Gives {step.type}."]
    return lines + [f"Assumes {sentence}." for sentence in sentences(step.assumes)]


def value_name(step: Step) -> str:
    """A wish for the name of a step's result, such as `pop pieces`."""
    support = step.type.support
    place = "pieces" if isinstance(support, Pieces) else "target" if support.is_target else support.name
    return f"{_short(step.type.quantity)[:32]} {place}"


def _short(quantity: Quantity) -> str:
    match published_rate(quantity) or quantity:
        case Column(name=name):
            return name or "count"
        case Implied(rate=rate):
            return f"{rate.name} amount"
        case Ratio(amount=amount, per=per):
            return f"{_short(amount)} per {_short(per)}"
        case Weights(method=method):
            return method
        case Constant():
            return "constant"
    parts = [_short(part) for part in quantity.operands if not isinstance(part, Constant)]
    return " ".join([type(quantity).__name__, *parts])
