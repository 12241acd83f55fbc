"""Finding a proof: both terms are rewritten by the laws, where they differ first, until they meet."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .laws import LAWS, Law
from .terms import Filling, Term, fill, match


class Rewrite(NamedTuple):
    law: Law
    before: Term
    after: Term
    filling: Filling


class Proof(NamedTuple):
    """`rewrites[i]` turns `path[i]` into `path[i + 1]`."""

    path: list[Term]
    rewrites: list[Rewrite]


def prove(first: Term, second: Term) -> Proof | None:
    """Every law, read from left to right, leads towards sums of copied ratios, so the rewriting ends."""
    rewrites_of = cache(lambda part: list(_rewrites(part)))
    sides = Proof([first], []), Proof([second], [])
    while set(sides[0].path).isdisjoint(sides[1].path):
        parts = [side.path[-1].parts() for side in sides]
        offers = [
            (part in theirs, rewrite.after not in theirs, _postponed(rewrite), at, rewrite)
            for at, theirs in enumerate(map(set, reversed(parts)))
            for part in parts[at]
            for rewrite in rewrites_of(part)
        ]
        if not offers:
            return None
        *_, at, rewrite = min(offers, key=lambda offer: offer[:3])
        sides[at].path.append(_replaced(sides[at].path[-1], {rewrite.before: rewrite.after}))
        sides[at].rewrites.append(rewrite)
    meeting = next(each for each in sides[0].path if each in sides[1].path)
    there, back = (side.path.index(meeting) for side in sides)
    undone = [each._replace(before=each.after, after=each.before) for each in reversed(sides[1].rewrites[:back])]
    return Proof(sides[0].path[: there + 1] + sides[1].path[:back][::-1], sides[0].rewrites[:there] + undone)


def _rewrites(subject: Term) -> Iterator[Rewrite]:
    for law in LAWS.values():
        for left, right in law.equations:
            if match(left, subject, filling := {}):
                yield Rewrite(law, subject, fill(right, filling), filling)


def _postponed(rewrite: Rewrite) -> tuple[bool, bool]:
    """Cancelling comes first and spelling out a split last, which keeps proofs short."""
    return rewrite.law.name == "split by ratio", rewrite.law.number != "1"


def _replaced(whole: Term, done: dict[Term, Term]) -> Term:
    if whole not in done:
        done[whole] = whole.over([_replaced(part, done) for part in whole.inputs])
    return done[whole]
