"""Samples → field → target. Each predictor is an operation, and three more read a field on the target."""

from __future__ import annotations

import inspect
from dataclasses import replace
from typing import TYPE_CHECKING

from ...catalog.quantities import spoken
from ..assumptions import Assumption
from ..declaration import Values, operation
from ..patterns import Bindings, Q, R, Slot, Var
from ..prediction.contest import PREDICTORS
from ..prediction.predictor import Predictor
from ..scope import Scope
from .terms import BLEND, FIELD, POINTS, Surface, from_a_surface, from_its_points
from .wording import joined

if TYPE_CHECKING:
    from .setting import PointSite

_MEMBERS = Var("field")


def _declare(predictor: type[Predictor]) -> None:
    def predict(at: PointSite, values: Values) -> Values:
        return at.survey(at[Q]).predict(predictor.name, values)

    needs = ", ".join(need.what for need in predictor.needs)
    predict.__doc__ = inspect.cleandoc(predictor.__doc__ or "") + (f"\n\nIt needs {needs}." if needs else "")
    operation(
        predictor.name,
        takes=[Slot(Q, POINTS)],
        gives=Slot(Surface(predictor.name, Q), FIELD),
        formula=predictor.formula,
        cost=3,
        binds=from_its_points,
        assumes=lambda bound, scope: [] if bound[FIELD].is_blended else [Assumption(predictor.claim, spoken(bound[Q]))],
    )(predict)


for _predictor in PREDICTORS.values():
    _declare(_predictor)


def _as_at_the_samples(bound: Bindings, scope: Scope) -> list[Assumption]:
    claim = f"is predicted by a blend of {joined([each.method for each in bound[R]])}, weighted by cross-validation"
    return [Assumption(claim, spoken(bound[R][0].subject))]


@operation(
    "blendFields",
    takes=[Slot(R, _MEMBERS)],
    gives=Slot(Surface(BLEND, R), FIELD),
    formula="Σ w · f",
    binds=lambda bound, scope: [{_MEMBERS: replace(bound[FIELD], is_blended=True)}],
    assumes=_as_at_the_samples,
)
def blend(at: PointSite, *fields: Values) -> Values:
    """A weighted mean of several predictors' fields. The weights come from cross-validation."""
    surface = Surface(BLEND, at[R])
    weights = at.survey(surface.subject).fits[surface].weights
    return sum(weight * field for weight, field in zip(weights.values(), fields, strict=True))


@operation("pointValue", takes=[Slot(R, FIELD)], gives=Slot(Q), formula="f(s)", binds=from_a_surface("pointValue"))
def point_value(at: PointSite, field: Values) -> Values:
    """A field at each point of the target, or at the centre of each small cell."""
    return at.read(field)


@operation(
    "zonalMean", takes=[Slot(R, FIELD)], gives=Slot(Q), formula="∫ f / area", cost=2, binds=from_a_surface("zonalMean")
)
def zonal_mean(at: PointSite, field: Values) -> Values:
    """The mean of a field over each region, from a lattice of nodes in it."""
    return at.read(field)


@operation(
    "blockKriging",
    takes=[Slot(R, FIELD)],
    gives=Slot(Q),
    formula="∫ f / area, with the variance from γ(sample, block) and γ(block, block)",
    cost=2,
    binds=from_a_surface("blockKriging"),
)
def block_kriging(at: PointSite, field: Values) -> Values:
    """The mean of a kriged field over each region, with the kriging variance of that mean."""
    return at.read(field)


@operation(
    "sampleAverage",
    takes=[Slot(Q, POINTS)],
    gives=Slot(Q),
    formula="Σ z / n over the samples inside",
    cost=2,
    binds=lambda bound, scope: getattr(scope, "averaged", lambda bound: ())(bound),
    assumes=lambda bound, scope: [Assumption("is fairly sampled in each region or group", spoken(bound[Q]))],
)
def sample_average(at: PointSite, values: Values) -> Values:
    """The plain mean of the samples in each region or group. One with no sample is missing."""
    return at.average(values)
