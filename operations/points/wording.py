"""What a survey tells the user: scores, parameters, what was not offered, and the variogram's plot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...catalog.refusal import listed
from ..prediction.nearby import MOST_NEAREST
from ..prediction.samples import Samples
from ..prediction.variogram import Lags, Variogram, kriging_lags
from .method import BLENDED, Fit

if TYPE_CHECKING:
    from .survey import Survey

_FAR_SHORT = 0.5


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _text(value: list[str] | str | float) -> str:
    if isinstance(value, list):
        return " + ".join(map(str, value)) or "none"
    return value if isinstance(value, str) else number(value)


def scores(fit: Fit, *, saved: bool) -> list[str]:
    lines = [f"{fit.of}: cross-validated RMSE {number(fit.rmse)}, MAE {number(fit.mae)}" + " when planned" * saved]
    if len(fit.weights) > 1:
        return [*lines, " + ".join(f"{weight:.2f} {name}" for name, weight in fit.weights.items())]
    [parameters] = fit.parameters.values()
    texts = [f"{name} {_text(value)}" for name, value in parameters.items() if value != MOST_NEAREST]
    return lines + [", ".join(texts)] * bool(texts)


def trials(survey: Survey) -> list[str]:
    tested, needed = survey.contest.trials.median_distance, float(np.median(survey.layout.needed))
    lines = [
        f"{len(survey.samples):,} samples, each held out a median {number(tested)} m from the rest; "
        f"the target lies a median {number(needed)} m from them"
        + ("; so errors there may be much larger" if tested < _FAR_SHORT * needed else ""),
    ]
    if survey.samples.covariates:
        lines.append(f"covariates on offer: {listed(survey.samples.covariates, 20)}")
    by_need: dict[str, list[str]] = {}
    for name, needs in survey.lacking.items() if survey.wishes.method is None else ():
        by_need.setdefault(joined(needs), []).append(name)
    return lines + [f"not offered, for want of {needs}: {', '.join(names)}" for needs, names in by_need.items()]


def ranking(survey: Survey) -> tuple[str, list[str], list[list[Any]]]:
    rows = [[BLENDED if len(fit.weights) > 1 else each.method, fit.rmse, fit.mae] for each, fit in survey.fits.items()]
    return f"Cross-validation of {survey.column}", ["predictor", "RMSE", "MAE"], rows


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
