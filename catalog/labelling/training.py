"""Fitting the model to labelled layers."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..files import whole_file
from ..labels import Kind
from ..refusal import Refusal, optional
from .clues import KINDS, Clues
from .examples import Example, read_examples
from .model import BIAS, Model, Weights, load_model, possible_kinds, probabilities, terms
from .priors import prior
from .shape import Features
from .synthesis import variants

_PENALTY = 0.3
_ROUNDS, _SYNTHETIC_WEIGHT = 2, 0.25
_FULL_WEIGHT_COLUMNS = 30  # a wide layer's columns are near-copies, and count for less each


@dataclass(frozen=True)
class Lesson:
    """One table, measured, with the true kinds."""

    clues: Clues
    kinds: dict[str, Kind]
    real: bool

    @property
    def weight(self) -> float:
        return min(1, _FULL_WEIGHT_COLUMNS / len(self.kinds)) ** 0.5 * (1 if self.real else _SYNTHETIC_WEIGHT)


def train(
    sources: Sequence[str | Path],
    output: str | Path,
    *,
    from_scratch: bool = False,
    synthesise: bool = True,
    overwrite: bool = False,
) -> str:
    """Fit a model to files or folders of layers, write it as JSON, and say what it learned from.

    It adjusts the shipped model, unless `from_scratch`. `synthesise` adds made-up attributes on the layers' regions,
    which is all that a layer without labels can teach.
    """
    optional("sklearn", "train")
    if Path(output).suffix.lower() != ".json":
        raise Refusal("bad-output", f"A model is a JSON file, and {output} is not named as one.", ["-o model.json"])
    with whole_file(output, overwrite) as temporary:
        examples = (example for source in sources for example in read_examples(Path(source)))
        lessons = [lesson for example in examples for lesson in lessons_from(example, synthesise=synthesise)]
        if not lessons:
            fix = "Save and correct a layer's labels first: tensity inspect FILE --save"
            raise Refusal("no-labels", "There are no labels to learn from.", [fix])
        model = fit(lessons, None if from_scratch else load_model(None))
        temporary.write_text(model.as_json(), encoding="utf-8")
    real, made = (sum(len(lesson.kinds) for lesson in lessons if lesson.real is side) for side in (True, False))
    return f"Trained on {real:,} labelled columns and {made:,} synthesised ones."


def lessons_from(example: Example, *, synthesise: bool = True) -> list[Lesson]:
    """The example itself, if it has labels, then its synthesised variants."""
    random = np.random.default_rng(zlib.crc32(example.name.encode()))
    synthesised = [shown for _ in range(_ROUNDS if synthesise else 0) for shown in variants(example, random)]
    return [
        Lesson(Clues(shown.table, shown.area, shown.descriptions), shown.kinds, real=shown is example)
        for shown in (example, *synthesised)
        if shown.kinds and len(shown.table)
    ]


def fit(lessons: Sequence[Lesson], start: Model | None = None) -> Model:
    """Weights are held towards those of `start`, so that a few new labels adjust a model and do not replace it."""
    alone = _regression(lessons, [lesson.clues.alone for lesson in lessons], start.alone if start else {})
    partners = [lesson.clues.together(probabilities(alone, lesson.clues.alone)) for lesson in lessons]
    return Model(alone, _regression(lessons, partners, start.together if start else {}))


def _regression(lessons: Sequence[Lesson], features: Sequence[Sequence[Features]], start: Weights) -> Weights:
    """Ridge-penalised multinomial regression. scikit-learn's cannot centre the penalty on given weights."""
    labelled = [
        (column, KINDS.index(lesson.kinds[name]), lesson.weight)
        for lesson, columns in zip(lessons, features, strict=True)
        for name, column in zip(lesson.clues.columns, columns, strict=True)
        if name in lesson.kinds and possible_kinds(column)[KINDS.index(lesson.kinds[name])]
    ]
    if not labelled:
        return start or {BIAS: np.zeros(len(KINDS))}
    columns, kinds, weights = zip(*labelled, strict=True)
    vectoriser = optional("sklearn.feature_extraction", "train").DictVectorizer()
    design = vectoriser.fit_transform(terms(column) for column in columns)
    keys, transposed = vectoriser.feature_names_, design.T.tocsr()
    start = {key: expected for key in keys if (expected := prior(key)) is not None} | start
    centre = np.array([start.get(key, np.zeros(len(KINDS))) for key in keys])
    truth, weights = np.eye(len(KINDS))[list(kinds)], np.array(weights)[:, None]
    possible = np.array([possible_kinds(column) for column in columns])
    units = (transposed.power(2) @ weights / 20 + _PENALTY) ** -0.5  # equalises curvature, for a quicker fit

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(centre.shape) * units
        scores = design @ (centre + change)
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(np.maximum(scores, -500)) * possible
        totals = odds.sum(axis=1, keepdims=True)
        misfit = (weights * truth * (np.log(totals) - scores)).sum() + _PENALTY / 2 * (change**2).sum()
        return misfit, ((transposed @ (weights * (odds / totals - truth)) + _PENALTY * change) * units).ravel()

    signs = np.array([np.zeros(len(KINDS)) if (p := prior(key)) is None else np.where(p > 0, 1, -1) for key in keys])
    zero = -centre / units
    bounds = np.column_stack([np.where(signs > 0, zero, -np.inf).ravel(), np.where(signs < 0, zero, np.inf).ravel()])
    minimise = optional("scipy.optimize", "train").minimize
    best = minimise(loss, np.zeros(centre.size), jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-7})
    return start | dict(zip(keys, centre + best.x.reshape(centre.shape) * units, strict=True))
