"""Everything measured about a table, as features for the model's two passes.

The first pass sees each column alone. The second also sees what the first made of the column's partners: a column
that moves with a count, or is one count over another, says something only once we believe that those are counts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from copy import copy

import numpy as np
import pandas as pd

from ..labels import Kind
from .names import Reading, margins, read_name
from .ratios import find_ratios
from .sample import take_sample
from .shape import Features, holds_numbers, number_features, text_features, trust
from .sums import find_sums

KINDS = list(Kind)
EXTENSIVE, INTENSIVE = KINDS.index(Kind.EXTENSIVE), KINDS.index(Kind.INTENSIVE)
NAME = "name:"
_VOUCHING = ("numerator", "denominator", "sum_of_amounts", "tapering")


class Clues:
    """The measurements of one table. `columns` lists the numeric ones first, in the sample's order."""

    def __init__(self, table: pd.DataFrame, area: np.ndarray | None, descriptions: Mapping[str, str]) -> None:
        self.sample = sample = take_sample(table, area)
        self.columns = list(dict.fromkeys([*sample.names, *table.columns]))
        self.readings = {name: read_name(name, descriptions.get(name, "")) for name in self.columns}
        self.margins = margins({name: self.readings[name] for name in sample.names})
        self.ratios = find_ratios(sample)
        self.sums = find_sums(sample)

        values = sample.values[:, :-1]
        known = ~np.isnan(values)
        self.pairs_known = known.T.astype(float) @ known
        self.correlations = _correlations(pd.DataFrame(values).rank().to_numpy()) * trust(self.pairs_known)
        np.fill_diagonal(self.correlations, 0)
        smallest = np.where(values > 0, values, np.inf).min(axis=0, initial=np.inf)
        self.logs = np.log(np.where(values >= 0, np.maximum(values, np.minimum(smallest, 1e100) / 2), np.nan))
        self.logarithms = self._logarithms()
        self.alone = [self._alone(at, name) for at, name in enumerate(self.columns)]
        # Where all regions have one area a density is proportional to its amount, and only names tell them apart.
        self._cell_densities = [
            at for at, name in enumerate(sample.names) if sample.equal_cells and self.readings[name].is_density
        ]

    def nameless(self) -> Clues:
        """The same table with every name hidden."""
        blind = copy(self)
        blind.readings = {name: Reading() for name in self.columns}
        blind.alone = [{key: value for key, value in f.items() if not key.startswith(NAME)} for f in self.alone]
        return blind

    def _logarithms(self) -> dict[int, int]:
        """Columns that are the logarithm of another."""
        values = self.sample.values[:, :-1]
        found = {}
        in_step = self.correlations > np.maximum(0.5, 0.99 * trust(self.pairs_known))
        for at, other in np.argwhere(in_step & ~self.sample.whole[:-1, None]):
            gaps = [np.abs(values[:, at] - self.logs[:, other] / unit) for unit in (1, np.log(10))]
            if any((gap < 0.01).mean() > 0.8 for gap in gaps):
                found[int(at)] = int(other)
        return found

    def _alone(self, at: int, name: str) -> Features:
        cues = self.readings[name].cues
        if at >= self.sample.area and holds_numbers(self.sample.table.loc[:, name]):
            return {f"{NAME}{cue}": 1.0 for cue in cues}
        if at >= self.sample.area:
            return text_features(self.sample.table.loc[:, name]) | {f"{NAME}{cue}:text": 1.0 for cue in cues}
        features = number_features(self.sample, at)
        if name in self.margins:
            cues = ["margin", "has_estimate"]
        elif self.readings[name].total_of and {"count", "countable"} & set(cues):
            is_surely_total = self.readings[name].total_of != "counted" or features.get("whole")
            cues = [*cues, "total"] if is_surely_total else cues
        features |= {f"{NAME}{cue}": 1.0 for cue in cues}
        if {"percent", "share"} & set(cues):
            fits = not (np.abs(self.sample.values[:, at]) > 100).any()
            features[f"{NAME}fits_percent" if fits else f"{NAME}exceeds_percent"] = 1.0
        if {"count", "countable"} & set(cues):
            features[f"{NAME}fits_count"] = features.get("whole", 0) and not features["negative"]
        if {"rate", "density", "per", "mean"} & set(cues):
            features[f"{NAME}fits_rate"] = not features.get("whole_over_100", 1)
        if features.get("whole_over_100"):
            features["sum_of_whole"] = any(found.total is not None and at in found.members for found in self.sums)
            features["nested"] = self._nested(at)
        features["logarithm"] = at in self.logarithms
        features["adds_to_100"] = any(found.total is None and at in found.parts for found in self.sums)
        return features

    def _nested(self, at: int) -> float:
        """Whether a column always stays on one side of another although their ranges overlap, as a part does."""
        column, others = self.sample.values[:200, [at]], self.sample.values[:200, :-1]
        one_sided = (column > others).any(axis=0) != (column < others).any(axis=0)
        others, shuffled = others[:, one_sided & self.sample.whole[:-1]], column[::-1]
        return float((np.minimum((shuffled > others).sum(axis=0), (shuffled < others).sum(axis=0)) >= 6).any())

    def together(self, beliefs: np.ndarray) -> list[Features]:
        """Each column's features, given the probability of each kind for every column."""
        width = self.sample.area
        amounts, rates = np.append(beliefs[:width, EXTENSIVE], 1.0), np.append(beliefs[:width, INTENSIVE], 0.0)
        features = [dict(alone) for alone in self.alone]

        def note(at: int, key: str, value: float) -> None:
            if at < width:
                features[at][key] = max(features[at].get(key, 0.0), float(value))

        for ratio in self.ratios:
            weight = 1.0 if ratio.proven else 0.5
            amount = 1.0 if ratio.amount is None else amounts[ratio.amount]
            note(ratio.result, "quotient", weight * amount * amounts[ratio.base])
            note(ratio.base, "denominator", weight * amount * rates[ratio.result])
            if ratio.amount is not None:
                note(ratio.amount, "numerator", weight * rates[ratio.result] * amounts[ratio.base])
        for found in self.sums:
            for at in found.members if found.total is not None else ():
                others = [other for other in found.members if other != at]
                note(at, "sum_of_amounts", amounts[others].mean())
                note(at, "sum_of_rates", rates[others].mean())
                note(at, "sum_with_named", max(amounts[o] * self._named_amount(self.alone[o]) for o in others))
        # Columns that merely move together prove nothing about each other, so a partner needs a name or arithmetic.
        vouched = amounts[:-1] * [1 if self._vouched_for(column) else 0.3 for column in features[:width]]
        for at, size in self.sizes(beliefs).items():
            share = 1 if self._vouched_for(features[size]) else 0.3
            features[at] |= {key: share * value for key, value in self._against_size(at, size).items()}
        for at, siblings in self._siblings().items():
            note(at, "siblings_amounts", vouched[siblings].mean() * len(siblings) / (len(siblings) + 1))
            note(at, "siblings_rates", rates[siblings].mean() * len(siblings) / (len(siblings) + 1))
        for at in range(width):
            note(at, "moves_with_amount", (np.maximum(self.correlations[at], 0) ** 2 * vouched).max())
            note(at, "moves_with_rate", (self.correlations[at] ** 2 * rates[:-1]).max())
        for at in self._cell_densities:
            features[at] = {key: value for key, value in features[at].items() if key.startswith(NAME)}
        return features

    @staticmethod
    def _named_amount(features: Features) -> bool:
        return any(f"{NAME}{cue}" in features for cue in ("count", "countable", "amount"))

    def _vouched_for(self, features: Features) -> bool:
        return self._named_amount(features) or any(features.get(key, 0) > 0.4 for key in _VOUCHING)

    def sizes(self, beliefs: np.ndarray) -> dict[int, int]:
        """For each column, another that best stands for how big a region is: the count most typical of the counts."""
        width = self.sample.area
        readings = [self.readings[name] for name in self.sample.names]
        is_area = [alone.get("is_area", 0) > 0 or f"{NAME}area" in alone for alone in self.alone[:width]]
        weights = beliefs[:width, EXTENSIVE] * (beliefs[:width, EXTENSIVE] > 0.7) * ~np.array(is_area, dtype=bool)
        typical = (np.maximum(self.correlations, 0) @ weights + 1) / (weights.sum() + 1)
        named = np.array([reading.total_of == "population" for reading in readings])
        filled = (self.sample.values[:, :-1] > 0).sum(axis=0) / max(len(self.sample.values), 1)
        best = [int(at) for at in np.argsort(-weights * filled * (typical + named), kind="stable")[:2] if weights[at]]
        return {at: others[0] for at in range(width) if (others := [size for size in best if size != at])}

    def _against_size(self, at: int, size: int) -> Features:
        """Dividing an amount by the size of its region steadies it; dividing a rate does the opposite."""
        both = ~np.isnan(self.logs[:, at]) & (self.sample.values[:, size] > 0)
        value, base = self.logs[both, at], self.logs[both, size]
        if len(value) < 3 or not value.var() > 1e-12:
            return {}
        gain = float(np.log(value.var() / ((value - base).var() + 1e-12)) * trust(len(value)))
        return {
            "steadied_by_size": min(max(gain, 0), 1.5),
            "slightly_steadied": min(max(gain, 0) * 5, 1),
            "unsteadied_by_size": min(max(-gain, 0), 2.5),
            "slightly_unsteadied": min(max(-gain, 0) * 3, 1),
            "size_correlation": self.correlations[at, size],
            "exceeds_size": float((value > base + 0.01).mean() * (gain < 0)),
        }

    def _siblings(self) -> dict[int, list[int]]:
        """Columns written alike whose names start alike, as one table's columns do."""
        families = defaultdict(list)
        for at, name in enumerate(self.sample.names):
            reading = self.readings[name]
            families[reading.words[:1], frozenset(reading.cues), self.sample.whole[at]].append(at)
        return {
            at: [other for other in family if other != at]
            for family in families.values()
            for at in family
            if family[1:]
        }


def _correlations(values: np.ndarray) -> np.ndarray:
    known = ~np.isnan(values)
    centred = np.where(known, values - np.nansum(values, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    squares = (centred**2).T @ known
    return centred.T @ centred / np.maximum(np.sqrt(squares * squares.T), 1e-12)
