"""Data zones: regions whose values are alike, wherever they lie."""

from __future__ import annotations

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal
from ..declaring import statistic
from ..parameters import Rate, Seed
from ..study import Study, library
from .classes import MOST_CLASSES, members_of
from .data_space import stack_of, standardised
from .summaries import SUMMARY, box_plot, summary

ClusterCount = Annotated[int, Field(ge=2, le=MOST_CLASSES)]
_MOST_ROUNDS, _SAMPLE = 300, 20_000
_JITTER = 0.01
"""In standard deviations. It settles ties at the start, which rounding in areas would settle anew in each CRS."""


def _k_means(at: Study, points: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's cluster, and the centres in the order of their first value. The start is chosen on a sample."""
    at.require(k)
    distinct = pd.DataFrame(points.round(9)).drop_duplicates().index
    if len(distinct) < k:
        cause = f"There cannot be {k} clusters: the regions have only {len(distinct)} different sets of values."
        raise Refusal("too-few-regions", cause, [f"Ask for k={len(distinct)} or fewer."])
    random = np.random.default_rng(seed)
    sample = points[np.union1d(random.permutation(len(points))[:_SAMPLE], distinct[:k])]
    sample += random.normal(0, _JITTER, sample.shape)
    k_means, starts = library("sklearn.cluster").KMeans, np.clip(50_000 // len(sample), 10, 50)
    with library("threadpoolctl").threadpool_limits(1):  # Threads would add up the centres in no fixed order.
        start = k_means(k, n_init=starts, random_state=seed).fit(sample)
        fit = k_means(k, init=start.cluster_centers_, n_init=1, tol=0, max_iter=_MOST_ROUNDS).fit(points)
    if fit.n_iter_ == _MOST_ROUNDS:
        at.note(f"After {_MOST_ROUNDS} rounds, some regions still changed cluster: the data has no clear {k} groups.")
    order = np.lexsort(fit.cluster_centers_.round(9).T[::-1])
    return np.argsort(order)[fit.labels_], fit.cluster_centers_[order]


@statistic("cluster", formula="the nearest of k centres, each the mean of its members", gives=Kind.NOMINAL)
def cluster(at: Study, *variables: Rate, k: ClusterCount = 3, seed: Seed = 0) -> np.ndarray:
    """Divide the regions into `k` clusters by ISODATA, with each map in standard deviations.

    Clusters are numbered from 1 by their mean of the first map. `<name>_distance` is the distance to the centre.
    """
    points = standardised(stack_of(at, variables))
    labels, centres = _k_means(at, points, k, seed)
    at.columns["distance"] = distance = np.linalg.norm(points - centres[labels], axis=1)
    rows = []
    for values, name in zip(variables, at.names("variables"), strict=True):
        members = dict(enumerate(members_of(values, labels), 1))
        rows += [(number, name, *summary(each)) for number, each in members.items()]
        box_plot(at, f"{name} in each cluster", "cluster", name, {str(key): each for key, each in members.items()})
    explained = 1 - (distance**2).sum() / points.size
    title = f"Clusters, which account for {explained:.0%} of the variance"
    at.table(title, ["cluster", "map", *SUMMARY], sorted(rows, key=lambda row: row[0]))
    return labels + 1
