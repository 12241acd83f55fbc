"""One question as a query: its steps, and then the mask of what is missing."""

from __future__ import annotations

from typing import NamedTuple

from ....catalog.quantities import Column, Weights
from ....catalog.refusal import Refusal
from ....operations.transfer.ground import Transfer
from ...running.execution import Outcome
from ...running.unmixed import transfer_of_rates, with_rates_copied
from ...search.routes import Route
from ...search.steps import Step
from ..naming import comment, described
from ..python import heading
from .ground import Ground, covered
from .pieces import IS_SLIVER, Pieces, rounded_up
from .script import Queries
from .site import InexpressibleError, SqlSite, Term
from .tables import Table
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
    route, setting = outcome.route, outcome.route.reading.setting
    ground, queries = Ground(setting.operands, pieces), Queries(pieces.script.names)
    skip = setting.ground.skip_missing
    value, *further = (_masked(term, ground, queries, skip) for term in _steps(route, ground, queries))
    coverage = _least("coverage", ground.coverage(), queries)
    known = _least("known", [covered(each, "takes_part") for each in ground.of.values()], queries) if skip else None
    if transfer := transfer_of_rates(route):
        value, coverage, known = _Unmixed(transfer, ground, queries).restore(route, value, coverage, known)

    more = dict(zip(outcome.findings[-1].columns, further, strict=False)) | ({"known": known} if known else {})
    names = {suffix: f"more_{number}" for number, suffix in enumerate(more, 1)}
    columns = {"value": value, "coverage": coverage} | {names[suffix]: term for suffix, term in more.items()}
    query = _select(columns, pieces.tables[ground.target], queries)
    return Answer(pieces.script.add(f"answer {name}", f"---- {heading(route)}", query), names)


def _steps(route: Route, ground: Ground, queries: Queries) -> list[Term]:
    """Add each step's queries. Gives the last step's value, and then its further columns."""
    terms: dict[Step, Term] = {}
    further: list[Term] = []
    for step in route.step.walk():
        site, first = SqlSite(step, route.reading.setting, ground, queries), len(queries.parts)
        inputs = [terms[each] for each in step.inputs]
        try:
            if by_hand := _BY_HAND.get(step.operation.name):
                term, *further = by_hand(site, step.type.quantity, *inputs)
            else:
                term, further = step.operation.run(site, *inputs), []
        except InexpressibleError as error:
            raise _refusal(route, step, f"needs {error}") from None
        terms[step] = term if term.is_query else site.term(step.operation.name, site.query(term))
        if queries.parts[first:]:
            queries.parts[first] = f"{comment('--', *described(step))}\n{queries.parts[first]}"
    return [terms[route.step], *further]


def _select(columns: dict[str, Term], target: Table, queries: Queries) -> str:
    used = Term("", tuple(dict.fromkeys(query for term in columns.values() for query in term.uses)))
    select = ",\n    ".join(f"{term.text} AS {column}" for column, term in columns.items())
    steps = ",\n".join(queries.parts)
    rows = f"{target.name} here{used.joined(f'here.{target.id}')}"
    return f"WITH\n{steps}\nSELECT here.{target.id} AS id,\n    {select}\nFROM {rows}"


def _masked(value: Term, ground: Ground, queries: Queries, skip_missing: bool) -> Term:
    """As `Ground.answered`."""
    note, holds = "A target is answered if it has ground under it", "bool_or(takes_part)"
    if not skip_missing:
        note += ", and no more than a sliver is missing"
        holds += f" AND NOT bool_or(missing AND NOT {IS_SLIVER})"
    for pieces in ground.of.values():
        query = f"SELECT target AS id, {holds} AS value\nFROM {pieces} GROUP BY target"
        value = value.combined("CASE WHEN {b} THEN {a} END", Term.of(queries.add("is answered", f"{note}.", query)))
    return value


class _Unmixed:
    """The targets that lie within one source, as in `running/unmixed.py`."""

    def __init__(self, transfer: Transfer, ground: Ground, queries: Queries) -> None:
        self._ground, self._queries = ground, queries
        query = f"""
            SELECT target AS id, min(source) FILTER (WHERE NOT {IS_SLIVER}) AS source,
                {rounded_up(f"sum(cover) FILTER (WHERE NOT {IS_SLIVER})")} AS known,
                {rounded_up("sum(cover)")} AS coverage
            FROM {ground.of[transfer.layer]} GROUP BY target HAVING count(*) FILTER (WHERE NOT {IS_SLIVER}) = 1"""
        note = "A target within one source takes its rate even where the base is missing."
        self._lone = queries.add("lone source", note, query)

    def restore(self, route: Route, value: Term, coverage: Term, known: Term | None) -> tuple[Term, Term, Term | None]:
        def site(step: Step) -> SqlSite:
            return SqlSite(step, route.reading.setting, self._ground, self._queries)

        copied: Term = with_rates_copied(route.step, self._copy, site)
        copied_share = copied.combined("CASE WHEN {a} IS NOT NULL THEN {b} END", self._share("known"))
        return (
            value.combined("coalesce({a}, {b})", copied),
            coverage.combined("coalesce({b}, {a})", self._share("coverage")),
            known and known.combined("greatest({a}, {b})", copied_share),
        )

    def _copy(self, rate: Column) -> Term:
        rates = self._ground.values(rate)
        query = f"SELECT lone.id, value FROM {self._lone} lone JOIN ({rates}) rate ON rate.id = source"
        return Term.of(self._queries.add(f"lone {rate.name}", "", query))

    def _share(self, column: str) -> Term:
        return Term(f"{self._lone}.{column}", (self._lone,))


def _least(wish: str, shares: list[str], queries: Queries) -> Term:
    names = tuple(queries.add(f"share {wish}", "", share) for share in shares)
    return Term(f"least({', '.join(f'coalesce({name}.value, 0)' for name in names)})", names)
