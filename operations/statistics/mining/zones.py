"""Summaries by template: one map's classes, or their contiguous clumps, as the zones in which another is averaged."""

from __future__ import annotations

from typing import Annotated

import numpy as np
import pandas as pd

from ....catalog.labelling.unsettled import declare_flag
from ....catalog.labels import Kind
from ....catalog.quantities import AREA, Absent, Arithmetic, Quantity, Ratio, Scaled, published_rate, quoted
from ....catalog.refusal import Refusal
from ....catalog.wording import spoken
from ...classes import text_of
from ..declaring import Given, statistic
from ..neighbours import Neighbours, links
from ..parameters import Amount, Classes, Takes
from ..study import Study
from .classes import MOST_CLASSES, coded, members_of
from .summaries import SUMMARY, box_plot, summary

Averaged = Annotated[np.ndarray, Takes((Kind.INTENSIVE,), "a rate or an amount to average")]


def _bases(quantity: Quantity) -> set[Quantity]:
    """What the rates in an expression are per. A statistic is per nothing."""
    if isinstance(quantity, Ratio):
        return {quantity.per}
    if quantity.kind is Kind.EXTENSIVE:
        return {AREA}
    parts = quantity.operands if isinstance(quantity, Scaled | Arithmetic) else []
    return {base for part in parts for base in _bases(part)}


def _by_its_base(given: Given) -> None:
    if "of" in given or not (bases := _bases(given["x"])):
        return
    if len(bases) > 1 or isinstance(base := bases.pop(), Absent):
        fixes = ["Name what to weigh by: composite(x, zones, of=COLUMN), or of=km2"]
        if rate := published_rate(given["x"]):
            fixes.append(f"Or name its base: {declare_flag(quoted(rate.name), 'intensive per COLUMN')}")
        cause = f"A zone's {spoken(given['x'])} is a mean weighted by its base, and no one base is known."
        raise Refusal("unknown-base", cause, fixes)
    given["of"] = base


def weights_of(at: Study, of: np.ndarray | None) -> tuple[np.ndarray, str | None]:
    """The argument `of` and its name. Without it each row counts once, as do points, which have no area."""
    if of is None or (at.call.given("of") == [AREA] and at.layer.has_geometry and not at.layer.is_regions):
        return np.ones(len(at)), None
    if of.min() < 0 or not of.any():
        cause = f"{at.call.function} cannot weigh by {at.name('of')}, which is negative somewhere or 0 everywhere."
        raise Refusal("meaningless", cause)
    return of, at.name("of")


@statistic("composite", formula="Σ x · s / Σ s in each zone", prepare=_by_its_base)
def composite(at: Study, x: Averaged, zones: Classes, of: Amount | None = None) -> np.ndarray:
    """Give each region the mean of its zone. A rate is weighted by its base, or by the amount `of`.

    In the mean of another statistic, each region counts once.
    """
    (codes, labels), name = coded(zones), at.name("x")
    weights, by = weights_of(at, of)
    means = np.bincount(codes, x * weights) / np.bincount(codes, weights)
    listed = codes < MOST_CLASSES
    members = dict(zip(map(text_of, labels), members_of(x[listed], codes[listed]), strict=False))
    rows = [
        (label, len(each), mean, *summary(each)[2:])
        for (label, each), mean in zip(members.items(), means, strict=False)
    ]
    title = f"{name} by {at.name('zones')}"
    weighted = f", with means weighted by {by}" if by else ""
    cut = f" (the first {len(rows)} of {len(labels):,})" if len(rows) < len(labels) else ""
    at.table(title + weighted + cut, ["zone", *SUMMARY], rows)
    box_plot(at, title + cut, "zone", name, members)
    return means[codes]


@statistic("clumps", formula="the connected parts of each class", gives=Kind.NOMINAL)
def clumps(at: Study, classes: Classes, neighbours: Neighbours = "queen") -> np.ndarray:
    """Split each class into its contiguous parts. They are numbered from the one with most regions: `clay 1`."""
    from scipy.sparse.csgraph import connected_components

    (codes, labels), linked = coded(classes), links(at, neighbours).tocoo()
    linked.data = (codes[linked.row] == codes[linked.col]).astype(float)
    linked.eliminate_zeros()
    clump = connected_components(linked, directed=False)[1]
    _, first, sizes = np.unique(clump, return_index=True, return_counts=True)
    numbers = pd.Series(sizes).groupby(codes[first]).rank(method="first", ascending=False).astype(int)
    counts = np.bincount(codes[first])
    texts, widths = [text_of(label) for label in labels], [len(str(count)) for count in counts]
    names = [f"{texts[code]} {number:0{widths[code]}}" for code, number in zip(codes[first], numbers, strict=True)]
    at.columns["regions"] = sizes[clump]
    at.note(f"{at.name('classes')} has {len(labels):,} classes in {len(first):,} clumps.")
    return np.array(names, object)[clump]
