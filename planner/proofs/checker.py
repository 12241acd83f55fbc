"""Replaying a proof. This trusts the table of laws and nothing else: neither the search nor the prover.

A proof is plain data. `terms` is a table in which inputs are earlier rows, `path` lists the rows that are claimed
equal, and `laws` names the law between each of them and the next.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import Any

from .laws import LAWS, Law
from .terms import Term, match, term


class InvalidProof(ValueError):
    pass


def replay(proof: Mapping[str, Any]) -> tuple[Term, Term]:
    """The two terms that the proof shows to be equal."""
    terms: list[Term] = []
    try:
        for row in proof["terms"]:
            terms.append(term(row["operation"], *(terms[at] for at in row["inputs"]), on=row["on"], what=row["what"]))
        path = [terms[at] for at in proof["path"]]
        lines = list(zip(pairwise(path), [LAWS[name] for name in proof["laws"]], strict=True))
        ends = path[0], path[-1]
    except (LookupError, TypeError, ValueError) as error:
        raise InvalidProof(f"This is not a proof: {error!r}") from error
    for number, ((before, after), law) in enumerate(lines, 1):
        if not _differ_only_by(law, before, after):
            raise InvalidProof(f"Line {number} does not follow by law {law.number}, {law.name}.")
    return ends


def _differ_only_by(law: Law, before: Term, after: Term) -> bool:
    sides = [*law.equations, *((right, left) for left, right in law.equations)]

    @cache
    def equal(one: Term, other: Term) -> bool:
        if one is other or any(match(left, one, holes := {}) and match(right, other, holes) for left, right in sides):
            return True
        heads = [(each.operation, each.on, each.what, len(each.inputs)) for each in (one, other)]
        return heads[0] == heads[1] and all(map(equal, one.inputs, other.inputs))

    return equal(before, after)
