"""From steps to terms, and from proofs to words and plain data."""

from __future__ import annotations

import re
from typing import Any

from ...catalog.labels import Kind
from ...catalog.quantities import Scaled
from ...catalog.wording import spoken
from ...operations.points.terms import BLENDED
from ..search.steps import Step
from ..workflows.format import support_text
from .laws import LAWS
from .prover import Proof, Rewrite
from .terms import Term, term

_LAWFUL = {part.operation for law in LAWS.values() for sides in law.equations for part in sides[0].parts()}
_SIGNS = {"add": "+", "subtract": "-"}
_BY = {"intensify": "per", "average": "per", "extensify": "*", "scale": "times"}


def term_of(last: Step) -> Term:
    terms: dict[Step, Term] = {}
    for step in last.walk():
        operation, quantity, on = step.operation, step.type.quantity, support_text(step.type.support)
        inputs = [terms[each] for each in step.inputs]
        if operation.size and quantity.kind is Kind.EXTENSIVE:
            terms[step] = term("size", on=on, what=spoken(quantity))
        elif operation.name == "scale" and isinstance(quantity, Scaled):
            terms[step] = term("scale", *inputs, what=str(quantity.factor))
        elif operation.algebraic and operation.name in _LAWFUL:
            terms[step] = term(operation.name, *inputs, on=on if operation.moves else "")
        else:
            terms[step] = term(operation.name, *inputs, on=on, what=spoken(quantity))
    return terms[last]


def subject(of: Term) -> str:
    """The attribute that a term carries."""
    if of.operation in _SIGNS:
        return f" {_SIGNS[of.operation]} ".join(map(subject, of.inputs))
    return subject(of.inputs[0]) if of.inputs else of.what


def _operand(of: Term) -> str:
    """What a term gives, as a question would ask for it."""
    sizes: list[tuple[str, str]] = []
    while of.inputs and of.operation not in _SIGNS and (of.operation == "scale" or not of.what):
        if sign := _BY.get(of.operation):
            size = of.what or _bracketed(_operand(of.inputs[1]))
            is_undone = sizes and sizes[-1][1] == size and {sign, sizes[-1][0]} == {"per", "*"}
            sizes = sizes[:-1] if is_undone else [*sizes, (sign, size)]
        of = of.inputs[0]
    text = of.what
    if sign := _SIGNS.get(of.operation):
        text = f"{_operand(of.inputs[0])} {sign} {_bracketed(_operand(of.inputs[1]))}"
    for sign, size in reversed(sizes):
        text = f"{size} * {_bracketed(text)}" if sign == "times" else f"{_bracketed(text)} {sign} {size}"
    return text


def _bracketed(text: str) -> str:
    return f"({text})" if " " in re.sub(r"`[^`]*`|\(.*\)", "", text) else text


def spelled(last: Term) -> str:
    """The path of the first input, with each operation's size or operand: `pop → mereoDiv(area) → mereoSum`."""
    first = last
    while first.inputs:
        first = first.inputs[0]
    return " → ".join([first.what, *spelled_links(last)])


def spelled_links(last: Term) -> list[str]:
    links = []
    while last.inputs:
        others = [] if last.operation == BLENDED else last.inputs[1:]
        argument = _operand(others[0]) if others else last.what if last.operation == "scale" else ""
        links.append(f"{last.operation}({argument})" if argument else last.operation)
        last = last.inputs[0]
    return links[::-1]


def proof_record(proof: Proof) -> dict[str, Any]:
    """`lines` are for people, and the rest is what `checker.replay` reads."""
    rows: dict[Term, int] = {}

    def row(of: Term) -> int:
        if of not in rows:
            for part in of.inputs:
                row(part)
            rows[of] = len(rows)
        return rows[of]

    path = list(map(row, proof.path))
    return {
        "lines": list(map(_line, proof.rewrites, proof.path, proof.path[1:])),
        "laws": [rewrite.law.name for rewrite in proof.rewrites],
        "path": path,
        "terms": [
            {"operation": each.operation, "inputs": list(map(row, each.inputs)), "on": each.on, "what": each.what}
            for each in rows
        ],
    }


def _line(rewrite: Rewrite, before: Term, after: Term) -> dict[str, Any]:
    """A rewrite of a size leaves the chain as it was, so it is spelled `aside`."""
    law, chain = rewrite.law, spelled(after)
    holes = {name: subject(value) if isinstance(value, Term) else value for name, value in rewrite.filling.items()}
    return {
        "law": law.number,
        "name": law.name,
        "statement": law.statement,
        "condition": law.condition.format_map(holes),
        "chain": chain,
        "aside": f"{spelled(rewrite.before)} = {spelled(rewrite.after)}" if chain == spelled(before) else None,
    }
