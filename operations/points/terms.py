"""What the type rules of points and fields are written in."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ...catalog.labels import Kind
from ...catalog.quantities import Quantity, term
from ...catalog.types import Field, Points
from ...catalog.wording import spoken
from ..framework.patterns import HERE, Bindings, Q, R, Var
from ..framework.scope import Scope

if TYPE_CHECKING:
    from ..transfer.setting import Done
    from .sources import Source

POINTS, FIELD = Var("points"), Var("field")
BLEND = "blend"
BLEND_CLAIM = "is predicted by a blend, weighted by cross-validation, of"
AVERAGE, BLENDED = "sampleAverage", "blendFields"
BY_BLOCK = ("ordinaryKriging", "directionalKriging", "universalKriging", "regressionKriging")
"""The predictors that have a kriging variance for a region's mean."""


@term
class Surface(Quantity):
    """What one operation makes of a quantity at every place. A blend is `of` other surfaces."""

    method: str
    of: Quantity | tuple[Surface, ...]

    @property
    def kind(self) -> Kind:
        return Kind.INTENSIVE

    @property
    def subject(self) -> Quantity:
        return self.of[0].subject if isinstance(self.of, tuple) else self.of

    @property
    def unit(self) -> str | None:
        return self.subject.unit

    def __str__(self) -> str:
        if isinstance(self.of, tuple):
            return f"{self.method}({spoken(self.subject)}: {', '.join(each.method for each in self.of)})"
        return f"{self.method}({spoken(self.of)})"


class PointScope:
    """What the type rules here ask of a scope that draws on points."""

    sources: dict[Quantity, Source]
    """The quantities that are read off a field, with what makes each."""
    averaged: set[Quantity]
    """Those that are the plain mean of the samples in each target."""

    def fields_in_words(self, plan: Done) -> list[str]:
        """How each field was made and brought to the target, for a report."""
        raise NotImplementedError

    def evidence_on_regions(self, plan: Done) -> list[str]:
        """The evidence that is not about fields."""
        raise NotImplementedError


def sources_in(scope: Scope) -> dict[Quantity, Source]:
    return scope.sources if isinstance(scope, PointScope) else {}


def from_its_points(bound: Bindings, scope: Scope) -> Iterator[Bindings]:
    yield {POINTS: Points(bound[FIELD].name)}


def from_a_surface(reader: str) -> Callable[[Bindings, Scope], Iterator[Bindings]]:
    """Binds each surface of the goal that this operation is the one to read."""

    def binds(bound: Bindings, scope: Scope) -> Iterator[Bindings]:
        if bound[HERE] == scope.target and (source := sources_in(scope).get(bound[Q])):
            surfaces = [surface for surface in source.surfaces if source.reader(surface) == reader]
            yield from ({R: surface, FIELD: Field(source.layer.name)} for surface in surfaces)

    return binds
