"""Where a question that names no target is answered, if it draws on both points and regions."""

from __future__ import annotations

from collections.abc import Sequence

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.data.points import holds_points
from ...catalog.labels import Kind
from ...catalog.quantities import Column, Count
from .references import area_unit
from .syntax import Name, Want, names_in, terms_in


def possible_targets(layers: list[Layer], wants: Sequence[Want], catalog: Catalog) -> list[Layer]:
    """Points that are counted or summed need regions. Other questions may read the regions' values at the points."""
    regions = [layer for layer in layers if not holds_points(layer)] if layers[1:] else layers
    return regions if 0 < len(regions) < len(layers) and any(_sums_points(want, catalog) for want in wants) else layers


def _sums_points(want: Want, catalog: Catalog) -> bool:
    """Whether it counts points, or does arithmetic on an amount at points and a column of regions."""

    def is_on_points(column: Column) -> bool:
        return holds_points(catalog.layer(column))

    names = [name for name in names_in(want.expression) if catalog.matches(name.text) and not area_unit(name, catalog)]
    named = {name: catalog.holders(name.text)[0] for name in names}
    if any(isinstance(column, Count) and is_on_points(column) for column in named.values()):
        return True
    columns = [named[term] for term in terms_in(want.expression) if isinstance(term, Name) and term in named]
    on_points = list(filter(is_on_points, columns))
    return len(on_points) < len(columns) and any(catalog.label(each).kind is Kind.EXTENSIVE for each in on_points)
