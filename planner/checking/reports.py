"""The report of a check, as plain data and as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ...catalog.types import Type
from ...operations.maps import Drawn
from ..explaining.layout import counted
from .rules import Fault

Record = dict[str, Any]


def type_text(type: Type) -> str:
    drawn = type.quantity
    return f"a map of {Type(drawn.shown, type.support)}" if isinstance(drawn, Drawn) else str(type)


def answer_record(
    name: str, steps: Iterable[tuple[str, str]], faults: Iterable[tuple[int | None, Fault]], repaired: str | None
) -> Record:
    """`steps` are each step as written and its type. `repaired` is shown only if something is wrong."""
    found = [
        {"step": number, "severity": fault.severity, "code": fault.code, "cause": fault.cause, "fix": fault.fix}
        for number, fault in faults
    ]
    rows = [{"step": number, "operation": text, "type": type} for number, (text, type) in enumerate(steps, 1)]
    return {"name": name, "steps": rows, "faults": found, "repaired": repaired if found else None}


def report(answers: list[Record], notes: Iterable[str] = ()) -> Record:
    ok = not any(fault["severity"] == "error" for answer in answers for fault in answer["faults"])
    return {"ok": ok, "answers": answers, "notes": list(notes)}


def report_text(checked: Record) -> str:
    faults = [fault["severity"] for answer in checked["answers"] for fault in answer["faults"]]
    counts = [counted(faults.count(word), word) for word in ("error", "warning") if word in faults]
    verdict = ", ".join(counts) + "." if counts else "No faults."
    return "\n\n".join([*map(_answer_text, checked["answers"]), "\n".join([*checked["notes"], verdict])])


def _fault_lines(answer: Record, step: int | None) -> Iterator[str]:
    for fault in answer["faults"]:
        if fault["step"] == step:
            yield f"      {fault['severity']} {fault['code']}: {fault['cause']}"
            yield f"      {fault['fix']}"


def _answer_text(answer: Record) -> str:
    width = max(len(step["operation"]) for step in answer["steps"])
    lines = [answer["name"]]
    for step in answer["steps"]:
        lines.append(f"  {step['step']:>2}. {step['operation']:<{width}}  {step['type']}")
        lines += _fault_lines(answer, step["step"])
    lines += _fault_lines(answer, None)
    return "\n".join([*lines, f"  Repaired: {answer['repaired']}"] if answer["repaired"] else lines)
