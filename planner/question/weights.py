"""The options `--method` and `--weights`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...catalog.catalog import Catalog
from ...catalog.data.layers import Layer
from ...catalog.data.points import located
from ...catalog.data.sources import is_same_file
from ...catalog.files import find_files
from ...catalog.refusal import Refusal, listed, suggestion
from ...operations.weights import METHODS

if TYPE_CHECKING:
    from ...operations.methods.choice import Methods


def add_weights(layers: list[Layer], weights: str | pd.DataFrame | None) -> str | None:
    """The name by which the catalog will know the weights. A frame or a file of its own is added to the layers."""
    if weights is None:
        return None
    if isinstance(weights, pd.DataFrame):
        layer = next((each for each in layers if each.origin is weights), None) or Layer("weights", weights)
    elif any(weights == each.name or weights.rpartition(".")[2] in each.columns for each in layers):
        return weights
    else:
        try:
            file = find_files(weights)[0]
        except Refusal as refusal:
            if refusal.code != "no-such-file":
                raise
            return weights
        layer = next((each for each in layers if is_same_file(file, each)), None) or located(Layer(file.name, file))
    if layer not in layers:
        layer.name += "_weights" * any(each.name == layer.name for each in layers)
        layers.append(layer)
    return layer.name


def weights_dataset(weights: str, catalog: Catalog) -> str:
    if weights in catalog.datasets:
        return weights
    if not (found := catalog.matches(weights)):
        known = [
            *catalog.datasets,
            *(f"{name}.{column}" for name, each in catalog.datasets.items() for column in each.columns),
        ]
        raise Refusal("unknown-weights", f"{weights} is no layer, column or file.", [suggestion(weights, known)])
    if found[1:]:
        raise Refusal("ambiguous-column", f"The weights {weights} could be {listed(found)}.", ["Name one."])
    return found[0].dataset


def methods_of(
    catalog: Catalog, method: str | None, weights: str | None, pinned: Mapping[str, Any] | None
) -> Methods | None:
    method = (method or ("dasymetric" if weights else "auto")).lower()
    if method not in (known := ["auto", *METHODS]):
        raise Refusal("unknown-method", f"There is no method {method} for regions.", [suggestion(method, known)])
    if weights and method not in ("auto", "dasymetric", "fitted", "blend"):
        raise Refusal("bad-option", f"The method {method} follows no weights.", ["Drop --method or --weights."])
    if method == "area" or pinned == {}:
        return None
    from ...operations.methods.choice import Methods

    named = weights and (catalog.datasets[weights].layer if weights in catalog.datasets else catalog.find(weights)[0])
    return Methods(catalog, method, None if isinstance(named, str) else named, pinned)
