"""Data zones: regions whose values are alike, wherever they lie."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from pydantic import Field

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal
from ..declaring import statistic
from ..parameters import Rate, Seed
from ..study import Study
from .data_space import MOST_ROUNDS, Clusters, DistinctPoints, isodata, standardised
from .stacks import MOST_CLASSES, SUMMARY, box_plot, members_of, stack_of, summary

ClusterCount = Annotated[int, Field(ge=2, le=MOST_CLASSES)]


def clusters_of(at: Study, variables: tuple[np.ndarray, ...], k: int, seed: int) -> tuple[np.ndarray, Clusters]:
    """The regions as points in standard deviations, and their clusters. The study's parameter is named `variables`."""
    at.require(k)
    points = standardised(stack_of(at, variables))
    distinct = DistinctPoints.among(points)
    if len(distinct.points) < k:
        cause = f"There cannot be {k} clusters: the regions have only {len(distinct.points)} different sets of values."
        raise Refusal("too-few-regions", cause, [f"Ask for k={len(distinct.points)} or fewer."])
    found = isodata(distinct, k, seed)
    if not found.settled:
        at.note(f"After {MOST_ROUNDS} rounds, some regions still changed cluster: the data has no clear {k} groups.")
    return points, found


@statistic("cluster", formula="the nearest of k centres, each the mean of its members", gives=Kind.NOMINAL)
def cluster(at: Study, *variables: Rate, k: ClusterCount = 3, seed: Seed = 0) -> np.ndarray:
    """Divide the regions into `k` clusters by ISODATA, with each map in standard deviations.

    Clusters are numbered from 1 by their mean of the first map. `<name>_distance` is the distance to the centre.
    """
    points, found = clusters_of(at, variables, k, seed)
    at.columns["distance"] = distance = np.linalg.norm(points - found.centres[found.labels], axis=1)
    rows = []
    for values, name in zip(variables, at.names("variables"), strict=True):
        members = dict(enumerate(members_of(values, found.labels), 1))
        rows += [(number, name, *summary(each)) for number, each in members.items()]
        box_plot(at, f"{name} in each cluster", "cluster", name, {str(key): each for key, each in members.items()})
    explained = 1 - (distance**2).sum() / points.size
    title = f"Clusters, which account for {explained:.0%} of the variance"
    at.table(title, ["cluster", "map", *SUMMARY], sorted(rows, key=lambda row: row[0]))
    return found.labels + 1
