"""Why one route outranks the next."""

from __future__ import annotations

from typing import Any

from ..proofs.writing import spelled, term_of
from ..search.routes import Rank, Route, ranks

_REASONS = {
    "ground_lacking": "Its sources are known on more of the target: the next lacks {gap:.0%} of it.",
    "inexact": "It is exact, and the next is an estimate.",
    "error": "Its error, as measured on your data, is smaller by {saved}.",
    "doubt": "Its assumptions ask less: they weigh {mine} against {theirs}.",
    "layers": "It draws on fewer layers, so its operands stay consistent with each other.",
    "coarseness": "Its sources are finer: {mine:.0%} of one lies outside a typical target, against {theirs:.0%}.",
    "chain_cost": "Nothing tells them apart in accuracy, and its chain costs less: {mine} against {theirs}.",
    "cost": "Nothing tells them apart in accuracy, and it costs less in all: {mine} against {theirs}.",
}


def next_rival(chosen: Route, ranked: list[Route]) -> Route | None:
    return next((route for route in ranked if not route.computes_as(chosen)), None)


def ranking_record(chosen: Route, ranked: list[Route]) -> dict[str, Any]:
    if (rival := next_rival(chosen, ranked)) is None:
        alone = "No other computation answers this." if chosen.search else "The workflow fixes this plan."
        return {"next": None, "criterion": None, "reason": alone}
    mine, theirs = ranks([chosen, rival, *ranked])[:2]
    differing = [(name, a, b) for name, a, b in zip(Rank._fields, mine, theirs, strict=True) if a != b]
    name, reason = None, "They tie, and this one's source was named first."
    if differing:
        name, a, b = differing[0]
        words = _REASONS.get(name, "Its {name} is lower: {mine} against {theirs}.")
        saved = f"{1 - a / b:.0%}" if 0 <= a < 0.99 * b else "under 1%"
        reason = words.format(name=name, mine=a, theirs=b, gap=b - a, saved=saved)
        reason = reason if a < b else f"It was picked by hand: the next ranks higher, by {name.replace('_', ' ')}."
    return {"next": spelled(term_of(rival.step)), "criterion": name, "reason": reason}
