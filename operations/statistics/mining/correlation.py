"""How two maps go together: over the whole map, and around each region."""

from __future__ import annotations

import numpy as np

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal
from ..declaring import Given, statistic
from ..neighbours import km_of
from ..parameters import Rate
from ..study import Study, series
from .p_values import tested
from .significance import pearson, report_test
from .summaries import SUMMARY, summary
from .windows import Window, local_correlations, usual_window, windows


@statistic("correlation", formula="cov(a, b) / (sd(a) · sd(b))", gives=Kind.OTHER, extent="map-wide")
def correlation(at: Study, a: Rate, b: Rate) -> float:
    """Pearson's r over all regions, with its scatter plot. The p-values are as in `t_test`."""
    first, second = at.name("a"), at.name("b")
    at.require(3)
    at.require_spread(a, first)
    at.require_spread(b, second)
    at.figure(f"{second} against {first}", first, second, series("", a, b))
    return report_test(at, f"Correlation of {first} and {second}", "r", *tested(at, pearson, a=a, b=b))


def _one_window(given: Given) -> None:
    if "window" in given and "reach" in given:
        raise Refusal("bad-question", "In local_correlation, give either window or reach.")
    if "reach" in given:
        km_of(given["reach"])


@statistic("local_correlation", formula="r within a roving window", extent="both", prepare=_one_window)
def local_correlation(
    at: Study, a: Rate, b: Rate, window: Window | None = None, reach: str | None = None
) -> np.ndarray:
    """Pearson's r over the `window` regions nearest to each, itself included, or over all within `reach='5km'`.

    The usual window is 25. The answer is missing where a map does not vary in it. The whole has their mean.
    """
    at.require(4)
    size = 0 if reach else window or usual_window(at, 25)
    if size >= len(at):
        cause = f"A window of {size:,} regions is the whole map: {at.layer.name} has {len(at):,} with values."
        raise Refusal("too-few-regions", cause, [f"Use a smaller one: window={max(len(at) // 3, 3)}"])
    at.require_spread(a, at.name("a"))
    at.require_spread(b, at.name("b"))
    r = local_correlations(windows(at.places, size, km_of(reach) if reach else None), a, b)
    if not len(known := r[~np.isnan(r)]):
        cause = "No window has three regions over which both maps vary."
        raise Refusal("no-variation", cause, ["Use a larger window."])
    if len(known) < len(r):
        at.note(f"{len(r) - len(known):,} windows have too few regions or no variation, and so no correlation.")
    map_wide = np.corrcoef(a, b)[0, 1]
    title = f"Local correlation of {at.name('a')} and {at.name('b')}"
    at.table(title, [*SUMMARY, "map-wide r"], [(*summary(known), map_wide)])
    at.summary = known.mean(), {"min": known.min(), "max": known.max(), "map_wide": map_wide}
    return r
