"""The model: two passes of multinomial logistic regression, stored as JSON with one line of weights per feature."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..files.access import admit
from ..labels import Kind
from ..refusal import Refusal
from .clues import KINDS, NAME, Clues
from .shape import Features

SHIPPED = Path(__file__).with_name("model.json")
BIAS = "bias"
_FORMAT = "tensity-labeller-1"
_ANY = np.ones(len(KINDS), dtype=bool)
_TEXT = np.array([kind in (Kind.NOMINAL, Kind.ORDINAL, Kind.IDENTIFIER, Kind.OTHER) for kind in KINDS])

Weights = dict[str, np.ndarray]


def possible_kinds(features: Features) -> np.ndarray:
    return _TEXT if "text" in features else _ANY


def terms(features: Features) -> Features:
    """What the weights multiply. Values count twice where the name says nothing, since they are then all there is."""
    present = {key: float(value) for key, value in features.items() if value}
    unnamed = not any(key.startswith(NAME) for key in present)
    return present | {f"unnamed:{key}": value / 2 for key, value in present.items() if unnamed} | {BIAS: 1.0}


def probabilities(weights: Weights, columns: Sequence[Features]) -> np.ndarray:
    """One row per column, one probability per kind."""
    scores = np.zeros((len(columns), len(KINDS)))
    for row, features in zip(scores, columns, strict=True):
        for key, value in terms(features).items():
            if key in weights:
                row += value * weights[key]
        row[~possible_kinds(features)] = -np.inf
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Model:
    """Weights for a column `alone` and `together` with its partners."""

    alone: Weights
    together: Weights

    def first_pass(self, clues: Clues, fixed: Mapping[str, Kind]) -> np.ndarray:
        beliefs = probabilities(self.alone, clues.alone)
        for at, name in enumerate(clues.columns):
            if name in fixed:
                beliefs[at] = [kind == fixed[name] for kind in KINDS]
        return beliefs

    def second_pass(self, columns: Sequence[Features]) -> np.ndarray:
        return probabilities(self.together, columns)

    def as_json(self) -> str:
        def table(weights: Weights) -> str:
            lines = (f"  {json.dumps(key)}: {(weights[key].round(3) + 0.0).tolist()}" for key in sorted(weights))
            return "{\n" + ",\n".join(lines) + "\n }"

        fields = {
            "format": json.dumps(_FORMAT),
            "kinds": json.dumps(KINDS),
            "alone": table(self.alone),
            "together": table(self.together),
        }
        return "{\n" + ",\n".join(f' "{key}": {text}' for key, text in fields.items()) + "\n}\n"


def load_model(path: Path | None) -> Model:
    if path is None:
        return _shipped()
    admit(path)
    return _read(Path(path))


@cache
def _shipped() -> Model:
    return _read(SHIPPED)


def _read(path: Path) -> Model:
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        passes = [
            {key: np.array(row, dtype=float).reshape(len(KINDS)) for key, row in stored[name].items()}
            for name in ("alone", "together")
        ]
        sound = all(BIAS in weights and np.isfinite(list(weights.values())).all() for weights in passes)
        if stored["format"] != _FORMAT or stored["kinds"] != KINDS or not sound:
            raise ValueError("it is of another version, or damaged")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{path} is not a labelling model: {f'it lacks {error}' if isinstance(error, KeyError) else error}."
        raise Refusal("model-unreadable", cause, ["Make one with: tensity train FILE -o model.json"]) from error
    return Model(*passes)
