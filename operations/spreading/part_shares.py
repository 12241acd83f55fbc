"""How the other columns of a family follow its lead: exactly, or with a share that varies within each source."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NotRequired, TypedDict

import numpy as np

from .backtest import Backtest, Evidence, Merging, beats
from .cells import divided
from .neighbourhoods import Neighbourhoods
from .smoothing import STRENGTHS, levels, slope_on, tilted_shares
from .spread import Spread
from .ties import part_of

DENSITY = ""
"""The guide that is the lead's own density. Other guides are columns of the ancillary layer."""


class Lean(TypedDict):
    """How a part's share of the lead varies within a source."""

    strength: float
    """How far the share leans towards that of the neighbouring sources."""
    guide: NotRequired[str]
    slope: NotRequired[float]
    """How its level follows the guide's."""


class PartShares:
    """`guides` are amounts in the cells of the lead's spread, with the cells' areas under `DENSITY`."""

    def __init__(self, spread: Spread, lead: np.ndarray, guides: Mapping[str, np.ndarray]) -> None:
        self._spread, self._lead, self.guides = spread, np.nan_to_num(lead), guides
        cells = spread.cells
        self._mass = spread.share * self._lead[cells.source]
        self._near = Neighbourhoods(cells.source, cells.spots, self._mass, len(lead))

    def _is_share(self, amounts: np.ndarray) -> bool:
        return bool(part_of(np.column_stack([amounts, self._lead]))[0, 1])

    def _guide(self, name: str, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A guide's level in each cell and in each source."""
        guide, near = self.guides[name], self._near
        if name == DENSITY:
            on_cells = np.nan_to_num(levels(self._mass, guide, bounded=False))
            return on_cells, near.mean(on_cells)
        guide = guide * divided(np.nansum(amounts), guide.sum())
        bounded = self._is_share(amounts)
        on_sources = levels(self._spread.cells.per_source(guide), near.mass, bounded=bounded)
        return np.nan_to_num(levels(guide, self._mass, bounded=bounded)), on_sources

    def shares(self, amounts: np.ndarray, lean: Lean) -> np.ndarray:
        """Each cell's share of its source's amount."""
        near, bounded = self._near, self._is_share(amounts)
        level, tilt = levels(amounts, near.mass, bounded=bounded), 0
        if "guide" in lean:
            on_cells, on_sources = (lean.get("slope", 0) * at for at in self._guide(lean["guide"], amounts))
            level, tilt = level - on_sources, np.nan_to_num(on_cells - on_sources[near.region])
        leant = tilted_shares(near, amounts, tilt + lean["strength"] * near.departures(level), bounded=bounded)
        return np.where(near.mass[near.region] > 0, leant, self._spread.share)

    def _best_guide(self, amounts: np.ndarray) -> Lean | None:
        level = levels(amounts, self._near.mass, bounded=self._is_share(amounts))
        fits = {name: slope_on(self._near, level, self._guide(name, amounts)[1]) for name in sorted(self.guides)}
        sure = [name for name, (_, t) in fits.items() if t > np.sqrt(2 + 2 * np.log(len(fits)))]
        best = max(sure, key=lambda name: fits[name][1], default=None)
        return None if best is None else {"strength": 0.0, "guide": best, "slope": float(f"{fits[best][0]:.3g}")}

    @cached_property
    def _test(self) -> tuple[Backtest, dict[Merging, Neighbourhoods]]:
        test = Backtest(self._spread.cells.layer, np.where(self._lead > 0, self._lead, np.nan))
        return test, test.neighbourhoods(test.amounts)

    def choose(self, amounts: np.ndarray) -> tuple[Lean | None, list[Evidence]]:
        """The best lean, if it clearly beats following the lead. The back-test takes the lead as known."""
        test, nears = self._test
        bounded, known = self._is_share(amounts), amounts[test.rows]
        known = np.where(np.isnan(known), test.amounts * np.nansum(known) / test.amounts.sum(), known)
        guided = self._best_guide(amounts)
        guide = np.zeros(len(known))
        if guided and "guide" in guided:
            guide = np.nan_to_num(self._guide(guided["guide"], amounts)[1][test.rows])

        def misses(lean: Lean) -> np.ndarray:
            pull = lean.get("slope", 0) * guide

            def shares(merging: Merging) -> np.ndarray:
                near, merged = nears[merging], merging.sum(known)
                level = levels(merged, near.mass, bounded=bounded) - near.mean(pull)
                tilt = pull - near.mean(pull)[merging.group] + lean["strength"] * near.departures(level)
                return tilted_shares(near, merged, tilt, bounded=bounded)

            return test.misses(known, shares)

        leans: list[Lean] = [{"strength": strength} for strength in STRENGTHS]
        if guided:
            leans += [guided | {"strength": strength} for strength in (0.0, *STRENGTHS)]
        plain, tried = test.misses(known, lambda merging: nears[merging].share), [misses(lean) for lean in leans]
        evidence = [
            Evidence(_name(lean), float(m.sum())) for lean, m in zip([None, *leans], [plain, *tried], strict=True)
        ]
        good = [at for at, missed in enumerate(tried) if beats(missed, plain, by=0.025, standard_errors=1.5)]
        best = min(good, key=lambda at: tried[at].sum() * _handicap(leans[at]), default=-1)
        evidence[best + 1] = replace(evidence[best + 1], chosen=True)
        return leans[best] if good else None, evidence


def _name(lean: Lean | None) -> str:
    if lean is None:
        return "constant"
    ways = [f"following {lean['guide'] or 'density'}"] if "guide" in lean else []
    ways += [f"smooth (strength {lean['strength']:g})"] if lean["strength"] else []
    return " and ".join(ways)


def _handicap(lean: Lean) -> float:
    """What holds between sources need not hold within them, so a guide must win by a margin."""
    return 1 if "guide" not in lean else 1.03 if lean["guide"] == DENSITY else 1.25
