"""The annotations of a statistic's parameters: typed arguments, which the planner supplies, and plain settings."""

from __future__ import annotations

from collections.abc import Collection
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from ...catalog.labelling.unsettled import declare_flag
from ...catalog.labels import Kind
from ...catalog.quantities import AREA, Column, Quantity, Ratio, published_rate, quoted
from ...catalog.refusal import Refusal
from ...catalog.wording import spoken
from ..transfer.operands import CLASSES

RATES = (Kind.INTENSIVE, Kind.ORDER_STATISTIC)
NUMBERS = (*RATES, Kind.EXTENSIVE)


class Takes:
    """The kinds that an argument may have. Where rates fit and amounts do not, an amount is put per area.

    If `limits` names settings, an amount stays as it is only in a call that gives one of them.
    """

    def __init__(self, kinds: tuple[Kind, ...], words: str, limits: tuple[str, ...] = ()) -> None:
        self.kinds, self.words, self.limits = kinds, words, limits

    def fitted(self, quantity: Quantity, function: str, given: Collection[str]) -> Quantity:
        if self.limits and not any(name in given for name in self.limits):
            return Takes(RATES, self.words).fitted(quantity, function, given)
        if not quantity.columns() and quantity != AREA:
            raise Refusal("meaningless", f"{function} takes {self.words}, and {quantity} is a plain number.")
        if quantity.kind in self.kinds:
            return quantity
        if quantity.kind is Kind.EXTENSIVE and Kind.INTENSIVE in self.kinds and quantity != AREA:
            return Ratio(quantity, AREA)
        column = published_rate(quantity) or quantity
        flag = declare_flag(quoted(column.name), self.kinds[0]) if isinstance(column, Column) else None
        cause = f"{function} takes {self.words}, and {spoken(quantity)} is {quantity.kind}."
        raise Refusal("meaningless", cause, [f"If it is labelled wrongly: {flag}"] if flag else [])


Rate = Annotated[np.ndarray, Takes(RATES, "rates, medians or amounts")]
"""Floats that can be compared between regions of different sizes."""
Numbers = Annotated[np.ndarray, Takes(NUMBERS, "amounts, rates or medians")]
"""Floats as the question names them. Limits that a user types are in that unit, so an amount is not put per area."""
Amount = Annotated[np.ndarray, Takes((Kind.EXTENSIVE,), "an amount here")]
"""Floats that add up, such as a population to weigh by."""
Classes = Annotated[np.ndarray, Takes(CLASSES, "classes here")]
"""Objects: the labels as they stand."""
RateOrClasses = Annotated[np.ndarray, Takes((*RATES, *CLASSES), "rates, amounts or classes")]
NumbersOrClasses = Annotated[np.ndarray, Takes((*NUMBERS, *CLASSES), "amounts, rates or classes")]

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Probability = Annotated[float, Field(gt=0, lt=1)]


def takes_of(annotation: object) -> Takes | None:
    """The `Takes` in an annotation such as `Amount | None`. A setting has none."""
    if isinstance(annotation, Takes):
        return annotation
    return next(filter(None, map(takes_of, get_args(annotation))), None)


def checked(value: object, annotation: Any, setting: str, function: str) -> Any:
    """A setting as its annotation has it: a question's numbers are floats, and its lists tuples."""
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError as error:
        shown = f"{value:.15g}" if isinstance(value, float) else repr(value)
        why = error.errors()[0]["msg"].removeprefix("Value error, ").replace("Input should", "It should")
        raise Refusal("bad-question", f"In {function}, {setting} cannot be {shown}. {why}.") from None
