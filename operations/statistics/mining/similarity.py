"""Likeness to examples in data space: to one chosen place, or to the regions whose class is known."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal, listed
from ...classes import text_of
from ..declaring import Given, statistic
from ..parameters import Classes, Rate
from ..study import Study
from .chosen_regions import Place, row_of, training_classes
from .classes import coded, members_of, require_few
from .data_space import has_full_rank, stack_of, standardised


@statistic("similarity", formula="100 · (1 − d / the largest d)")
def similarity(at: Study, *variables: Rate, to: Place) -> np.ndarray:
    """How like a chosen place each region is: 100 has the same values, and 0 is the least like it.

    `to` is a region's name or code, or `[x, y]`. `<name>_distance` is the data distance, in standard deviations.
    """
    stack, row = stack_of(at, variables), row_of(at, to)
    points = standardised(stack)
    at.columns["distance"] = distance = np.linalg.norm(points - points[row], axis=1)
    rows = zip(at.names("variables"), stack[row], stack[distance.argmax()], strict=True)
    at.table("Similarity", ["map", "the chosen place", "the least like it"], rows)
    return 100 * (1 - distance / distance.max())


def _one_set_of_examples(given: Given) -> None:
    if ("training" in given) == ("like" in given):
        fixes = ["For a column with gaps: classify(a, b, training=use)", "For a full map: like=cluster(a, b)"]
        raise Refusal("bad-question", "classify takes its examples from either `training` or `like`.", fixes)


@statistic(
    "classify",
    formula="the class under whose normal distribution the values are likeliest",
    gives=Kind.NOMINAL,
    assumes=["normally distributed within each class, together with the other maps"],
    prepare=_one_set_of_examples,
)
def classify(at: Study, *variables: Rate, training: str | None = None, like: Classes | None = None) -> np.ndarray:
    """Maximum-likelihood classification, with all classes equally likely beforehand.

    `training` names a column of any layer that gives the class of some places. `like` is a full map of classes.
    `<name>_probability` is that of the class chosen.
    """
    from scipy.stats import multivariate_normal

    points, name = standardised(stack_of(at, variables)), training or at.name("like")
    examples = training_classes(at, name) if like is None else like
    known = ~pd.isna(examples)
    codes, labels = coded(examples[known])
    require_few(at, len(labels), name)
    if len(labels) < 2:
        raise Refusal("too-few-regions", f"classify needs examples of two classes, and {name} gives {len(labels)}.")
    groups = members_of(points[known], codes)
    if thin := [text_of(label) for label, group in zip(labels, groups, strict=True) if not has_full_rank(group)]:
        cause = f"The examples of {listed(thin)} are too few or too alike to show how the class varies."
        fixes = [f"Give each class over {len(variables)} regions that differ in every map, or use fewer maps."]
        raise Refusal("too-few-regions", cause, fixes)

    best = np.zeros(len(at), int)
    highest = total = np.full(len(at), -np.inf)
    for code, group in enumerate(groups):
        mean, covariance = group.mean(axis=0), np.cov(group, rowvar=False)
        likelihood = multivariate_normal.logpdf(points, mean, covariance.tolist(), allow_singular=True)
        best[likelihood > highest] = code
        highest, total = np.maximum(highest, likelihood), np.logaddexp(total, likelihood)
    at.columns["probability"] = np.exp(highest - total)
    counts, given = np.bincount(codes), np.bincount(best, minlength=len(labels))
    recognised = 100 * np.bincount(codes, best[known] == codes) / counts
    rows = zip(map(text_of, labels), counts, recognised, given, strict=True)
    at.table(f"Maximum-likelihood classes of {name}", ["class", "examples", "% of them recognised", "regions"], rows)
    return labels[best]
