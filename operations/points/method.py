"""How a field is to be predicted: what the user asked for, and what was fitted, which a workflow pins."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...catalog.refusal import Refusal, suggestion
from ..prediction.contest import PREDICTORS
from ..prediction.predictor import Predictor

AVERAGE, BLENDED = "sampleAverage", "blendFields"
_ALSO = {
    "kriging": "ordinaryKriging",
    "blockkriging": "ordinaryKriging",
    "idw": "inverseDistance",
    "nearest": "nearestNeighbour",
    "regression": "linearRegression",
    "forest": "randomForest",
    "gos": "optimalSimilarity",
    "blend": BLENDED,
}


def method_named(typed: str) -> str | None:
    """Letter case, hyphens and underscores do not matter."""
    known = {name.lower(): name for name in [*PREDICTORS, AVERAGE, BLENDED]} | _ALSO
    return known.get(typed.strip().lower().replace("-", "").replace("_", ""))


@dataclass(frozen=True, eq=False)
class Wishes:
    method: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    covariates: tuple[str, ...] = ()
    avoid: frozenset[str] = frozenset()
    """In lower case."""
    interval: float | None = None
    skip_missing: bool = False
    pinned: Mapping[str, Any] | None = None


def predictor_of(name: str, parameters: Mapping[str, Any]) -> Predictor:
    if name not in PREDICTORS:
        raise Refusal("unknown-method", f"There is no predictor {name}.", [suggestion(name, PREDICTORS)])
    try:
        return PREDICTORS[name].checked(parameters)
    except ValidationError as error:
        first, known = error.errors()[0], PREDICTORS[name].parameter_names()
        if first["type"] == "extra_forbidden":
            fixes = [suggestion(str(first["loc"][0]), known) if known else "It has none."]
            raise Refusal("bad-option", f"{name} has no parameter {first['loc'][0]}.", fixes) from None
        cause = f"The {first['loc'][0]} of {name} cannot be {first['input']!r}. {first['msg']}."
        raise Refusal("bad-option", cause) from None


class Fit(BaseModel):
    """All that one surface needs to be made again, with its errors, without choosing anything."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    of: str
    weights: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)
    parameters: dict[str, dict[str, Any]]
    nominal: dict[str, bool]
    """The covariates on offer, and whether each holds classes."""
    step: float = Field(gt=0)
    """Metres between the nodes in a region."""
    rmse: float = Field(ge=0)
    mae: float = Field(ge=0)
    geometry: dict[str, Any] | None
    """Its variance tells how errors grow away from the samples and shrink over an area."""
    scale: float = Field(ge=0)
    """What brings that variance to the size of the cross-validated errors."""
    spread: float = Field(ge=0)
    """The samples' standard deviation. The errors hold only for samples that vary about as much."""


def fits_of(pinned: Mapping[str, Any], column: str) -> list[Fit]:
    try:
        fits = [Fit(**each) for each in pinned.values() if isinstance(each, dict) and each.get("of") == column]
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"The workflow's parameters for {column} are damaged, at {'.'.join(map(str, first['loc']))}."
        raise Refusal("bad-workflow", f"{cause} {first['msg']}.") from None
    if not fits or any(fit.weights.keys() != fit.parameters.keys() for fit in fits):
        raise Refusal("bad-workflow", f"The workflow lacks the parameters of the predictors of {column}.")
    for name, parameters in (pair for fit in fits for pair in fit.parameters.items()):
        try:
            predictor_of(name, parameters)
        except Refusal as refusal:
            cause = f"The workflow's parameters for {column} are damaged. {refusal.cause}"
            raise Refusal("bad-workflow", cause) from None
    return fits
