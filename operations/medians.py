"""Medians move only as the counts in their bins."""

from __future__ import annotations

import numpy as np

from ..catalog.labels import Kind
from ..catalog.quantities import Applied, Quantity
from ..catalog.refusal import Refusal
from .framework.assumptions import Assumption, Doubt
from .framework.declaration import Values, on_target, operation
from .framework.functions import function
from .framework.patterns import Q, R, Slot, extensive
from .transfer.numeric import NumericSite


@function("median")
def median_of(*bins: Quantity, edges: object = (), q: object = 0.5) -> Quantity:
    """The median, or the quantile `q`, from the counts in ascending bins.

    With one edge more than bins, all are closed. With as many, the last bin is open; with one fewer, the first too.
    """
    usage = ["Write, for example: median(under_10k, to_50k, above, edges=[0, 10000, 50000])"]
    if len(bins) < 2 or any(counts.kind is not Kind.EXTENSIVE for counts in bins):
        raise Refusal("meaningless", "A median is rebuilt from the counts in two or more bins.", usage)
    edges = edges if isinstance(edges, tuple) else ()
    if abs(len(edges) - len(bins)) > 1 or not all(isinstance(edge, float) for edge in edges):
        cause = f"{len(bins)} bins need {len(bins) - 1} to {len(bins) + 1} numbers as edges."
        raise Refusal("bad-question", cause, usage)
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
    open_ends = len(counts) + 1 - len(settings["edges"])
    edges = np.r_[[-np.inf] if open_ends == 2 else [], settings["edges"], [np.inf] if open_ends else []]
    upto, rows = held.cumsum(axis=1), np.arange(len(held))
    wanted = settings["q"] * upto[:, -1]
    found = (upto >= wanted[:, None] * (1 - 1e-12)).argmax(axis=1)
    into = 1 - at.per(upto[rows, found] - wanted, held[rows, found])
    low, high = edges[found], edges[found + 1]
    side = np.select([np.isnan(into), np.isinf(low), np.isinf(high)], [0, 1, 2], 0)
    at.findings.columns["bound"] = np.array([None, "at most", "at least"])[side]
    return np.choose(side, [low + (high - low) * into, high, low])
