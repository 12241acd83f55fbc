"""`tally` in SQL. It is not algebraic, so its own function cannot write its query."""

from __future__ import annotations

import pandas as pd

from ....catalog.quantities import Applied, Quantity
from ....operations import Q
from .script import text
from .site import SqlSite, Term


def tally(at: SqlSite, asked: Quantity, classes: Term, size: Term | None = None) -> list[Term]:
    """The step's value, and then its further columns in their order."""
    assert isinstance(asked, Applied)
    if size is None:
        rows = f"SELECT id, value AS class, 1::float8 AS size FROM ({at.query(classes)}) own"
    else:
        rows = f"SELECT piece.target AS id, {classes.text} AS class, {size.text} AS size\n{at.parts(classes + size)}"
    query = f"""
        SELECT id, class, sum(size) AS held, sum(size) / NULLIF(sum(sum(size)) OVER (PARTITION BY id), 0) AS share
        FROM {at.add("classes", rows)} WHERE class IS NOT NULL GROUP BY id, class"""
    held = at.add("tallies", query)
    known = pd.Series(at.setting.operands.values(at[Q])).dropna().unique()

    def share(label: object) -> Term:
        value = f"sum(share * (class = {text(str(label))})::int)"
        return at.term("class share", f"SELECT id, {value} AS value FROM {held} GROUP BY id")

    if asked.function == "share":
        return [share(dict(asked.settings)["label"])]
    order = 'class COLLATE "C"' if all(isinstance(label, str) for label in known) else "class"
    query = f"""
        SELECT DISTINCT ON (id) id, class AS value, share FROM {held}
        WHERE held > 0 ORDER BY id, round(share::numeric, 9) DESC, {order}"""
    winner = at.add("majority", query)
    if asked.function == "shares":
        return [Term.of(winner), *map(share, sorted(known, key=lambda label: (isinstance(label, str), label)))]
    return [Term.of(winner), Term(f"{winner}.share", (winner,))]
