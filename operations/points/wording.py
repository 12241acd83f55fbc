"""What a prediction tells the user: scores, parameters, what was not offered, and the variogram's plot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...catalog.refusal import listed
from ..prediction.nearby import MOST_NEAREST
from ..prediction.samples import Samples
from ..prediction.validation import at_distance
from ..prediction.variogram import Lags, Variogram, kriging_lags
from .fit import Fit
from .terms import BLENDED

_FAR_BEYOND = 2
"""How many times the longest tested distance the target may lie away before the errors are doubted."""


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _text(value: list[str] | str | float) -> str:
    if isinstance(value, list):
        return " + ".join(map(str, value)) or "none"
    return value if isinstance(value, str) else number(value)


def worth_telling(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """All but a `nearest` at its greatest, which stands for all samples."""
    return {name: value for name, value in parameters.items() if (name, value) != ("nearest", MOST_NEAREST)}


def scores(fit: Fit, *, saved: bool) -> list[str]:
    lines = [f"{fit.of}: cross-validated RMSE {number(fit.rmse)}, MAE {number(fit.mae)}" + " when planned" * saved]
    if len(fit.weights) > 1:
        return lines + [_mix(fit, band) for band in range(len(fit.bands))]
    [parameters] = fit.parameters.values()
    texts = [f"{name} {_text(value)}" for name, value in worth_telling(parameters).items()]
    return [*lines, ", ".join(texts)] if texts else lines


def _mix(fit: Fit, band: int) -> str:
    heaviest_first = sorted(((weights[band], name) for name, weights in fit.weights.items()), reverse=True)
    mix = " + ".join(f"{weight:.2f} {name}" for weight, name in heaviest_first if weight)
    return f"{number(fit.bands[band])} m from a sample: {mix}"


def trials(fit: Fit, samples: Samples, distance: np.ndarray) -> list[str]:
    tested, needed = listed(map(number, fit.bands)), float(np.median(distance))
    line = f"{len(samples):,} samples, held out about {tested} m from the rest"
    line += f"; the target lies a median {number(needed)} m from them"
    if needed > _FAR_BEYOND * fit.bands[-1]:
        line += "; so errors there may be much larger"
    return [line, f"covariates on offer: {listed(samples.covariates, 20)}"] if samples.covariates else [line]


def not_offered(lacking: Mapping[str, str]) -> list[str]:
    by_need: dict[str, list[str]] = {}
    for name, needs in lacking.items():
        by_need.setdefault(needs, []).append(name)
    return [f"not offered, for want of {needs}: {', '.join(names)}" for needs, names in by_need.items()]


def ranking(fits: Sequence[Fit], distance: np.ndarray) -> tuple[str, list[str], list[list[Any]]]:
    """The last column weighs the errors for the distances at which the target lies from the samples."""
    needed, rows = np.quantile(distance, np.linspace(0.01, 0.99, 50)), []
    for fit in fits:
        name = BLENDED if len(fit.weights) > 1 else next(iter(fit.weights))
        at_target = np.sqrt(at_distance(needed, fit.bands, np.square(fit.band_rmse)).mean())
        rows.append([name, fit.rmse, fit.mae, at_target])
    return f"Cross-validation of {fits[0].of}", ["predictor", "RMSE", "MAE", "RMSE at target"], rows


def held_in_range(name: str, values: np.ndarray, bounds: tuple[float, float]) -> list[str]:
    beyond = np.count_nonzero(~np.isclose(values, values.clip(*bounds)))
    where = f"{number(bounds[0])} to {number(bounds[1])} at {beyond:,} of {len(values):,} places"
    return [f"{name} was held to the possible range of {where}."] if beyond else []


def variogram_figure(name: str, samples: Samples, model: Variogram, lags: Lags | None = None) -> dict[str, Any]:
    lags = lags or kriging_lags(samples)
    distance = np.linspace(1e-6, 1, 60) * lags.distance.max()
    curves = {f"{model.model} model": distance}
    if model.ratio < 1:
        curves = {f"along {model.angle:.0f}°": distance, "across": distance / model.ratio}
    series = [{"label": "samples", "x": lags.distance.tolist(), "y": lags.semivariance.tolist(), "as": "points"}]
    series += [
        {"label": label, "x": distance.tolist(), "y": model(h).tolist(), "as": "line"} for label, h in curves.items()
    ]
    return {"title": f"Variogram of {name}", "x": "distance (m)", "y": "semivariance", "series": series}
