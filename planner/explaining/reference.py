"""The catalog of operations, read from their declarations: as data, as text, and as the page docs/operations.md."""

from __future__ import annotations

import inspect
from typing import Any

from ...catalog.refusal import Refusal, suggestion
from ...operations import REGISTRY, Operation
from ...operations.framework.functions import FUNCTIONS
from ..checking.syntax import declared
from ..systems.tools import Tool, systems, tools_for
from .layout import first_paragraph, headed, table

Record = dict[str, Any]

_PAGE = """\
# Operations

Written from the declarations by `tensity operations --markdown > docs/operations.md`; do not edit it.

In a type, `Q` and `R` are any quantities and `S` is a size: area, or any extensive attribute. An operation that moves
values says which input is on the `fine` regions and which on the `coarse`; the others work within one set of regions.
An operation with several rows is declared several times, for different inputs.

| To see | Run |
| --- | --- |
| this catalog | `tensity operations` |
| one operation, with its counterparts in other systems | `tensity operations mereoDiv` |
| the operations and maps that suit each column of a file | `tensity operations --from tracts.gpkg` |
| the columns that suit an operation | `tensity operations choropleth --from tracts.gpkg` |
| another system's tools, as chains | `tensity operations --system arcgis` |"""


def named(name: str) -> list[Operation]:
    """The declarations of an operation, which may go by its name in a question: `hot_spots` for `hotSpots`."""
    if found := declared(name.replace("_", "")) or declared(name):
        return found
    known = [operation.name for operation in REGISTRY]
    raise Refusal("unknown-operation", f"There is no operation {name}.", [suggestion(name, known)])


def operation_records(name: str | None = None) -> list[Record]:
    """Every declaration, or those of one name. One that is not `listed` is left out of chains."""
    return [
        {
            "name": operation.name,
            "takes": list(map(str, operation.takes)),
            "gives": str(operation.gives),
            "formula": operation.formula,
            "doc": first_paragraph(operation.doc),
            "cost": operation.cost,
            "may_assume": operation.assumes is not None,
            "listed": operation.listed,
            "tools": [tool.as_dict() for tool in tools_for(operation.name)],
        }
        for operation in (REGISTRY if name is None else named(name))
    ]


def function_records(name: str | None = None) -> list[Record]:
    """Every function of the question language, or the one that an operation is named after."""
    return [
        {
            "call": f"{each}({', '.join(map(_parameter, inspect.signature(meaning).parameters.values()))})",
            "doc": first_paragraph(inspect.getdoc(meaning)),
        }
        for each, meaning in FUNCTIONS.items()
        if name is None or each.replace("_", "") == name.replace("_", "").lower()
    ]


def _parameter(parameter: inspect.Parameter) -> str:
    """As it is typed in a question: `x`, `variables...`, `k=3` or, for what has no default, `[of=]`."""
    if parameter.kind is parameter.VAR_POSITIONAL:
        return f"{parameter.name}..."
    if parameter.default is parameter.empty:
        return f"{parameter.name}=" if parameter.kind is parameter.KEYWORD_ONLY else parameter.name
    default = list(parameter.default) if isinstance(parameter.default, tuple) else parameter.default
    return f"[{parameter.name}=]" if default in (None, []) else f"{parameter.name}={default}"


def catalog_text(records: list[Record], functions: list[Record]) -> str:
    blocks = [
        [title, *table([(each["name"], each["formula"], each["doc"]) for each in records if each["listed"] is listed])]
        for title, listed in (("Operations", True), ("Supporting steps, which chains leave out", False))
    ]
    blocks.append(["Functions in a question", *(f"  {each['call']}\n      {each['doc']}" for each in functions)])
    return "\n\n".join(map("\n".join, blocks))


def operation_text(records: list[Record], functions: list[Record]) -> str:
    blocks = [f"In a question: {each['call']}" for each in functions]
    for each in records:
        rows = [*(("takes", slot) for slot in each["takes"]), ("gives", each["gives"]), ("formula", each["formula"])]
        blocks.append("\n".join([f"{each['name']}: {each['doc']}", *headed(rows)]))
    tools = [(tool["system"], tool["title"], tool["chain"]) for tool in records[0]["tools"]]
    return "\n\n".join([*blocks, "\n".join(["In other systems", *table(tools)])] if tools else blocks)


def tools_text(tools: list[Tool]) -> str:
    blocks = []
    for tool in tools:
        rows = [("is", tool.chain), ("type as", tool.link), *([("note", tool.note)] if tool.note else [])]
        blocks.append("\n".join([tool.title, *headed(rows)]))
    return "\n".join(blocks)


def reference_page() -> str:
    records = operation_records()
    blocks = [_PAGE]
    for title, listed in (("Operations in chains", True), ("Supporting steps", False)):
        rows = [
            [
                _code(each["name"]),
                "<br>".join(map(_code, each["takes"])),
                _code(each["gives"]),
                _code(each["formula"]),
                each["doc"],
            ]
            for each in records
            if each["listed"] is listed
        ]
        blocks += [f"## {title}", _markdown(["Operation", "Takes", "Gives", "Formula", "What it does"], rows)]
    calls = [[_code(each["call"]), each["doc"]] for each in function_records()]
    blocks += ["## Functions in a question", _markdown(["Call", "What it gives"], calls)]
    blocks += ["## Tools of other systems", "[Coming from other tools](other-tools.md) says how to use these."]
    for system in systems().values():
        rows = [[tool.title, _code(tool.link), _code(tool.chain), tool.note] for tool in system.tools]
        blocks += [f"### {system.title}", _markdown(["Tool", "In a chain", "Is", "Note"], rows)]
    return "\n\n".join(blocks)


def _code(text: str) -> str:
    return f"`{text}`"


def _markdown(heads: list[str], rows: list[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
