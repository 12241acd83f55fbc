"""A layer's labels in the light of another that it nests in, or that nests in it."""

from __future__ import annotations

import numpy as np

from ..caching import remembered
from ..data.datasets import Dataset
from ..geometry.atlas import Atlas
from ..labels import Label
from ..refusal import Refusal
from ..types import Relation


@remembered
def labels_beside(atlas: Atlas, dataset: Dataset, other: Dataset) -> dict[str, Label]:
    """Empty unless the two are nested."""
    from .nesting import label_nested

    fine, coarse = sorted([dataset, other], key=lambda each: -len(each.rows))
    try:
        if fine.join or coarse.join or not (fine.layer.is_regions and coarse.layer.is_regions):
            return {}
        pieces = atlas.pieces(fine.layer, coarse.layer)
    except Refusal:
        return {}
    if pieces.relation is not Relation.FINER:
        return {}
    parents = np.full(len(fine.layer), -1)
    parents[pieces.source] = pieces.target
    below, above = (each.decoded(each.columns) for each in (fine, coarse))
    labels = label_nested(below, fine.inferred, above, coarse.inferred, parents, fine.layer.extent)
    return labels[1] if dataset is coarse else labels[0]
