"""Prescriptions: from a map of conditions to a map of actions, by rules or along a curve."""

from __future__ import annotations

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ....catalog.labels import Kind
from ....catalog.refusal import Refusal, listed
from ...classes import text_of
from ...transfer.operands import CLASSES
from ..declaring import Given, statistic
from ..parameters import Numbers, NumbersOrClasses, checked
from ..study import Study, series
from .classes import MOST_CLASSES, Label, coded, is_class, unknown_class
from .slicing import Breaks, Several, banded

Labels = Annotated[tuple[Label, ...], Field(min_length=1, max_length=MOST_CLASSES), Several]
_RULES = [
    "For values: prescribe(p, [4, 8, 12], [50, 18, 7, 0])",
    "For classes: prescribe(soil, [clay, sand], [50, 18])",
]


def _an_action_each(given: Given) -> None:
    conditions, actions = len(given["when"]), len(given["then"])
    if given["x"].kind not in CLASSES:
        checked(given["when"], Breaks, "when", "prescribe")
        if actions != conditions + 1:
            cause = f"In prescribe, the breaks make {conditions + 1} bands, and there are {actions} actions."
            raise Refusal("bad-question", cause, _RULES)
    elif actions - conditions not in (0, 1) or len(set(map(text_of, given["when"]))) < conditions:
        cause = "In prescribe, each class is named once and takes one action. One more is for all other classes."
        raise Refusal("bad-question", cause, _RULES)


def _kind_of_action(given: Given) -> Kind:
    return Kind.NOMINAL if any(isinstance(action, str) for action in given["then"]) else Kind.INTENSIVE


@statistic("prescribe", formula="if x is in a class, then its action", gives=_kind_of_action, prepare=_an_action_each)
def prescribe(at: Study, x: NumbersOrClasses, when: Labels, then: Labels) -> np.ndarray:
    """Give each region the action of its band or class. Actions are rates, such as kg per hectare, or words.

    For values, `when` lists the breaks. For classes it lists those, and one further action is for all the others.
    """
    name = at.name("x")
    if at.call.given("x")[0].kind in CLASSES:
        rule, words = _by_class(name, x, when, has_rest=len(then) > len(when))
    else:
        rule, words = banded(x, tuple(map(float, when)))
    actions = np.array([text_of(each) for each in then], object) if at.call.kind in CLASSES else np.array(then)
    rows = zip(words, actions, np.bincount(rule, minlength=len(then)), strict=True)
    at.table("Prescription", [f"if {name} is", "then", "regions"], rows)
    if at.call.kind not in CLASSES:
        at.findings.legend = {f"{action:.15g}": text_of(action) for action in sorted(then)}
    return actions[rule]


def _by_class(name: str, classes: np.ndarray, when: tuple[Label, ...], has_rest: bool) -> tuple[np.ndarray, list[str]]:
    codes, labels = coded(classes)
    rule = np.full(len(labels), len(when))
    for number, label in enumerate(when):
        rule[is_class(labels, label)] = number
    left, unused = labels[rule == len(when)], np.setdiff1d(np.arange(len(when)), rule)
    if len(left) and len(unused):  # A class that is named and absent may be a slip for one that is left.
        raise unknown_class(name, when[unused[0]], left)
    if len(left) and not has_rest:
        cause = f"prescribe has no action for where {name} is {listed(map(text_of, left))}."
        raise Refusal("bad-question", cause, ["Name them too, or add one last action for all other classes."])
    return rule[codes], [*map(text_of, when), *["anything else"] * has_rest]


def _points_of_a_curve(given: Given) -> None:
    usage = ["Write, for example: response(p, [0, 12], [50, 0])"]
    if not 2 <= len(given["when"]) == len(given["then"]):
        raise Refusal("bad-question", "A response needs two or more values, and an action for each.", usage)
    if given.get("curve") == "exponential" and min(given["then"]) <= 0:
        cause = "An exponential response never reaches 0, so every action has to be above 0."
        raise Refusal("bad-question", cause, ["Write, for example: response(p, [0, 12], [50, 2], curve=exponential)"])


@statistic("response", formula="a + b · x, or a · exp(b · x), between given points", prepare=_points_of_a_curve)
def response(
    at: Study, x: Numbers, when: Breaks, then: tuple[float, ...], curve: Literal["linear", "exponential"] = "linear"
) -> np.ndarray:
    """Read each region's action off a curve through the points (`when`, `then`). Beyond its ends it is level."""

    def action(values: np.ndarray) -> np.ndarray:
        return np.interp(values, when, then) if curve == "linear" else np.exp(np.interp(values, when, np.log(then)))

    along = np.union1d(np.linspace(min(x.min(), when[0]), max(x.max(), when[-1]), 100), when)
    at.figure(f"Response to {at.name('x')}", at.name("x"), "action", series("", along, action(along), "line"))
    return action(x)
