"""What was chosen and fitted for one surface. A workflow pins this."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, ValidationError, model_validator

from ...catalog.refusal import Refusal
from ..prediction.kriging import OrdinaryKriging
from ..prediction.selection import Blend, Selection
from .method import predictor_of


class Fit(BaseModel):
    """All that a surface needs to be made again, with its errors, without choosing anything."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    of: str
    bands: list[PositiveFloat] = Field(min_length=1)
    """Metres from the nearest sample. Each other list has an entry for each of these."""
    weights: dict[str, list[Annotated[float, Field(ge=0, le=1)]]] = Field(min_length=1)
    parameters: dict[str, dict[str, Any]]
    nominal: dict[str, bool]
    """The covariates on offer, and whether each holds classes."""
    step: PositiveFloat
    """Metres between the nodes in a region."""
    rmse: NonNegativeFloat
    mae: NonNegativeFloat
    band_rmse: list[NonNegativeFloat]
    kriging: dict[str, Any] | None
    """Ordinary kriging's parameters. Its variance tells how errors grow with distance and shrink over an area."""
    scales: list[NonNegativeFloat]
    """What brings that variance, or else 1, to the size of the cross-validated squared errors."""
    spread: NonNegativeFloat
    """The samples' standard deviation. The errors hold only for samples that vary about as much."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.weights.keys() != self.parameters.keys():
            raise ValueError("the weights and the parameters name different predictors")
        if any(len(each) != len(self.bands) for each in (self.band_rmse, self.scales, *self.weights.values())):
            raise ValueError("a list does not have one entry for each band")
        return self


def fit_of(column: str, blend: Blend, selection: Selection, step: float) -> Fit:
    samples, trials, errors = selection.samples, selection.trials, selection.errors(blend)
    squares, kriging, expected = trials.by_band(errors**2), None, 1.0
    if not OrdinaryKriging.lacks(samples):
        kriging = selection.tuned(OrdinaryKriging.name).parameters
        variance = selection.held_out(OrdinaryKriging.name).variance
        assert variance is not None
        expected = np.where(trials.by_band(variance) > 0, trials.by_band(variance), np.inf)
    rmse, mae = trials.score(errors)
    return Fit(
        of=column,
        bands=trials.bands.tolist(),
        weights=blend,
        parameters={name: selection.tuned(name).parameters for name in blend},
        nominal={name: name in samples.nominal for name in samples.covariates},
        step=step,
        rmse=rmse,
        mae=mae,
        band_rmse=(squares**0.5).tolist(),
        kriging=kriging,
        scales=(squares / expected).tolist(),
        spread=float(samples.values.std()),
    )


def saved_fits(pinned: Mapping[str, Any], column: str) -> list[Fit]:
    damaged = f"The workflow's parameters for {column} are damaged"
    try:
        fits = [Fit(**each) for each in pinned.values() if isinstance(each, dict) and each.get("of") == column]
        for fit in fits:
            for name, parameters in [*fit.parameters.items(), (OrdinaryKriging.name, fit.kriging or {})]:
                predictor_of(name, parameters)
    except ValidationError as error:
        first = error.errors()[0]
        where = f", at {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        raise Refusal("bad-workflow", f"{damaged}{where}. {first['msg']}.") from None
    except Refusal as refusal:
        raise Refusal("bad-workflow", f"{damaged}. {refusal.cause}") from None
    if not fits:
        raise Refusal("bad-workflow", f"The workflow lacks the parameters of the predictors of {column}.")
    return fits
