"""A statistic of the source's regions, such as memberships, brought to other regions by the people it describes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...catalog.labels import Kind
from ...catalog.types import Regions, Type
from ..assumptions import Assumption, Doubt
from ..declaration import operation
from ..numeric import NumericSite
from ..operands import CLASSES
from ..patterns import COARSE, FINE, Bindings, Q, R, Slot, Var
from ..scope import Scope
from .declaring import ANSWER, DECLARED
from .terms import Statistic

_FIELDS = Var("statistic"), Q, R, Var("kind"), Var("roles"), Var("intensified")
_ANY = Statistic(*_FIELDS)  # pyright: ignore[reportArgumentType]


def _call(bound: Bindings | NumericSite) -> Statistic:
    return Statistic(*(bound[field] for field in _FIELDS))


@dataclass(frozen=True)
class _OnSource(Slot):
    """On the source's own regions, even where the fine support is their pieces."""

    def fill(self, bound: Bindings) -> list[Type]:
        return [Type(_call(bound), Regions(bound[FINE].name))]


@dataclass(frozen=True)
class _People(Slot):
    """The amount that the call names to move by."""

    def fill(self, bound: Bindings) -> list[Type]:
        call = _call(bound)
        return [Type(each, bound[FINE]) for each in call.given(DECLARED[call.function].moves_by or "")]


def _is_moved(bound: Bindings, scope: Scope) -> bool:
    return DECLARED[bound[_FIELDS[0]]].is_moved(_call(bound))


def _alike(bound: Bindings, scope: Scope) -> list[Assumption]:
    claim = "the same for everyone in a region of {}"
    return [Assumption(claim.format(source), _call(bound).function, Doubt.MILD) for source, _ in scope.splits]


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


def _unpacked(records: np.ndarray) -> dict[str, np.ndarray]:
    return {str(suffix): column.to_numpy(float) for suffix, column in pd.DataFrame(list(records)).items()}


def _answer(at: NumericSite, columns: dict[str, np.ndarray]) -> np.ndarray:
    """Where the answer is a class, it is the one whose column is highest."""
    at.findings.columns = {suffix: column for suffix, column in columns.items() if suffix != ANSWER}
    if _call(at).kind not in CLASSES:
        return columns[ANSWER]
    grades = np.column_stack(list(columns.values()))
    best = np.array(list(columns), object)[np.nan_to_num(grades).argmax(axis=1)]
    return np.where(np.isnan(grades).all(axis=1), None, best)  # pyright: ignore
