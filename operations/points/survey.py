"""The samples of one attribute, and the predictors that may take it to one target."""

from __future__ import annotations

from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.layers import Layer
from ...catalog.quantities import Quantity
from ...catalog.refusal import Refusal
from ..findings import Findings
from ..prediction.contest import PREDICTORS, Blend, Contest
from ..prediction.kriging import Kriging, OrdinaryKriging
from ..prediction.parallel import one_blas_thread
from ..prediction.predictor import Predictor
from ..prediction.samples import Prediction, possible_range
from . import wording
from .fields import Source, Within
from .layout import Layout
from .method import BLENDED, Fit, Wishes, fits_of, predictor_of
from .terms import BLEND, Surface

_BY_BLOCK = ("ordinaryKriging", "directionalKriging", "universalKriging", "regressionKriging")
_MOST_DRIFT = 1.5
_FOR_GEOMETRY = 12
"""The nearest samples that tell how well a point is placed among them."""


class Survey(Source):
    def __init__(self, goal: Quantity, catalog: Catalog, target: Layer, within: Within, wishes: Wishes) -> None:
        self.goal, self.column, self.wishes = goal, goal.columns()[0], wishes
        self._pinned = [] if wishes.pinned is None else fits_of(wishes.pinned, str(self.column))
        named = [*wishes.covariates, *wishes.parameters.get("covariates", ())]
        if wishes.method in PREDICTORS and "covariates" not in PREDICTORS[wishes.method].parameter_names():
            named = ["none"]
        self.layout = layout = Layout(self.column, catalog, target, within, named, next(iter(self._pinned), None))
        self.layer, self.stations, self.samples, self.places = (
            layout.layer,
            layout.stations,
            layout.samples,
            layout.places,
        )
        self._predictions: dict[str, Prediction] = {}

    @cached_property
    def lacking(self) -> dict[str, list[str]]:
        """For each predictor that is not offered, what it needs. A variogram that is given need not be fitted."""
        lacks = {name: each.lacks(self.samples) for name, each in PREDICTORS.items()}
        if self.wishes.method == OrdinaryKriging.name and self.wishes.parameters.keys() >= {"nugget", "sill", "range"}:
            del lacks[OrdinaryKriging.name]
        return {name: needs for name, needs in lacks.items() if needs}

    @cached_property
    def contest(self) -> Contest:
        given = dict(self.wishes.parameters)
        if "covariates" in given:
            given["covariates"] = self.layout.spelled(given["covariates"])
        entrants = [predictor_of(name, given if name == self.wishes.method else {}) for name in PREDICTORS]
        return Contest(self.samples, self.layout.needed, entrants)

    @cached_property
    def fits(self) -> dict[Surface, Fit]:
        """Best first."""
        if self._pinned:
            for name in (name for fit in self._pinned for name in fit.weights if name in self.lacking):
                cause = (
                    f"The workflow's {name} needs {wording.joined(self.lacking[name])}, which {self.column} now lacks."
                )
                raise Refusal("unsupported-method", cause, ["The data has changed, so plan again."])
            return {self._surface(fit.weights): fit for fit in self._pinned}
        method, avoid = self.wishes.method, self.wishes.avoid
        if method in self.lacking:
            cause = f"{method} needs {wording.joined(self.lacking[method])}, which {self.column} lacks."
            raise Refusal(
                "unsupported-method", cause, ["Leave out --method, and those that the data supports are tried."]
            )
        names = [method] if method in PREDICTORS else [name for name in PREDICTORS if name not in self.lacking]
        names = [name for name in names if name.lower() not in avoid] or names
        ranking = self.contest.ranking(names, blended=BLENDED.lower() not in avoid)
        ranking = [blend for blend in ranking if method == BLENDED and len(blend) > 1] or ranking
        with one_blas_thread():
            return {self._surface(blend): self._fit(blend) for blend in ranking}

    @property
    def surfaces(self) -> list[Surface]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return list(self.fits)

    def _surface(self, blend: Blend) -> Surface:
        members = tuple(Surface(name, self.goal) for name in blend)
        return Surface(BLEND, members) if members[1:] else members[0]

    def _fit(self, blend: Blend) -> Fit:
        contest, score = self.contest, self.contest.score(blend)
        geometry, expected = None, 1.0
        if not OrdinaryKriging.lacks(self.samples):
            geometry, variance = contest.tuned(OrdinaryKriging.name), contest.held_out(OrdinaryKriging.name).variance
            expected = float(contest.trials.weights @ np.asarray(variance))
        return Fit(
            of=str(self.column),
            weights=blend,
            parameters={name: contest.tuned(name).parameters for name in blend},
            nominal={name: name in self.samples.nominal for name in self.samples.covariates},
            step=self.layout.step,
            **score._asdict(),
            geometry=geometry and geometry.parameters,
            scale=score.rmse**2 / expected if expected > 0 else 0,
            spread=float(self.samples.values.std()),
        )

    def predictor(self, name: str) -> Predictor:
        predictor = predictor_of(name, next(fit.parameters[name] for fit in self.fits.values() if name in fit.weights))
        if strange := set(getattr(predictor, "covariates", ())) - self.samples.covariates.keys():
            raise Refusal("bad-workflow", f"{name} is to draw on {min(strange)}, which is not among the covariates.")
        return predictor

    def predict(self, name: str, values: np.ndarray) -> np.ndarray:
        """The field at the stations, held within the attribute's possible range."""
        samples = self.samples.of(self.layout.spots.gathered(values))
        with one_blas_thread():
            self._predictions[name] = found = self.predictor(name).predict(samples, self.places)
        return found.value.clip(*possible_range(samples.values))

    def _prediction(self, name: str) -> Prediction:
        if name not in self._predictions:
            self._predictions[name] = self.predictor(name).predict(self.samples, self.places)
        return self._predictions[name]

    def reader(self, surface: Surface) -> str:
        return "blockKriging" if self.stations.are_nodes and surface.method in _BY_BLOCK else super().reader(surface)

    def read(self, surface: Surface, field: np.ndarray, findings: Findings) -> np.ndarray:
        fit, values, bounds = self.fits[surface], self.stations.mean(field), possible_range(self.samples.values)
        findings.columns["se"] = error = self.stations.on_targets(np.sqrt(self._variance(surface)))
        if not fit.spread / _MOST_DRIFT <= (spread := self.samples.values.std()) <= fit.spread * _MOST_DRIFT:
            error[:] = np.nan
            change = f"has gone from {wording.number(fit.spread)} to {wording.number(spread)}"
            findings.notes.append(f"The standard deviation of {self.column} {change}. For standard errors, plan again.")
        if level := self.wishes.interval:
            reach = NormalDist().inv_cdf((1 + level) / 2) * error
            findings.columns |= {"low": (values - reach).clip(*bounds), "high": (values + reach).clip(*bounds)}
        for name in fit.weights:
            found = self._prediction(name)
            if found.uncertainty is not None and len(fit.weights) == 1:
                findings.columns["uncertainty"] = self.stations.mean(found.uncertainty)
            findings.notes += wording.held_in_range(name, found.value, bounds)
        findings.table(*wording.ranking(self))
        if (name := next(iter(fit.weights))) in ("ordinaryKriging", "directionalKriging"):
            kriging: Any = self.predictor(name)
            findings.figures.append(wording.variogram_figure(self.column.name, self.samples, kriging.variogram))
        return values

    def _variance(self, surface: Surface) -> np.ndarray:
        """Kriging has its own. That of any other surface has the size that cross-validation found."""
        fit, blocks = self.fits[surface], self.stations.blocks
        own = self.predictor(surface.method) if surface.method != BLEND else None
        if isinstance(own, Kriging) and not blocks:
            return np.asarray(self._prediction(own.name).variance)
        if isinstance(own, Kriging) and own.name in _BY_BLOCK:
            return np.asarray(own.predict(self.samples, self.places, blocks).variance)
        if fit.geometry is None:
            return np.full(len(self.stations.rows), fit.rmse**2)
        geometry = OrdinaryKriging.checked(fit.geometry | ({} if blocks else {"nearest": _FOR_GEOMETRY}))
        variance = np.asarray(geometry.predict(self.samples, self.places, blocks).variance)
        return fit.scale * (variance if blocks else np.maximum(variance, geometry.nugget))

    def error(self, surface: Surface) -> float:
        return self.fits[surface].rmse / (self.samples.values.std() or 1)

    def evidence(self, surface: Surface) -> list[str]:
        is_first = not self._pinned and surface == self.surfaces[0]
        return wording.scores(self.fits[surface], saved=bool(self._pinned)) + (wording.trials(self) if is_first else [])

    def pinned(self, surface: Surface) -> dict[str, Any]:
        return {str(surface): self.fits[surface].model_dump(mode="json")}

    def notes(self) -> list[str]:
        return self.layout.notes
