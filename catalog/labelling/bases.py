"""What an intensive column is relative to. Arithmetic or an explicit name settles that; anything less is a guess."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..labels import Kind, Label
from .clues import Clues
from .names import Reading
from .ratios import Ratio

AREA = "area"
_RELATIVE = {"percent", "share", "rate", "mean", "density", "per"}


@dataclass(frozen=True)
class Base:
    per: str | None = None
    scale: float | None = None
    settled: bool = False
    evidence: str | None = None


class Bases:
    """Finds bases in one table, given the kinds of its columns."""

    def __init__(self, clues: Clues, labels: Mapping[str, Label], area_is_km2: bool) -> None:
        self.clues, self.sample, self.labels, self.area_is_km2 = clues, clues.sample, labels, area_is_km2
        self.amounts = [name for name in self.sample.names if labels[name].kind is Kind.EXTENSIVE]

    def of(self, name: str) -> Base:
        at, reading = self.sample.names.index(name), self.clues.readings[name]
        base = self._computed(at, reading) or self._named(reading) or self._guessed(reading)
        return base if base.scale or base.per == AREA else replace(base, scale=self._scale_of_share(at, reading))

    def _is_amount(self, at: int | None) -> bool:
        return at is None or at == self.sample.area or self.labels[self.sample.names[at]].kind is Kind.EXTENSIVE

    def _computed(self, at: int, reading: Reading) -> Base | None:
        fits = [
            r for r in self.clues.ratios if r.result == at and self._is_amount(r.base) and self._is_amount(r.amount)
        ]
        if not fits:
            return None
        # Of several fits the closest wins. Whole numbers are exact, but fit any multiple of the base as well.
        best = min(
            fits, key=lambda r: (not r.proven, r.amount is None, round(r.error, 9), self._total(r.base), _apart(r))
        )
        exact = [r for r in fits if r.amount is None]
        if exact and best.error > 1e-6 and all(r.base != best.base for r in exact):
            best = min(exact, key=lambda r: self._total(r.base))
        # In a handful of rows a fit may be chance, unless it is the only one and the name announces a ratio.
        announced = bool(_RELATIVE & reading.cues.keys()) and len({r.base for r in fits}) == 1
        per, scale = self._in_terms_of(best)
        trusted = best.base == self.sample.area or self.labels[self.sample.names[best.base]].confidence > 0.8
        return Base(per, scale, trusted and (best.proven or announced), best.sentence(self.sample))

    def _total(self, at: int) -> float:
        return float(np.nansum(self.sample.values[:, at]))

    def _in_terms_of(self, ratio: Ratio) -> tuple[str, float | None]:
        """A column that repeats the mapped area stands for it. One that differs, such as land area, is its own base."""
        if ratio.base == self.sample.area:
            return AREA, ratio.scale if self.area_is_km2 else None
        column, area = self.sample.values[:, ratio.base], self.sample.values[:, -1]
        sizes = (area / np.where(column > 0, column, np.nan))[(column > 0) & (area > 0)]
        name = self.sample.names[ratio.base]
        is_area = "area" in self.clues.readings[name].cues or self.clues.alone[ratio.base].get("is_area")
        if is_area and len(sizes) and (np.abs(sizes / np.median(sizes) - 1) < 0.05).mean() >= 0.9:
            size = float(np.median(sizes))
            tens = 10.0 ** round(np.log10(size))
            return AREA, ratio.scale * (tens if abs(size / tens - 1) < 0.03 else size) if self.area_is_km2 else None
        return name, ratio.scale

    def _named(self, reading: Reading) -> Base | None:
        per = reading.per
        if per is None and "density" in reading.cues:
            return Base(AREA, None, reading.total_of == "population_density", "a density is usually relative to area")
        if per is None or per.base is None:
            return None
        said = f"its name implies that its base is {per.base.replace('_', ' ')}"
        if per.base == AREA:
            return Base(AREA, per.scale, per.plain, said)
        totals = [name for name in self.amounts if self.clues.readings[name].total_of == per.base]
        dated = [name for name in totals if _same_years(reading, self.clues.readings[name])]
        if len(dated) == 1:
            return Base(dated[0], per.scale, per.plain and self.labels[dated[0]].settled, said)
        # A word is settled only if no column could be the base under a name that we cannot read.
        absent = all("area" in self.clues.readings[name].cues for name in self.amounts)
        return Base(self._largest(per.base) or per.base, per.scale, per.plain and absent, said)

    def _guessed(self, reading: Reading) -> Base:
        scale = reading.per.scale if reading.per else None
        if "field" in reading.cues:
            return Base(AREA, evidence="a physical measurement is usually a mean over area")
        for thing in (*reading.things, "population"):
            if column := self._largest(thing):
                return Base(column, scale, evidence=f"`{column}` may be its base, but nothing in the layer proves it")
        return Base(next(iter(reading.things), None), scale)

    def _largest(self, thing: str) -> str | None:
        readings = self.clues.readings
        names = [name for name in self.amounts if thing in readings[name].things]
        return max(
            names,
            key=lambda name: (readings[name].total_of == thing, self._total(self.sample.names.index(name))),
            default=None,
        )

    def _scale_of_share(self, at: int, reading: Reading) -> float | None:
        """Names say "percent" of fractions and "share" of percentages, so the values must agree."""
        largest = np.fmax.reduce(np.abs(self.sample.values[:, at]), initial=0)
        if "percent" in reading.cues and 1 < largest <= 100:
            return 1000.0 if {"‰", "promille", "permille"} & set(reading.words) else 100.0
        return 1.0 if "share" in reading.cues and "percent" not in reading.cues and 0 < largest <= 1 else None


def _apart(ratio: Ratio) -> int:
    """Tables repeat a total above each group of its parts; the nearest copy is the one meant."""
    return abs(ratio.base - (ratio.result if ratio.amount is None else ratio.amount))


def _same_years(one: Reading, other: Reading) -> bool:
    return not one.years or not other.years or one.years == other.years
