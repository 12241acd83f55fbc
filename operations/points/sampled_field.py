"""The samples of one attribute, and the predictors that may take it to one target."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.quantities import Quantity
from ...catalog.refusal import Refusal
from ..framework.findings import Findings
from ..prediction.kriging import Kriging, OrdinaryKriging
from ..prediction.parallel import one_blas_thread
from ..prediction.predictor import Predictor
from ..prediction.registry import PREDICTORS
from ..prediction.samples import Prediction, possible_range
from ..prediction.selection import Blend, Selection
from ..prediction.validation import at_distance
from . import prose, wording
from .errors import cross_validated_variance, unknown_at_gaps, widened_at_gaps
from .fit import Fit, fit_of, saved_fits
from .inputs import PredictorInputs
from .method import PointOptions, predictor_of
from .plane import Within
from .sources import Source
from .terms import BLEND, BLENDED, BY_BLOCK, Surface

_MOST_CHANGE = 1.5
"""The factor by which the samples' standard deviation may change before a workflow's standard errors are void."""


class SampledField(Source):
    def __init__(self, goal: Quantity, catalog: Catalog, target: Layer, within: Within, options: PointOptions) -> None:
        self._goal, self.column, self._options = goal, goal.columns()[0], options
        self._saved = [] if options.pinned is None else saved_fits(options.pinned, str(self.column))
        named = [*options.covariates, *options.parameters.get("covariates", ())]
        if options.method in PREDICTORS and "covariates" not in PREDICTORS[options.method].parameter_names():
            named = ["none"]
        self.inputs = PredictorInputs(self.column, catalog, target, within, named, next(iter(self._saved), None))
        self.layer, self.stations = self.inputs.layer, self.inputs.stations
        self.samples, self.places = self.inputs.samples, self.inputs.places
        self._predictions: dict[str, Prediction] = {}

    @cached_property
    def _lacking(self) -> dict[str, str]:
        """For each predictor that is not offered, what it needs. A variogram that is given need not be fitted."""
        lacks = {name: each.lacks(self.samples) for name, each in PREDICTORS.items()}
        options = self._options
        if options.method == OrdinaryKriging.name and options.parameters.keys() >= {"nugget", "sill", "range"}:
            del lacks[OrdinaryKriging.name]
        return {name: " and ".join(needs) for name, needs in lacks.items() if needs}

    @cached_property
    def _fits(self) -> dict[Surface, Fit]:
        """Best first."""
        return {self._surface(fit.weights): fit for fit in (self._checked_fits() if self._saved else self._new_fits())}

    def _checked_fits(self) -> list[Fit]:
        for name in (name for fit in self._saved for name in fit.weights if name in self._lacking):
            cause = f"The workflow's {name} needs {self._lacking[name]}, which {self.column} now lacks."
            raise Refusal("unsupported-method", cause, ["The data has changed, so plan again."])
        return self._saved

    def _new_fits(self) -> list[Fit]:
        method, avoid, given = self._options.method, self._options.avoid, dict(self._options.parameters)
        if method in self._lacking:
            cause = f"{method} needs {self._lacking[method]}, which {self.column} lacks."
            fixes = ["Leave out --method, and those that the data supports are tried."]
            raise Refusal("unsupported-method", cause, fixes)
        if "covariates" in given:
            given["covariates"] = self.inputs.covariate_names(given["covariates"])
        predictors = [predictor_of(name, given) if name == method else each() for name, each in PREDICTORS.items()]
        selection = Selection(self.samples, predictors)
        names = [method] if method in PREDICTORS else [name for name in PREDICTORS if name not in self._lacking]
        names = [name for name in names if name.lower() not in avoid] or names
        ranking = selection.ranking(names, blended=BLENDED.lower() not in avoid)
        if method == BLENDED:
            ranking = [blend for blend in ranking if len(blend) > 1] or ranking
        with one_blas_thread():
            return [fit_of(str(self.column), blend, selection, self.inputs.step) for blend in ranking]

    @property
    def surfaces(self) -> list[Surface]:
        return list(self._fits)

    def _surface(self, blend: Blend) -> Surface:
        members = tuple(Surface(name, self._goal) for name in blend)
        return members[0] if len(members) == 1 else Surface(BLEND, members)

    def _predictor(self, name: str) -> Predictor:
        predictor = predictor_of(name, next(fit.parameters[name] for fit in self._fits.values() if name in fit.weights))
        if unknown := set(predictor.covariates_used) - self.samples.covariates.keys():
            raise Refusal("bad-workflow", f"{name} is to draw on {min(unknown)}, which is not among the covariates.")
        return predictor

    def field(self, surface: Surface, values: np.ndarray) -> np.ndarray:
        """Held within the attribute's possible range."""
        name, samples = surface.method, self.samples.of(self.inputs.locations.merged(values))
        with one_blas_thread():
            self._predictions[name] = self._predictor(name).predict(samples, self.places)
        return self._predictions[name].value.clip(*possible_range(samples.values))

    def blend(self, surface: Surface, fields: Sequence[np.ndarray]) -> np.ndarray:
        fit, blended = self._fits[surface], np.zeros(len(self.stations))
        for weights, field in zip(fit.weights.values(), fields, strict=True):
            blended += at_distance(self.inputs.distance, fit.bands, weights) * field
        return blended

    def _prediction(self, name: str) -> Prediction:
        """A resumed run has the field from a file, and has not made it."""
        if name not in self._predictions:
            self._predictions[name] = self._predictor(name).predict(self.samples, self.places)
        return self._predictions[name]

    def reader(self, surface: Surface) -> str:
        return "blockKriging" if self.stations.are_nodes and surface.method in BY_BLOCK else super().reader(surface)

    def read(self, surface: Surface, field: np.ndarray, findings: Findings) -> np.ndarray:
        fit, values, bounds = self._fits[surface], self.stations.mean(field), possible_range(self.samples.values)
        findings.columns["se"] = error = self._standard_error(surface, findings)
        if level := self._options.interval:
            reach = NormalDist().inv_cdf((1 + level) / 2) * error
            findings.columns |= {"low": (values - reach).clip(*bounds), "high": (values + reach).clip(*bounds)}
        if surface.method != BLEND and (uncertainty := self._prediction(surface.method).uncertainty) is not None:
            covariates = self._predictor(surface.method).covariates_used
            findings.columns["uncertainty"] = self.stations.mean(unknown_at_gaps(uncertainty, self.inputs, covariates))
        for name in fit.weights:
            findings.notes += wording.held_in_range(name, self._prediction(name).value, bounds)
        findings.table(*wording.ranking(list(self._fits.values()), self.inputs.distance))
        heaviest = self._predictor(next(iter(fit.weights)))
        if isinstance(heaviest, Kriging) and heaviest.name in ("ordinaryKriging", "directionalKriging"):
            findings.figures.append(wording.variogram_figure(self.column.name, self.samples, heaviest.variogram))
        return values

    def _standard_error(self, surface: Surface, findings: Findings) -> np.ndarray:
        fit, spread = self._fits[surface], self.samples.values.std()
        if not fit.spread / _MOST_CHANGE <= spread <= fit.spread * _MOST_CHANGE:
            change = f"has gone from {wording.number(fit.spread)} to {wording.number(spread)}"
            findings.notes.append(f"The standard deviation of {self.column} {change}. For standard errors, plan again.")
            return np.full(self.stations.targets, np.nan)
        covariates = [each for name in fit.weights for each in self._predictor(name).covariates_used]
        variance = widened_at_gaps(self._variance(surface), fit, self.inputs, covariates)
        return self.stations.on_targets(np.sqrt(variance))

    def _variance(self, surface: Surface) -> np.ndarray:
        """Kriging has its own."""
        blocks, own = self.stations.blocks, None if surface.method == BLEND else self._predictor(surface.method)
        if isinstance(own, Kriging) and not blocks:
            return np.asarray(self._prediction(own.name).variance)
        if isinstance(own, Kriging) and own.name in BY_BLOCK:
            return np.asarray(own.predict(self.samples, self.places, blocks).variance)
        return cross_validated_variance(self._fits[surface], self.inputs)

    def error(self, surface: Surface) -> float:
        return self._fits[surface].rmse / (self.samples.values.std() or 1)

    def evidence(self, surface: Surface) -> list[str]:
        fit = self._fits[surface]
        lines = wording.scores(fit, saved=bool(self._saved))
        if not self._saved and surface == self.surfaces[0]:
            lines += wording.trials(fit, self.samples, self.inputs.distance)
            lines += [] if self._options.method else wording.not_offered(self._lacking)
        return lines

    def how_made(self, surface: Surface) -> list[str]:
        fit = self._fits[surface]
        predictors = [self._predictor(name) for name in fit.weights]
        rivals = sum(len(each.weights) == 1 for each in self._fits.values())
        is_best = not self._saved and surface == self.surfaces[0]
        return [
            *prose.prediction(self.column.name, len(self.samples), predictors),
            *prose.validation(fit, self.column.unit, rivals if is_best else 1),
        ]

    def pinned(self, surface: Surface) -> dict[str, Any]:
        return {str(surface): self._fits[surface].model_dump(mode="json")}

    def notes(self) -> list[str]:
        return self.inputs.notes
