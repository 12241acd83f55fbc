"""A denominator must not follow its own numerator, or their ratio would be the same throughout each source."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.quantities import Arithmetic, Column, Count, Quantity, Ratio, published_rate
from ..spreading import Ancillary, Chooser, Parameters
from ..spreading.cells import divided
from ..spreading.parameters import weights_in
from ..spreading.ties import in_one_sum
from .ancillaries import local_name

Numerators = tuple[Column, ...]


def numerators_over(layer: Layer, question: Quantity, catalog: Catalog) -> Numerators:
    """The columns of other layers that the question divides by anything of this one."""
    found: set[Column] = set()
    for term in question.walk():
        match term:
            case Ratio(top, bottom) | Arithmetic("/", top, bottom) if not published_rate(term):
                if layer in map(catalog.layer, bottom.columns()):
                    found |= {column for column in top.columns() if catalog.layer(column) is not layer}
    return tuple(sorted(found, key=str))


def without(ancillary: Ancillary, catalog: Catalog, numerators: Numerators) -> Ancillary | None:
    """Polygons keep their ground and their other columns. Points, pixels and what is counted are the numerator."""
    own = [column for column in numerators if catalog.layer(column).name == ancillary.name]
    layer = ancillary.data
    if not isinstance(layer, Layer) or not layer.is_regions or any(isinstance(column, Count) for column in own):
        return None if own else ancillary
    if not (names := {local_name(str(column), layer) for column in numerators} & set(ancillary.amounts)):
        return ancillary
    barred = names | _parts_and_copies(names, dict(ancillary.amounts))
    kept = {name: values for name, values in ancillary.amounts.items() if name not in barred}
    return replace(ancillary, amounts=kept, classes=[name for name in ancillary.classes if name not in barred])


def is_circular(parameters: Parameters, catalog: Catalog, chooser: Chooser, numerators: Numerators) -> bool:
    """Whether a spread draws on anything that `without` takes away."""
    guides = {lean.get("guide") for lean in parameters.get("leans", {}).values()}
    for weight in weights_in(parameters) if numerators else ():
        whole = chooser.ancillaries[weight["layer"]]
        left = without(whole, catalog, numerators)
        if not left or {weight.get("column"), *guides} & (set(whole.amounts) - set(left.amounts)):
            return True
    return False


def _parts_and_copies(names: set[str], amounts: dict[str, np.ndarray]) -> set[str]:
    """The columns that add up to one of these, or are it in another unit."""
    columns, table = np.array(list(amounts)), np.column_stack(list(amounts.values()))
    sizes, is_named = np.abs(np.nan_to_num(table)), np.isin(columns, list(names))
    totals, tied = sizes.sum(axis=0), in_one_sum(table)
    profiles, found = divided(sizes, totals), set()
    for at in np.flatnonzero(is_named):
        is_copy = np.abs(profiles - profiles[:, [at]]).sum(axis=0) < 0.01
        found |= set(columns[is_copy | (tied[at] & (totals < totals[at]))].tolist())
    return found
