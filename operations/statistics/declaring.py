"""`@statistic`: one function declares both the call in a question and the operation that computes it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, wraps
from inspect import Parameter
from typing import Any, Literal, TypeVar

import numpy as np

from ...catalog.labels import Kind
from ...catalog.quantities import Quantity
from ...catalog.refusal import Refusal
from ...catalog.types import Regions, Support
from ...catalog.wording import spoken
from ..framework.assumptions import Assumption, Doubt
from ..framework.declaration import operation
from ..framework.functions import function
from ..framework.patterns import HERE, Q, Slot
from ..framework.scope import Scope
from ..transfer.numeric import NumericSite
from .parameters import checked, takes_of
from .terms import Statistic, matched, pattern, statistics_in

Compute = TypeVar("Compute", bound=Callable[..., Any])
Given = dict[str, Any]
"""What a call names, by parameter: a quantity, a tuple of them for `*args`, or a checked setting."""
Extent = Literal["local", "map-wide", "both"]

DECLARED: dict[str, Declared] = {}
_PER_AREA = "an amount, which is compared per km² as no other base is named"


class Declared:
    """One statistic, as the function that a question calls. `statistic` describes the fields."""

    def __init__(
        self,
        name: str,
        compute: Callable[..., Any],
        gives: Kind | Callable[[Given], Kind],
        extent: Extent,
        assumes: Sequence[str],
        prepare: Callable[[Given], None] | None,
        moves_by: str | None,
        compares: Sequence[str],
    ) -> None:
        self.name, self.compute, self.gives, self.extent = name, compute, gives, extent
        self.assumes, self.prepare, self.moves_by, self.compares = assumes, prepare, moves_by, compares
        self.__doc__, self._annotations = compute.__doc__, inspect.get_annotations(compute, eval_str=True)
        self.takes = {name: takes for name, hint in self._annotations.items() if (takes := takes_of(hint))}
        """The parameters whose values the planner supplies. The others are settings."""

    @cached_property
    def __signature__(self) -> inspect.Signature:
        """As a question sees it: without the study, and with typed arguments as quantities."""
        _study, *parameters = inspect.signature(self.compute).parameters.values()
        return inspect.Signature(
            [each.replace(annotation=Quantity if each.name in self.takes else object) for each in parameters]
        )

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.__signature__.parameters

    def __call__(self, *positional: Any, **keywords: Any) -> Statistic:
        """The term for a call, once its settings and the kinds of its arguments have been checked."""
        given: Given = self.__signature__.bind(*positional, **keywords).arguments
        for name in [name for name in given if name not in self.takes]:
            given[name] = checked(given[name], self._annotations[name], name, self.name)
        if self.prepare:
            self.prepare(given)
        named = [parameter for parameter in self.parameters.values() if parameter.name in given]
        typed = [
            (parameter, argument)
            for parameter in named
            if parameter.name in self.takes
            for argument in (given[parameter.name] if is_variadic(parameter) else [given[parameter.name]])
        ]
        if not typed:
            raise Refusal("bad-question", f"The call of {self.name} names no column.")
        arguments = tuple(self._fitted(argument, parameter.name, given) for parameter, argument in typed)
        call = Statistic(
            self.name,
            arguments,
            settings=tuple(
                (each.name, given[each.name])
                for each in named
                if each.name not in self.takes and given[each.name] != each.default
            ),
            stated_kind=self.gives if isinstance(self.gives, Kind) else self.gives(given),
            roles=tuple(_role(parameter) for parameter, _ in typed),
            intensified=tuple(asked for (_, asked), used in zip(typed, arguments, strict=True) if used is not asked),
        )
        if population_of(call) and any(map(population_of, statistics_in(call)[1:])):
            raise Refusal("bad-question", f"Give `{self.moves_by}` to {self.name} alone, not to the calls inside it.")
        return call

    def _fitted(self, argument: Quantity, parameter: str, given: Given) -> Quantity:
        if isinstance(argument, Statistic) and DECLARED[argument.function].extent == "map-wide":
            cause = f"{self.name} takes a value for each region, and {argument.function} gives one for the whole map."
            raise Refusal("meaningless", cause)
        return self.takes[parameter].fitted(argument, self.name, given)


def is_variadic(parameter: Parameter) -> bool:
    return parameter.kind is Parameter.VAR_POSITIONAL


def _role(parameter: Parameter) -> str:
    by_position = parameter.default is Parameter.empty and parameter.kind is not Parameter.KEYWORD_ONLY
    return parameter.name if by_position else f"{parameter.name}="


def population_of(call: Statistic) -> Quantity | None:
    """The amount by which the call's answer moves from the source's regions to others, if it names one."""
    parameter = DECLARED[call.function].moves_by
    return next(iter(call.given(parameter)), None) if parameter else None


def _assumptions(call: Statistic) -> list[Assumption]:
    first = call.arguments[0]
    subject = f"the result of {first.function}" if isinstance(first, Statistic) else spoken(first)
    return [
        *(Assumption(_PER_AREA, spoken(amount), Doubt.NONE) for amount in call.intensified),
        *(Assumption(claim, subject, Doubt.NONE) for claim in DECLARED[call.function].assumes),
    ]


def _runs_on(call: Statistic, support: Support, scope: Scope) -> bool:
    """On the target, or on a source's own regions for a statistic that is moved from there."""
    if support != scope.target:
        return isinstance(support, Regions) and call.kind is not Kind.EXTENSIVE
    return not (population_of(call) and (scope.splits or scope.merges))


def statistic(
    name: str,
    *,
    formula: str,
    gives: Kind | Callable[[Given], Kind] = Kind.INTENSIVE,
    extent: Extent = "local",
    assumes: Sequence[str] = (),
    prepare: Callable[[Given], None] | None = None,
    moves_by: str | None = None,
    compares: Sequence[str] = (),
) -> Callable[[Compute], Compute]:
    """Declare a statistic. The function gets a `Study`, then its arguments, and its docstring is the reference.

    - A parameter annotated `Rate`, `Amount`, `Classes` or with another `Takes` is an array over the study's rows. It
      may be `*several`, or optional as `Amount | None = None`. Any other is a setting, which pydantic checks.
    - With a setting named `seed` or `neighbours`, the rows come in an order that their places decide, so that neither
      random draws nor ties depend on the order in the file.
    - A `local` statistic returns a value for each row, and a `map-wide` one a single value. One that is `both` is
      local, and sets `at.summary` for `--on whole`. Local classes are counted there; other local values are refused.
    - `assumes` completes "This takes the first argument to be ...".
    - `prepare` may check or change what a call names, before amounts are put per area.
    - `compares` names two arguments that have to be in one unit.
    - `moves_by` names an optional amount. Given that, the statistic is computed on the source's own regions, and its
      values reach other regions as means weighted by that amount.
    """

    def register(compute: Compute) -> Compute:
        DECLARED[name] = declared = Declared(name, compute, gives, extent, assumes, prepare, moves_by, compares)

        @wraps(compute)
        def run(site: NumericSite, *inputs: np.ndarray) -> np.ndarray:
            from .running import computed

            return computed(site, matched(site, name), inputs)

        function(name)(declared)
        kinds = (kind for takes in declared.takes.values() for kind in takes.kinds)
        operation(
            re.sub("_(.)", lambda found: found[1].upper(), name),
            takes=[Slot(Q, kinds=tuple(dict.fromkeys(kinds)))],
            gives=Slot(pattern(name)),
            formula=formula,
            where=lambda bound, scope: _runs_on(matched(bound, name), bound[HERE], scope),
            assumes=lambda bound, scope: _assumptions(matched(bound, name)),
        )(run)
        return compute

    return register
