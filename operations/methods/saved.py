"""The parameters of a spread as a workflow holds them, which anyone may have edited."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...catalog.quantities import quoted
from ...catalog.refusal import Refusal
from ..spreading.dasymetric import is_amount
from ..spreading.parameters import REPLAN, Parameters, leads_in, weights_in

Size = Annotated[float, Field(ge=0, le=1e100)]
Share = Annotated[float, Field(ge=0, le=1)]
_NEEDS = {"area": (), "dasymetric": ("weights",), "smooth": ("lead", "strength"), "blend": ("of", "parts")}


class _Record(BaseModel):
    """A field may be left out, and is never null."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Weight(_Record):
    layer: str
    column: str = ""
    label: str = ""
    counted: bool = False
    missing: Size = 1
    factor: Size = 1


class _Lean(_Record):
    strength: Share
    guide: str = ""
    slope: Annotated[float, Field(ge=-1e100, le=1e100)] = 0


class _Spread(_Record):
    method: Literal["area", "dasymetric", "smooth", "pycnophylactic", "kriging", "blend"]
    lead: str = ""
    strength: Share = 1
    weights: Annotated[list[_Weight], Field(min_length=1)] = []
    per_km2: Size = 0
    doubt: Size = 0
    floor: Share = 0
    gaps_from: str = ""
    of: Annotated[list[_Spread], Field(min_length=1)] = []
    parts: list[Annotated[float, Field(gt=0, le=1)]] = []
    tied: list[str] = []
    leans: dict[str, _Lean] = {}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needed = {*_NEEDS.get(self.method, ("lead",)), *(["lead"] if self.tied else [])}
        if lacking := sorted(needed - self.model_fields_set):
            raise ValueError(f"{lacking[0]} is missing")
        if len(self.of) != len(self.parts):
            raise ValueError("a blend has one part for each spread")
        if not set(self.leans) <= set(self.tied):
            raise ValueError("only tied columns can have leans")
        return self


class _Pin(_Spread):
    column: str = ""
    """The name that the amount behind a rate had."""


def checked(key: str, parameters: Any) -> Parameters:
    try:
        _Pin.model_validate(parameters)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "it"
        cause = f"The workflow's pinned {key} cannot be used. In {where}: {fault['msg']}."
        raise Refusal("bad-workflow", cause, [REPLAN]) from error
    return parameters


def amounts_in(parameters: Parameters) -> set[str]:
    """The columns that were taken as amounts, which they stay whatever their new values look like."""
    weights = filter(is_amount, weights_in(parameters))
    followed = {f"{quoted(weight['layer'])}.{weight['column']}" for weight in weights}
    return {*leads_in(parameters), *parameters.get("tied", ()), *followed}


def for_today(parameters: Parameters, name: str, amounts: Collection[str]) -> Parameters:
    """Less the tied columns that are gone. A rate's amount has a new `name` if it no longer agrees with a count."""
    old = parameters.get("column", name)
    today = json.loads(json.dumps(parameters).replace(json.dumps(old), json.dumps(name)))
    today.pop("column", None)
    if "tied" in today:
        today["tied"] = [each for each in dict.fromkeys(today["tied"]) if each in amounts]
        today["leans"] = {each: lean for each, lean in today.get("leans", {}).items() if each in amounts}
    return today
