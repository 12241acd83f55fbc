"""One question as a query: its steps, and then the mask of what is missing."""

from __future__ import annotations

from typing import NamedTuple

from ....catalog.quantities import Weights, published_rate, unscaled
from ....catalog.refusal import Refusal
from ...running.execution import Outcome
from ...search.routes import Route
from ...search.steps import Step
from ..python import heading
from ..words import comment, described
from .ground import Ground, covered
from .pieces import IS_SLIVER, Pieces
from .script import Queries, number
from .site import InexpressibleError, SqlSite, Term
from .tallies import tally

_BY_HAND = {"tally": tally}


def check_steps(route: Route) -> None:
    """Refuse the first step that SQL cannot express."""
    for step in route.step.walk():
        if weights := [term for term in step.type.quantity.walk() if isinstance(term, Weights)]:
            raise _refusal(route, step, f"spreads by {weights[0]}, not by area", "Plan again with --method area")
        if not step.operation.algebraic and step.operation.name not in _BY_HAND:
            raise _refusal(route, step, "is more than arithmetic and sums")
    if not route.reading.setting.ground.transfers:
        raise _refusal(route, route.step, "does not move values between regions")


def _refusal(route: Route, step: Step, why: str, *fixes: str) -> Refusal:
    place = f"step {route.step.walk().index(step) + 1} of {route.reading.want.text!r}"
    cause = f"SQL cannot express {place}: {step.operation.name} {why}."
    return Refusal("cannot-export", cause, [*fixes, "Export it --to python, cwl or snakemake."])


class Answer(NamedTuple):
    table: str
    """(id, value, coverage, ...), with a row for each target."""
    more: dict[str, str]
    """The table's further columns, by their suffix in the result."""


def answer(name: str, outcome: Outcome, pieces: Pieces) -> Answer:
    route, script = outcome.route, pieces.script
    setting, further = route.reading.setting, []
    ground, queries = Ground(setting.operands, pieces), Queries(script.names)
    terms: dict[Step, Term] = {}
    for step in route.step.walk():
        site, first = SqlSite(step, setting, ground, queries), len(queries.parts)
        inputs, by_hand = [terms[each] for each in step.inputs], _BY_HAND.get(step.operation.name)
        try:
            term, *further = (
                by_hand(site, step.type.quantity, *inputs) if by_hand else [step.operation.run(site, *inputs)]
            )
        except InexpressibleError as error:
            raise _refusal(route, step, f"needs {error}") from None
        if not term.uses or term != Term.of(term.uses[0]):
            term = site.term(step.operation.name, site.query(term))
        terms[step] = term
        if queries.parts[first:]:
            queries.parts[first] = f"{comment('--', *described(step))}\n{queries.parts[first]}"

    skip = setting.ground.skip_missing
    value, *further = (_masked(term, ground, queries, skip) for term in [terms[route.step], *further])
    more = dict(zip(outcome.findings[-1].columns, further, strict=False))
    if skip:
        more["known"] = _least("known", [covered(each, "takes_part") for each in ground.of.values()], queries)
    columns = {"value": _copied_where_unmixed(value, route, ground, queries)}
    columns |= {"coverage": _least("coverage", ground.coverage(), queries)}
    names = {suffix: f"more_{number}" for number, suffix in enumerate(more, 1)}
    columns |= {names[suffix]: term for suffix, term in more.items()}
    target = pieces.tables[ground.target]
    used = Term("", tuple(dict.fromkeys(query for term in columns.values() for query in term.uses)))
    select = ",\n    ".join(f"{term.text} AS {column}" for column, term in columns.items())
    steps = ",\n".join(queries.parts)
    rows = f"{target.name} here{used.joined(f'here.{target.id}')}"
    query = f"WITH\n{steps}\nSELECT here.{target.id} AS id,\n    {select}\nFROM {rows}"
    return Answer(script.add(f"answer {name}", f"---- {heading(route)}", query), names)


def _masked(value: Term, ground: Ground, queries: Queries, skip_missing: bool) -> Term:
    note = "A target is answered if it has ground under it"
    holds = "bool_or(takes_part)"
    if not skip_missing:
        note, holds = (
            f"{note}, and no more than a sliver is missing",
            f"{holds} AND NOT bool_or(missing AND NOT {IS_SLIVER})",
        )
    for pieces in ground.of.values():
        query = f"SELECT target AS id, {holds} AS value\nFROM {pieces} GROUP BY target"
        value = value.combined("CASE WHEN {b} THEN {a} END", Term.of(queries.add("is answered", f"{note}.", query)))
    return value


def _copied_where_unmixed(value: Term, route: Route, ground: Ground, queries: Queries) -> Term:
    factor, quantity = unscaled(route.reading.goal.quantity)
    if not (rate := published_rate(quantity)):
        return value
    query = f"""
        SELECT target AS id, {number(factor)} * min(value) AS value
        FROM {ground.of[ground.operands.catalog.layer(rate)]} JOIN ({ground.values(rate)}) rate ON rate.id = source
        WHERE NOT {IS_SLIVER} GROUP BY target HAVING count(*) = 1"""
    note = "A target within one source takes its rate even where the base is missing."
    return value.combined("coalesce({a}, {b})", Term.of(queries.add("lone rate", note, query)))


def _least(wish: str, shares: list[str], queries: Queries) -> Term:
    names = tuple(queries.add(f"share {wish}", "", share) for share in shares)
    return Term(f"least({', '.join(f'coalesce({name}.value, 0)' for name in names)})", names)
