"""Type rules read forward for points and fields: samples and events become a field, which is read on the target."""

from __future__ import annotations

from dataclasses import dataclass

from ...catalog.data.grids import RasterLayer
from ...catalog.data.layers import Layer
from ...catalog.data.points import holds_points
from ...catalog.labels import Kind
from ...catalog.quantities import Applied, Column, Quantity, Ratio, published_rate
from ...catalog.refusal import listed
from ...catalog.wording import spoken
from ...operations import Operation
from ...operations.points.analyses import OF_HEIGHTS
from ...operations.points.terms import AVERAGE, BLEND, BLENDED, BY_BLOCK, POINTS, Surface
from ...operations.transfer.operands import CLASSES
from ..question.meaning import noun
from .rules import Fault, Link
from .syntax import declared, function_of, is_on_points

_KRIGING, _BLOCKS = "ordinaryKriging", "blockKriging"


def takes_field(operation: Operation) -> bool:
    """Whether it reads or blends a field, and so takes no column but a raster's."""
    if not is_on_points(operation.name) or operation.takes[0].on is POINTS:
        return False
    return operation.name == BLENDED or not isinstance(operation.gives.quantity, Surface)


@dataclass(frozen=True)
class Places:
    """The layer that a chain starts on and the one that it is to end on, where they are known."""

    layer: Layer | None = None
    target: Layer | None = None
    is_whole: bool = False

    @property
    def from_points(self) -> bool:
        return self.layer is not None and holds_points(self.layer)

    @property
    def onto_points(self) -> bool:
        return self.target is not None and holds_points(self.target)

    def is_sample(self, value: Quantity) -> bool:
        """A rate at points is a sample of a field, unless its base lies at those points too."""
        if not (self.from_points and isinstance(value, Ratio) and (rate := published_rate(value))):
            return False
        return not (isinstance(value.per, Column) and value.per.dataset == rate.dataset)

    def way_on(self, value: Quantity) -> tuple[Link, ...]:
        """The usual steps that bring a field or a sample to the target."""
        if not isinstance(value, Surface):
            return Link(_KRIGING), *self.way_on(Surface(_KRIGING, value))
        return (Link("pointValue" if self.onto_points else _BLOCKS if value.method in BY_BLOCK else "zonalMean"),)

    def fault(self, operation: Operation, value: Quantity) -> Fault | None:
        """What is wrong with giving the value to an operation on points or fields."""
        name, see = operation.name, f"See: tensity operations {operation.name}"
        if takes_field(operation):
            return self._unreadable(name, value)
        if isinstance(value, Surface):
            return Fault("ill-typed", f"{name} takes a column, and {value} is a field already.", "Leave it out.", ())
        if self.layer is not None and (lack := _lacking(operation, self.layer)):
            return Fault("ill-typed", f"{name} takes {lack}, which {self.layer.name} is not.", see)
        said = f"{spoken(value)}, which is {noun(value)}"
        if kinds := operation.takes[0].kinds:
            return None if value.kind in kinds else Fault("ill-typed", f"{name} takes events, not {said}.", see)
        if published_rate(value) or (name == "regionValue" and value.kind in (Kind.INTENSIVE, *CLASSES)):
            return None
        if value.kind is Kind.EXTENSIVE and operation.takes[0].on is POINTS:
            fix = "Sum it in regions with mereoSum, or smooth it with kernelDensity."
            return Fault("events-interpolated", f"{name} takes {said}, for a measurement.", fix)
        return Fault("ill-typed", f"{name} takes a value that each place has, not {said}.", see)

    def _unreadable(self, name: str, value: Quantity) -> Fault | None:
        if not isinstance(value, Surface):
            is_band = self.layer is None or isinstance(self.layer, RasterLayer)
            if is_band and published_rate(value) and name not in (BLENDED, _BLOCKS):
                return None
            fix = f"Make one first: {_KRIGING} for samples, kernelDensity for events, regionValue for regions."
            return Fault("ill-typed", f"{name} takes a field, and {spoken(value)} is not one.", fix)
        if name == _BLOCKS and value.method not in BY_BLOCK:
            cause = f"{name} takes a field of {listed(BY_BLOCK)}, not of {value.method}."
        elif self.onto_points and name not in (BLENDED, "pointValue"):
            cause = f"{name} takes a mean over regions, and the target is points."
        else:
            return None
        return Fault("wrong-reader", cause, f"Read it with {self.way_on(value)[0]}.", self.way_on(value))

    def moved_samples(self, link: Link, sample: Quantity) -> Fault:
        """The fault of moving samples, or their field, as if they were regions."""
        code = "sum-of-intensive" if link.operation == "mereoSum" else "moved-samples"
        cause = f"{link.operation} takes {spoken(sample)}, a value at each place, for one that regions hold."
        fix = f"Predict its field and read that, or take {AVERAGE} for the plain mean in each region."
        fix = f"Read it with {self.way_on(sample)[0]}." if isinstance(sample, Surface) else fix
        return Fault(code, cause, fix, self.way_on(sample))


def _lacking(operation: Operation, layer: Layer) -> str | None:
    if operation.takes[0].on is POINTS:
        return None if holds_points(layer) else "a layer of points"
    if operation.name == "pixels" or function_of(operation) in OF_HEIGHTS:
        return None if isinstance(layer, RasterLayer) else "a raster"
    return None if layer.is_regions else "a layer of regions"


def given_by(link: Link, value: Quantity) -> Quantity:
    """What an operation on points or fields makes of a value that fits it."""
    operation = declared(link.operation)[0]
    gives = operation.gives.quantity
    if operation.name == BLENDED and isinstance(value, Surface):
        return Surface(BLEND, (value,))
    call = gives.of if isinstance(gives, Surface) else gives
    value = value.subject if isinstance(value, Surface) else value
    if isinstance(call, Applied):
        value = Applied(call.function, (value,), (), call.kind)
    return Surface(gives.method, value) if isinstance(gives, Surface) else value
