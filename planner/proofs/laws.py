"""The laws of the computational diagram, as equations between terms. Each holds for one size and one mask."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from .terms import HOLE, Term, term


@dataclass(frozen=True)
class Law:
    number: str
    name: str
    statement: str
    condition: str
    """What must hold of the data. `{s}`, `{x}` and the like stand for what fills that hole."""
    equations: tuple[tuple[Term, Term], ...]
    """The prover reads each from left to right; a proof may use it either way."""


x, y, r, s, part, whole = (term(HOLE, what=name) for name in ("x", "y", "r", "s", "part", "whole"))
intensify, extensify = partial(term, "intensify"), partial(term, "extensify")
copy, split = partial(term, "interpolate", on="?fine"), partial(term, "mereoDiv", on="?fine")
total, average, weighted = (partial(term, name, on="?coarse") for name in ("mereoSum", "average", "weightedAverage"))


def _spread(amount: Term) -> Term:
    return extensify(copy(intensify(amount, whole)), part)


_SPLITS = (lambda amount: split(amount, part, whole), _spread)


def _linear() -> Iterator[tuple[Term, Term]]:
    for move in (total, copy, _SPLITS[0], lambda value: intensify(value, s), lambda value: extensify(value, s)):
        yield move(term("scale", x, what="?k")), term("scale", move(x), what="?k")
        for sign in ("add", "subtract"):
            yield move(term(sign, x, y)), term(sign, move(x), move(y))


_OWN_SUM = "a region's {s} is the sum over its known, covered pieces"
_r_on_coarse = term(HOLE, on="?coarse", what="r")

LAWS = {
    law.name: law
    for law in [
        Law(
            "1",
            "round trip from an amount",
            "intensify(s) → extensify(s) changes nothing",
            "{x} is 0 wherever {s} is 0",
            ((extensify(intensify(x, s), s), x),),
        ),
        Law(
            "1",
            "round trip from a rate",
            "extensify(s) → intensify(s) changes nothing",
            "no rate is asked of a region whose {s} is 0",
            ((intensify(extensify(r, s), s), r),),
        ),
        Law(
            "2",
            "split by ratio",
            "mereoDiv(s) = intensify(s) → interpolate → extensify(s)",
            "interpolate copies values",
            ((split(x, part, whole), _spread(x)),),
        ),
        Law(
            "2",
            "copied rate, split base",
            "interpolate → extensify(s) = extensify(s) → mereoDiv(w), if s is itself split by w",
            "{s} is split by {part}, like the amount",
            tuple((extensify(copy(r), by_w(s)), by_w(extensify(r, s))) for by_w in _SPLITS),
        ),
        Law(
            "2",
            "ratio of two splits",
            "mereoDiv(w) → intensify(s) = intensify(s) → interpolate, if s is itself split by w",
            "{x} and {s} are both split by {part}, which is not 0 in the part",
            tuple((intensify(by_w(x), by_w(s)), copy(intensify(x, s))) for by_w in _SPLITS),
        ),
        Law(
            "3",
            "weighted average",
            "weightedAverage(s) = extensify(s) → mereoSum → intensify(s)",
            _OWN_SUM,
            ((weighted(r, s), intensify(total(extensify(r, s)), total(s))),),
        ),
        Law(
            "4",
            "average",
            "average(s) = mereoSum → intensify(s)",
            _OWN_SUM,
            ((average(x, s), intensify(total(x), total(s))),),
        ),
        Law(
            "5",
            "weighted average as average",
            "weightedAverage(s) = extensify(s) → average(s)",
            "the average is by {s} too, and is not the plain mean",
            ((weighted(r, s), average(extensify(r, s), s)),),
        ),
        Law(
            "6",
            "sizes add up",
            "the size of a region is the mereoSum of those of its parts",
            _OWN_SUM.replace("{s}", "{?size}"),
            ((total(term("size", on="?fine", what="?size")), term("size", on="?coarse", what="?size")),),
        ),
        Law(
            "6",
            "nested levels",
            "mereoSum → mereoSum = mereoSum, and interpolate → interpolate = interpolate",
            "the levels nest",
            (
                (total(term("mereoSum", x, on="?between")), total(x)),
                (copy(term("interpolate", r, on="?between")), copy(r)),
            ),
        ),
        Law(
            "6",
            "split summed back",
            "interpolate → extensify(s) → mereoSum = extensify(s), on the regions that it started from",
            "the parts tile their source",
            ((total(extensify(copy(_r_on_coarse), s)), extensify(_r_on_coarse, total(s))),),
        ),
        Law(
            "6",
            "moving commutes",
            "add, subtract and a constant factor may come before or after a move",
            "all operands have the same weights",
            tuple(_linear()),
        ),
    ]
}
