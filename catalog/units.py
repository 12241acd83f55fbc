"""Units of area, as questions and declarations name them."""

from __future__ import annotations

import math

KM2_PER = {"m2": 1e-6, "ha": 0.01, "km2": 1.0, "acre": 0.0040468564224, "mi2": 2.589988110336}
_SPELLINGS = {"area": "km2", "sqkm": "km2", "sqmi": "mi2", "hectare": "ha", "hectares": "ha", "acres": "acre"}


def km2_in(unit: str) -> float | None:
    """The km² in a unit of area, or None if the word is no such unit."""
    return KM2_PER.get(_SPELLINGS.get(unit, unit.replace("²", "2")))


def area_in_words(km2: float) -> str:
    """`ha` for 0.01, and `10 km²` for 10."""
    unit = next((unit for unit, size in KM2_PER.items() if math.isclose(size, km2)), None)
    return unit.replace("2", "²") if unit else f"{km2:,.6g} km²"
