"""A plan as a recipe for another system: which of its tools do each step, and the commands to type."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...catalog.refusal import Refusal
from ...catalog.targets.forms import is_derived
from ..explaining.layout import wrapped
from ..proofs.writing import spelled_links, term_of
from ..search.routes import Route
from .lowering import TARGET, Action, Lowering, filled
from .tools import System, system_named

if TYPE_CHECKING:
    from ..plans import Plan

_BY_HAND = (
    "This system has no tool for the steps marked `By hand`. "
    "For weights, `tensity run --crosswalk FILE` writes them, and --method area needs none."
)
_LOSES = "The recipe leaves out --same-extent: for that, clip the sources to the targets first."
_CAUTION = (
    "The recipe has the plan's arithmetic and not its guards: first decode missing-value codes, repair polygons, "
    "drop rows with missing values, and clip the sources to the ground that all of them cover. "
    "A target that drew on a missing value then has the answer of its known parts."
)


def recipe(plan: Plan, system: str) -> dict[str, Any]:
    """`script` leaves each answer in a `field` of the table `tgt`. `complete`: no step is left to do by hand."""
    chosen, target = system_named(system), plan.situation.target
    lowering, actions, answers = Lowering(chosen), {}, []
    for name, route in zip(plan.names, plan.routes, strict=True):
        if any(each.pieces.measured_by == "crosswalk" for each in route.reading.setting.ground.transfers.values()):
            cause = f"Recipes overlay polygons, and {name} goes by a crosswalk."
            raise Refusal("no-recipe", cause, ["In any system: join it to the sources, multiply, and sum by target."])
        if route.reading.setting.summarised:
            cause = f"{name} is a statistic over the source's regions, which a recipe for `whole` would merge."
            raise Refusal("no-recipe", cause, ["Leave out --on whole."])
        route = min([route, *route.equivalents], key=lambda each: _length(each, chosen))
        value = lowering.lowered(route.step, route.reading.setting)
        links = spelled_links(term_of(route.step))
        answers.append({"name": name, "field": value.field, "steps": list(_tools(links, chosen)), "needs": value.needs})
    for answer in answers:
        _order(answer.pop("needs"), actions)
    made = ", which you must first draw or dissolve" if is_derived(plan.situation.on) else ""
    tables = {table: layer for layer, table in lowering.layers.items()} | {TARGET: target.name + made}
    notes = [
        chosen.recipe["setup"],
        "Load copies of the layers, with any tables joined, in one equal-area CRS in metres:",
    ]
    notes += [f"  {table}: {layer}" for table, layer in tables.items()]
    lines = [_comment(note, chosen) for note in notes]
    lines += filter(None, [chosen.recipe.get("imports"), *(_command(action, chosen) for action in actions)])
    lines += [
        _comment(f"{answer['name']} is now the field {answer['field']} of {TARGET}.", chosen) for answer in answers
    ]
    advice = [_BY_HAND] if any(action.template == "lacking" for action in actions) else []
    advice += [_LOSES] if plan.situation.options.same_extent else []
    complete = not advice
    record = {"system": chosen.name, "title": chosen.title, "tables": tables, "answers": answers, "complete": complete}
    return record | {"script": "\n".join(lines), "notes": [*advice, _CAUTION]}


def recipe_text(record: dict[str, Any]) -> str:
    """All but the commands is in comments, so the text can be saved and run."""
    system = system_named(record["system"])
    head = []
    for answer in record["answers"]:
        head.append(f"{answer['name']} in {record['title']}")
        head += [f"  {step['chain']}: {step['tool'] or 'see the commands below'}" for step in answer["steps"]]
    notes = [line for note in record["notes"] for line in wrapped(note)]
    return "\n".join([*(_comment(line, system) for line in [*head, *notes]), "", record["script"]])


def _length(route: Route, system: System) -> int:
    """Of a plan's spellings, the recipe takes the one that needs the fewest commands."""
    return len(_order(Lowering(system).lowered(route.step, route.reading.setting).needs, {}))


def _order(actions: Iterable[Action], done: dict[Action, None]) -> dict[Action, None]:
    for action in actions:
        if action not in done:
            _order(action.needs, done)[action] = None
    return done


def _tools(links: list[str], system: System) -> Iterator[dict[str, str | None]]:
    """The chain cut into the longest runs that one tool does."""
    tools = sorted((tool for tool in system.tools if not tool.alike), key=lambda tool: -len(tool.steps))
    while links:
        tool = next((tool for tool in tools if _starts_with(links, tool.steps)), None)
        taken = len(tool.steps) if tool else 1
        yield {"chain": " → ".join(links[:taken]), "tool": tool and tool.title}
        links = links[taken:]


def _starts_with(links: list[str], steps: list[str]) -> bool:
    """A tool's step that names no size takes any."""
    fits = (step in (link, link.partition("(")[0]) for step, link in zip(steps, links, strict=False))
    return len(steps) <= len(links) and all(fits)


def _comment(text: str, system: System) -> str:
    return f"{system.recipe['comment']} " + "".join(each if each.isprintable() else " " for each in text)


def _command(action: Action, system: System) -> str:
    holes = dict(action.holes)
    if action.template == "lacking":
        return _comment(filled("By hand, fill the field <field> of <table> with <what>", **holes), system)
    if action.template == "overlay":
        holes["carried"] = ", ".join(filled(system.recipe.get("carried", ""), field=name) for name in holes["carried"])
    return filled(system.recipe[action.template], **holes).strip()
