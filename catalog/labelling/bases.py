"""What an intensive column is relative to. Arithmetic or an explicit name settles that; anything less is a guess."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..caching import remembered
from ..labels import Kind, Label
from .clues import Clues
from .names import Reading
from .ratios import Ratio
from .scales import fitted_scale, stated_scale

AREA = "area"
_LIKELY = 0.73  # how sure we must be that a divisor is an amount; a doubted label stays below it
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
        at, reading = self.sample.places[name], self.clues.readings[name]
        stated = stated_scale(reading, self.sample.values[:, at])
        if base := self._computed(at, reading):
            # A name's "per head" says nothing of a base column that may be in thousands; "percent" holds regardless.
            return replace(base, scale=stated) if base.scale is None and "percent" in reading.cues else base
        base = self._named(reading) or self._guessed(reading)
        in_units = base.per not in self.amounts or self.sample.whole[self.sample.places[base.per]]
        return replace(base, scale=base.scale or (stated if in_units or "percent" in reading.cues else None))

    def _is_amount(self, at: int | None) -> bool:
        return at is None or at == self.sample.area or self.labels[self.sample.names[at]].kind is Kind.EXTENSIVE

    def _computed(self, at: int, reading: Reading) -> Base | None:
        fits = [ratio for ratio in self.clues.ratios_with[at] if ratio.result == at]
        fits = [ratio for ratio in fits if self._is_amount(ratio.base) and self._is_amount(ratio.amount)]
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
        per, scale = self._in_terms_of(best, reading)
        trusted = best.base == self.sample.area or self.labels[self.sample.names[best.base]].confidence > _LIKELY
        settled = trusted and (best.proven or announced)
        return Base(per, scale if settled else None, settled, best.sentence(self.sample))

    def _total(self, at: int) -> float:
        return float(np.nansum(self.sample.values[:, at]))

    def _in_terms_of(self, ratio: Ratio, reading: Reading) -> tuple[str, float | None]:
        """A column that repeats the mapped area stands for it. One that differs, such as land area, is its own base."""
        counted = ratio.amount is None or bool(self.sample.whole[ratio.amount])
        if ratio.base == self.sample.area:
            return AREA, self._per_km2(ratio.scale, reading, counted)
        column, area = self.sample.values[:, ratio.base], self.sample.values[:, -1]
        sizes = (area / np.where(column > 0, column, np.nan))[(column > 0) & (area > 0)]
        name = self.sample.names[ratio.base]
        is_area = "area" in self.clues.readings[name].cues or self.clues.alone[ratio.base].get("is_area")
        if is_area and len(sizes) and (np.abs(sizes / np.median(sizes) - 1) < 0.05).mean() >= 0.9:
            size = float(np.median(sizes))
            tens = 10.0 ** round(np.log10(size))
            return AREA, self._per_km2(ratio.scale * (tens if abs(size / tens - 1) < 0.03 else size), reading, counted)
        if is_area:  # the factor converts its unit
            return name, ratio.scale if counted else None
        return name, fitted_scale(reading, ratio.scale, counted=counted)

    def _per_km2(self, fitted: float, reading: Reading, counted: bool) -> float | None:
        """The name's unit of area comes first, since the amount may be stored in thousands."""
        if reading.per and reading.per.base == AREA:
            return reading.per.scale
        return fitted if self.area_is_km2 and (fitted == 1 or (counted and fitted < 10)) else None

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
            return Base(dated[0], None, per.plain and self.labels[dated[0]].settled, said)
        # A word is settled only if no column could be the base under a name that we cannot read.
        absent = all("area" in self.clues.readings[name].cues for name in self.amounts)
        return Base(self._largest(per.base) or per.base, None, per.plain and absent, said)

    def _guessed(self, reading: Reading) -> Base:
        if "field" in reading.cues:
            return Base(AREA, evidence="a physical measurement is usually a mean over area")
        for thing in (*reading.things, "population"):
            if column := self._largest(thing):
                return Base(column, evidence=f"`{column}` may be its base, but nothing in the layer proves it")
        return Base(next(iter(reading.things), None))

    @remembered
    def _largest(self, thing: str) -> str | None:
        readings = self.clues.readings
        names = [name for name in self.amounts if thing in readings[name].things and self.labels[name].settled]
        return max(
            names,
            key=lambda name: (readings[name].total_of == thing, self._total(self.sample.places[name])),
            default=None,
        )


def _apart(ratio: Ratio) -> int:
    """Tables repeat a total above each group of its parts; the nearest copy is the one meant."""
    return abs(ratio.base - (ratio.result if ratio.amount is None else ratio.amount))


def _same_years(one: Reading, other: Reading) -> bool:
    return not one.years or not other.years or one.years == other.years
