"""Area-weighted and exact plans as SQL for PostGIS 3.2 or later, with a second script that loads the layers."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ....catalog.refusal import Refusal, listed
from ....catalog.targets.cells import Tiling
from ....catalog.values.missing_codes import CERTAIN_CODES
from ...plans import Plan
from ...running.execution import execute
from ...running.record import COVERAGE
from ...running.result import check_names
from ..bundle import Bundle
from ..naming import Names, comment
from .answers import Answer, answer, check_steps
from .pieces import Pieces
from .script import Script, identifier
from .shapes import Shapes
from .tables import Tables

MOST_ANSWERS = 200
"""Each takes a few locks, of which a server with default settings has some thousands."""

_BEGIN = "SET client_encoding = 'UTF8';\nBEGIN;"
_ROUTINES = f"""SET LOCAL jit = off;

-- False for NaN and for publishers' codes: those that are never real, and those found in this column.
CREATE OR REPLACE FUNCTION pg_temp.is_value(x float8, codes float8[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN abs(x) < 1e30 AND x <> ALL (codes)
    AND (x >= 0 OR x <> ALL ('{{{",".join(map(str, CERTAIN_CODES))}}}'::float8[]));

-- Stops the script if the tables no longer fit the plan.
CREATE OR REPLACE PROCEDURE pg_temp.require(truth text, complaint text) LANGUAGE plpgsql AS $$
DECLARE holds boolean;
BEGIN EXECUTE truth INTO holds; IF NOT holds THEN RAISE EXCEPTION '%', complaint; END IF; END $$;"""


def fill(bundle: Bundle) -> None:
    plan, situation = bundle.plan, bundle.plan.situation
    if len(plan.routes) > MOST_ANSWERS:
        cause = f"One SQL script answers up to {MOST_ANSWERS} questions, not {len(plan.routes):,}."
        raise Refusal("too-large", cause, ["Export them in several parts."])
    for route in plan.routes:
        check_steps(route)
    if situation.options.interval:
        raise Refusal("cannot-export", "SQL cannot express intervals.", ["Plan again without --interval."])
    names = Names(layer.name for layer in [*bundle.layers, situation.target])
    result, script = names.new(f"{bundle.plain_name} result"), Script(names)
    tables = Tables(script, plan.names)
    pieces = Pieces(situation.atlas, Shapes(tables))
    outcomes = dict(zip(plan.names, map(execute, plan.routes), strict=True))
    answers = {name: answer(name, outcome, pieces) for name, outcome in outcomes.items()}
    check_names(plan.routes, situation, [each.more for each in answers.values()])
    ending = (
        f"-- The target with the answers.\nCREATE TABLE {result} AS\n{_result(plan, tables, answers)};\n\nCOMMIT;\n"
    )

    data = bundle.beside("data.sql")
    reads = ", ".join(table.name for table in tables.all.values())
    head = comment("--", f"A Tensity plan. It reads {reads}, which {data.name} loads, and makes the table {result}.")
    bundle.texts[bundle.path] = "\n\n".join([f"{head}\n{_BEGIN}\n{_ROUTINES}", *script.parts, ending])
    bundle.texts[data] = _loading(tables)
    files = " ".join(f"-f {shlex.quote(str(path))}" for path in (data, bundle.path))
    bundle.usage = f"Make the table {result} with: psql -v ON_ERROR_STOP=1 {files}"
    lacks = [f"{name}_{end}" for name in answers for end in outcomes[name].columns if end not in answers[name].more]
    if lacks:
        bundle.usage += f"\nSQL cannot express these columns, and leaves them out: {listed(lacks)}."


def _result(plan: Plan, tables: Tables, answers: dict[str, Answer]) -> str:
    situation = plan.situation
    target = tables[situation.target]
    situation.target.load(situation.target.columns)
    columns = {name: f"here.{target.column(name)}" for name in situation.target.columns if name != COVERAGE}
    columns |= {name: f"{table}.value" for name, (table, _) in answers.items()}
    columns |= {
        f"{name}_{end}": f"{table}.{own}" for name, (table, more) in answers.items() for end, own in more.items()
    }
    coverages = ", ".join(f"{table}.coverage" for table, _ in answers.values())
    columns[COVERAGE] = f"least({coverages})"
    select = [f"here.{target.id}", *(f"{value} AS {identifier(name)}" for name, value in columns.items())]
    lines = ["SELECT " + ",\n    ".join([*select, f"here.{target.geometry}"]), f"FROM {target.name} here"]
    lines += [f"    JOIN {table} ON {table}.id = here.{target.id}" for table, _ in answers.values()]
    lines += [f"WHERE greatest({coverages}) > 0"] if isinstance(situation.target, Tiling) else []
    return "\n".join([*lines, "ORDER BY 1"])


def _loading(tables: Tables) -> Iterator[str]:
    yield f"-- The layers of a Tensity plan. It stops if a table exists.\n{_BEGIN}\n"
    yield "CREATE EXTENSION IF NOT EXISTS postgis;\n"
    for table in tables.all.values():
        yield from table.loading()
    yield "\nCOMMIT;\n"
