"""A methods paragraph for a report: sources, steps, assumptions and the treatment of gaps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import pairwise
from typing import TYPE_CHECKING

from ...catalog.data.points import holds_points
from ...catalog.quantities import Weights
from ...catalog.refusal import joined
from ...catalog.types import Field, Pieces
from ...catalog.wording import spoken
from ...operations import S
from ...operations.points.terms import BLEND_CLAIM, PointScope
from ..search.routes import Route
from ..search.steps import Step
from .layout import counted
from .text import origin
from .trace import result_rows

if TYPE_CHECKING:
    from ..plans import Plan

_DONE = {
    "mereoDiv": "split in proportion to {size} among {regions}",
    "mereoSum": "summed within {each}",
    "intensify": "divided by {size}",
    "extensify": "multiplied by {size}",
    "sampleAverage": "averaged over the samples in {each}",
    "interpolate": "copied to {regions}",
    "weightedAverage": "averaged within {each}, weighted by {size}",
    "average": "summed within {each} and divided by the sum of {size}",
    "add": "added to {other}",
    "subtract": "reduced by {other}",
    "multiply": "multiplied by {other}",
    "divide": "divided by {other}",
}


def methods_paragraph(plan: Plan) -> str:
    sentences = [
        _plainly(_answer(name, route, plan), route) for name, route in zip(plan.names, plan.routes, strict=True)
    ]
    options = plan.situation.options
    if options.same_extent:
        sentences.append("Sources and targets were taken to cover the same ground, so totals were conserved.")
    elif any(route.reading.setting.splits for route in plan.routes):
        sentences.append("What lay outside every target was left out.")
    gaps = "given the answer of their known parts" if options.missing == "skip" else "left missing"
    if not all(_is_on_a_field(route.step) for route in plan.routes):
        sentences.append(f"Targets that drew on a missing value by more than a sliver were {gaps}.")
    sentences.append(
        f"The steps were planned and type-checked with Tensity {version('tensity')}, by the rules for extensive and "
        "intensive attributes of Scheider and Huisjes (2019)."
    )
    return " ".join(sentences)


def _plainly(sentences: Iterable[str], route: Route) -> str:
    """Where all columns are of one data set, which the first sentence names, each goes by its own name."""
    text, columns = " ".join(sentences), route.reading.goal.quantity.columns()
    if len({column.dataset for column in columns}) > 1:
        return text
    names = {str(column): column.name or f"the count of {column.dataset}" for column in columns}
    return re.sub("|".join(map(re.escape, sorted(names, key=len, reverse=True))), lambda found: names[found[0]], text)


def _answer(name: str, route: Route, plan: Plan) -> Iterator[str]:
    setting, target = route.reading.setting, plan.situation.target
    verb = "computed" if route.step.exact else "estimated"
    origins = [origin(layer, how) for layer, how in setting.origins().items()]
    regions = counted(len(result_rows(target, plan.routes)), "point" if holds_points(target) else "region")
    yield f"We {verb} {name} for {regions} of {target.name} from {', and from '.join(origins)}."
    if isinstance(setting, PointScope):
        yield from setting.fields_in_words(route.does)
    deeds: dict[str, list[Step]] = {}
    for step in route.step.walk():
        if step.operation.listed and step.inputs and not _is_on_a_field(step):
            subject = spoken(step.inputs[0].type.quantity)
            deeds[subject] = [*deeds.pop(subject, []), step]  # Each is told of where its last step comes.

    alike: dict[str, list[str]] = {}
    for subject, steps in deeds.items():
        alike.setdefault(_in_turn(steps), []).append(subject)
    for done, subjects in alike.items():
        yield f"Values of {joined(subjects)} were {done}."
    claims: dict[str, list[str]] = {}
    for assumption in sorted(each for each in route.step.assumed if not each.claim.startswith(BLEND_CLAIM)):
        claims.setdefault(assumption.claim, []).append(assumption.subject)
    for claim, subjects in claims.items():
        has_verb, names = claim.partition(" ")[0].endswith("s"), joined(subjects)
        yield f"This assumes that {names} {claim}." if has_verb else f"This takes {names} to be {claim}."
    if evidence := [line.rstrip(".") for line in _other_evidence(route) if not line.lower().startswith("not offered")]:
        yield f"Evidence: {'. '.join(evidence)}."
    coverage = setting.ground.coverage
    if partly := int(((coverage > 0) & (coverage < 0.99)).sum()):
        yield f"In {counted(partly, 'target')} under 99% was covered, and the value is that of the covered part."


def _is_on_a_field(step: Step) -> bool:
    return any(isinstance(each.type.support, Field) for each in (step, *step.inputs))


def _other_evidence(route: Route) -> list[str]:
    """That for fields is told with them."""
    setting = route.reading.setting
    return setting.evidence_on_regions(route.does) if isinstance(setting, PointScope) else route.evidence


def _in_turn(steps: list[Step]) -> str:
    """A step that does not draw on the one before is told as its rival."""
    text = _done(steps[0])
    for before, step in pairwise(steps):
        text += f", {'then' if before in step.walk() else 'and separately'} {_done(step)}"
    return text


def _done(step: Step) -> str:
    operation, support = step.operation, step.type.support
    words = _DONE.get(operation.name, "")
    if not words or ("{size}" in words and S not in step.bound):
        return f"taken through {operation.name} ({operation.formula}) on {support}"
    regions, each = f"the regions of {support}", f"each region of {support}"
    if isinstance(support, Pieces):
        regions = f"the pieces in which {support.name} and {support.target} overlap"
    second = step.inputs[1].type.quantity if step.inputs[1:] else None
    other = f"{second.method} weights" if isinstance(second, Weights) else spoken(second) if second else ""
    return words.format(regions=regions, each=each, size=other, other=other)
