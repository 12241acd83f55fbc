"""Predicting one map from others by least squares, over the whole map or within each stratum."""

from __future__ import annotations

import numpy as np

from ....catalog.refusal import Refusal, listed
from ...classes import text_of
from ..declaring import Given, statistic
from ..parameters import Classes, Rate
from ..study import Study, is_constant, is_rounding, series
from .classes import coded, members_of, require_few
from .data_space import has_full_rank, stack_of
from .significance import is_drawn_from
from .summaries import table_by_class

MOST_STRATA = 1000
_LINEAR = ["a linear function of the other maps"]


def _not_from_itself(given: Given) -> None:
    if not given.get("variables") or given["y"] in given["variables"]:
        cause = "A regression predicts the first map from one or more others."
        raise Refusal("bad-question", cause, ["Write, for example: regression(loans, density, value)"])


@statistic("regression", formula="b₀ + Σ bᵢ · xᵢ", extent="both", assumes=_LINEAR, prepare=_not_from_itself)
def regression(at: Study, y: Rate, *variables: Rate, within: Classes | None = None) -> np.ndarray:
    """The prediction map of `y`. `<name>_error` is the prediction minus `y`, and the whole has R².

    With `within`, each of its classes gets an equation of its own.
    """
    predicted = _predicted(at, y, variables, within)
    at.columns["error"] = predicted - y
    r2, rmse = _fit(y, predicted)
    at.summary = r2, {"rmse": rmse}
    return predicted


@statistic("regression_error", formula="b₀ + Σ bᵢ · xᵢ − y", assumes=_LINEAR, prepare=_not_from_itself)
def regression_error(at: Study, y: Rate, *variables: Rate, within: Classes | None = None) -> np.ndarray:
    """The error map of `regression`, to draw or to pass on. It is positive where the prediction is too high."""
    error = _predicted(at, y, variables, within) - y
    return np.where(is_rounding(error, y), 0, error)


def _predicted(at: Study, y: np.ndarray, variables: tuple[np.ndarray, ...], within: np.ndarray | None) -> np.ndarray:
    name, names = at.name("y"), at.names("variables")
    at.require(len(variables) + 2)
    at.require_spread(y, name)
    stack = stack_of(at, variables)
    scale, everywhere = stack.std(axis=0), np.arange(len(y))
    strata = {"all": everywhere}
    if within is not None:
        codes, labels = coded(within)
        require_few(at, len(labels), at.name("within"), MOST_STRATA)
        strata = dict(zip(map(text_of, labels), members_of(everywhere, codes), strict=True))
        if is_drawn_from(at, "within", "y"):
            at.note(f"The strata were made from {name} itself, so their R² overstates how well it can be predicted.")

    predicted, table = np.empty(len(y)), []
    for label, rows in strata.items():
        where = "" if within is None else f" where {at.name('within')} is {label}"
        middle = stack[rows].mean(axis=0)
        slopes = _slopes((stack[rows] - middle) / scale, y[rows], names, where) / scale
        predicted[rows] = y[rows].mean() + (stack[rows] - middle) @ slopes
        table.append((label, len(rows), y[rows].mean() - middle @ slopes, *slopes, *_fit(y[rows], predicted[rows])))
    if within is not None:
        table.insert(0, ("together", len(y), *[None] * (len(names) + 1), *_fit(y, predicted)))
    title = f"Regression of {name} on {listed(names)}" + ("" if within is None else ", by stratum")
    table_by_class(at, title, ["stratum", "regions", "intercept", *names, "R²", "RMSE"], table)
    ends = [y.min(), y.max()]
    at.figure(title, name, "predicted", series("regions", y, predicted), series("no error", ends, ends, "line"))
    return predicted


def _slopes(centred: np.ndarray, y: np.ndarray, names: list[str], where: str) -> np.ndarray:
    if len(y) < (least := len(names) + 2):
        cause = f"A regression on {listed(names)} needs {least} regions, and has {len(y)}{where}."
        raise Refusal("too-few-regions", cause, ["Use fewer strata, or fewer maps."])
    if not has_full_rank(centred):
        cause = f"Of {listed(names)}, one is constant or follows from the others{where}, so no one equation fits."
        raise Refusal("collinear", cause, ["Leave that map out."])
    return np.linalg.lstsq(centred, y - y.mean())[0]


def _fit(y: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    """R², and the root of the mean squared error."""
    squared = float(((predicted - y) ** 2).mean())
    return np.nan if is_constant(y) else 1 - squared / y.var(), squared**0.5
