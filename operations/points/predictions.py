"""The operations that make a field from samples: one for each predictor, and their blend."""

from __future__ import annotations

import inspect
from dataclasses import replace
from typing import TYPE_CHECKING

from ...catalog.wording import spoken
from ..framework.assumptions import Assumption
from ..framework.declaration import Values, operation
from ..framework.patterns import Bindings, Q, R, Slot, Var
from ..framework.scope import Scope
from ..prediction.predictor import Predictor
from ..prediction.registry import PREDICTORS
from .terms import BLEND, BLEND_CLAIM, BLENDED, FIELD, POINTS, Surface, from_its_points

if TYPE_CHECKING:
    from .site import PointSite

_MEMBERS = Var("field")


def _declare(predictor: type[Predictor]) -> None:
    def predict(at: PointSite, values: Values) -> Values:
        return at.field(Surface(predictor.name, at[Q]), values)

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


def _blend_assumes(bound: Bindings, scope: Scope) -> list[Assumption]:
    members = ", ".join(each.method for each in bound[R])
    return [Assumption(f"{BLEND_CLAIM} {members}", spoken(bound[R][0].subject))]


@operation(
    BLENDED,
    takes=[Slot(R, _MEMBERS)],
    gives=Slot(Surface(BLEND, R), FIELD),
    formula="Σ w · f",
    binds=lambda bound, scope: [{_MEMBERS: replace(bound[FIELD], is_blended=True)}],
    assumes=_blend_assumes,
)
def blend(at: PointSite, *fields: Values) -> Values:
    """A mean of several predictors' fields, with the weights that cross-validation gives for each place's distance."""
    return at.blend(Surface(BLEND, at[R]), fields)
