"""Replies cut down for a language model, which pays for every word. They still fit the published schema."""

from __future__ import annotations

from typing import Any

Data = dict[str, Any]

ROWS = 10
_MOST_LISTED = 50
_MOST_PLANS = 3
_MOST_OWN_COLUMNS = 5


def shortened(command: str, reply: Data) -> Data:
    match command:
        case "files":
            return _cut(reply, "files", _MOST_LISTED, "name a subfolder")
        case "inspect":
            reply = _cut(reply, "attributes", _MOST_LISTED, "use `match`")
            return reply | {"attributes": [_attribute(each) for each in reply["attributes"]]}
        case "plan":
            reply = _cut(reply, "plans", _MOST_PLANS, "they rank lower")
            return reply | {"plans": [_plan(each) for each in reply["plans"]]}
        case "explain":
            answers = [{field: answer[field] for field in ("name", "chain", "exact")} for answer in reply["answers"]]
            return reply | {"answers": answers}
        case "run":
            reply = _narrowed(reply)
            account = [_without_empty(line, "total", "allocated", "outside", "missing") for line in reply["account"]]
            tables = [_cut(table, "rows", _MOST_LISTED, "`tensity request` gives all") for table in reply["tables"]]
            return _without(reply, "labels", "version", "figures", "colours") | {"account": account, "tables": tables}
    return reply


def _cut(reply: Data, field: str, most: int, advice: str) -> Data:
    if (rest := len(reply[field]) - most) <= 0:
        return reply
    return reply | {field: reply[field][:most], "left_out": f"{rest:,} more {field}: {advice}"}


def _narrowed(reply: Data) -> Data:
    """Of the target's own columns, which may be hundreds, keep the regions' name and the first few."""
    if not (rows := reply.get("table")):
        return reply
    answers = [column for name, answer in reply["answers"].items() for column in (name, *answer["more_columns"])]
    needed = {reply["name_column"], *answers, "coverage"}
    dropped = [column for column in rows[0] if column not in needed][_MOST_OWN_COLUMNS:]
    if not dropped:
        return reply
    advice = f"{len(dropped):,} more columns of the target: an `output` has all"
    return reply | {"table": [_without(row, *dropped) for row in rows], "left_out": advice}


def _attribute(attribute: Data) -> Data:
    """Evidence helps only where there is something to decide."""
    is_open = not attribute["settled"] or (attribute["kind"] == "intensive" and not attribute["per_settled"])
    short = {"confidence": round(attribute["confidence"], 2), "evidence": attribute["evidence"][: 2 * is_open]}
    return _without_empty(attribute, "per", "settled", "per_settled") | short


def _plan(plan: Data) -> Data:
    answers = [_without(answer, "steps", "equivalents") for answer in plan["answers"]]
    return plan | {"equivalents": plan["equivalents"][:_MOST_PLANS], "answers": answers}


def _without(record: Data, *fields: str) -> Data:
    return {field: value for field, value in record.items() if field not in fields}


def _without_empty(record: Data, *kept: str) -> Data:
    return {field: value for field, value in record.items() if value or field in kept}
