"""One map's distribution, and three ways to put maps on one scale."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from pydantic import Field

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal
from ..declaring import Given, statistic
from ..parameters import Numbers, Rate
from ..study import Study, is_constant, series
from .data_space import standardised
from .summaries import SUMMARY, summary


@statistic("describe", formula="Σ x / n, and the spread and shape of x", gives=Kind.OTHER, extent="map-wide")
def describe(at: Study, x: Numbers, bins: Annotated[int, Field(ge=1, le=200)] = 20) -> float:
    """The distribution of a map's values, with its histogram. Each region counts once, and amounts stay as they are.

    The answer is the mean of the regions. Kurtosis is the excess over that of a normal curve.
    """
    from scipy import stats

    name, varies = at.name("x"), not is_constant(x)
    found = dict(zip(SUMMARY, summary(x), strict=True))
    found |= dict(zip(("q1", "q3"), np.quantile(x, [0.25, 0.75]), strict=True))
    found |= {"skewness": stats.skew(x) if varies else np.nan, "kurtosis": stats.kurtosis(x) if varies else np.nan}
    at.table(f"The distribution of {name} over the regions", list(found), [list(found.values())])
    counts, edges = np.histogram(x, bins) if varies else ([len(x)], x[[0, 0]])
    at.figure(f"Histogram of {name}", name, "regions", series("", (edges[1:] + edges[:-1]) / 2, counts, "bars"))
    at.columns |= {key: value for key, value in found.items() if key != "mean"}
    return found["mean"]


@statistic("of_goal", formula="100 · x / goal")
def of_goal(at: Study, x: Numbers, goal: Annotated[float, Field(gt=0)]) -> np.ndarray:
    """Each value as a percentage of a goal."""
    return 100 * x / goal


def _ends_differ(given: Given) -> None:
    if given.get("low", 0) == given.get("high", 100):
        raise Refusal("bad-question", "In rescale, low and high have to differ.", ["Write: rescale(x, 0, 100)"])


@statistic("rescale", formula="low + (high − low) · (x − min) / (max − min)", prepare=_ends_differ)
def rescale(at: Study, x: Rate, low: float = 0, high: float = 100) -> np.ndarray:
    """Stretch the values so that the least becomes `low` and the greatest `high`."""
    at.require_spread(x, at.name("x"))
    return low + (high - low) * (x - x.min()) / np.ptp(x)


@statistic("snv", formula="100 · (x − mean) / sd")
def snv(at: Study, x: Rate) -> np.ndarray:
    """The standard normal variable, in per cent: 100 is one standard deviation above the mean."""
    at.require_spread(x, at.name("x"))
    return 100 * standardised(x)
