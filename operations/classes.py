"""Classes move by way of an amount: as its shares by class, or the class that holds most of it."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..catalog.labels import Kind
from ..catalog.quantities import AREA, Applied, Column, Quantity
from ..catalog.refusal import Refusal, suggestion
from ..catalog.wording import spoken
from .framework.declaration import Values, operation
from .framework.functions import function
from .framework.patterns import COARSE, FINE, HERE, Bindings, Q, R, S, Slot, Var, extensive
from .framework.scope import Scope
from .transfer.numeric import NumericSite
from .transfer.operands import CLASSES

MOST_SHARES = 200
TALLIES = ("majority", "shares", "share")
_NAME, _KIND = Var("name"), Var("kind")


def _tallied(name: str, classes: Quantity, of: Quantity, kind: Kind, **settings: object) -> Applied:
    if not isinstance(classes, Column | Applied) or classes.kind not in CLASSES:
        fixes = ["If it holds classes: --declare NAME=nominal"]
        raise Refusal(
            "meaningless", f"{name} takes a column of classes, and {spoken(classes)} is {classes.kind}.", fixes
        )
    datasets = {column.dataset for column in classes.columns()}
    if of != AREA and not (isinstance(of, Column) and of.kind is Kind.EXTENSIVE and of.dataset in datasets):
        raise Refusal("meaningless", f"{name} weighs by area or by an amount beside {classes}, not by {spoken(of)}.")
    return Applied(name, (classes, of), tuple(settings.items()), kind)


@function("majority")
def majority_of(classes: Quantity, of: Quantity = AREA) -> Quantity:
    """The class that holds most of the area, or of the amount `of`. Its share comes as `<name>_share`."""
    return _tallied("majority", classes, of, classes.kind)


@function("shares")
def shares_of(classes: Quantity, of: Quantity = AREA) -> Quantity:
    """The majority class, and each class's share as `<name>_<class>`."""
    return _tallied("shares", classes, of, classes.kind)


@function("share")
def share_of(classes: Quantity, label: object, of: Quantity = AREA) -> Quantity:
    """One class's share of the area, or of the amount `of`."""
    return _tallied("share", classes, of, Kind.INTENSIVE, label=text_of(label))


def text_of(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def is_tally(bound: Bindings, scope: Scope) -> bool:
    return bound[_NAME] in TALLIES and bound.get(HERE, scope.target) == scope.target


TALLY = Applied(_NAME, (Q, S), R, _KIND)  # pyright: ignore[reportArgumentType]


@operation(
    "tally",
    takes=[Slot(Q, FINE, CLASSES), extensive(S, FINE)],
    gives=Slot(TALLY, COARSE),
    formula="Σ s(class) / Σ s",
    cost=3,
    where=lambda bound, scope: is_tally(bound, scope) and isinstance(bound[Q], Column),
)
def tally(at: NumericSite, classes: Values, size: Values) -> Values:
    """Sum a size by class in each region, for the classes' shares or the majority. A tie goes to the first by name."""
    table = at.setting.transfer_at(at[FINE]).table
    every = at.setting.operands.values(at[Q])
    return tally_classes(at, table.target, at.on_pieces(classes), at.on_pieces(size), every)


def _is_tally_in_place(bound: Bindings, scope: Scope) -> bool:
    """Classes that are computed, such as clusters, are those of the source's regions, never of the target's."""
    return is_tally(bound, scope) and (isinstance(bound[Q], Column) or not (scope.splits or scope.merges))


@operation(
    "tally", takes=[Slot(Q, HERE, CLASSES)], gives=Slot(TALLY), formula="1 for its own class", where=_is_tally_in_place
)
def tally_of_one(at: NumericSite, classes: Values) -> Values:
    """A region that lies within one class is all of that class, unless it has none of the amount."""
    every = at.setting.operands.values(at[Q]) if isinstance(at[Q], Column) else classes
    return tally_classes(at, np.arange(len(classes)), classes, own_sizes(at), every)


def own_sizes(at: NumericSite) -> np.ndarray:
    """For targets that each lie within one source: 0 where that source has none of the amount, and else positive."""
    if not isinstance(at[S], Column):
        return np.ones(len(at.setting.operands.target))
    transfer, amounts = at.setting.carrying(at[S])
    return np.nan_to_num(transfer.onto_target(amounts[transfer.table.source]))


def tally_classes(
    at: NumericSite, target: np.ndarray, classes: np.ndarray, size: np.ndarray, every: np.ndarray
) -> np.ndarray:
    """`target`, `classes` and `size` are by piece. `every` holds all the source's classes, under a target or not."""
    labels = in_order(every)
    texts, targets = [text_of(label) for label in labels], len(at.setting.operands.target)
    pieces = pd.DataFrame({"target": target, "code": pd.Index(labels).get_indexer(pd.Index(classes)), "held": size})
    sums = pieces.loc[pieces["code"] >= 0].groupby(["target", "code"]).sum().reset_index()
    target, code, held = (np.asarray(sums[name]) for name in ("target", "code", "held"))
    total = np.bincount(target, held, targets)

    def share(number: int) -> np.ndarray:
        return at.per(np.bincount(target[code == number], held[code == number], targets), total)

    if at[_NAME] == "share":
        if (label := dict(at[R])["label"]) not in texts:
            raise Refusal("unknown-class", f"{at[Q]} has no class {label}.", [suggestion(label, texts)])
        return share(texts.index(label))
    if at[_NAME] == "shares" and len(labels) > MOST_SHARES:
        raise Refusal("too-large", f"{at[Q]} has {len(labels):,} classes, and shares gives up to {MOST_SHARES}.")
    shares = at.per(held, total[target])
    largest_first = np.argsort(-shares.round(9), kind="stable")
    best = largest_first[np.unique(target[largest_first], return_index=True)[1]]
    best = best[held[best] > 0]
    winner, its_share = np.full(targets, None), np.full(targets, np.nan)
    winner[target[best]], its_share[target[best]] = labels[code[best]], shares[best]
    if at[_NAME] == "shares":
        at.findings.columns = {text: share(number) for number, text in enumerate(texts)}
    else:
        at.findings.columns = {"share": its_share}
    return winner


def in_order(classes: np.ndarray) -> np.ndarray:
    """The distinct classes in order, numbers before texts."""
    known = pd.Series(classes).dropna().unique()
    return np.array(sorted(known, key=lambda label: (isinstance(label, str), label)), dtype=object)
