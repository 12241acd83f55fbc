"""Comparing typed-in chains with each other, or with a plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...catalog.data.sources import Sources
from ...catalog.quantities import Scaled
from ...catalog.refusal import Refusal
from ...catalog.targets.forms import Target
from ...catalog.wording import spoken
from ...operations.points.method import method_named
from ..checking.chains import CheckedChain
from ..checking.resolving import follow_on_data
from ..checking.scopes import DataScope, scaled
from ..checking.syntax import declared, parse_chain, words_of
from ..checking.typed_in import follow
from ..proofs.comparison import Side, compare
from ..proofs.writing import spelled, term_of
from ..question.situation import Situation
from ..question.syntax import Want
from ..search.readings import Reading
from ..search.routes import Route, routes
from ..search.steps import Step

if TYPE_CHECKING:
    from ..plans import Plan


def compare_chains(
    first: str, second: str, sources: Sources | None = None, on: Target = None, *, verify: bool = False, **options: Any
) -> dict[str, Any]:
    """A proof that two chains are one computation, or what they differ on. The other arguments are those of `plan`."""
    if verify and (sources is None or on is None):
        raise Refusal("no-sources", "Verifying runs both chains, so it needs data.", ["Add: --from FILE --on TARGET"])
    chains, situation = follow([first, second], sources, on, options)
    want, placed = situation and situation.wants[0], None if on is None else situation
    return compare(*(_planned(chain, placed) or _side(chain, want) for chain in chains), verify=verify)


def sides_in(plan: Plan, texts: Sequence[str]) -> list[Side]:
    """Chains as answers to a plan's first question. One that the plan lists, spelled out or by names, is that one."""
    route = plan.routes[0]
    chains = {text: parse_chain(text) for text in texts}
    known = [each for rival in [route, *plan.ranked[0]] for each in [rival, *rival.equivalents]]
    sides: dict[str, Side] = {}
    for text, chain in chains.items():
        names = tuple(link.operation for link in chain.links)
        is_bare = chain.start is None and not any(link.argument for link in chain.links)
        typed = " → ".join(words_of(text))
        for each in known:
            if (is_bare and each.step.chain == names) or spelled(term_of(each.step)) == typed:
                sides[text] = Side(each.step, each)
                break
    if rest := [text for text in chains if text not in sides]:
        followed = follow_on_data([chains[text] for text in rest], plan.situation, route.reading.goal.quantity)
        for text, each in zip(rest, followed, strict=True):
            planned = _planned(each, plan.situation, known)
            sides[text] = planned or _side(each, route.reading.want, route.reading.goal.quantity)
    return [sides[text] for text in texts]


def _planned(chain: CheckedChain, situation: Situation | None, known: Sequence[Route] = ()) -> Side | None:
    """A chain whose steps need settings is looked for among the `known` routes, and then among the planner's."""
    if chain.is_algebra or chain.errors or situation is None:
        return None
    found = next((each for each in known if _spells(chain, each.step)), None)
    found = found or next((each for each in _routes_like(chain, situation) if _spells(chain, each.step)), None)
    return found and Side(found.step, found)


def _routes_like(chain: CheckedChain, situation: Situation) -> list[Route]:
    """Those to what the chain gives, by its predictor if it has one."""
    methods = [method for link in chain.flow.links if (method := method_named(link.operation))]
    try:
        asked = situation.asking([spoken(chain.flow.quantity)])
    except Refusal:
        return []
    if methods:
        asked.options = situation.options.model_copy(update={"method": methods[-1]})
    return [each for route in routes(asked.wants[0], asked) for each in [route, *route.equivalents]]


def _spells(chain: CheckedChain, last: Step) -> bool:
    """Whether the steps have the chain's column and operations, and the operands that it names."""
    first, *steps = last.path()
    steps = [step for step in steps if step.operation.listed]
    links = [link for link, _ in chain.taken if declared(link.operation)[0].listed]
    if spoken(first.type.quantity) != spoken(chain.start.quantity) or last.chain != tuple(e.operation for e in links):
        return False
    inputs = ({spoken(each.type.quantity) for each in step.inputs} for step in steps)
    return all(not link.other or spoken(link.other) in given for link, given in zip(links, inputs, strict=True))


def _side(chain: CheckedChain, want: Want | None, goal: object = None) -> Side:
    """A chain need not spell the constant factor of its question."""
    step, scope = chain.step(), chain.scope
    if isinstance(goal, Scaled) and goal.inner == step.type.quantity:
        step = scaled(step, goal, scope)
    errors = [fault.cause for fault in chain.errors]
    if want is None or not isinstance(scope, DataScope):
        return Side(step, errors=errors)
    return Side(step, Route(Reading(want, step.type, scope, chain.meaning.references.labels), step), errors)
