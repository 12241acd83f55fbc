"""The parameters of a spread: plain JSON, which a saved workflow holds. `methods/saved.py` has their schema."""

from __future__ import annotations

import json
from typing import Any

Parameters = dict[str, Any]
REPLAN = "Plan again: tensity plan WANT --from FILE --on TARGET -o workflow.json --overwrite"


def halves(first: Parameters, second: Parameters) -> Parameters:
    return {"method": "blend", "of": [first, second], "parts": [0.5, 0.5]}


def spreads_in(parameters: Parameters) -> list[Parameters]:
    """The spread itself, and those that it blends."""
    return [parameters, *(spread for part in parameters.get("of", ()) for spread in spreads_in(part))]


def weights_in(parameters: Parameters) -> list[Parameters]:
    return [weight for spread in spreads_in(parameters) for weight in spread.get("weights", ())]


def leads_in(parameters: Parameters) -> list[str]:
    """The columns of the source layer whose values shape the spread."""
    return [spread[key] for spread in spreads_in(parameters) for key in ("lead", "gaps_from") if key in spread]


def key_of(parameters: Parameters) -> str:
    return json.dumps(parameters, sort_keys=True)


def lead_key(parameters: Parameters) -> str:
    """Only what decides the spread of a family's lead, so that families which agree in that share one spread."""
    unused = ("tied", "leans", *(["lead"] if parameters["method"] in ("area", "dasymetric") else []))
    return key_of({name: value for name, value in parameters.items() if name not in unused})
