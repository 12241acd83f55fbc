"""Reasons not to act on the model's answer, however sure it is.

The model knows how often each clue went with each kind in its training layers. These rules hold where that is not
enough: whole numbers are usually counts, but in a table of test scores or of spending per pupil none of them is.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..labels import Kind
from .clues import KINDS, NAME
from .priors import speaks_clearly_for
from .sample import is_number
from .shape import Features, holds_numbers

_CONTRADICTION = 30  # odds at which the values overrule a name
_SURE_OF_VALUES = 0.98  # a wrong amount is summed unasked, whereas a wrong rate still lacks its base
_FEW_ROWS = 15
_STATISTICS = {"median", "extreme", "margin", "log", "rank", "inequality", "maybe_statistic"}
_NUMBERING = re.compile(r"^id|(id|no|obs|_i?)$", re.IGNORECASE)  # POLYID, NEIGNO, ArcInfo's COVER_
_RIVAL = {Kind.EXTENSIVE: Kind.INTENSIVE, Kind.INTENSIVE: Kind.EXTENSIVE}


@dataclass(frozen=True)
class Verdict:
    """The model's answer for one column, and its probability for each kind with every name in the table hidden."""

    column: pd.Series
    kind: Kind
    confidence: float
    features: Features
    by_values: np.ndarray

    def has(self, *keys: str, over: float = 0.4) -> bool:
        return any(self.features.get(key, 0) > over for key in keys)

    @property
    def cues(self) -> set[str]:
        return {key.removeprefix(NAME) for key, value in self.features.items() if value and key.startswith(NAME)}

    def named_as(self, kind: Kind) -> bool:
        return any(speaks_clearly_for(f"{NAME}{cue}", kind) for cue in self.cues)

    def doubt(self) -> str | None:
        """Why the label stays open, if it does."""
        if self.column.isna().all():
            return "it has no values"
        if not is_number(self.column):
            unread = holds_numbers(self.column)
            return "it holds numbers as text that cannot be read with certainty" if unread else None
        if self.kind is Kind.ORDER_STATISTIC and "median" not in self.cues:
            clear = "extreme" in self.cues and not self.cues & {"maybe_relative", "countable", "count"}
            return None if clear else "only a clear name tells a median from a mean or a count"
        if self.kind is Kind.IDENTIFIER and self.has("numbered", over=0) and not self.named_as(self.kind):
            return None if _NUMBERING.search(str(self.column.name)) else "numbers from 1 up may as well be ranks"
        return self._amount_or_rate() if self.kind in _RIVAL else None

    def _amount_or_rate(self) -> str | None:
        rival = _RIVAL[self.kind]
        if self.by_values[KINDS.index(rival)] > _CONTRADICTION * self.by_values[KINDS.index(self.kind)]:
            return f"with names hidden it looks {rival}"
        if self.has("quotient", "numerator", "denominator", "exactly_area"):
            return None
        if self.cues & _STATISTICS and not self.has("sum_of_amounts"):
            return "its name suggests a statistic that can be neither summed nor averaged"
        return self._amount() if self.kind is Kind.EXTENSIVE else self._rate()

    def _amount(self) -> str | None:
        summed = self.has("sum_of_amounts")
        if not self.named_as(Kind.EXTENSIVE):
            if self.named_as(Kind.INTENSIVE) and not summed:
                return "its name suggests a rate, and no arithmetic proves otherwise"
            if "identifier" in self.cues and not summed:
                return "its name suggests a code"
            if self.column.count() < _FEW_ROWS and not summed:
                return "there are too few rows to tell from its values"
            # Scores add up and move together as counts do, but unlike counts they hardly vary.
            moves = self.has("sum_of_amounts", "is_area", "tapering") or self.has("moves_with_amount", over=0.1)
            follows_size = self.has("sum_with_named") or (moves and self.has("spread", over=0.25))
            sure = summed or bool(self.cues) or self.confidence >= _SURE_OF_VALUES
            sure = sure and (summed or not self.has("unsteadied_by_size", over=0.3))
            return None if follows_size and sure else "too little shows that it grows with the size of a region"
        bare_topic = not self.cues & {"count", "total", "area"}  # `crime` and `white` are as often rates
        steady = self.has("unsteadied_by_size", over=0.7) and not self.has("spread", over=0.45)
        if bare_topic and steady and not self.has("sum_of_amounts", "nested"):
            return "it varies less than the size of the regions does, as a rate would"
        return None

    def _rate(self) -> str | None:
        if self.column.dropna().isin([0, 1]).all() and not self.cues & {"percent", "share", "rate"}:
            return "it holds only 0 and 1, as a flag does"
        if "identifier" in self.cues and self.has("whole"):
            return "its name suggests a code"
        if self.named_as(Kind.INTENSIVE) or self.has("adds_to_100"):
            return None
        if "money" in self.cues:
            return "an income or a price is as often a median as a mean"
        if self.column.count() < _FEW_ROWS:
            return "there are too few rows to tell from its values"
        if self.has("rises_with_area", over=0.6) or self.has("steadied_by_size", over=0.6):
            return "it grows with the size of a region, as an amount would"
        return None
