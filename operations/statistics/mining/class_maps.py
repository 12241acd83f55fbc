"""Comparing two maps of classes: where they coincide, and by how far they miss."""

from __future__ import annotations

import numpy as np

from ....catalog.quantities import AREA
from ....catalog.refusal import Refusal, listed
from ...classes import text_of
from ..declaring import Given, statistic
from ..parameters import Amount, Classes
from ..study import Study
from .classes import Label, coded, is_class, require_few, unknown_class
from .proximity import to_nearest
from .zones import weights_of


def _one_legend(at: Study, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Both maps as codes into one list of classes. The number 1 and the text "1" are one class."""
    (in_a, of_a), (in_b, of_b) = coded(a), coded(b)
    require_few(at, len(of_a), at.name("a"))
    require_few(at, len(of_b), at.name("b"))
    texts = list(dict.fromkeys(map(text_of, [*of_a, *of_b])))
    places = [np.array([texts.index(text_of(label)) for label in labels]) for labels in (of_a, of_b)]
    return places[0][in_a], places[1][in_b], texts


def _by_area(given: Given) -> None:
    given.setdefault("of", AREA)


@statistic("coincidence", formula="100 · Σ s(a = b) / Σ s", extent="both", prepare=_by_area)
def coincidence(at: Study, a: Classes, b: Classes, of: Amount | None = None) -> np.ndarray:
    """Cross two maps of classes, by area or by the amount `of`.

    A region has 100 where they agree and 0 where not, and the whole has the percentage that agrees.
    """
    weights, by = weights_of(at, of)
    first, second, texts = _one_legend(at, a, b)
    table = np.bincount(first * len(texts) + second, weights, len(texts) ** 2).reshape(len(texts), -1)
    rows, columns, same = np.unique(first), np.unique(second), table.diagonal()
    if not np.intersect1d(rows, columns).size:
        at.note(f"{at.name('a')} and {at.name('b')} have no class in common, so nothing can agree.")
    overall, unit = 100 * same.sum() / table.sum(), "km²" if by == str(AREA) else by or "number"
    body = [[texts[row], *table[row, columns], 100 * same[row] / table[row].sum()] for row in rows]
    foot = ["% same", *(100 * same / table.sum(axis=0))[columns], overall]
    title = f"Coincidence of {at.name('a')} (rows) and {at.name('b')} (columns), by {unit}"
    at.table(title, ["class", *(texts[column] for column in columns), "% same"], [*body, foot])
    at.summary = overall, {}
    return 100.0 * (first == second)


@statistic("alignment", formula="km from a region of a class on b to that class on a", extent="both")
def alignment(at: Study, a: Classes, b: Classes, label: Label | None = None) -> np.ndarray:
    """Proximal alignment: how far each region lies from where `a` has the class that `b` gives it. 0 is agreement.

    With a `label`, only that class is measured. The whole has the index: the mean distance, weighted by area.
    """
    if label is not None:
        for classes, parameter in ((a, "a"), (b, "b")):
            if not is_class(classes, label).any():
                raise unknown_class(at.name(parameter), label, classes)
    first, second, texts = _one_legend(at, a, b)
    asked = np.unique(second) if label is None else np.array([texts.index(text_of(label))])
    if not len(shared := np.intersect1d(asked, first)):
        raise Refusal("meaningless", f"{at.name('a')} and {at.name('b')} have no class in common.")
    if lacking := [texts[code] for code in np.setdiff1d(asked, first)]:
        at.note(f"{at.name('a')} has no {listed(lacking)}, so there the alignment is missing.")
    km, area = np.full(len(at), np.nan), at.area if at.layer.is_regions else np.ones(len(at))
    for code in shared:
        km[second == code] = to_nearest(at, first == code, second == code)

    def figures(rows: np.ndarray) -> tuple[float, ...]:
        share = area[rows] / area[rows].sum()
        return rows.sum(), 100 * share @ (km[rows] == 0), share @ km[rows], km[rows].max()

    overall = figures(~np.isnan(km))
    rows = [(texts[code], *figures(second == code)) for code in shared] + [("all", *overall)] * (len(shared) > 1)
    columns = ["class", "regions", "% agreeing", "index (mean km)", "farthest km"]
    at.table(f"Proximal alignment of {at.name('b')} with {at.name('a')}", columns, rows)
    at.summary = overall[2], {"agreeing": overall[1], "farthest": overall[3]}
    return km
