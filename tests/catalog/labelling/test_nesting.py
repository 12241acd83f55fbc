import numpy as np
import pandas as pd

from tensity.catalog.labelling.nesting import label_nested
from tensity.catalog.labels import Kind, Label

PARENTS = np.arange(200) // 10


def nested(regions, values, coarse_values, label=None):
    """The fine and coarse labels of a column `v` that lies beside a known population."""
    fine = pd.DataFrame({"pop": regions.people, "v": values})
    labels = {"pop": Label("pop", Kind.EXTENSIVE), "v": label or Label("v", Kind.OTHER, confidence=0.5, settled=False)}
    coarse = pd.DataFrame({"pop": np.bincount(PARENTS, regions.people), "v": coarse_values})
    return [side["v"] for side in label_nested(fine, labels, coarse, labels, PARENTS, regions.area)]


def test_sums_that_agree_settle_an_amount(regions):
    values = regions.level(20).round(1)
    labels = nested(regions, values, np.bincount(PARENTS, values))
    assert [(label.kind, label.settled) for label in labels] == [(Kind.EXTENSIVE, True)] * 2


def test_the_weight_that_makes_means_agree_is_the_base(regions):
    values = regions.level(20).round(2)
    for per, weights in {"pop": regions.people, "area": regions.area}.items():
        fine, _ = nested(
            regions, values, (np.bincount(PARENTS, values * weights) / np.bincount(PARENTS, weights)).round(2)
        )
        assert (fine.kind, fine.per, fine.per_settled) == (Kind.INTENSIVE, per, True)


def test_unrelated_values_settle_nothing(regions):
    assert not any(label.settled for label in nested(regions, regions.level(20), regions.level(20)[:20]))


def test_a_declaration_is_not_overturned(regions):
    values, declared = regions.count(), Label("v", Kind.ORDINAL)
    assert nested(regions, values, np.bincount(PARENTS, values), declared) == [declared] * 2
