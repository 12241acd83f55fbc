"""The calls that a question can make of samples and events, and the operations that answer them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...catalog.labels import Kind
from ...catalog.quantities import Applied, Column, Count, Quantity
from ...catalog.refusal import Refusal, suggestion
from ...catalog.targets.forms import metres
from ...catalog.types import Points
from ...catalog.wording import spoken
from ..framework.assumptions import Assumption
from ..framework.declaration import Values, operation
from ..framework.functions import function
from ..framework.patterns import HERE, Bindings, Q, R, Slot, extensive
from ..framework.scope import Scope
from ..prediction.terrain import DERIVATIVES
from ..prediction.variogram import BINS, MODELS
from .calls import PointCall, call, call_pattern, require_intensive
from .terms import FIELD, POINTS, Surface, from_its_points

if TYPE_CHECKING:
    from .site import PointSite

OF_SAMPLES, OF_EVENTS = ("variogram", "sample_next"), ("density", "ripley")
OF_LAYERS, OF_HEIGHTS = ("count", "ripley"), tuple(DERIVATIVES)
CALLS = (*OF_SAMPLES, *OF_EVENTS, *OF_HEIGHTS)


def is_charted(answer: Quantity) -> bool:
    """Whether its picture is a chart, and no map."""
    return isinstance(answer, Applied) and answer.function in ("variogram", "ripley")


def _distance(given: object) -> float | None:
    """Metres, or a text such as "2km"."""
    return None if given is None else metres(f"{given:f}m" if isinstance(given, float) else str(given))


def _whole(name: str, given: object, least: int, most: int) -> int:
    if not (isinstance(given, int | float) and given == int(given) and least <= given <= most):
        raise Refusal("bad-question", f"{name} is a whole number from {least} to {most:,}, not {given}.")
    return int(given)


def _of_own_points(bound: Bindings, scope: Scope) -> Iterator[Bindings]:
    if bound[HERE] == scope.target:
        yield {POINTS: Points(bound[Q].columns()[0].dataset)}


@function("count")
def count_of(layer: Quantity) -> Quantity:
    """The number of a layer's features, which its bare name gives too."""
    if not isinstance(layer, Count):
        raise Refusal("meaningless", f"count takes the name of a layer, not {spoken(layer)}.", ["Write: count(LAYER)"])
    return layer


@function("variogram")
def variogram_of(samples: Quantity, model: object = None, cutoff: object = None, bins: object = BINS) -> Quantity:
    """The range in metres of a fitted variogram, with its nugget and sill, the table of lags and their plot."""
    if model is not None and model not in MODELS:
        raise Refusal("bad-question", f"There is no variogram model {model}.", [suggestion(str(model), MODELS)])
    settings = {"model": model, "cutoff": _distance(cutoff), "bins": _whole("bins", bins, 3, 200)}
    return call("variogram", require_intensive("variogram", samples), Kind.OTHER, **settings)


@operation(
    "variogram",
    takes=[Slot(Q, POINTS)],
    gives=Slot(call_pattern("variogram", Kind.OTHER)),
    formula="γ(h) = Σ (z − z′)² / 2 N(h)",
    binds=_of_own_points,
    assumes=lambda bound, scope: [Assumption("has one variogram throughout", spoken(bound[Q]))],
)
def variogram(at: PointSite, values: Values) -> Values:
    """Bin the pairs of samples by distance, and fit a model with the weights pairs / distance²."""
    from .reports import report_variogram

    return report_variogram(at, values, **dict(at[R]))


@function("sample_next")
def sample_next_of(samples: Quantity, count: object = 10) -> Quantity:
    """The order in which to sample the targets next, so that most ground comes to be like some sample."""
    return call(
        "sample_next", require_intensive("sample_next", samples), Kind.ORDINAL, count=_whole("count", count, 1, 500)
    )


@operation(
    "sampleNext",
    takes=[Slot(Q, POINTS)],
    gives=Slot(call_pattern("sample_next", Kind.ORDINAL)),
    formula="the place that lowers the mean of 1 − max S most",
    binds=_of_own_points,
    assumes=lambda bound, scope: [Assumption("is alike at places that are alike in its covariates", spoken(bound[Q]))],
)
def sample_next(at: PointSite, values: Values) -> Values:
    """Choose places one at a time, each the one that would lower iPSM's uncertainty over the target most."""
    from .reports import report_next

    return report_next(at, **dict(at[R]))


@function("density")
def density_of(events: Quantity, bandwidth: object = None) -> Quantity:
    """Events, or an amount at them, per km², smoothed by a Gaussian whose standard deviation is `bandwidth`."""
    if not (isinstance(events, Column) and events.kind is Kind.EXTENSIVE):
        cause = f"density takes a layer of events or an amount at them, not {spoken(events)}."
        raise Refusal("meaningless", cause, ["A measured value is interpolated: ask for it by its name."])
    return call("density", events, Kind.INTENSIVE, bandwidth=_distance(bandwidth))


@operation(
    "kernelDensity",
    takes=[extensive(Q, POINTS)],
    gives=Slot(Surface("kernelDensity", call_pattern("density", Kind.INTENSIVE)), FIELD),
    formula="Σ x · exp(−d² / 2b²) / 2πb²",
    cost=3,
    binds=from_its_points,
    assumes=lambda bound, scope: [Assumption("spread about each point as a Gaussian", spoken(bound[Q]))],
)
def kernel_density(at: PointSite, amounts: Values) -> Values:
    """Spread each event about its place. The total is kept, so nothing is added near the edge of the data."""
    return at.field(Surface("kernelDensity", PointCall("density", (at[Q],), at[R], Kind.INTENSIVE)), amounts)


@function("ripley")
def ripley_of(events: Quantity, radius: object = None, simulations: object = 99) -> Quantity:
    """The chance that random events in the target stray as far from Ripley's K, with its table and plot."""
    if not isinstance(events, Count):
        raise Refusal("meaningless", f"ripley takes the name of a layer of events, not {spoken(events)}.")
    rounds = _whole("simulations", simulations, 19, 999)
    return call("ripley", events, Kind.OTHER, radius=_distance(radius), simulations=rounds)


@operation(
    "ripleyK",
    takes=[extensive(Q, POINTS)],
    gives=Slot(call_pattern("ripley", Kind.OTHER)),
    formula="K(r) = area · Σ [d ≤ r] · edge weight / n (n − 1)",
    binds=_of_own_points,
    assumes=lambda bound, scope: [Assumption("could have occurred anywhere in the window", spoken(bound[Q]))],
)
def ripley(at: PointSite, ones: Values) -> Values:
    """Count the pairs of events within each distance, against envelopes from random events in the same window."""
    from .reports import report_ripley

    return report_ripley(at, **dict(at[R]))
