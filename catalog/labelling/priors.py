"""What we expect of each feature before seeing any labels.

Layers are few and their columns alike, so a free fit learns accidents, such as that the word "rate" suggests a count.
A feature named here, or a cue in the vocabulary, may only speak for its own kinds and against the others.
"""

from __future__ import annotations

import numpy as np

from ..labels import Kind
from .clues import KINDS, NAME
from .vocabulary import vocabulary

_STRONG, _FAIR, _SLIGHT = 4.0, 2.0, 0.5
_EXPECTED = {
    ("extensive", _STRONG): "numerator denominator exactly_area",
    ("extensive", _FAIR): "sum_of_amounts sum_of_whole is_area steadied_by_size name:total name:fits_count",
    ("extensive", _SLIGHT): "sum_with_named siblings_amounts slightly_steadied",
    ("extensive other", _SLIGHT): "moves_with_amount nested",
    ("intensive", _STRONG): "quotient adds_to_100",
    ("intensive", _FAIR): "inverse_of_area name:fits_percent name:fits_rate",
    ("intensive", _SLIGHT): "siblings_rates sum_of_rates near_100",
    ("intensive order_statistic other", _SLIGHT): "moves_with_rate",
    ("other", _STRONG): "logarithm name:has_estimate",
    ("other", _FAIR): "is_outline years centred",
    ("identifier", _FAIR): "name:fits_code",
    ("coordinate", _FAIR): "name:fits_degrees",
    ("nominal", _FAIR): "binary",
    ("identifier ordinal", _FAIR): "numbered never_repeats",
}


def prior(feature: str) -> np.ndarray | None:
    """The expected weight for each kind, or None if we have no view."""
    kinds, weight = next((key for key, names in _EXPECTED.items() if feature in names.split()), ("", 0.0))
    if feature.startswith(NAME) and (cue := vocabulary()["cues"].get(feature.split(":")[1])):
        kinds, weight = cue["for"], _SLIGHT if cue.get("weak") else 2 * _STRONG if cue.get("strong") else _FAIR
    return weight * np.array([kind in kinds.split() for kind in KINDS]) if kinds else None


def speaks_clearly_for(feature: str, kind: Kind) -> bool:
    expected = prior(feature)
    return expected is not None and np.count_nonzero(expected) == 1 and expected[KINDS.index(kind)] > _SLIGHT
