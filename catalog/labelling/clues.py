"""Everything measured about a table, as features for the model's two passes.

The first pass sees each column alone. The second also sees what the first made of the column's partners: a column
that moves with a count, or is one count over another, says something only once we believe that those are counts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from copy import copy

import numpy as np
import pandas as pd

from ..labels import Kind
from .correlations import Correlations
from .names import Reading, margins, read_name
from .ratios import Ratio, find_ratios
from .sample import take_sample
from .shape import Features, holds_numbers, number_features, text_features, trust
from .sums import Sum, find_sums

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
        self.ratios_with: dict[int | None, list[Ratio]] = defaultdict(list)
        for ratio in self.ratios:
            for at in (ratio.result, ratio.amount, ratio.base):
                self.ratios_with[at].append(ratio)
        self.sums = find_sums(sample)
        self.sums_with: dict[int, list[Sum]] = defaultdict(list)
        for found in self.sums:
            for at in found.members:
                self.sums_with[at].append(found)

        values = sample.values[:, :-1]
        self.correlations = Correlations(sample)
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
        in_step = self.correlations.values > np.maximum(0.5, 0.99 * self.correlations.trust)
        for at, place in np.argwhere(in_step & ~self.sample.whole[:-1, None]):
            other = self.correlations.partners[at, place]
            gaps = [np.abs(values[:, at] - self.logs[:, other] / unit) for unit in (1, np.log(10))]
            if any((gap < 0.01).mean() > 0.8 for gap in gaps):
                found[int(at)] = int(other)
        return found

    def _alone(self, at: int, name: str) -> Features:
        cues = self.readings[name].cues
        if name not in self.sample.places:
            if holds_numbers(text := self.sample.column(name)):
                return {f"{NAME}{cue}": 1.0 for cue in cues}
            return text_features(text) | {f"{NAME}{cue}:text": 1.0 for cue in cues}
        features = number_features(self.sample, at)
        if name in self.margins:
            cues = ["margin", "has_estimate"]
        elif self.readings[name].total_of and {"count", "countable"} & set(cues):
            is_surely_total = self.readings[name].total_of != "counted" or features.get("whole")
            cues = [*cues, "total"] if is_surely_total else cues
        features |= {f"{NAME}{cue}": 1.0 for cue in cues}
        features |= self._fits(set(cues), features, self.sample.values[:, at])
        if features.get("whole_over_100"):
            features["sum_of_whole"] = any(found.total is not None for found in self.sums_with[at])
            features["nested"] = self._nested(at)
        features["logarithm"] = at in self.logarithms
        features["adds_to_100"] = any(found.total is None for found in self.sums_with[at])
        return features

    @staticmethod
    def _fits(cues: set[str], features: Features, values: np.ndarray) -> Features:
        """Whether the values are what the name leads one to expect."""
        fits: Features = {}
        if cues & {"percent", "share"}:
            fits["exceeds_percent" if (np.abs(values) > 100).any() else "fits_percent"] = 1.0
        if cues & {"count", "countable"}:
            fits["fits_count"] = features.get("whole", 0) and not features["negative"]
        if cues & {"rate", "density", "per", "mean"}:
            fits["fits_rate"] = not features.get("whole_over_100", 1)
        if "identifier" in cues and not cues & {"count", "countable"}:
            fits["fits_code"] = features.get("whole", 0) and not features["negative"]
        if "coordinate" in cues:
            fits["fits_degrees"] = not features.get("whole", 1) and 1 < np.nanmax(np.abs(values)) <= 180
        return {f"{NAME}{key}": value for key, value in fits.items()}

    def _nested(self, at: int) -> float:
        """Whether a column always stays on one side of another although their ranges overlap, as a part does."""
        partners = self.sample.partners(at)
        column, others = self.sample.values[:200, [at]], self.sample.values[:200, partners[self.sample.whole[partners]]]
        one_sided = (column > others).any(axis=0) != (column < others).any(axis=0)
        others, shuffled = others[:, one_sided], column[::-1]
        return float((np.minimum((shuffled > others).sum(axis=0), (shuffled < others).sum(axis=0)) >= 6).any())

    def together(self, beliefs: np.ndarray) -> list[Features]:
        """Each column's features, given the probability of each kind for every column."""
        width = self.sample.area
        amounts, rates = beliefs[:width, EXTENSIVE], beliefs[:width, INTENSIVE]
        features = [dict(alone) for alone in self.alone]
        for at, key, value in self._arithmetic(np.append(amounts, 1.0), np.append(rates, 0.0)):
            if at < width:
                features[at][key] = max(features[at].get(key, 0.0), float(value))

        # Columns that merely move together prove nothing about each other, so a partner needs a name or arithmetic.
        credit = np.array([1 if self._vouched_for(column) else 0.3 for column in features[:width]])
        sizes = self.sizes(beliefs)
        correlations = {size: self.correlations.with_column(size) for size in set(sizes.values())}
        for at, size in sizes.items():
            against = self._against_size(at, size, correlations[size][at])
            features[at] |= {key: credit[size] * value for key, value in against.items()}
        for key, values in self._company(amounts * credit, rates).items():
            for column, value in zip(features, values.tolist(), strict=False):
                column[key] = value
        for at in self._cell_densities:
            features[at] = {key: value for key, value in features[at].items() if key.startswith(NAME)}
        return features

    def _arithmetic(self, amounts: np.ndarray, rates: np.ndarray) -> Iterator[tuple[int, str, float]]:
        """What each ratio and sum says of a column in it, given what the others in it are believed to be."""
        for ratio in self.ratios:
            weight = 1.0 if ratio.proven else 0.5
            amount = 1.0 if ratio.amount is None else amounts[ratio.amount]
            yield ratio.result, "quotient", weight * amount * amounts[ratio.base]
            yield ratio.base, "denominator", weight * amount * rates[ratio.result]
            if ratio.amount is not None:
                yield ratio.amount, "numerator", weight * rates[ratio.result] * amounts[ratio.base]
        for found in self.sums:
            for at in found.members if found.total is not None else ():
                others = [other for other in found.members if other != at]
                yield at, "sum_of_amounts", amounts[others].mean()
                yield at, "sum_of_rates", rates[others].mean()
                yield at, "sum_with_named", max(amounts[o] * self._named_amount(self.alone[o]) for o in others)

    def _company(self, amounts: np.ndarray, rates: np.ndarray) -> dict[str, np.ndarray]:
        """For each numeric column, how far those that are named like it, or move with it, are amounts and rates."""
        readings = [self.readings[name] for name in self.sample.names]
        alike = zip(readings, self.sample.whole, strict=False)
        family = _numbered((reading.words[:1], frozenset(reading.cues), whole) for reading, whole in alike)
        members = np.bincount(family)[family]
        # One variable in two years moves with itself, whatever its kind.
        variable = _numbered(reading.variable if reading.cues else at for at, reading in enumerate(readings))
        partners = self.correlations.partners
        correlations = self.correlations.values * (variable[partners] != variable[:, None])
        return {
            "siblings_amounts": (np.bincount(family, amounts)[family] - amounts) / members,
            "siblings_rates": (np.bincount(family, rates)[family] - rates) / members,
            "moves_with_amount": (np.maximum(correlations, 0) ** 2 * amounts[partners]).max(axis=1, initial=0),
            "moves_with_rate": (correlations**2 * rates[partners]).max(axis=1, initial=0),
        }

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
        theirs = weights[self.correlations.partners]
        typical = ((np.maximum(self.correlations.values, 0) * theirs).sum(axis=1) + 1) / (
            theirs.sum(axis=1) + weights + 1
        )
        named = np.array([reading.total_of == "population" for reading in readings])
        filled = (self.sample.values[:, :-1] > 0).sum(axis=0) / max(len(self.sample.values), 1)
        best = [int(at) for at in np.argsort(-weights * filled * (typical + named), kind="stable")[:2] if weights[at]]
        return {at: others[0] for at in range(width) if (others := [size for size in best if size != at])}

    def _against_size(self, at: int, size: int, correlation: float) -> Features:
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
            "size_correlation": correlation,
            "exceeds_size": float((value > base + 0.01).mean() * (gain < 0)),
        }


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """A number for each key, the same for equal keys."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
