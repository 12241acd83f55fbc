"""The variance of a predicted field's error, for each target."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..prediction.kriging import OrdinaryKriging
from ..prediction.validation import at_distance
from .fit import Fit
from .inputs import PredictorInputs

_NEAREST = 12
"""Enough samples to tell how well a point is placed among them."""


def cross_validated_variance(fit: Fit, inputs: PredictorInputs) -> np.ndarray:
    """Of the size that cross-validation found at each distance, and shaped as ordinary kriging's is."""
    scale = inputs.stations.for_rows(at_distance(inputs.distance, fit.bands, fit.scales))
    return scale if fit.kriging is None else scale * _kriging_variance(fit, inputs)


def widened_at_gaps(variance: np.ndarray, fit: Fit, inputs: PredictorInputs, covariates: Sequence[str]) -> np.ndarray:
    """Where a covariate was filled in, the prediction is no surer than one that does without covariates."""
    if not (gaps := inputs.lacking(covariates)).any():
        return variance
    without = fit.spread**2 if fit.kriging is None else _kriging_variance(fit, inputs)
    return variance + inputs.stations.for_rows(gaps) * np.maximum(without - variance, 0)


def unknown_at_gaps(uncertainty: np.ndarray, inputs: PredictorInputs, covariates: Sequence[str]) -> np.ndarray:
    """A covariate that was filled in from the samples is bound to be like theirs, so that likeness says nothing."""
    return np.where(inputs.lacking(covariates), 1.0, uncertainty)


def _kriging_variance(fit: Fit, inputs: PredictorInputs) -> np.ndarray:
    kriging, blocks = OrdinaryKriging.checked(fit.kriging or {}), inputs.stations.blocks
    if blocks:
        return np.asarray(kriging.predict(inputs.samples, inputs.places, blocks).variance)
    variance = kriging.replaced(nearest=_NEAREST).predict(inputs.samples, inputs.places).variance
    return np.maximum(np.asarray(variance), kriging.nugget)
