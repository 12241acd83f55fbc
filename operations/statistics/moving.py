"""Statistics of a source's own regions, brought to others: numbers as means over people, and classes as shares."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ...catalog.labels import Kind
from ...catalog.types import Regions, Type
from ..classes import TALLY, is_tally, own_sizes, tally_classes
from ..framework.assumptions import Assumption, Doubt, uniform
from ..framework.declaration import operation
from ..framework.patterns import COARSE, FINE, Bindings, Q, S, Slot, Var, extensive
from ..framework.scope import Scope
from ..transfer.numeric import NumericSite
from ..transfer.operands import CLASSES
from .declaring import population_of
from .terms import Statistic, matched, pattern

_ANY = pattern()
_ANSWER = " "
"""The field of the answer itself in a `packed` record. The other fields are named as its further columns."""


class _OnSource(Slot):
    """On the source's own regions, even where the fine support is their pieces."""

    def fill(self, bound: Bindings) -> list[Type]:
        return [Type(each.quantity, Regions(each.support.name)) for each in super().fill(bound)]


class _People(Slot):
    """The amount that the call names to move by."""

    def fill(self, bound: Bindings) -> list[Type]:
        people = population_of(matched(bound))
        return [Type(people, bound[FINE])] if people else []


def _is_moved(bound: Bindings, scope: Scope) -> bool:
    return population_of(matched(bound)) is not None


def _alike(bound: Bindings, scope: Scope) -> list[Assumption]:
    claim = "the same for everyone in a region of {}"
    return [Assumption(claim.format(source), matched(bound).function, Doubt.MILD) for source, _ in scope.splits]


@operation(
    "populationAverage",
    takes=[_OnSource(_ANY, FINE), _People(Var("people"), FINE, (Kind.EXTENSIVE,))],
    gives=Slot(_ANY, COARSE),
    formula="Σ u · people / Σ people",
    cost=3,
    where=_is_moved,
    assumes=_alike,
)
def population_average(at: NumericSite, records: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Average memberships, typicality or distances over the people in each region."""
    table, columns = at.setting.transfer_at(at[FINE]).table, _unpacked(records)
    means = {}
    for suffix, column in columns.items():
        on_pieces = column[table.source]
        weights = np.where(np.isnan(on_pieces), 0, at.on_pieces(people))
        means[suffix] = at.per(table.per_target(at.times(on_pieces, weights)), table.per_target(weights))
    return _answer(at, means)


@operation(
    "populationAverage",
    takes=[Slot(_ANY, COARSE)],
    gives=Slot(_ANY, FINE),
    formula="u(whole)",
    cost=3,
    where=lambda bound, scope: bound[FINE] == scope.target and _is_moved(bound, scope),
    assumes=_alike,
)
def copied_down(at: NumericSite, records: np.ndarray) -> np.ndarray:
    """A region that lies within one source has that source's memberships."""
    return _answer(at, {suffix: at.copy(column) for suffix, column in _unpacked(records).items()})


def packed(values: np.ndarray, columns: dict[str, np.ndarray]) -> np.ndarray:
    """A step gives one array, so the numbers that are to move together become one record for each source region.

    The records are plain dicts, which a job of an exported workflow can store with their names.
    """
    numbers = {name: each for name, each in {_ANSWER: values, **columns}.items() if each.dtype != object}
    return np.array(pd.DataFrame(numbers, dtype=float).to_dict("records"))


def _unpacked(records: np.ndarray) -> dict[str, np.ndarray]:
    return {str(name): column.to_numpy(float) for name, column in pd.DataFrame(list(records)).items()}


def _answer(at: NumericSite, columns: dict[str, np.ndarray]) -> np.ndarray:
    """Where the answer is a class, it is the one whose column is highest."""
    at.findings.columns = {suffix: column for suffix, column in columns.items() if suffix != _ANSWER}
    if matched(at).kind not in CLASSES:
        return columns[_ANSWER]
    grades = np.column_stack(list(columns.values()))
    best = np.array(list(columns), object)[np.nan_to_num(grades).argmax(axis=1)]
    best[np.isnan(grades).all(axis=1)] = None
    return best


def _tallies_statistic(bound: Bindings, scope: Scope) -> bool:
    return is_tally(bound, scope) and isinstance(bound[Q], Statistic) and population_of(bound[Q]) is None


def _one_class_throughout(bound: Bindings, scope: Scope) -> list[Assumption]:
    subject = f"the result of {bound[Q].function}"
    return [replace(uniform(bound[Q], source), subject=subject) for source, _ in scope.splits]


@operation(
    "tally",
    takes=[_OnSource(Q, FINE, CLASSES), extensive(S, FINE)],
    gives=Slot(TALLY, COARSE),
    formula="Σ s(class) / Σ s",
    cost=3,
    where=_tallies_statistic,
    assumes=_one_class_throughout,
)
def tally_computed(at: NumericSite, classes: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Sum a size by the classes, such as clusters, that a statistic has given the source's own regions."""
    table = at.setting.transfer_at(at[FINE]).table
    return tally_classes(at, table.target, classes[table.source], at.on_pieces(size), classes)


@operation(
    "tally",
    takes=[Slot(Q, COARSE, CLASSES)],
    gives=Slot(TALLY, FINE),
    formula="1 for its source's class",
    cost=3,
    where=lambda bound, scope: bound[FINE] == scope.target and _tallies_statistic(bound, scope),
    assumes=_one_class_throughout,
)
def tally_copied(at: NumericSite, classes: np.ndarray) -> np.ndarray:
    """A region that lies within one source is all of the class that a statistic has given that source."""
    copied = at.copy(classes)
    return tally_classes(at, np.arange(len(copied)), copied, own_sizes(at), classes)
