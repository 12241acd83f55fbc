"""A script with one commented call of `Stepwise` for each step."""

from __future__ import annotations

import shlex
from typing import Any

from ...catalog.quantities import AREA
from ...catalog.targets.forms import buffer_parts, is_derived
from ...catalog.wording import spoken
from ...operations import REGISTRY
from ..search.graph import Way, expand
from ..search.routes import Route
from ..search.steps import Step, arrows
from ..stepwise import fitting
from ..workflows.format import Workflow, support_text
from .bundle import Bundle
from .naming import Names, comment, described, value_name

INTRODUCTION = """A Tensity plan, step by step.

Change the files, the options or the steps: each call is checked against its operation's type rule.
A step's `.values` are its numbers. A question that is given no steps gets the best plan."""


def fill(bundle: Bundle) -> None:
    blocks = [f'"""{INTRODUCTION}\n"""', setup(bundle.workflow, "Path(__file__).parent")]
    for name, route in zip(bundle.plan.names, bundle.plan.routes, strict=True):
        blocks += [f"\n{comment('#', f'---- {heading(route)}')}", opening(name)]
        blocks += [f"{comment('#', *described(step))}\n{code}" for step, _, code in calls(route)]
    bundle.texts[bundle.path] = "\n\n".join([*blocks, f"\n{ending(bundle)}"]) + "\n"
    bundle.usage = f"Run it with: python {shlex.quote(str(bundle.path))}"


def setup(workflow: Workflow, folder: str) -> str:
    """Everything that the workflow holds but its steps, as the arguments of `Stepwise`."""
    held = workflow.model_dump(
        mode="json", exclude_defaults=True, exclude={"format", "version", "sources", "on", "answers"}
    )
    sources = [f"{literal(name)}: HERE / {literal(address)}" for name, address in workflow.sources.items()]
    arguments = [_spread("[", [literal(answer.want) for answer in workflow.answers], "]")]
    arguments += [f"sources={_spread('{', sources, '}')}", *([f"on={_target(workflow)}"] if workflow.on else [])]
    pinned = held.pop("pinned", {})
    arguments += [f"{name}={literal(value)}" for name, value in (held.pop("options", {}) | held).items()]
    arguments += [
        f"# The methods that were chosen from the data. Without this they are chosen anew.\npinned={literal(pinned)}"
    ]
    head = f"from pathlib import Path\n\nfrom tensity.planner import Stepwise\n\nHERE = {folder}\n\n"
    return f"{head}work = Stepwise{_spread('(', arguments, ')', width=0)}"


def heading(route: Route) -> str:
    return f"{route.reading.want.text}: {arrows(route.step.chain)} ({'exact' if route.step.exact else 'estimate'})"


def opening(name: str) -> str:
    return f"question = work.question({literal(name)})"


def calls(route: Route) -> list[tuple[Step, str, str]]:
    """Each step with its variable and its code. The last also gives the answer."""
    ways, names = expand(route.reading.goal, route.reading.setting, REGISTRY), Names(["work", "question", "print"])
    variables = {step: names.new(value_name(step)) for step in route.step.walk()}
    found = []
    for step, variable in variables.items():
        arguments = [literal(step.operation.name), *(variables[each] for each in step.inputs)]
        arguments += [f"{name}={literal(text)}" for name, text in _keywords(step, ways).items()]
        code = f"{variable} = question.step{_spread('(', arguments, ')', width=100 - len(variable))}"
        found.append((step, variable, code + (f"\nquestion.answer({variable})" if step is route.step else "")))
    return found


def ending(bundle: Bundle) -> str:
    note = comment(
        "#", "Mask what is missing, add `coverage`, and write. `work.result()` is the same as a GeoDataFrame."
    )
    return f"{note}\nprint(work.write(HERE / {literal(bundle.result_name())}, overwrite=True))"


def literal(value: Any) -> str:
    """Plain data as Python, in double quotes where the text allows."""
    if isinstance(value, dict):
        return _spread("{", [f"{literal(key)}: {literal(each)}" for key, each in value.items()], "}")
    if isinstance(value, list):
        return _spread("[", [literal(each) for each in value], "]")
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def _spread(left: str, items: list[str], right: str, width: int = 90) -> str:
    if len(line := ", ".join(items)) <= width and "\n" not in line:
        return left + line + right
    return "\n".join([left, *(f"    {item},".replace("\n", "\n    ") for item in items), right])


def _target(workflow: Workflow) -> str:
    def place(address: str) -> str:
        return literal(address) if address in workflow.sources else f"HERE / {literal(address.removeprefix('./'))}"

    if parts := buffer_parts(workflow.on):
        return f'"buffer:" + str({place(parts[0])}) + {literal(":" + parts[1])}'
    return literal(workflow.on) if is_derived(workflow.on) else place(str(workflow.on))


def _keywords(step: Step, ways: list[Way]) -> dict[str, str]:
    """No more than it takes to tell which step is meant, except that columns and sizes are always named."""
    quantity, on = step.type.quantity, {"on": support_text(step.type.support)}
    of = {"of": spoken(quantity)}
    if step.operation.size:
        choices = [on if quantity == AREA else of | on]
    else:
        choices = [{}, of, of | on] if step.inputs else [of, of | on]
    inputs = tuple(each.type for each in step.inputs)
    enough = (each for each in choices if len(fitting(ways, step.operation.name, inputs, **each)) == 1)
    return next(enough, {"of": str(quantity)} | on)
