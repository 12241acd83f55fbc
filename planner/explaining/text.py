"""Plans and their explanations as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...operations.framework.assumptions import sentences
from ..running.summary import number
from ..search.routes import Route
from ..search.steps import arrows
from .layout import call_text, headed, table

if TYPE_CHECKING:
    from ..plans import Plan

Record = dict[str, Any]
_SHOWN = 3
_SOURCES = 25


def summary(plan: Plan) -> str:
    """For each question its classes, best first."""
    blocks = []
    for name, chosen, ranked in zip(plan.names, plan.routes, plan.ranked, strict=True):
        lines = [f"{name} on {plan.situation.target.name}"]
        for place, route in enumerate([chosen, *(route for route in ranked if not route.computes_as(chosen))], 1):
            lines += _route_lines(place, route)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _route_lines(place: int, route: Route) -> list[str]:
    others = [arrows(other.step.chain) for other in route.equivalents]
    rows = _origins(route.reading.setting.origins())
    rows += [("assumes", sentence) for sentence in sentences(route.step.assumed)]
    rows += [("evidence", line) for line in route.evidence]
    rows += [("same as", chain) for chain in others[:_SHOWN]]
    rows += [("same as", f"and {len(others) - _SHOWN} more")] if others[_SHOWN:] else []
    return [f"  {place}. {arrows(route.step.chain)}  ({_exactness(route.step.exact)})", *headed(rows, 5)]


def explain(plan: Plan) -> str:
    """Every step with its formula, type and assumption, why the plan ranks first, and a proof of an equivalence."""
    from .reasons import explanation

    return explanation_text(explanation(plan))


def explanation_text(record: Record) -> str:
    blocks = []
    for answer in record["answers"]:
        head = f"{answer['name']} on {record['target']}: {arrows(answer['chain'])}  ({_exactness(answer['exact'])})"
        rows = _origins(answer["sources"]) + [("evidence", line) for line in answer["evidence"]]
        blocks += ["\n".join([head, *headed(rows)]), _steps_text(answer["steps"])]
        ranking = answer["ranking"]
        rows = [("next", ranking["next"])] if ranking["next"] else []
        blocks.append("\n".join(["Rank", *headed([*rows, ("why", ranking["reason"])])]))
        blocks += map(comparison_text, answer["comparisons"])
        blocks += [trace_text(answer["name"], answer["trace"])] if answer["trace"] else []
    return "\n\n".join(blocks)


def _steps_text(steps: list[Record]) -> str:
    rows = [
        (f"{step['step']:>2}. {call_text(step['operation'], step['inputs'])}", step["formula"], step["type"])
        for step in steps
    ]
    lines = ["Steps"]
    for step, line in zip(steps, table(rows), strict=True):
        lines += [line, *(f"      assumes {sentence}" for sentence in step["assumes"])]
    return "\n".join(lines)


def comparison_text(record: Record) -> str:
    first, second = record["chains"]
    if proof := record["proof"]:
        lines = ["Equivalent, by a proof that the checker has replayed", f"    {first}", *_proof_lines(proof["lines"])]
    else:
        head = "Different" if record["differences"] else "Of one normal form, but the named laws give no proof"
        reasons = [("because", difference) for difference in record["differences"]]
        lines = [head, *headed([("first", first), ("second", second), *reasons])]
    if found := record["verified"]:
        lines += headed(("verified", text) for text in _verified(found, proved=bool(proof)))
    return "\n".join(lines)


def _proof_lines(rewrites: list[Record]) -> list[str]:
    if not rewrites:
        return ["  = the very same steps"]
    lines = []
    for each in rewrites:
        lines.append(f"  = the same, since {each['aside']}" if each["aside"] else f"  = {each['chain']}")
        lines.append(f"        law {each['law']}, {each['name']}: {each['statement']}")
    return lines + headed(("provided", text) for text in dict.fromkeys(each["condition"] for each in rewrites))


def _verified(found: Record, *, proved: bool) -> Iterable[str]:
    verdict = "agree" if found["agree"] else "disagree"
    text = f"they {verdict} on the {found['targets']:,} targets: the largest difference is "
    text += f"{found['largest_difference']:.3g}" if found["agree"] else _shown(found["largest_difference"])
    yield text if found["agree"] or not found["at"] else f"{text},"
    if found["at"] and not found["agree"]:
        yield f"in {found['at']}: {' against '.join(map(_shown, found['values']))}"
    if found["missing_in_one"]:
        yield f"and only one of them has a value in {found['missing_in_one']:,} of the targets"
    if proved and not found["agree"]:
        yield "so your data breaks one of the side conditions"


def trace_text(name: str, trace: Record) -> str:
    head = f"{name} in {trace['region']} is {_shown(trace['value'])}; the sources cover {trace['coverage']:.1%} of it"
    return "\n".join([head, *(line for layer in trace["layers"].items() for line in _source_lines(*layer))])


def _source_lines(layer: str, sources: list[Record]) -> list[str]:
    if not sources:
        return [f"  No region of {layer} lies under it."]
    has, gives = sources[0]["has"], sources[0]["gives"]
    rows = [[layer, "of source", "of target", *(f"has {name}" for name in has), *(f"gives {name}" for name in gives)]]
    for each in sources[:_SOURCES]:
        shares = f"{each['share_of_source']:.1%}", f"{each['share_of_target']:.1%}"
        rows.append([each["source"], *shares, *map(_shown, [*each["has"].values(), *each["gives"].values()])])
    covered = sum(each["share_of_target"] for each in sources)
    totals = [_shown(sum(each["gives"][name] or 0 for each in sources)) for name in gives]
    lines = table([*rows, ["in all", "", f"{covered:.1%}", *[""] * len(has), *totals]])
    rest = len(sources) - _SOURCES
    return [*lines, f"  … and {rest:,} smaller ones, which --json lists"] if rest > 0 else lines


def paths_text(record: Record) -> str:
    lines = [f"From {record['from']} to {record['to']}, for one size s. The paths of a group are one computation."]
    for place, group in enumerate(record["groups"], 1):
        first, *others = group["paths"]
        rows = [
            ("same as", f"{arrows(path['chain'])}  (law{'s' * bool(path['laws'][1:])} {', '.join(path['laws'])})")
            for path in others
        ]
        rows += [("assumes", sentence) for sentence in group["assumptions"]]
        rows += [("as", group["note"])] if group["note"] else []
        lines += [f"  {place}. {arrows(first['chain'])}", *headed(rows, 5)]
    return "\n".join(lines) if record["groups"] else f"No path leads from {record['from']} to {record['to']}."


def _origins(origins: dict[str, str]) -> list[tuple[str, str]]:
    return [("from", origin(layer, how)) for layer, how in origins.items()]


def origin(layer: str, how: str) -> str:
    return f"{layer} itself" if how == "itself" else f"{layer}, {how}"


def _exactness(exact: bool) -> str:
    return "exact" if exact else "estimate"


def _shown(value: object) -> str:
    return "missing" if value is None else number(value) if isinstance(value, int | float) else str(value)
