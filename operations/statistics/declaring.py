"""`@statistic`: one function declares both the call in a question and the operation that computes it."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from inspect import Parameter
from typing import Any, Literal, TypeVar, get_args, get_type_hints

import numpy as np
import pandas as pd

from ...catalog.labels import Kind
from ...catalog.quantities import Quantity, spoken
from ...catalog.refusal import Refusal, listed
from ...catalog.types import Regions, Support
from ..assumptions import Assumption, Doubt
from ..declaration import operation
from ..functions import function
from ..numeric import NumericSite
from ..operands import CLASSES
from ..patterns import HERE, Bindings, Q, R, Slot, Var
from ..points.terms import sources_in
from ..scope import Scope
from .parameters import Takes, checked
from .places import shapes_of
from .study import Study
from .terms import Statistic

Compute = TypeVar("Compute", bound=Callable[..., Any])
Given = dict[str, Any]
"""What a call names, by parameter: a quantity, a tuple of them for `*args`, or a checked setting."""
Extent = Literal["local", "map-wide", "both"]

DECLARED: dict[str, Declared] = {}
ANSWER = " "
"""The key of the answer itself in the record that each source region has of a statistic that is to be moved."""
_REST = Var("kind"), Var("roles"), Var("intensified")
_PER_AREA = "an amount, which is compared per km² as no other base is named"


@dataclass(frozen=True, eq=False)
class Declared:
    name: str
    compute: Callable[..., Any]
    formula: str
    gives: Kind | Callable[[Given], Kind]
    extent: Extent
    assumes: Sequence[str]
    prepare: Callable[[Given], None] | None
    moves_by: str | None
    compares: Sequence[str]

    @cached_property
    def signature(self) -> inspect.Signature:
        """As a question sees it: without the study, and with typed arguments as quantities."""
        _, *parameters = inspect.signature(self.compute).parameters.values()
        return inspect.Signature(
            [each.replace(annotation=Quantity if each.name in self.takes else object) for each in parameters]
        )

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.compute, include_extras=True)

    @cached_property
    def takes(self) -> dict[str, Takes]:
        return {name: takes for name, hint in self.hints.items() for takes in _marks(hint)}

    @cached_property
    def pattern(self) -> Statistic:
        return Statistic(self.name, Q, R, *_REST)  # pyright: ignore[reportArgumentType]

    @cached_property
    def needs_shapes(self) -> bool:
        return "neighbours" in self.signature.parameters

    def call_of(self, bound: Bindings | NumericSite) -> Statistic:
        return Statistic(self.name, bound[Q], bound[R], *(bound[each] for each in _REST))

    def meaning(self, given: Given) -> Statistic:
        plain = [name for name in given if name not in self.takes]
        given |= {name: checked(given[name], self.hints[name], name, self.name) for name in plain}
        if self.prepare:
            self.prepare(given)
        arguments, roles, intensified, settings = [], [], [], []
        for name, parameter in self.signature.parameters.items():
            if name in given and name not in self.takes and given[name] != parameter.default:
                settings.append((name, given[name]))
            elif name in given and name in self.takes:
                for each in given[name] if parameter.kind is Parameter.VAR_POSITIONAL else [given[name]]:
                    arguments.append(self._fitted(each, name))
                    by_place = parameter.default is Parameter.empty and parameter.kind is not Parameter.KEYWORD_ONLY
                    roles.append(name if by_place else f"{name}=")
                    intensified += [each] if arguments[-1] is not each else []
        if not arguments:
            raise Refusal("bad-question", f"The call of {self.name} names no column.")
        kind = self.gives if isinstance(self.gives, Kind) else self.gives(given)
        call = Statistic(self.name, tuple(arguments), tuple(settings), kind, tuple(roles), tuple(intensified))
        moved = [each for each in call.walk() if isinstance(each, Statistic) and DECLARED[each.function].is_moved(each)]
        if moved[1:] and moved[0] is call:
            raise Refusal("bad-question", f"Give `{self.moves_by}` to {self.name} alone, not to the calls inside it.")
        return call

    def _fitted(self, argument: Quantity, parameter: str) -> Quantity:
        if isinstance(argument, Statistic) and DECLARED[argument.function].extent == "map-wide":
            cause = f"{self.name} takes a value for each region, and {argument.function} gives one for the whole map."
            raise Refusal("meaningless", cause)
        return self.takes[parameter].fitted(argument, self.name)

    def assumptions(self, call: Statistic) -> list[Assumption]:
        first = call.arguments[0]
        subject = f"the result of {first.function}" if isinstance(first, Statistic) else spoken(first)
        return [
            *(Assumption(_PER_AREA, spoken(amount), Doubt.NONE) for amount in call.intensified),
            *(Assumption(claim, subject, Doubt.NONE) for claim in self.assumes),
        ]

    def runs_at(self, call: Statistic, support: Support, scope: Scope) -> bool:
        """On the target, or on a source's own regions for a statistic that is moved from there."""
        if support != scope.target:
            return isinstance(support, Regions) and call.kind is not Kind.EXTENSIVE
        return not (self.is_moved(call) and (scope.splits or scope.merges))

    def is_moved(self, call: Statistic) -> bool:
        return bool(self.moves_by and call.given(self.moves_by))

    def studied(
        self, site: NumericSite, call: Statistic, inputs: Sequence[np.ndarray]
    ) -> tuple[Study, inspect.BoundArguments]:
        """The study of the regions where all inputs are known, and the function's arguments on those."""
        setting, support = site.setting, site.here
        if support == setting.target:
            layer, answered = setting.operands.target, setting.ground.answered
            covered = setting.ground.coverage > 0
        else:
            transfer = setting.transfer_at(support)
            layer, answered, covered = transfer.layer, transfer.footprint.known, np.ones(len(transfer.layer), bool)
        if call.intensified and layer.has_geometry and not layer.is_regions:
            cause = f"{spoken(call.intensified[0])} is an amount, and {layer.name} has no areas to put it per."
            raise Refusal("no-area", cause, ["Give it a base: per COLUMN", "Or ask on regions: --on hex:5km"])
        known = [~pd.isna(each) if each.dtype == object else np.isfinite(each) for each in inputs]
        answered = answered & (layer.kept > 0)
        if self.needs_shapes:
            known.append(~pd.isna(shapes_of(layer)))
        study = Study(site, call, layer, usable := np.logical_and.reduce([answered, *known]))
        if len(lacking := np.flatnonzero(covered & ~usable)):
            wanted = "a value or a shape" if self.needs_shapes else "a value"
            study.note(f"For want of {wanted}, {study.short(call)} leaves out {layer.name_rows(lacking)}.")
        cut = [source.name for source, _ in setting.splits]
        cut += [
            each.layer.name for term, each in sources_in(setting).items() if term in call.walk() and each.is_estimate
        ]
        if support == setting.target and (cut := list(dict.fromkeys(cut))):
            study.note(
                f"Statistics are over {layer.name}, with values estimated from {listed(cut)}. Regions that draw on "
                "one source are more alike for it, so patterns look surer than they are."
            )
        study.require(2)
        bound = self.signature.bind_partial()
        bound.apply_defaults()
        bound.arguments.update(call.settings)
        for name in self.takes:
            mine = [each[usable] for role, each in zip(call.roles, inputs, strict=True) if role.rstrip("=") == name]
            if self.signature.parameters[name].kind is Parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(mine)
            elif mine:
                bound.arguments[name] = mine[0]
        return study, bound

    def run(self, site: NumericSite, call: Statistic, inputs: Sequence[np.ndarray]) -> np.ndarray:
        study, bound = self.studied(site, call, inputs)
        values = self.compute(study, *bound.args, **bound.kwargs)
        columns = study.columns
        if call in getattr(site.setting, "summarised", ()) and self.extent != "map-wide":
            values, columns = study.summary or _commonest(values)
        columns = {suffix: study.on_layer(column) for suffix, column in columns.items()}
        values = study.on_layer(np.asarray(values, object) if call.kind in CLASSES else values)
        if site.here != site.setting.target and self.is_moved(call):
            numbers = {key: each for key, each in {ANSWER: values, **columns}.items() if each.dtype != object}
            return np.array(pd.DataFrame(numbers).to_dict("records"))
        site.findings.columns = columns
        return values


def _marks(hint: Any) -> Iterator[Takes]:
    for part in get_args(hint):
        yield from [part] if isinstance(part, Takes) else _marks(part)


def _commonest(classes: np.ndarray) -> tuple[Any, dict[str, Any]]:
    """The one row of a map of classes: the class with most regions, and the number of regions in each."""
    counts = pd.Series(classes).value_counts().sort_index(key=lambda labels: labels.astype(str))
    return counts.idxmax() if len(counts) else None, {str(label): count for label, count in counts.items()}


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
    - A `local` statistic returns a value for each row, and a `map-wide` one a single value. One that is `both` is
      local, and sets `at.summary` for `--on whole`. Local classes are counted there; other local values are refused.
    - `assumes` completes "This takes the first argument to be ...".
    - `prepare` may check or change what a call names, before amounts are put per area.
    - `compares` names two arguments that have to be in one unit.
    - `moves_by` names an optional amount. Given that, the statistic is computed on the source's own regions, and its
      values reach other regions as means weighted by that amount.
    """

    def register(compute: Compute) -> Compute:
        DECLARED[name] = declared = Declared(
            name, compute, formula, gives, extent, assumes, prepare, moves_by, compares
        )

        @wraps(compute)
        def meaning(*arguments: Any, **keywords: Any) -> Statistic:
            return declared.meaning(dict(declared.signature.bind(*arguments, **keywords).arguments))

        @wraps(compute)
        def run(site: NumericSite, *inputs: np.ndarray) -> np.ndarray:
            return declared.run(site, declared.call_of(site), inputs)

        meaning.__signature__ = declared.signature  # pyright: ignore[reportAttributeAccessIssue]
        function(name)(meaning)
        operation(
            re.sub("_(.)", lambda found: found[1].upper(), name),
            takes=[Slot(Q, kinds=tuple({kind: 0 for takes in declared.takes.values() for kind in takes.kinds}))],
            gives=Slot(declared.pattern),
            formula=formula,
            where=lambda bound, scope: declared.runs_at(declared.call_of(bound), bound[HERE], scope),
            assumes=lambda bound, scope: declared.assumptions(declared.call_of(bound)),
        )(run)
        return compute

    return register
