"""The calls whose answer is mostly a table and a plot: the variogram, Ripley's K, and where to sample next."""

from __future__ import annotations

import numpy as np
import shapely

from ...catalog.data.points import holds_points
from ...catalog.refusal import Refusal
from ..framework.patterns import Q
from ..prediction import ripley, variogram
from ..prediction.similarity import Ipsm, Similarity, sample_next
from .errors import unknown_at_gaps
from .locations import Locations
from .plane import on_plane
from .site import PointSite
from .stations import is_group_of_points
from .wording import number, variogram_figure

_LEAST_EVENTS = 10
_THINNEST = 1e-4
"""A hull's area over its squared perimeter. That of a strip 2,500 times as long as it is wide."""


def _everywhere(at: PointSite, value: float, **columns: float | str) -> np.ndarray:
    rows = len(at.setting.operands.target)
    at.findings.columns |= {
        suffix: np.full(rows, each, object if isinstance(each, str) else float) for suffix, each in columns.items()
    }
    return np.full(rows, value)


def report_variogram(
    at: PointSite, values: np.ndarray, bins: int, model: variogram.Model | None = None, cutoff: float | None = None
) -> np.ndarray:
    column = at[Q].columns()[0]
    layer = at.setting.operands.catalog.layer(column)
    plane, xy = on_plane(layer)
    locations = Locations(str(column), layer, xy, values)
    lags = variogram.sample_variogram(samples := locations.samples(values), cutoff, bins)
    if not np.ptp(samples.values):
        raise Refusal("constant", f"{column} is the same at all {len(samples):,} places, so it has no variogram.")
    if len(lags.pairs) < 3:
        cause = f"The pairs of {column} fill {len(lags.pairs)} bins, and a model needs 3."
        raise Refusal("few-samples", cause, ["Reach farther: variogram(NAME, cutoff='5km')"])
    found = variogram.fit(lags, [model] if model else variogram.MODELS)
    rows = zip(lags.distance, lags.pairs, lags.semivariance, found(lags.distance), strict=True)
    at.findings.table(f"Variogram of {column}", ["metres", "pairs", "semivariance", f"{found.model} model"], rows)
    at.findings.figures.append(variogram_figure(column.name, samples, found, lags))
    at.findings.notes += [*locations.notes, *plane.notes]
    return _everywhere(at, found.range, nugget=found.nugget, sill=found.sill, model=found.model)


def report_ripley(at: PointSite, simulations: int, radius: float | None = None) -> np.ndarray:
    layer, target = at.setting.operands.catalog.layer(at[Q]), at.setting.operands.target
    plane, xy = on_plane(layer)
    xy = xy[np.isfinite(xy).all(axis=1)]
    on_hull = holds_points(target) or is_group_of_points(target)
    window = shapely.convex_hull(shapely.multipoints(xy)) if on_hull else shapely.union_all(plane.shapes(target))
    assert isinstance(window, shapely.Geometry)
    shapely.prepare(window)
    inside = xy[shapely.intersects_xy(window, xy[:, 0], xy[:, 1])]
    where = "their convex hull" if on_hull else target.name
    if on_hull and len(xy) >= _LEAST_EVENTS and shapely.area(window) <= _THINNEST * shapely.length(window) ** 2:
        cause = f"Ripley's K needs events over an area, and those of {layer.name} lie along one line."
        raise Refusal("few-events", cause, ["Name the ground on which they could occur: --on FILE"])
    if len(inside) < _LEAST_EVENTS:
        cause = f"Ripley's K needs {_LEAST_EVENTS} events over an area, and {layer.name} has {len(inside)} in {where}."
        raise Refusal("few-events", cause)
    found = ripley.ripley(inside, window, radius=radius, simulations=simulations)
    curves = {"K": found.k, "least of random": found.low, "most of random": found.high}
    rows = zip(found.radius, *curves.values(), np.pi * found.radius**2, strict=True)
    title = f"Ripley's K of {layer.name}"
    at.findings.table(f"{title}, in m²", ["metres", *curves, "πr²"], rows)
    series = [
        {"label": label, "x": found.radius.tolist(), "y": (np.sqrt(k / np.pi) - found.radius).tolist(), "as": how}
        for (label, k), how in zip(curves.items(), ["points", "line", "line"], strict=True)
    ]
    at.findings.figures.append({"title": title, "x": "distance r (m)", "y": "√(K / π) − r (m)", "series": series})
    thinned = f", thinned at random to {ripley.MOST_EVENTS:,}" if len(inside) > ripley.MOST_EVENTS else ""
    at.findings.notes.append(f"{title} is of the {len(inside):,} of {len(layer):,} events in {where}{thinned}.")
    at.findings.notes += plane.notes
    pattern = "random" if found.p > 0.05 else "clustered" if found.excess > 0 else "even"
    return _everywhere(at, found.p, pattern=pattern)


def report_next(at: PointSite, count: int) -> np.ndarray:
    sampled = at.setting.terms.sampled[at[Q]]
    column, samples, stations = sampled.column, sampled.samples, sampled.stations
    if not samples.covariates:
        cause = f"Where to sample next is told by covariates, and {column} has none on {at.setting.target}."
        raise Refusal("no-covariates", cause, ["Add a raster or a layer of polygons: --from FILE"])
    names = Ipsm().tuned(samples).covariates
    similarity = Similarity(samples, names)
    uncertainty = unknown_at_gaps(np.asarray(similarity.predict(sampled.places).uncertainty), sampled.inputs, names)
    at.findings.columns["uncertainty"] = stations.mean(uncertainty)

    ranks, rows = np.full(stations.targets, np.nan), []
    mapped = np.flatnonzero(~sampled.inputs.lacking(names))
    chosen = sample_next(similarity, sampled.places.take(mapped), count) if len(mapped) else []
    for order, (place, mean_where_mapped) in enumerate(chosen, 1):
        node, mean_after = mapped[place], 1 - (1 - mean_where_mapped) * len(mapped) / len(stations)
        row = stations.row[node]
        [[x, y]] = sampled.inputs.plane.into(stations.xy[[node]], at.setting.operands.target)
        rows.append([order, row + 1, f"{x:.9g}", f"{y:.9g}", uncertainty[node], mean_after])
        ranks[row] = np.fmin(ranks[row], order)
    title = f"Where to sample {column} next, by {', '.join(names)}; mean uncertainty is {number(uncertainty.mean())}"
    at.findings.table(title, ["order", "row", "x", "y", "uncertainty", "mean after"], rows)
    if not rows:
        at.findings.notes.append(f"No further sample would lower the uncertainty of {column} on the target.")
    elif np.isnan(ranks).any():
        ranked = at.setting.operands.target.name_rows(np.flatnonzero(~np.isnan(ranks)))
        at.findings.notes.append(f"Only the targets to sample have an order: {ranked}.")
    return ranks
