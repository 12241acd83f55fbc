"""What moves only by way of amounts: classes as shares or a majority, medians from bins, and margins of error."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..catalog.labels import Kind
from ..catalog.quantities import AREA, Applied, Column, Quantity, spoken
from ..catalog.refusal import Refusal, suggestion
from .assumptions import Assumption, Doubt
from .declaration import Values, operation
from .functions import function
from .numeric import NumericSite
from .operands import CLASSES
from .patterns import COARSE, FINE, HERE, Bindings, Q, R, S, Slot, Var, extensive
from .scope import Scope
from .uncertainty.margins import margin

MOST_SHARES = 200
_NAME, _KIND = Var("name"), Var("kind")


def on_target(bound: Bindings, scope: Scope) -> bool:
    return bound[HERE] == scope.target


def _tallied(name: str, classes: Quantity, of: Quantity, kind: Kind, **settings: object) -> Applied:
    if isinstance(classes, Applied) and classes.kind in CLASSES:
        cause = f"{name} takes a column of classes, and {classes.function} is still to be computed."
        raise Refusal("meaningless", cause, [f"Run {classes.function} first, and ask {name} of its result."])
    if not isinstance(classes, Column) or classes.kind not in CLASSES:
        fixes = ["If it holds classes: --declare NAME=nominal"]
        raise Refusal(
            "meaningless", f"{name} takes a column of classes, and {spoken(classes)} is {classes.kind}.", fixes
        )
    if of != AREA and not (isinstance(of, Column) and of.kind is Kind.EXTENSIVE and of.dataset == classes.dataset):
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
    return _tallied("share", classes, of, Kind.INTENSIVE, label=_text(label))


def _text(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def _is_tally(bound: Bindings, scope: Scope) -> bool:
    return bound[_NAME] in ("majority", "shares", "share") and bound.get(HERE, scope.target) == scope.target


_TALLY = Applied(_NAME, (Q, S), R, _KIND)  # pyright: ignore[reportArgumentType]


@operation(
    "tally",
    takes=[Slot(Q, FINE, CLASSES), extensive(S, FINE)],
    gives=Slot(_TALLY, COARSE),
    formula="Σ s(class) / Σ s",
    cost=3,
    where=_is_tally,
)
def tally(at: NumericSite, classes: Values, size: Values) -> Values:
    """Sum a size by class in each region, for the classes' shares or the majority. A tie goes to the first by name."""
    table = at.setting.transfer_at(at[FINE]).table
    return _tally(at, table.target, at.on_pieces(classes), at.on_pieces(size))


@operation("tally", takes=[Slot(Q, HERE, CLASSES)], gives=Slot(_TALLY), formula="1 for its own class", where=_is_tally)
def tally_of_one(at: NumericSite, classes: Values) -> Values:
    """A region that lies within one class is all of that class, unless it has none of the amount."""
    size = np.ones(len(classes))
    if isinstance(at[S], Column):
        transfer, amounts = at.setting.carrying(at[S])
        size = np.nan_to_num(transfer.onto_target(amounts[transfer.table.source]))
    return _tally(at, np.arange(len(classes)), classes, size)


def _tally(at: NumericSite, target: np.ndarray, classes: np.ndarray, size: np.ndarray) -> np.ndarray:
    targets = len(at.setting.operands.target)
    known = pd.Series(at.setting.operands.values(at[Q])).dropna().unique()
    labels = np.array(sorted(known, key=lambda label: (isinstance(label, str), label)), dtype=object)
    code, texts = pd.Index(labels).get_indexer(pd.Index(classes)), [_text(label) for label in labels]
    target, code, size = target[code >= 0], code[code >= 0], size[code >= 0]
    total = np.bincount(target, size, targets)

    def share(number: int) -> np.ndarray:
        return at.per(np.bincount(target, size * (code == number), targets), total)

    if at[_NAME] == "share":
        if (label := dict(at[R])["label"]) not in texts:
            raise Refusal("unknown-class", f"{at[Q]} has no class {label}.", [suggestion(label, texts)])
        return share(texts.index(label))
    if at[_NAME] == "shares" and len(labels) > MOST_SHARES:
        raise Refusal("too-large", f"{at[Q]} has {len(labels):,} classes, and shares gives up to {MOST_SHARES}.")
    pairs, pair = np.unique(target * len(labels) + code, return_inverse=True)
    (row, number), held = np.divmod(pairs, max(len(labels), 1)), np.bincount(pair, size)
    order = np.lexsort([-number, np.round(at.per(held, total[row]), 9), row])
    last = order[np.diff(row[order], append=-1) != 0]
    last = last[held[last] > 0]
    winner, most = np.full(targets, None), np.full(targets, np.nan)
    winner[row[last]], most[row[last]] = labels[number[last]], held[last] / total[row[last]]
    everyone = at[_NAME] == "shares"
    at.findings.columns = {text: share(number) for number, text in enumerate(texts)} if everyone else {"share": most}
    return winner


@function("median")
def median_of(*bins: Quantity, edges: object = (), q: object = 0.5) -> Quantity:
    """The median, or the quantile `q`, from the counts in ascending bins.

    With one edge more than bins, all are closed. With as many, the last bin is open; with one fewer, the first too.
    """
    usage = ["Write, for example: median(under_10k, to_50k, above, edges=[0, 10000, 50000])"]
    if len(bins) < 2 or any(counts.kind is not Kind.EXTENSIVE for counts in bins):
        raise Refusal("meaningless", "A median is rebuilt from the counts in two or more bins.", usage)
    if not (
        isinstance(edges, tuple) and all(isinstance(edge, float) for edge in edges) and abs(len(edges) - len(bins)) < 2
    ):
        raise Refusal(
            "bad-question", f"{len(bins)} bins need {len(bins) - 1} to {len(bins) + 1} numbers as edges.", usage
        )
    if (np.diff(edges) <= 0).any() or not (isinstance(q, float) and 0 < q < 1):
        raise Refusal("bad-question", "The edges must ascend, and q must lie between 0 and 1.", usage)
    return Applied("median", bins, (("edges", edges), ("q", q)), Kind.ORDER_STATISTIC)


@operation(
    "binnedMedian",
    takes=[extensive(Q)],
    gives=Slot(Applied("median", Q, R, Kind.ORDER_STATISTIC)),  # pyright: ignore[reportArgumentType]
    formula="edge + width · (N/2 − below) / n(bin)",
    where=on_target,
    assumes=lambda bound, scope: [Assumption("evenly distributed within each bin", "the values", Doubt.MILD)],
)
def binned_median(at: NumericSite, *counts: Values) -> Values:
    """Interpolate within the bin that holds the middle. In an open bin the result is a bound: see `<name>_bound`."""
    settings, held = dict(at[R]), np.nan_to_num(np.column_stack(counts))
    edges = [-np.inf] * (len(settings["edges"]) < len(counts)) + list(settings["edges"])
    edges = np.array(edges + [np.inf] * (len(edges) == len(counts)))
    upto, rows = held.cumsum(axis=1), np.arange(len(held))
    wanted = settings["q"] * upto[:, -1]
    found = (upto >= wanted[:, None] * (1 - 1e-12)).argmax(axis=1)
    into = 1 - at.per(upto[rows, found] - wanted, held[rows, found])
    low, high = edges[found], edges[found + 1]
    side = np.select([np.isnan(into), np.isinf(low), np.isinf(high)], [0, 1, 2], 0)
    at.findings.columns["bound"] = np.array([None, "at most", "at least"])[side]
    return np.choose(side, [low + (high - low) * into, high, low])


@function("margin")
def margin_of(estimate: Quantity) -> Quantity:
    """The survey's margin of error of an estimate."""
    return Applied("margin", (estimate,), (), Kind.OTHER)


@operation(
    "margin",
    takes=[Slot(Q)],
    gives=Slot(Applied("margin", (Q,), (), Kind.OTHER)),
    formula="√Σ (w · m)²",
    where=on_target,
)
def margin_of_error(at: NumericSite, estimate: Values) -> Values:
    """Carry a survey's margins of error along the weights by which their estimates move."""
    if (found := margin(at[Q], at.setting)) is None:
        fixes = ["Name each column's margin: --declare 'pop_moe=margin of pop'"]
        raise Refusal("no-margin", f"Not every column in {spoken(at[Q])} has a margin of error.", fixes)
    return np.where(np.isnan(estimate), np.nan, found)
