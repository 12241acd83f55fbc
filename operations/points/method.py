"""How the user asked for points to be treated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from ...catalog.refusal import Refusal, suggestion
from ..prediction.predictor import Predictor
from ..prediction.registry import PREDICTORS
from .terms import AVERAGE, BLENDED

_ALIASES = {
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
    known = {name.lower(): name for name in [*PREDICTORS, AVERAGE, BLENDED]} | _ALIASES
    return known.get(typed.strip().lower().replace("-", "").replace("_", ""))


@dataclass(frozen=True, eq=False)
class PointOptions:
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
