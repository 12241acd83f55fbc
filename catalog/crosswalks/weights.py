"""A crosswalk's weights as shares of each source, whether published as factors, percentages or sizes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..refusal import Refusal, suggestion
from .ids import Ids

KM2_IN = {"m2": 1e-6, "ha": 0.01, "km2": 1.0, "mi2": 2.589988110336, "acres": 0.0040468564224}
_WHOLE = {"shares": 1, "percent": 100}
_UNITS = [*_WHOLE, "counts", *KM2_IN]
_MOST_ROUNDING = 0.02
_WEIGHT_NAME = re.compile(r"afact|weight|(^|_)wt(_|$)|(^|_)ratio|factor|alloc|share", re.IGNORECASE)
_PERCENT_NAME = re.compile(r"pct|perc|%", re.IGNORECASE)


@dataclass(frozen=True)
class Choice:
    """What `--weight [AMOUNT=]COLUMN[ in UNIT]` says."""

    column: str
    amount: str | None = None
    unit: str | None = None


def parse_choice(spec: str, columns: Sequence[str]) -> Choice:
    by_name = {column.lower(): column for column in columns} | {column: column for column in columns}
    amount, rest = (None, spec) if spec in by_name or "=" not in spec else map(str.strip, spec.split("=", 1))
    name, unit = (rest, None) if rest in by_name or " in " not in rest else map(str.strip, rest.rsplit(" in ", 1))
    if not (column := by_name.get(name) or by_name.get(name.lower())):
        raise Refusal("unknown-weight", f"The crosswalk has no column {name}.", [suggestion(name, columns)])
    if unit is not None and unit not in _UNITS:
        raise Refusal("unknown-weight", f"A weight cannot be in {unit}.", [suggestion(unit, _UNITS)])
    return Choice(column, amount and amount.lower(), unit)


def sounds_like_weight(name: str) -> bool:
    return bool(_WEIGHT_NAME.search(name))


@dataclass(frozen=True, eq=False)
class Weight:
    """A column of numbers, with the source and the target of each row."""

    name: str
    values: np.ndarray
    sources: Ids
    targets: Ids

    def sums(self, by: Ids) -> np.ndarray:
        return np.bincount(by.codes + 1, np.nan_to_num(self.values), len(by) + 1)[1:]

    def whole_of(self, by: Ids) -> int | None:
        """1 or 100, if that is what most regions' weights add up to."""
        sums = self.sums(by)
        sums = sums[sums > 0]
        fits = (whole for whole in (1, 100) if 2 * np.sum(np.abs(sums / whole - 1) <= _MOST_ROUNDING) > len(sums))
        largest = np.fmax.reduce(self.values[self.targets.codes >= 0], initial=0)  # A total's row has no target.
        return next((whole for whole in fits if largest <= whole * (1 + _MOST_ROUNDING)), None)

    def shares(self, unit: str | None, *, exact: bool = False) -> np.ndarray:
        """Each row's share of its source. `exact` shares are taken as they stand, even where targets overlap."""
        if len(bad := np.flatnonzero(~((self.values >= 0) & np.isfinite(self.values)) & (self.sources.codes >= 0))):
            where = self.sources.shown(np.unique(self.sources.codes[bad]))
            cause = f"The weight {self.name} is blank or negative for {where}."
            raise Refusal("bad-weight", cause, ["Fill it in, with 0 for a piece that gets nothing."])
        if exact:
            return self.values
        sums = self.sums(self.sources)
        if whole := _WHOLE.get(unit or self._unit()):
            if len(over := np.flatnonzero(sums > whole * (1 + _MOST_ROUNDING))):
                raise self._too_much(over, whole)
            sums = np.where(sums >= whole * (1 - self._rounding(whole)), sums, whole)
        of_source = np.append(sums, 0)[self.sources.codes]
        return np.divide(self.values, of_source, out=np.zeros(len(of_source)), where=of_source > 0)

    def _unit(self) -> str:
        if whole := self.whole_of(self.sources):
            return "shares" if whole == 1 else "percent"
        most, sums = np.nanmax(self.values), self.sums(self.sources)
        if self.whole_of(self.targets):
            cause = f"{self.name} adds up to a whole in each {self.targets.name}, so it is for the other direction."
            raise Refusal("reverse-weight", cause, ["Name a weight that divides each source.", *self._say_which()])
        if most <= 1 and sounds_like_weight(self.name):
            return "shares"
        could_be_percent = (
            _PERCENT_NAME.search(self.name) or sounds_like_weight(self.name) or (np.abs(sums - 100) < 0.1).any()
        )
        if most <= 1 or (sums.max() <= 100 * (1 + _MOST_ROUNDING) and could_be_percent):
            cause = f"{self.name} may be shares of sources that lie partly outside the targets, or sizes of pieces."
            raise Refusal("unclear-weight", cause, self._say_which())
        pieces = np.bincount(self.sources.codes + 1)[1:]
        alike = np.isclose(self.values, np.append(sums / pieces, 0)[self.sources.codes]) | (self.sources.codes < 0)
        if alike.all() and (pieces > 1).sum() >= 10:
            cause = f"{self.name} is the same in all rows of a source, so it measures the source and not its pieces."
            raise Refusal("unclear-weight", cause, ["Name a column that measures the pieces.", *self._say_which()])
        return "counts"

    def _say_which(self) -> list[str]:
        return [
            f"If it gives shares of each source: --weight '{self.name} in shares' (or percent)",
            f"If it gives each piece's size: --weight '{self.name} in counts' (or {', '.join(KM2_IN)})",
        ]

    def _rounding(self, whole: int) -> np.ndarray:
        """For each source, how far short of a whole the published decimals can leave its sum."""
        values = np.nan_to_num(self.values)
        digits = next((n for n in range(7) if np.allclose(values, values.round(n), rtol=1e-7, atol=0)), 7)
        pieces = np.bincount(self.sources.codes + 1)[1:]
        return np.clip(pieces * 0.5 * 10.0**-digits / whole, 1e-5, _MOST_ROUNDING)

    def _too_much(self, over: np.ndarray, whole: int) -> Refusal:
        cause = f"{self.name} adds up to more than {whole} for {self.sources.shown(over)}: amounts would count twice."
        fixes = [f"Check for repeated rows, and that it gives shares of each {self.sources.name}."]
        return Refusal("bad-weight", cause, [*fixes, self._say_which()[1]])
