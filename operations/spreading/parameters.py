"""The parameters of a spread: plain JSON, which a saved workflow holds. `methods/saved.py` has their schema."""

from __future__ import annotations

import json
from typing import Any

Parameters = dict[str, Any]


def halves(first: Parameters, second: Parameters) -> Parameters:
    return {"method": "blend", "of": [first, second], "parts": [0.5, 0.5]}


def key_of(parameters: Parameters) -> str:
    return json.dumps(parameters, sort_keys=True)


def lead_key(parameters: Parameters) -> str:
    """Only what decides the spread of a family's lead, so that families which agree in that share one spread."""
    unused = ("tied", "leans", *(["lead"] if parameters["method"] in ("area", "dasymetric") else []))
    return key_of({name: value for name, value in parameters.items() if name not in unused})
